//! The blocked filter: a key's bits lie in one cache line, or in a few at low rates.

mod batch;
#[cfg(all(feature = "std", target_has_atomic = "64"))]
mod claim;
mod collector;
mod fill;
pub(crate) mod kernel;
mod layout;
pub(crate) mod line;
#[cfg(target_has_atomic = "ptr")]
mod owned_view;
#[cfg(feature = "rayon")]
mod parallel;
pub mod part;
mod plan;
#[cfg(test)]
mod reference;
mod saved;
mod sets;
#[cfg(target_has_atomic = "64")]
mod shared;
pub mod storage;
mod traits;

use core::fmt;

use fearless_simd::{Level, Simd, dispatch};
use hashkit::{Hashed, Key, KeyHash, KeyHasher};
use seen_core::memory::prefetch;

use crate::{Builder, Error};
pub use collector::Collector;
use kernel::{ALL_LANES, Shape, call_kernel};
use layout::{HalfProbe, Layout, Probe, Probes, by_sections, first_word};
use line::Line;
#[cfg(target_has_atomic = "ptr")]
pub use owned_view::OwnedBloomView;
pub use plan::Plan;
#[cfg(target_has_atomic = "64")]
pub use shared::SharedBloomFilter;
use storage::{Borrowed, Owned, Storage};

/// The filter to start with: fixed in size, quickest, and within 10% of the textbook size.
pub type BloomFilter = BlockedFilter<Owned>;

/// A view that queries a saved [`BloomFilter`] where it lies, such as in a mapped file.
pub type BloomView<'a> = BlockedFilter<Borrowed<'a>>;

/// The type behind [`BloomFilter`], [`BloomView`] and [`SharedBloomFilter`], which keep the same
/// bits in different places.
#[derive(Clone, Copy)]
pub struct BlockedFilter<S> {
    storage: S,
    plan: Plan,
    hasher: KeyHasher,
    /// The processor's instruction set, which is detected once for the filter.
    level: Level,
    path: Path,
    /// This is true for one line a key and the default hasher, which are then compiled as constants.
    is_usual: bool,
}

/// The code that serves a filter's layout. That for up to two lines is inlined into callers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Path {
    /// A key uses all the lanes of one line.
    OneLine,
    HalfLine,
    /// A key uses all the lanes of two lines, which the low half of its hash picks.
    TwoLines,
    /// A key uses all the lanes of several lines. Most absent keys fail at the first.
    Sections,
    General,
}

impl<S: Storage> BlockedFilter<S> {
    /// Makes a filter of lines that have the plan's size.
    fn assemble(storage: S, plan: Plan, hasher: KeyHasher) -> Self {
        let level = kernel::best_level();
        let path = match (plan.layout.shape, plan.layout.sections) {
            (ALL_LANES, 1) => Path::OneLine,
            (ALL_LANES, 2) if !plan.layout.wide => Path::TwoLines,
            (ALL_LANES, _) => Path::Sections,
            (Shape::HalfLine, _) => Path::HalfLine,
            _ => Path::General,
        };
        let is_usual = path == Path::OneLine && hasher == KeyHasher::DEFAULT;
        Self { storage, plan, hasher, level, path, is_usual }
    }

    /// Returns the filter's plan: its shape, and the rate that it promises.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Returns the filter's hasher, with which to [hash a key once](KeyHasher::hash) for many
    /// filters.
    pub fn hasher(&self) -> &KeyHasher {
        &self.hasher
    }

    /// Returns true for every key that was inserted, and for others at the false-positive rate.
    #[inline(always)]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        if self.is_usual {
            return self.passes(self.usual_probe(key));
        }
        if self.path == Path::General {
            return self.contains_general(key);
        }
        let word = first_word(&self.hasher, key);
        // These are tests in turn, commonest first, since a `match` becomes a slower jump table.
        if self.path == Path::OneLine {
            // There is no branch on the answer, which mixed keys would mispredict.
            self.passes(self.probe(word, 0))
        } else if self.path == Path::HalfLine {
            let lines = self.storage.lines();
            let HalfProbe { half, pattern } = HalfProbe::new(lines.len(), word);
            let half = Line::half(lines, half);
            call_kernel!(self.level, simd => pattern.is_in_half(simd, half))
        } else if !self.passes(self.probe(word, 0)) {
            false
        } else if self.path == Path::TwoLines {
            self.passes(self.probe(word, 1))
        } else {
            self.contains_past_first(key, word)
        }
    }

    /// Returns a key's place in a filter for which `is_usual` holds.
    #[inline(always)]
    fn usual_probe<K: Key + ?Sized>(&self, key: &K) -> Probe {
        Probes::first(self.storage.lines().len(), first_word(&KeyHasher::DEFAULT, key)).only()
    }

    /// Returns a key's place in a section that uses all lanes, given the low word of its hash.
    ///
    /// That word is enough for the first section, and for all sections of a narrow layout.
    #[inline(always)]
    fn probe(&self, word: u64, section: u8) -> Probe {
        Layout { shape: ALL_LANES, ..self.plan.layout }.probe(Hashed::assume_random(word), section)
    }

    /// Returns whether a key's bits are set in all lanes of one of its lines.
    #[inline(always)]
    fn passes(&self, Probe { line, pattern }: Probe) -> bool {
        let line = &self.storage.lines()[line];
        call_kernel!(self.level, simd => pattern.is_in(simd, ALL_LANES, line))
    }

    /// Looks up a key off the fast path. It is out of line to keep callers' loops small.
    #[inline(never)]
    fn contains_general<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains_hashed(self.hash(key))
    }

    /// Looks up a key in all sections but the first, given the low word of its hash.
    #[inline(never)]
    fn contains_past_first<K: Key + ?Sized>(&self, key: &K, word: u64) -> bool {
        let layout = Layout { shape: ALL_LANES, ..self.plan.layout };
        let hash = if layout.wide { self.hash(key) } else { Hashed::assume_random(word) };
        (1..layout.sections).all(|section| self.passes(layout.probe(hash, section)))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    #[inline]
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.contains_hashed(hash.bits_for(self.hasher.id())?))
    }

    /// Hashes a key to the width that the filter's layout uses.
    #[inline(always)]
    fn hash<K: Key + ?Sized>(&self, key: &K) -> Hashed {
        self.hasher.hash_to_width(key, self.plan.layout.wide)
    }

    /// Looks up a hash from the filter's own hasher, with unrolled loops if the layout allows.
    #[inline]
    fn contains_hashed(&self, hash: Hashed) -> bool {
        by_sections!(self.plan.layout,
            N => dispatch!(self.level, simd => {
                Probes::<N>::new(self.plan.layout, hash).are_in(simd, self.storage.lines())
            }),
            _ => dispatch!(self.level, simd => self.test_bits(simd, hash)),
        )
    }

    /// Returns whether all of a key's bits are set, for any layout. The caller has dispatched.
    #[inline(always)]
    fn test_bits(&self, simd: impl Simd, hash: Hashed) -> bool {
        let (lines, layout) = (self.storage.lines(), self.plan.layout);
        let mut found = true;
        for section in 0..layout.sections {
            let Probe { line, pattern } = layout.probe(hash, section);
            found &= pattern.is_in(simd, layout.shape, &lines[line]);
        }
        found
    }

    /// Starts to fetch all the key's lines.
    #[inline(always)]
    fn prefetch(&self, hash: Hashed) {
        let lines = self.storage.lines().as_ptr();
        for section in 0..self.plan.layout.sections {
            prefetch(lines.wrapping_add(self.plan.layout.probe(hash, section).line));
        }
    }
}

