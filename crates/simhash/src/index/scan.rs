//! Comparing one fingerprint with many.

/// A fingerprint as the index holds it: most significant word first, and shifted up so that its
/// first bit is the array's. Sorting these sorts by the first table's key.
pub(super) type Print<const W: usize> = [u64; W];

/// How many fingerprints are compared between branches.
const GROUP: usize = 16;

#[inline(always)]
pub(crate) fn distance<const W: usize>(a: &[u64; W], b: &[u64; W]) -> u32 {
    let mut distance = 0;
    for i in 0..W {
        distance += (a[i] ^ b[i]).count_ones();
    }
    distance
}

/// Calls `hit` with the position and distance of each print within `radius`. It returns the radius
/// to go on with.
///
/// Matches are rare, so a whole group is first tested without a branch. Within `dispatch!`, that
/// loop compiles to vector popcounts.
#[inline(always)]
pub(super) fn scan<const W: usize>(
    prints: &[Print<W>],
    query: &Print<W>,
    mut radius: u32,
    mut hit: impl FnMut(usize, u32) -> u32,
) {
    for start in (0..prints.len()).step_by(GROUP) {
        // The last group is screened together with the end of the one before.
        if let Some(group) = prints[start..].first_chunk::<GROUP>().or(prints.last_chunk()) {
            let mut signs = 0;
            for print in group {
                signs |= i64::from(distance(print, query)) - i64::from(radius) - 1;
            }
            if signs >= 0 {
                continue;
            }
        }
        for (position, print) in prints.iter().enumerate().skip(start).take(GROUP) {
            let distance = distance(print, query);
            if distance <= radius {
                radius = hit(position, distance);
            }
        }
    }
}
