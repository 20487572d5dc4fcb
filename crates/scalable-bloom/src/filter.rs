//! The filter, one key at a time.

use alloc::vec::Vec;
use core::fmt;

use bloom::storage::{Borrowed, Owned, Storage};
use bloom::{BlockedFilter, Hashed, Key, KeyHash, KeyHasher};

use crate::schedule::Schedule;
use crate::{Error, GrowthError, stages};

/// A Bloom filter that grows with its keys and keeps its false-positive rate.
pub type ScalableBloomFilter = ScalableFilter<Owned>;

/// A view that queries a saved [`ScalableBloomFilter`] where it lies, such as in a mapped file.
pub type ScalableBloomView<'a> = ScalableFilter<Borrowed<'a>>;

/// The type behind [`ScalableBloomFilter`] and [`ScalableBloomView`], which keep the same stages in
/// different places.
#[derive(Clone)]
pub struct ScalableFilter<S> {
    pub(crate) schedule: Schedule,
    /// The stages, oldest first. There is at least one, and all but the last are full.
    pub(crate) stages: Vec<BlockedFilter<S>>,
    /// The number of new keys that the last stage can still take.
    pub(crate) room: u64,
    /// This is true if any stage needs the 128-bit hash.
    pub(crate) wide: bool,
}

/// One stage of a filter.
#[non_exhaustive]
pub struct Stage<'a, S> {
    /// The stage's own filter, which has its bits, plan and present rate.
    pub filter: &'a BlockedFilter<S>,
    /// The number of new keys that the stage has taken.
    pub count: u64,
    /// The number of new keys that the stage takes in all.
    pub capacity: u64,
}

impl<S: Storage> ScalableFilter<S> {
    /// Makes a filter of these stages, the last of which has taken `newest_count` keys.
    pub(crate) fn assemble(
        schedule: Schedule,
        stages: Vec<BlockedFilter<S>>,
        newest_count: u64,
    ) -> Self {
        let room = schedule.capacity(stages.len() - 1) - newest_count;
        let wide = stages.iter().any(|stage| stage.plan().hash_bits() > 64);
        Self { schedule, stages, room, wide }
    }

    /// Returns how many new keys the last stage has taken.
    pub(crate) fn newest_count(&self) -> u64 {
        self.schedule.capacity(self.stages.len() - 1) - self.room
    }

    #[inline(always)]
    fn hash<K: Key + ?Sized>(&self, key: &K) -> Hashed {
        self.hasher().hash_to_width(key, self.wide)
    }

    /// Returns true for every key that was inserted, and for others at most at the false-positive
    /// rate.
    #[inline]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        stages::contains(&self.stages, self.hash(key))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(stages::contains(&self.stages, hash.bits_for(self.hasher().id())?))
    }

    /// Returns the filter's hasher, with which to [hash a key once](KeyHasher::hash) for many
    /// filters.
    pub fn hasher(&self) -> &KeyHasher {
        self.stages[0].hasher()
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.schedule.rate
    }

    /// Returns a bound on the chance that an absent key passes this very filter now. It reads all
    /// the bits.
    pub fn false_positive_rate(&self) -> f64 {
        self.stages.iter().map(BlockedFilter::false_positive_rate).sum::<f64>().min(1.0)
    }

    /// Returns how many inserts returned true: the distinct keys, less those mistaken for old ones.
    pub fn estimated_count(&self) -> u64 {
        self.capacity() - self.room
    }

    /// Returns whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.estimated_count() == 0
    }

    /// Returns how many keys the filter holds before it next grows.
    pub fn capacity(&self) -> u64 {
        self.schedule.capacity_before(self.stages.len())
    }

    /// Returns the share of the filter's bits that are set. It reads them all.
    pub fn fill(&self) -> f64 {
        let set_bytes =
            |stage: &BlockedFilter<S>| stage.fill() * stage.plan().size_in_bytes() as f64;
        self.stages.iter().map(set_bytes).sum::<f64>() / self.size_in_bytes() as f64
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.stages.iter().map(|stage| stage.plan().size_in_bytes()).sum()
    }

    /// Returns the size that the filter would have at a [count](Self::estimated_count) of `keys`,
    /// whatever its memory limit.
    ///
    /// # Errors
    /// Fails if the filter cannot grow that far.
    pub fn projected_size_in_bytes(&self, keys: u64) -> Result<u64, Error> {
        let needed =
            (0..).take_while(|&stage| stage == 0 || self.schedule.capacity_before(stage) < keys);
        let plan = |stage| match self.stages.get(stage) {
            Some(stage) => Ok(*BlockedFilter::plan(stage)),
            None => self.schedule.plan(stage),
        };
        needed.map(|stage| Ok(plan(stage)?.size_in_bytes())).sum()
    }

    /// Returns the filter's stages, oldest first.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = Stage<'_, S>> {
        self.stages.iter().enumerate().map(|(index, filter)| {
            let capacity = self.schedule.capacity(index);
            let room = if index + 1 == self.stages.len() { self.room } else { 0 };
            Stage { filter, count: capacity - room, capacity }
        })
    }

    /// Returns a copy with memory of its own, which can be changed.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    pub fn to_filter(&self) -> Result<ScalableBloomFilter, Error> {
        let stages = self.stages.iter().map(BlockedFilter::to_filter).collect::<Result<_, _>>()?;
        Ok(ScalableFilter::assemble(self.schedule, stages, self.newest_count()).recounted())
    }
}

impl ScalableBloomFilter {
    /// Allocates the first stage of an empty filter.
    pub(crate) fn start(schedule: Schedule, hasher: KeyHasher) -> Result<Self, GrowthError> {
        Ok(Self::assemble(schedule, alloc::vec![schedule.allocate(0, 0, hasher)?], 0))
    }

    /// Adds a key, and returns whether it was surely not there yet. A new key gives false at most
    /// at the false-positive rate.
    ///
    /// # Errors
    /// Fails if the key is new, and the filter is full and cannot grow.
    #[inline]
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> Result<bool, GrowthError> {
        match self.room {
            0 => self.insert_when_full(self.hasher().hash_to_width(key, true)),
            _ => Ok(self.insert_with_room(self.hash(key))),
        }
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the key is new and the filter cannot grow, or if the hash comes from another hasher
    /// or seed.
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        let hash = hash.bits_for(self.hasher().id())?;
        Ok(if self.room == 0 { self.insert_when_full(hash)? } else { self.insert_with_room(hash) })
    }

    /// Adds a key while the last stage has room, and returns whether it was new.
    #[inline]
    fn insert_with_room(&mut self, hash: Hashed) -> bool {
        let new = stages::insert(&mut self.stages, hash);
        self.room -= u64::from(new);
        new
    }

    /// Adds a stage and puts the key in it, unless the key is already there.
    ///
    /// `hash` must have all 128 bits, because the new stage may need them.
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

    /// Replaces the builder's memory limit, which is saved with the filter. `u64::MAX` means no
    /// limit.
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