impl BloomFilter {
    /// Creates an empty filter whose expected false-positive rate with `capacity` keys is at most
    /// `rate`.
    ///
    /// # Errors
    /// Fails if [`Plan::new`] refuses the capacity and rate, or the system refuses the memory.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::builder(Plan::new(capacity, rate)?).build()
    }

    /// Starts a filter with another plan, seed or hasher.
    pub fn builder(plan: Plan) -> Builder<Plan> {
        Builder::new(plan)
    }

    /// Adds a key, and returns whether it was surely not there yet. A new key gives false at the
    /// false-positive rate.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> bool {
        if self.is_usual {
            return self.mark(self.usual_probe(key));
        }
        if matches!(self.path, Path::Sections | Path::General) {
            return self.insert_general(key);
        }
        let word = first_word(&self.hasher, key);
        if self.path == Path::OneLine {
            self.mark(self.probe(word, 0))
        } else if self.path == Path::HalfLine {
            let lines = self.storage.0.lines_mut();
            let HalfProbe { half, pattern } = HalfProbe::new(lines.len(), word);
            let half = &mut line::halves_mut(lines)[half];
            call_kernel!(self.level, simd => pattern.add_to_half(simd, half))
        } else {
            self.mark(self.probe(word, 0)) | self.mark(self.probe(word, 1))
        }
    }

    /// Sets a key's bits in all lanes of one of its lines, and returns whether any was clear.
    #[inline(always)]
    fn mark(&mut self, Probe { line, pattern }: Probe) -> bool {
        let line = &mut self.storage.0.lines_mut()[line];
        call_kernel!(self.level, simd => pattern.add_to(simd, ALL_LANES, line))
    }

    /// Adds a key off the fast path. It is out of line to keep callers' loops small.
    #[inline(never)]
    fn insert_general<K: Key + ?Sized>(&mut self, key: &K) -> bool {
        self.insert_hashed(self.hash(key))
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    #[inline]
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.insert_hashed(hash.bits_for(self.hasher.id())?))
    }

    /// Adds a hash from the filter's own hasher, with unrolled loops if the layout allows.
    #[inline]
    fn insert_hashed(&mut self, hash: Hashed) -> bool {
        by_sections!(self.plan.layout,
            N => dispatch!(self.level, simd => {
                Probes::<N>::new(self.plan.layout, hash).add_to(simd, self.storage.0.lines_mut())
            }),
            _ => dispatch!(self.level, simd => self.set_bits(simd, hash)),
        )
    }

    /// Sets a key's bits for any layout, and returns whether any was clear. The caller has
    /// dispatched.
    #[inline(always)]
    fn set_bits(&mut self, simd: impl Simd, hash: Hashed) -> bool {
        let (lines, layout) = (self.storage.0.lines_mut(), self.plan.layout);
        let mut new = false;
        for section in 0..layout.sections {
            let Probe { line, pattern } = layout.probe(hash, section);
            new |= pattern.add_to(simd, layout.shape, &mut lines[line]);
        }
        new
    }
}

impl Builder<Plan> {
    /// Allocates the empty filter.
    ///
    /// # Errors
    /// Fails if the system refuses the memory, or a seed came before the hasher.
    pub fn build(self) -> Result<BloomFilter, Error> {
        let (plan, hasher) = self.into_parts()?;
        Ok(BloomFilter::assemble(Owned::zeroed(plan.layout.lines())?, plan, hasher))
    }
}

impl<S: Storage> fmt::Debug for BlockedFilter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BloomFilter")
            .field("capacity", &self.plan.capacity())
            .field("rate", &self.plan.rate())
            .field("size_in_bytes", &self.plan.size_in_bytes())
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}
