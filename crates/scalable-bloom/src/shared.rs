//! The scalable filter for threads.
//!
//! A thread that has a new key first claims a place in the newest stage, so no stage ever takes
//! more than its capacity. If there is none, one thread adds a stage under a lock. Stages never
//! move and lookups ask all of them, so a key that lands in a stage late is still found.

use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::{fmt, slice};
use std::sync::{OnceLock, PoisonError};

use bloom::batch::{Answers, pipeline, reset};
use bloom::{Contains, FixedBitSet, Hashed, Key, KeyHash, KeyHasher, SharedBloomFilter, part};
#[cfg(loom)]
use loom::sync::{
    Mutex,
    atomic::{AtomicU64, AtomicUsize},
};
#[cfg(not(loom))]
use std::sync::{
    Mutex,
    atomic::{AtomicU64, AtomicUsize},
};

use crate::schedule::{MAX_STAGES, Schedule};
use crate::{Error, GrowthError, ScalableBloomFilter, stages};

/// A [`ScalableBloomFilter`] that threads share through `&self`, such as a crawler's seen-set.
///
/// Lookups never wait. Inserts wait only when the filter has to grow. It converts to and from
/// the plain filter with `From`, without copying the bits; use that for a builder's settings.
///
/// ```
/// # #[cfg(not(target_family = "wasm"))] {
/// let seen = scalable_bloom::SharedScalableBloomFilter::new(0.001)?;
/// std::thread::scope(|scope| {
///     scope.spawn(|| seen.insert("https://example.com/a"));
///     scope.spawn(|| seen.insert("https://example.com/b"));
/// });
/// assert!(seen.contains("https://example.com/a"));
/// let checkpoint = seen.to_filter()?.to_bytes();
/// # }
/// # Ok::<(), scalable_bloom::Error>(())
/// ```
pub struct SharedScalableBloomFilter {
    schedule: Schedule,
    hasher: KeyHasher,
    slots: [OnceLock<Box<SharedStage>>; MAX_STAGES],
    /// How many slots are filled.
    published: AtomicUsize,
    growth: Mutex<()>,
}

struct SharedStage {
    filter: SharedBloomFilter,
    capacity: u64,
    claims: OwnCacheLine<AtomicU64>,
}

/// Keeps writes to a counter from evicting what every lookup reads.
#[repr(align(128))]
struct OwnCacheLine<T>(T);

impl SharedStage {
    fn new(filter: bloom::BloomFilter, capacity: u64, count: u64) -> Box<Self> {
        Box::new(Self {
            filter: filter.into(),
            capacity,
            claims: OwnCacheLine(AtomicU64::new(count)),
        })
    }

    fn count(&self) -> u64 {
        self.claims.0.load(Relaxed).min(self.capacity)
    }
}

impl SharedScalableBloomFilter {
    /// As [`ScalableBloomFilter::new`].
    ///
    /// # Errors
    /// The same.
    pub fn new(rate: f64) -> Result<Self, Error> {
        ScalableBloomFilter::new(rate).map(Self::from)
    }

    fn stage(&self, index: usize) -> &SharedStage {
        self.slots[index].get().expect("a slot is filled before it is published")
    }

    fn stages(&self) -> impl DoubleEndedIterator<Item = &SharedStage> {
        (0..self.published.load(Acquire)).map(|index| self.stage(index))
    }

    /// Always 128 bits, because another thread may add a stage that needs them.
    fn hash<K: Key + ?Sized>(&self, key: &K) -> Hashed {
        self.hasher.hash_to_width(key, true)
    }

    /// Its hasher, with which to [hash a key once](KeyHasher::hash) for many filters.
    pub fn hasher(&self) -> &KeyHasher {
        &self.hasher
    }

