//! The expiring filter: a ring of scalable filters, of which the newest takes all keys.

mod batch;
mod saved;

use alloc::collections::VecDeque;
use core::fmt;

use bloom::{Hashed, Key, KeyHash, KeyHasher};

use crate::schedule::Schedule;
use crate::{Error, GrowthError, ScalableBloomFilter, stages};

/// The most generations that a filter may have. One for each hour of a year would be 8,784.
pub(crate) const MAX_GENERATIONS: u32 = 10_000;

/// A Bloom filter that forgets, for questions such as "seen in the last 30 days?".
///
/// It has a fixed number of *generations*, and you say when the next one starts. A key stays for that
/// many, counting the one in which it was last inserted. Each generation grows as needed, and the
/// false-positive rate holds for all of them together.
///
/// ```
/// let mut week = scalable_bloom::ExpiringBloomFilter::new(7, 1e-4)?;
/// assert!(week.insert("monday's visitor")?);
/// for _ in 0..6 {
///     week.rotate();
///     assert!(week.contains("monday's visitor"));
/// }
/// week.rotate();
/// assert!(!week.contains("monday's visitor"));
/// # Ok::<(), scalable_bloom::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct ExpiringBloomFilter {
    /// The rate and the memory limit of the whole, and how each generation grows.
    schedule: Schedule,
    hasher: KeyHasher,
    /// The generations, newest first. One that has had no key has no filter.
    generations: VecDeque<Option<ScalableBloomFilter>>,
    /// This is true if any stage of any generation needs the 128-bit hash.
    wide: bool,
}

impl Eq for ExpiringBloomFilter {}

impl ExpiringBloomFilter {
    pub(crate) fn assemble(
        schedule: Schedule,
        hasher: KeyHasher,
        generations: VecDeque<Option<ScalableBloomFilter>>,
    ) -> Self {
        let wide = generations.iter().flatten().any(|filter| filter.wide);
        Self { schedule, hasher, generations, wide }
    }

    /// Returns the generations' filters, newest first.
    fn filters(&self) -> impl Iterator<Item = &ScalableBloomFilter> {
        self.generations.iter().flatten()
    }

    /// Returns true for every key that was inserted in the present generations, and for others at
    /// most at the false-positive rate.
    #[inline]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.is_in_generations_from(0, self.hasher.hash_to_width(key, self.wide))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.is_in_generations_from(0, hash.bits_for(self.hasher.id())?))
    }

    fn is_in_generations_from(&self, first: usize, hash: Hashed) -> bool {
        let filters = self.generations.range(first..).flatten();
        stages::any_list_contains(filters.map(|filter| &filter.stages[..]), hash)
    }

    /// Adds a key to the newest generation, even if an older one has it. Returns whether it was
    /// surely in none.
    ///
    /// # Errors
    /// Fails if the newest generation lacks the key and cannot grow.
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> Result<bool, GrowthError> {
        let hash = self.hasher.hash(key);
        let is_new_here = self.with_newest(|newest| newest.insert(&hash))?;
        Ok(is_new_here && !self.is_in_generations_from(1, self.hasher.hash_to_width(&hash, true)))
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the filter cannot grow, or the hash comes from another hasher or seed.
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        hash.bits_for(self.hasher.id())?;
        Ok(self.insert(&hash)?)
    }

    /// Lets `insert` change the newest generation's filter, which is made if there is none.
    #[inline]
    fn with_newest<T>(
        &mut self,
        insert: impl FnOnce(&mut ScalableBloomFilter) -> Result<T, GrowthError>,
    ) -> Result<T, GrowthError> {
        if self.generations[0].is_none() {
            self.generations[0] = Some(self.start_generation()?);
        }
        let newest = self.generations[0].as_mut().expect("it was just made");
        let result = insert(newest);
        self.wide |= newest.wide;
        result
    }

    /// Makes a filter for a quarter more keys than the last one got, so that a steady stream takes one
    /// stage in each generation. If the memory limit forbids that, the filter starts small.
    #[cold]
    fn start_generation(&self) -> Result<ScalableBloomFilter, GrowthError> {
        let small = Schedule {
            memory_limit: self.memory_left_for_newest(),
            ..self.schedule.shared_by(self.generations.len())
        };
        let last_count = self.filters().next().map_or(0, ScalableBloomFilter::estimated_count);
        let first_capacity = small.first_capacity.max(last_count.saturating_add(last_count / 4));
        ScalableBloomFilter::start(Schedule { first_capacity, ..small }, self.hasher)
            .or_else(|_| ScalableBloomFilter::start(small, self.hasher))
    }

    fn memory_left_for_newest(&self) -> u64 {
        let older = self.generations.range(1..).flatten().map(ScalableBloomFilter::size_in_bytes);
        self.schedule.memory_limit.saturating_sub(older.sum())
    }

    /// Starts a new generation, and forgets the keys that only the oldest one had.
    pub fn rotate(&mut self) {
        self.generations.pop_back();
        self.generations.push_front(None);
        *self = Self::assemble(self.schedule, self.hasher, core::mem::take(&mut self.generations));
    }

    /// Removes all keys.
    pub fn clear(&mut self) {
        self.generations.iter_mut().for_each(|generation| *generation = None);
        self.wide = false;
    }

    /// Replaces the builder's limit on the memory of all generations together, which is saved with
    /// the filter. `u64::MAX` means no limit.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.schedule.memory_limit = bytes;
        let left = self.memory_left_for_newest();
        self.generations[0].iter_mut().for_each(|newest| newest.set_memory_limit(left));
    }

    /// Returns the number of generations for which a key stays.
    pub fn generations(&self) -> u32 {
        self.generations.len() as u32
    }

    /// Returns the filter's hasher, with which to [hash a key once](KeyHasher::hash) for many filters.
    pub fn hasher(&self) -> &KeyHasher {
        &self.hasher
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.schedule.rate
    }

    /// Returns a bound on the chance that an absent key passes this very filter now. It reads all
    /// the bits.
    pub fn false_positive_rate(&self) -> f64 {
        self.filters().fold(0.0, |sum, filter| sum + filter.false_positive_rate()).min(1.0)
    }

    /// Returns about how many keys the filter holds. A key counts once in each generation that has it.
    pub fn estimated_count(&self) -> u64 {
        self.filters().map(ScalableBloomFilter::estimated_count).fold(0, u64::saturating_add)
    }

    /// Returns whether the filter holds no key.
    pub fn is_empty(&self) -> bool {
        self.estimated_count() == 0
    }

    /// Returns the share of the filter's bits that are set. It reads them all.
    pub fn fill(&self) -> f64 {
        let set_bytes = self
            .filters()
            .fold(0.0, |sum, filter| sum + filter.fill() * filter.size_in_bytes() as f64);
        set_bytes / self.size_in_bytes().max(1) as f64
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.filters().map(ScalableBloomFilter::size_in_bytes).sum()
    }
}

impl fmt::Debug for ExpiringBloomFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExpiringBloomFilter")
            .field("generations", &self.generations())
            .field("rate", &self.rate())
            .field("count", &self.estimated_count())
            .field("size_in_bytes", &self.size_in_bytes())
            .finish_non_exhaustive()
    }
}
