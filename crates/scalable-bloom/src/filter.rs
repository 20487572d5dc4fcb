//! The filter, one key at a time.

use alloc::vec::Vec;
use core::fmt;

use bloom::storage::{Borrowed, Owned, Storage};
use bloom::{BlockedFilter, Hashed, Key, KeyHash, KeyHasher};

use crate::schedule::Schedule;
use crate::{Builder, Error, GrowthError, stages};

/// A Bloom filter that grows with its keys and keeps its false-positive rate.
pub type ScalableBloomFilter = ScalableFilter<Owned>;

/// Queries a saved [`ScalableBloomFilter`] where it lies, such as in a mapped file.
pub type ScalableBloomView<'a> = ScalableFilter<Borrowed<'a>>;

/// What [`ScalableBloomFilter`] and [`ScalableBloomView`] have in common.
#[derive(Clone)]
pub struct ScalableFilter<S> {
    pub(crate) schedule: Schedule,
    /// Never empty. All but the last are full.
    pub(crate) stages: Vec<BlockedFilter<S>>,
    /// How many more new keys the last stage takes.
    pub(crate) room: u64,
    /// Whether any stage needs the 128-bit hash.
    pub(crate) wide: bool,
}

/// One stage of a filter.
#[non_exhaustive]
pub struct Stage<'a, S> {
    /// Its bits, plan and present rate.
    pub filter: &'a BlockedFilter<S>,
    /// How many new keys it has taken.
    pub count: u64,
    /// How many it takes in all.
    pub capacity: u64,
}

impl<S: Storage> ScalableFilter<S> {
    pub(crate) fn assemble(
        schedule: Schedule,
        stages: Vec<BlockedFilter<S>>,
        newest_count: u64,
    ) -> Self {
        let room = schedule.capacity(stages.len() - 1) - newest_count;
        let wide = stages.iter().any(|stage| stage.plan().hash_bits() > 64);
        Self { schedule, stages, room, wide }
    }

    pub(crate) fn newest_count(&self) -> u64 {
        self.schedule.capacity(self.stages.len() - 1) - self.room
    }

    #[inline(always)]
    fn hash<K: Key + ?Sized>(&self, key: &K) -> Hashed {
        self.hasher().hash_to_width(key, self.wide)
    }

    /// True for every key that was inserted, and for others at most at the false-positive rate.
    #[inline]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        stages::contains(&self.stages, self.hash(key))
    }

    /// [`contains`](Self::contains) for a key that was hashed before.
    ///
    /// # Errors
    /// If the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(stages::contains(&self.stages, hash.bits_for(self.hasher().id())?))
    }

    /// Its hasher, with which to [hash a key once](KeyHasher::hash) for many filters.
    pub fn hasher(&self) -> &KeyHasher {
        self.stages[0].hasher()
    }

    /// The promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.schedule.rate
    }

    /// The chance, at most, that an absent key passes this very filter now. Reads all its bits.
    pub fn false_positive_rate(&self) -> f64 {
        self.stages.iter().map(BlockedFilter::false_positive_rate).sum::<f64>().min(1.0)
    }

    /// How many inserts returned true: the distinct keys, less those mistaken for old ones.
    pub fn estimated_count(&self) -> u64 {
        self.capacity() - self.room
    }

    /// Whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.estimated_count() == 0
    }

    /// How many keys it holds before it next grows.
    pub fn capacity(&self) -> u64 {
        self.schedule.capacity_before(self.stages.len())
    }

    /// The share of its bits that are set. Reads them all.
    pub fn fill(&self) -> f64 {
        let set =
            self.stages.iter().map(|stage| stage.fill() * stage.plan().size_in_bytes() as f64);
        set.sum::<f64>() / self.size_in_bytes() as f64
    }

    /// The size of its bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.stages.iter().map(|stage| stage.plan().size_in_bytes()).sum()
    }

    /// Its size when its [count](Self::estimated_count) is `keys`, whatever its memory limit.
    ///
    /// # Errors
    /// If it cannot grow that far.
    pub fn projected_size_in_bytes(&self, keys: u64) -> Result<u64, Error> {
        let needed =
            (0..).take_while(|&stage| stage == 0 || self.schedule.capacity_before(stage) < keys);
        let plan = |stage| match self.stages.get(stage) {
            Some(stage) => Ok(*BlockedFilter::plan(stage)),
            None => self.schedule.plan(stage),
        };
        needed.map(|stage| Ok(plan(stage)?.size_in_bytes())).sum()
    }

    /// Its stages, oldest first.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = Stage<'_, S>> {
        self.stages.iter().enumerate().map(|(index, filter)| {
            let capacity = self.schedule.capacity(index);
            let room = if index + 1 == self.stages.len() { self.room } else { 0 };
            Stage { filter, count: capacity - room, capacity }
        })
    }

    /// A copy with memory of its own, which can be changed.
    ///
    /// # Errors
    /// If the system refuses the memory.
    pub fn to_filter(&self) -> Result<ScalableBloomFilter, Error> {
        let stages = self.stages.iter().map(BlockedFilter::to_filter).collect::<Result<_, _>>()?;
        Ok(ScalableFilter::assemble(self.schedule, stages, self.newest_count()))
    }
}