    /// True for every key whose `insert` has returned, and for others at most at the rate.
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains_hashed(self.hash(key))
    }

    /// [`contains`](Self::contains) for a key that was hashed before.
    ///
    /// # Errors
    /// If the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.contains_hashed(hash.bits_for(self.hasher.id())?))
    }

    fn contains_hashed(&self, hash: Hashed) -> bool {
        self.stages().rev().any(|stage| stages::contains(slice::from_ref(&stage.filter), hash))
    }

    /// Adds a key. True if this call did not find it.
    ///
    /// When threads race to insert the same new key, at least one gets true, and more than one
    /// may. Every call that starts after one of them has returned gets false.
    ///
    /// # Errors
    /// If the key is new, and the filter is full and cannot grow.
    pub fn insert<K: Key + ?Sized>(&self, key: &K) -> Result<bool, GrowthError> {
        self.insert_hashed(self.hash(key))
    }

    /// [`insert`](Self::insert) for a key that was hashed before.
    ///
    /// # Errors
    /// The same, and if the hash comes from another hasher or seed.
    pub fn insert_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.insert_hashed(hash.bits_for(self.hasher.id())?)?)
    }

    fn insert_hashed(&self, hash: Hashed) -> Result<bool, GrowthError> {
        if self.contains_hashed(hash) {
            return Ok(false);
        }
        loop {
            let published = self.published.load(Acquire);
            let newest = self.stage(published - 1);
            if newest.claims.0.fetch_add(1, Relaxed) < newest.capacity {
                part::insert_shared(&newest.filter, hash);
                return Ok(true);
            }
            self.grow_from(published)?;
        }
    }

    /// Adds a stage, unless another thread has since there were `published`.
    #[cold]
    fn grow_from(&self, published: usize) -> Result<(), GrowthError> {
        let _growing = self.growth.lock().unwrap_or_else(PoisonError::into_inner);
        if self.published.load(Acquire) == published {
            let filter = self.schedule.allocate(published, self.size_in_bytes(), self.hasher)?;
            self.slots[published]
                .get_or_init(|| SharedStage::new(filter, self.schedule.capacity(published), 0));
            self.published.store(published + 1, Release);
        }
        Ok(())
    }

    /// [`contains`](Self::contains) for each key: bit `i` answers for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// [`contains_many`](Self::contains_many), reusing the memory of `found`.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys.len());
        let contains = |(): &mut (), hash| self.contains_hashed(hash);
        pipeline(
            &mut (),
            keys,
            |(), key| self.hash_ahead(key),
            contains,
            |start, answers: Answers| answers.record(start, found),
        );
    }

    fn hash_ahead(&self, key: &impl Key) -> Hashed {
        let hash = self.hash(key);
        self.stages().for_each(|stage| part::prefetch_first_line(&stage.filter, hash));
        hash
    }

    /// Inserts the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// If the filter cannot grow. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<usize, GrowthError> {
        let mut new = FixedBitSet::new();
        self.insert_many_into(keys, &mut new).map(|()| new.count_ones(..))
    }

    /// [`insert_many`](Self::insert_many), setting bit `i` of `new` if `keys[i]` was new.
    ///
    /// # Errors
    /// The same; `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), GrowthError> {
        reset(new, keys.len());
        let mut accepted = Ok(0);
        let insert = |accepted: &mut Result<usize, GrowthError>, hash| {
            let Ok(count) = *accepted else { return false };
            let result = self.insert_hashed(hash);
            let new = matches!(result, Ok(true));
            *accepted = result.map(|_| count + 1).map_err(|error| error.after(count));
            new
        };
        pipeline(
            &mut accepted,
            keys,
            |_, key| self.hash_ahead(key),
            insert,
            |start, answers: Answers| answers.record(start, new),
        );
        accepted.map(drop)
    }

    /// The promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.schedule.rate
    }

    /// How many inserts returned true.
    pub fn estimated_count(&self) -> u64 {
        self.stages().map(SharedStage::count).sum()
    }

    /// The size of its bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.stages().map(|stage| stage.filter.plan().size_in_bytes()).sum()
    }

    /// A copy to save or inspect while threads go on. It has every key inserted before the call.
    ///
    /// # Errors
    /// If the system refuses the memory.
    pub fn to_filter(&self) -> Result<ScalableBloomFilter, Error> {
        let stages: Vec<_> =
            self.stages().map(|stage| stage.filter.to_filter()).collect::<Result<_, _>>()?;
        // Counted after the copy, so that the count covers the keys in it.
        let newest_count = self.stage(stages.len() - 1).count();
        Ok(ScalableBloomFilter::assemble(self.schedule, stages, newest_count))
    }
}

impl From<ScalableBloomFilter> for SharedScalableBloomFilter {
    fn from(filter: ScalableBloomFilter) -> Self {
        let (schedule, hasher) = (filter.schedule, *filter.hasher());
        let counts = Vec::from_iter(filter.stages().map(|stage| (stage.capacity, stage.count)));
        let published = AtomicUsize::new(counts.len());
        let mut stages = filter.stages.into_iter().zip(counts);
        let slots = core::array::from_fn(|_| match stages.next() {
            Some((filter, (capacity, count))) => SharedStage::new(filter, capacity, count).into(),
            None => OnceLock::new(),
        });
        Self { schedule, hasher, slots, published, growth: Mutex::new(()) }
    }
}

impl From<SharedScalableBloomFilter> for ScalableBloomFilter {
    fn from(filter: SharedScalableBloomFilter) -> Self {
        let newest_count = filter.stages().next_back().map_or(0, SharedStage::count);
        let stages = filter.slots.into_iter().map_while(OnceLock::into_inner);
        Self::assemble(
            filter.schedule,
            stages.map(|stage| stage.filter.into()).collect(),
            newest_count,
        )
    }
}

impl fmt::Debug for SharedScalableBloomFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedScalableBloomFilter")
            .field("rate", &self.rate())
            .field("count", &self.estimated_count())
            .finish_non_exhaustive()
    }
}
