//! Blocked filters as the parts of a larger one, such as the stages of `scalable-bloom`.
//!
//! A filter of many parts hashes a key once, picks its instruction set once, and saves one file.
//! These functions leave all three to the caller. Every `hash` must come from the part's own
//! [hasher](BlockedFilter::hasher), with at least the [bits](Plan::hash_bits) that its plan uses.
//!
//! ```
//! use bloom::{BloomFilter, KeyHasher, part};
//! use fearless_simd::dispatch;
//!
//! let mut days = [BloomFilter::new(1000, 1e-4)?, BloomFilter::new(5000, 1e-4)?];
//! days[1].insert("apple");
//!
//! let hash = KeyHasher::DEFAULT.hash_to_width("apple", true);
//! let found = dispatch!(part::level(&days[0]), simd => {
//!     let mask = part::FirstMask::new(simd, hash);
//!     days.iter().any(|day| part::Screen::new(day).passes(hash, mask) && part::contains(simd, day, hash))
//! });
//! assert!(found);
//! # Ok::<(), bloom::Error>(())
//! ```

use core::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u64x8};
use hashkit::{Hashed, Key, KeyHasher};
use seen_core::envelope::{Body, Reader};
use seen_core::memory::prefetch;

#[cfg(all(feature = "std", target_has_atomic = "64"))]
pub use super::claim::one_at_a_time;
use super::kernel::{ALL_LANES, covers};
use super::layout::Layout;
#[cfg(target_has_atomic = "ptr")]
pub use super::owned_view::hold;
#[cfg(target_has_atomic = "64")]
use super::storage::{Lines, Live};
use super::storage::{Owned, Storage};
use super::{BlockedFilter, BloomFilter, BloomView, Plan};
use crate::Error;
use crate::batch::Answers;

/// Plans as [`Plan::new`] does, within `allowance` times the textbook size rather than 1.1 times.
///
/// # Errors
/// Fails if the capacity is 0, the rate is not between 0 and 1, or no plan keeps the promise.
pub fn plan(capacity: u64, rate: f64, allowance: f64) -> Result<Plan, Error> {
    Plan::with_allowance(capacity, rate, allowance)
}

/// Returns the instruction set at which to `dispatch!` the functions that take a `simd`.
#[inline(always)]
pub fn level<S: Storage>(part: &BlockedFilter<S>) -> Level {
    part.level
}

/// A key's bits in its first line. They are the same in every part that uses all eight lanes.
#[derive(Clone, Copy, Debug)]
pub struct FirstMask<V: Simd>(u64x8<V>);

impl<V: Simd> FirstMask<V> {
    /// Computes a key's mask.
    #[inline(always)]
    pub fn new(simd: V, hash: Hashed) -> Self {
        Self(Layout::one_line(1).probe(hash, 0).pattern.mask(simd, ALL_LANES))
    }

    /// Returns a mask without bits, to fill an array with.
    #[inline(always)]
    pub fn empty(simd: V) -> Self {
        Self(u64x8::splat(simd, 0))
    }
}

/// The first section of a part, which rules out all but a few percent of absent keys.
pub struct Screen<'a, S: Storage> {
    lines: &'a [S::Line],
    /// A part that uses fewer than eight lanes has other masks, and so passes every key.
    passes_all: bool,
    is_whole_part: bool,
}

impl<'a, S: Storage> Screen<'a, S> {
    /// Returns a part's screen.
    #[inline(always)]
    pub fn new(part: &'a BlockedFilter<S>) -> Self {
        let Layout { section_lines, sections, shape, .. } = part.plan.layout;
        let lines = &part.storage.lines()[..section_lines as usize];
        Self { lines, passes_all: shape != ALL_LANES, is_whole_part: sections == 1 }
    }

    /// Returns whether the part may hold a key.
    #[inline(always)]
    pub fn passes<V: Simd>(&self, hash: Hashed, mask: FirstMask<V>) -> bool {
        self.passes_all | covers(&self.lines[self.line(hash)], mask.0)
    }