impl ScalableBloomFilter {
    /// An empty filter whose expected false-positive rate is at most `rate` at every size.
    ///
    /// # Errors
    /// If the rate is not between 0 and 1, or is too low for a 128-bit hash.
    pub fn new(rate: f64) -> Result<Self, Error> {
        Self::builder(rate).build()
    }

    /// Starts a filter with other growth, a memory limit, or another seed or hasher.
    pub fn builder(rate: f64) -> Builder {
        Builder::new(rate)
    }

    /// Adds a key. True if it was surely not there yet; a new key gives false at most at the
    /// false-positive rate.
    ///
    /// # Errors
    /// If the key is new, and the filter is full and cannot grow.
    #[inline]
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> Result<bool, GrowthError> {
        match self.room {
            0 => self.insert_when_full(self.hasher().hash_to_width(key, true)),
            _ => Ok(self.insert_with_room(self.hash(key))),
        }
    }

    /// [`insert`](Self::insert) for a key that was hashed before.
    ///
    /// # Errors
    /// The same, and if the hash comes from another hasher or seed.
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        let hash = hash.bits_for(self.hasher().id())?;
        Ok(if self.room == 0 { self.insert_when_full(hash)? } else { self.insert_with_room(hash) })
    }

    #[inline]
    fn insert_with_room(&mut self, hash: Hashed) -> bool {
        let new = stages::insert(&mut self.stages, hash);
        self.room -= u64::from(new);
        new
    }

    /// Takes the 128-bit hash, because the next stage may need it.
    #[cold]
    fn insert_when_full(&mut self, hash: Hashed) -> Result<bool, GrowthError> {
        if stages::contains(&self.stages, hash) {
            return Ok(false);
        }
        let stage =
            self.schedule.allocate(self.stages.len(), self.size_in_bytes(), *self.hasher())?;
        let mut stages = core::mem::take(&mut self.stages);
        stages.reserve_exact(1);
        stages.push(stage);
        *self = Self::assemble(self.schedule, stages, 0);
        Ok(self.insert_with_room(hash))
    }

    /// Replaces the builder's memory limit, which is saved with the filter. `u64::MAX` is none.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.schedule.memory_limit = bytes;
    }

    /// Removes all keys, and frees all stages but the first.
    pub fn clear(&mut self) {
        let mut stages = core::mem::take(&mut self.stages);
        stages.truncate(1);
        stages[0].clear();
        *self = Self::assemble(self.schedule, stages, 0);
    }
}

/// Equal filters save the same bytes.
impl<S: Storage, T: Storage> PartialEq<ScalableFilter<T>> for ScalableFilter<S> {
    fn eq(&self, other: &ScalableFilter<T>) -> bool {
        (self.schedule, self.room) == (other.schedule, other.room) && self.stages == other.stages
    }
}

impl<S: Storage> Eq for ScalableFilter<S> {}

impl<S: Storage> fmt::Debug for ScalableFilter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScalableBloomFilter")
            .field("rate", &self.rate())
            .field("count", &self.estimated_count())
            .field("stages", &self.stages.len())
            .field("size_in_bytes", &self.size_in_bytes())
            .finish_non_exhaustive()
    }
}

impl<S: Storage> fmt::Debug for Stage<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} keys in {:?}", self.count, self.capacity, self.filter)
    }
}
