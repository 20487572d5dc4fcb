//! The scalable filter for threads.
//!
//! A thread that has a new key first claims a place in the newest stage, so no stage ever takes
//! more than its capacity. If there is none, one thread adds a stage under a lock. Stages never
//! move and lookups ask all of them, so a key that lands in a stage late is still found.

mod whole;

use alloc::boxed::Box;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::{fmt, slice};
use std::sync::{OnceLock, PoisonError};

use bloom::batch::{self, Answers, pipeline, reset};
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
/// seen.write_to(std::io::sink()).expect("a checkpoint, while threads go on");
/// # }
/// # Ok::<(), scalable_bloom::Error>(())
/// ```
pub struct SharedScalableBloomFilter {
    schedule: Schedule,
    hasher: KeyHasher,
    slots: [OnceLock<Box<SharedStage>>; MAX_STAGES],
    /// The number of slots that are filled. A stage is visible once this counts it.
    published: AtomicUsize,
    /// The lock that a thread holds while it adds a stage.
    growth: Mutex<()>,
}

/// One stage of a shared filter, with the count by which threads claim places in it.
struct SharedStage {
    filter: SharedBloomFilter,
    capacity: u64,
    /// The number of places that threads have asked for. Refused claims take it past `capacity`.
    claims: OwnCacheLine<AtomicU64>,
}

/// A value in a cache line of its own, so that writing it does not evict what lookups read.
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

    /// Returns how many new keys the stage has taken.
    fn count(&self) -> u64 {
        self.claims.0.load(Relaxed).min(self.capacity)
    }
}

impl SharedScalableBloomFilter {
    /// Creates an empty filter whose expected false-positive rate is at most `rate` at every size.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1, or is too low for a 128-bit hash.
    pub fn new(rate: f64) -> Result<Self, Error> {
        ScalableBloomFilter::new(rate).map(Self::from)
    }

    fn stage(&self, index: usize) -> &SharedStage {
        self.slots[index].get().expect("a slot is filled before it is published")
    }

    fn stages(&self) -> impl DoubleEndedIterator<Item = &SharedStage> {
        (0..self.published.load(Acquire)).map(|index| self.stage(index))
    }

    /// Hashes a key to all 128 bits, because another thread may add a stage that needs them.
    fn hash<K: Key + ?Sized>(&self, key: &K) -> Hashed {
        self.hasher.hash_to_width(key, true)
    }

    /// Returns the filter's hasher, with which to [hash a key once](KeyHasher::hash) for many
    /// filters.
    pub fn hasher(&self) -> &KeyHasher {
        &self.hasher
    }

    /// Returns true for every key whose `insert` has returned, and for others at most at the rate.
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains_hashed(self.hash(key))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.contains_hashed(hash.bits_for(self.hasher.id())?))
    }

    fn contains_hashed(&self, hash: Hashed) -> bool {
        self.stages().rev().any(|stage| stages::contains(slice::from_ref(&stage.filter), hash))
    }

    /// Adds a key, and returns whether this call did not find it.
    ///
    /// When threads race to insert the same new key, at least one gets true, and more than one
    /// may; use [`claim`](Self::claim) if that matters. Every call that starts after one of them has
    /// returned gets false.
    ///
    /// # Errors
    /// Fails if the key is new, and the filter is full and cannot grow.
    pub fn insert<K: Key + ?Sized>(&self, key: &K) -> Result<bool, GrowthError> {
        self.insert_hashed(self.hash(key))
    }

    /// Adds a key as [`insert`](Self::insert) does, but of the threads that race to claim one new
    /// key, exactly one gets true. A new key takes a short lock for that.
    ///
    /// # Errors
    /// Fails if the key is new, and the filter is full and cannot grow.
    pub fn claim<K: Key + ?Sized>(&self, key: &K) -> Result<bool, GrowthError> {
        let hash = self.hash(key);
        Ok(!self.contains_hashed(hash) && part::one_at_a_time(hash, || self.insert_hashed(hash))?)
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the key is new and the filter cannot grow, or if the hash comes from another hasher
    /// or seed.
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

    /// Adds a stage, unless another thread has added one since the caller saw `published` stages.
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

    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys);
        let contains = |(): &mut (), hash| self.contains_hashed(hash);
        pipeline(
            &mut (),
            keys,
            |(), key| self.hash_and_prefetch(key),
            contains,
            |start, answers: Answers| answers.record(start, found),
        );
    }

    /// Looks up the keys of an iterator in batches, and gives the answers in order.
    pub fn contains_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Iterator<Item = bool> {
        batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }

    /// Hashes a key, and starts to fetch its first line in every stage.
    fn hash_and_prefetch(&self, key: &impl Key) -> Hashed {
        let hash = self.hash(key);
        self.stages().for_each(|stage| part::Screen::new(&stage.filter).prefetch(hash));
        hash
    }

    /// Inserts the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<usize, GrowthError> {
        let mut new = FixedBitSet::new();
        self.insert_many_into(keys, &mut new).map(|()| new.count_ones(..))
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), GrowthError> {
        reset(new, keys);
        // The pipeline cannot stop early, so after the first error the other keys are skipped.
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
            |_, key| self.hash_and_prefetch(key),
            insert,
            |start, answers: Answers| answers.record(start, new),
        );
        accepted.map(drop)
    }

    /// Inserts the keys of an iterator in batches, and returns how many were new.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. The error says how many keys went in first.
    pub fn insert_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<usize, GrowthError> {
        batch::try_sum(keys, |before, keys| {
            self.insert_many(keys).map_err(|error| error.after(before))
        })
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