    /// Returns whether [`passes`](Self::passes) already gives the answer of [`contains`].
    #[inline(always)]
    pub fn is_final(&self) -> bool {
        self.is_whole_part && !self.passes_all
    }

    /// Starts to fetch the line that [`passes`](Self::passes) reads.
    #[inline(always)]
    pub fn prefetch(&self, hash: Hashed) {
        prefetch(self.lines.as_ptr().wrapping_add(self.line(hash)));
    }

    #[inline(always)]
    fn line(&self, hash: Hashed) -> usize {
        Layout::one_line(self.lines.len()).probe(hash, 0).line
    }
}

impl<S: Storage> fmt::Debug for Screen<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Screen").field("lines", &self.lines.len()).finish_non_exhaustive()
    }
}

/// Returns whether all of a key's bits are set.
#[inline(always)]
pub fn contains<S: Storage>(simd: impl Simd, part: &BlockedFilter<S>, hash: Hashed) -> bool {
    part.test_bits(simd, hash)
}

/// Sets a key's bits, and returns whether any was clear.
#[inline(always)]
pub fn insert(simd: impl Simd, part: &mut BloomFilter, hash: Hashed) -> bool {
    part.set_bits(simd, hash)
}

/// Inserts keys in order, hashing them itself. `report` gets each group's first index, and which of its
/// keys were new.
pub fn insert_each<K: Key>(part: &mut BloomFilter, keys: &[K], report: impl FnMut(usize, Answers)) {
    part.insert_each(keys, report);
}

/// Sets a key's bits in a part that threads share, and returns whether any was clear.
#[cfg(target_has_atomic = "64")]
#[inline]
pub fn insert_shared(part: &super::SharedBloomFilter, hash: Hashed) -> bool {
    part.insert_hashed(hash)
}

/// Returns a view of a part that threads share, without a copy.
#[cfg(target_has_atomic = "64")]
pub fn live(part: &super::SharedBloomFilter) -> BlockedFilter<Live<'_>> {
    BlockedFilter::assemble(Live(part.storage.lines()), part.plan, part.hasher)
}

/// Returns whether a part surely holds more than this many keys, as
/// [`is_overfull`](BlockedFilter::is_overfull) judges it.
pub fn holds_more_than<S: Storage>(part: &BlockedFilter<S>, keys: u64) -> bool {
    part.holds_more_than(keys)
}

/// Starts to fetch all of a key's lines.
#[inline(always)]
pub fn prefetch_lines<S: Storage>(part: &BlockedFilter<S>, hash: Hashed) {
    part.prefetch(hash);
}

/// Returns the parameters that a part adds to the header of a file.
pub fn parameters<S: Storage>(part: &BlockedFilter<S>) -> [u64; 4] {
    part.plan.to_words()
}

/// Appends a part's lines to the body of a file.
pub fn write_lines<S: Storage>(part: &BlockedFilter<S>, body: &mut Body<'_>) {
    part.write_lines(body);
}

/// A part that can be read back from a file: a filter with its own memory, or a view.
pub trait Load<'a>: Sized {
    /// Takes the next four parameters and the next lines of the body.
    ///
    /// # Errors
    /// Fails if the file is damaged, or the lines do not fit in memory.
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error>;
}

impl Load<'_> for BloomFilter {
    fn load(reader: &mut Reader<'_>, hasher: KeyHasher) -> Result<Self, Error> {
        let plan = Plan::from_words(reader.parameters()?)?;
        Ok(Self::assemble(Owned::read(plan.size_in_bytes(), reader)?, plan, hasher))
    }
}

#[cfg(target_has_atomic = "64")]
impl Load<'_> for super::SharedBloomFilter {
    fn load(reader: &mut Reader<'_>, hasher: KeyHasher) -> Result<Self, Error> {
        <BloomFilter as Load>::load(reader, hasher).map(Self::from)
    }
}

impl<'a> Load<'a> for BloomView<'a> {
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error> {
        let plan = Plan::from_words(reader.parameters()?)?;
        Self::from_raw_bytes(reader.borrow(plan.size_in_bytes())?, plan, hasher)
    }
}
