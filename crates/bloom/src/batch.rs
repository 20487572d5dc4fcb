//! The loop behind every batch, for crates that build filters of their own on this one.
//!
//! ```text
//! for each key i:
//!     answer for key i, whose lines were prefetched 32 keys ago
//!     hash key i + 32 and prefetch its lines
//! ```
//!
//! Beyond the cache, that keeps many reads in flight. Within it, that splits one long chain of
//! dependent instructions into two short ones, which the processor overlaps better.

use alloc::vec::Vec;
use core::ops::BitOrAssign;

use fixedbitset::FixedBitSet;

/// Keys go through a batch in groups of this many, which is how far ahead lines are prefetched.
pub const GROUP: usize = u32::BITS as usize;

/// The keys of an iterator are gathered into batches of this many.
const GATHERED: usize = 1024;

/// A yes or a no for each key of one group. Bit i answers for key i.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answers(u32);

impl Answers {
    /// Moves each answer on to the next key, and gives the first key this one.
    ///
    /// That is one addition, where setting bit i would take a shift by a variable amount.
    #[inline(always)]
    pub fn push_front(&mut self, answer: bool) {
        self.0 = 2 * self.0 + u32::from(answer);
    }

    /// Answers yes for a key if `answer` is true, and otherwise leaves its answer as it is.
    #[inline(always)]
    pub fn include(&mut self, key: usize, answer: bool) {
        self.0 |= u32::from(answer) << key;
    }

    /// Returns the opposite answers for the first `len` keys, of which there is at least one.
    #[inline(always)]
    pub fn negated(self, len: usize) -> Self {
        Self(!self.0 & u32::MAX >> (GROUP - len))
    }

    /// Returns the answers for the first `len` keys in the opposite order.
    #[inline(always)]
    fn reversed(self, len: usize) -> Self {
        Self(self.0.reverse_bits() >> (GROUP - len))
    }

    /// Returns how many answers are yes.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Returns the indices of the keys whose answer is yes, in order.
    #[inline(always)]
    pub fn yeses(self) -> impl Iterator<Item = usize> {
        let without_lowest = |bits: &u32| Some(bits & bits.wrapping_sub(1));
        let rest = core::iter::successors(Some(self.0), without_lowest);
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }

    /// Adds the answers to those of a whole batch, in which this group starts at key `start`.
    #[inline(always)]
    pub fn record(self, start: usize, batch: &mut FixedBitSet) {
        const BLOCK_BITS: usize = usize::BITS as usize;
        batch.as_mut_slice()[start / BLOCK_BITS] |= (self.0 as usize) << (start % BLOCK_BITS);
    }
}

impl BitOrAssign for Answers {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Fails to compile if `K` is a byte, since a batch of bytes is nearly always one key by mistake.
///
/// ```compile_fail,E0080
/// let mut filter = bloom::BloomFilter::new(100, 0.01).unwrap();
/// filter.insert_many(b"user:42");
/// ```
/// ```compile_fail,E0080
/// let filter = bloom::ClassicBloomFilter::new(100, 0.01).unwrap();
/// filter.contains_many("user:42".as_bytes());
/// ```
#[inline(always)]
pub const fn refuse_bytes<K>() {
    const {
        // A `bool` or an enum has a spare value for `None`, and a byte has none.
        assert!(
            size_of::<K>() != 1 || size_of::<Option<K>>() == 1,
            "each byte would be a key of its own: pass a string of bytes to `insert` or `contains`, or widen one-byte integers to `u16`"
        );
    }
}

/// Makes `batch` a no for each key, reusing its memory.
pub fn reset<K>(batch: &mut FixedBitSet, keys: &[K]) {
    refuse_bytes::<K>();
    if batch.len() == keys.len() {
        batch.clear();
    } else {
        batch.clone_from(&FixedBitSet::new());
        batch.grow(keys.len());
    }
}

/// Gathers keys into batches, and sums what `visit` returns for each until it fails. `visit` also
/// gets the number of keys before the batch.
///
/// # Errors
/// Fails with the first error of `visit`.
pub fn try_sum<K, E>(
    keys: impl IntoIterator<Item = K>,
    mut visit: impl FnMut(usize, &[K]) -> Result<usize, E>,
) -> Result<usize, E> {
    let (mut keys, mut batch, mut before, mut sum) = (keys.into_iter(), Vec::new(), 0, 0);
    loop {
        batch.clear();
        batch.extend(keys.by_ref().take(GATHERED));
        sum += visit(before, &batch)?;
        if batch.len() < GATHERED {
            return Ok(sum);
        }
        before += GATHERED;
    }
}

/// Gathers keys into batches, and sums what `visit` returns for each.
pub(crate) fn sum<K>(
    keys: impl IntoIterator<Item = K>,
    mut visit: impl FnMut(&[K]) -> usize,
) -> usize {
    let Ok(sum) = try_sum(keys, |_, batch| Ok::<_, !>(visit(batch)));
    sum
}

/// Gathers keys into batches, and gives the answers of `look_up` one by one.
pub fn answers<K>(
    keys: impl IntoIterator<Item = K>,
    mut look_up: impl FnMut(&[K], &mut FixedBitSet),
) -> impl Iterator<Item = bool> {
    let (mut keys, mut batch) = (keys.into_iter().fuse(), Vec::new());
    let (mut found, mut pending) = (FixedBitSet::new(), 0..0);
    core::iter::from_fn(move || {
        if pending.start == pending.end {
            batch.clear();
            batch.extend(keys.by_ref().take(GATHERED));
            look_up(&batch, &mut found);
            pending = 0..batch.len();
        }
        pending.next().map(|index| found[index])
    })
}

/// Runs `prepare` on each key and, a group later, `answer` on what that returned.
///
/// `prepare` should hash the key and prefetch its lines. `report` gets the index of each group's
/// first key, and the group's answers.
#[inline(always)]
pub fn pipeline<F: ?Sized, K, T: Copy + Default>(
    filter: &mut F,
    keys: &[K],
    prepare: impl Fn(&F, &K) -> T,
    mut answer: impl FnMut(&mut F, T) -> bool,
    mut report: impl FnMut(usize, Answers),
) {
    let mut prepared = [T::default(); GROUP];
    // The first round only prepares, and the last only answers.
    let mut waiting = 0;
    for start in (0..keys.len() + GROUP).step_by(GROUP) {
        let upcoming = keys.get(start..).unwrap_or_default();
        let mut last_first = Answers::default();
        match upcoming.first_chunk::<GROUP>() {
            // Between whole groups, one loop of a fixed length does both.
            Some(upcoming) if waiting == GROUP => {
                for (slot, key) in prepared.iter_mut().zip(upcoming) {
                    last_first.push_front(answer(filter, *slot));
                    *slot = prepare(filter, key);
                }
            }
            _ => {
                for &slot in &prepared[..waiting] {
                    last_first.push_front(answer(filter, slot));
                }
                for (slot, key) in prepared.iter_mut().zip(upcoming) {
                    *slot = prepare(filter, key);
                }
            }
        }
        if waiting > 0 {
            report(start - GROUP, last_first.reversed(waiting));
        }
        waiting = upcoming.len().min(GROUP);
    }
}
