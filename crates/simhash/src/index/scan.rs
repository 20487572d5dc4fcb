//! Comparing one fingerprint with many.

/// A fingerprint as the index holds it, in `W` words: most significant word first, and shifted up
/// so that its first bit is the array's. Sorting signatures sorts them by the first table's key.
pub(super) type Signature<const W: usize> = [u64; W];

/// The number of signatures that are compared between branches.
const GROUP: usize = 16;

/// Returns the Hamming distance: the number of bits in which `a` and `b` differ.
#[inline(always)]
pub(crate) fn distance<const W: usize>(a: &[u64; W], b: &[u64; W]) -> u32 {
    let mut distance = 0;
    for i in 0..W {
        distance += (a[i] ^ b[i]).count_ones();
    }
    distance
}

/// Returns a number that is negative exactly if `distance <= radius`.
///
/// The OR of such numbers is negative if any of them is, so one sign answers for a whole group.
#[inline(always)]
fn negative_if_within(distance: u32, radius: u32) -> i64 {
    i64::from(distance) - i64::from(radius) - 1
}

/// Calls `visit` with the position and distance of each signature within `radius` of `query`.
/// `visit` returns the radius to go on with.
///
/// ```text
/// for each position and signature:
///     if distance(signature, query) <= radius:
///         radius = visit(position, distance)
/// ```
///
/// Matches are rare, so a whole group is first tested without a branch. Within `dispatch!`, that
/// loop compiles to vector popcounts.
#[inline(always)]
pub(super) fn scan<const W: usize>(
    signatures: &[Signature<W>],
    query: &Signature<W>,
    mut radius: u32,
    mut visit: impl FnMut(usize, u32) -> u32,
) {
    for start in (0..signatures.len()).step_by(GROUP) {
        // The last group is screened together with the end of the one before.
        let group = signatures[start..].first_chunk::<GROUP>().or(signatures.last_chunk());
        if let Some(group) = group {
            let mut signs = 0;
            for signature in group {
                signs |= negative_if_within(distance(signature, query), radius);
            }
            if signs >= 0 {
                continue;
            }
        }
        for (position, signature) in signatures.iter().enumerate().skip(start).take(GROUP) {
            let distance = distance(signature, query);
            if distance <= radius {
                radius = visit(position, distance);
            }
        }
    }
}
