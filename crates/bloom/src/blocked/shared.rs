//! The blocked filter for threads.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};
use fixedbitset::FixedBitSet;
use hashkit::{Hashed, Key, KeyHash};
use seen_core::memory::{AtomicLine, AtomicLines, prefetch_for_writing};

use super::kernel::{ALL_LANES, Pattern, Shape, call_kernel};
use super::layout::{Probe, Probes, first_word};
use super::line::Line;
use super::storage::{Lines, Owned, Shared, Storage};
use super::{BlockedFilter, BloomFilter, Path};
use crate::Error;
use crate::batch::{self, Answers, pipeline, refuse_bytes, reset};

/// A [`BloomFilter`] that threads share through `&self`, without locks.
///
/// It has the same bits, and converts both ways with `From` without copying them. A key is found
/// by every lookup that happens after its `insert` returned; the filter orders no other memory.
/// It can be saved while threads go on: the file has every key inserted before the call.
///
/// ```
/// # #[cfg(not(target_family = "wasm"))] {
/// let seen = bloom::SharedBloomFilter::new(10_000, 0.01)?;
/// std::thread::scope(|scope| {
///     scope.spawn(|| seen.insert("left"));
///     scope.spawn(|| seen.insert("right"));
/// });
/// assert!(bloom::BloomFilter::from(seen).contains("left"));
/// # }
/// # Ok::<(), bloom::Error>(())
/// ```
pub type SharedBloomFilter = BlockedFilter<Shared>;

impl SharedBloomFilter {
    /// Creates an empty filter whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// For other plans and hashers, convert a built [`BloomFilter`].
    ///
    /// # Errors
    /// Fails if [`Plan::new`](crate::Plan::new) refuses the capacity and rate, or the system
    /// refuses the memory.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        BloomFilter::new(capacity, rate).map(Self::from)
    }

    /// Adds a key, and returns whether this call found one of the filter's bits clear.
    ///
    /// When threads race to insert the same new key, at least one gets true, and more than one
    /// may; use `claim` if that matters. Every call that starts after one of them has returned gets
    /// false.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&self, key: &K) -> bool {
        if self.path != Path::OneLine {
            return self.insert_hashed(self.hash(key));
        }
        let lines = self.storage.lines();
        let Probe { line, pattern } =
            Probes::first(lines.len(), first_word(&self.hasher, key)).only();
        let line = &lines[line];
        prefetch_for_writing(line);
        call_kernel!(self.level, simd => pattern.add_to_shared(simd, ALL_LANES, line))
    }

    /// Adds a key as [`insert`](Self::insert) does, but of the threads that race to claim one new
    /// key, exactly one gets true. A new key takes a short lock for that.
    #[cfg(feature = "std")]
    pub fn claim<K: Key + ?Sized>(&self, key: &K) -> bool {
        let hash = self.hash(key);
        !self.contains_hashed(hash)
            && super::claim::one_at_a_time(hash, || self.insert_hashed(hash))
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn insert_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.insert_hashed(hash.bits_for(self.hasher.id())?))
    }

    /// Inserts the keys in order, and returns how many were new.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> usize {
        refuse_bytes::<K>();
        let mut count = 0;
        self.insert_each(keys, |_, new| count += new.count());
        count
    }

    /// Inserts the keys of an iterator in batches, and returns how many were new.
    pub fn insert_iter<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> usize {
        batch::sum(keys, |keys| self.insert_many(keys))
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    pub fn insert_many_into<K: Key>(&self, keys: &[K], new: &mut FixedBitSet) {
        reset(new, keys);
        self.insert_each(keys, |start, answers: Answers| answers.record(start, new));
    }

    fn insert_each<K: Key>(&self, keys: &[K], report: impl FnMut(usize, Answers)) {
        let lines = self.storage.lines();
        match self.path {
            Path::OneLine => dispatch!(self.level, simd => pipeline(
                &mut (),
                keys,
                #[inline(always)] |(), key| {
                    let probe = Probes::first(lines.len(), first_word(&self.hasher, key)).only();
                    prefetch_for_writing(&lines[probe.line]);
                    probe
                },
                #[inline(always)] |(), probe| probe.pattern.add_to_shared(simd, ALL_LANES, &lines[probe.line]),
                report,
            )),
            _ => dispatch!(self.level, simd => pipeline(
                &mut (),
                keys,
                #[inline(always)] |(), key| self.hash_and_prefetch(key),
                #[inline(always)] |(), hash| self.set_bits(simd, hash),
                report,
            )),
        }
    }

    /// Adds the keys of `other`, while other threads go on.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout; then nothing changes.
    pub fn union_with<T: Storage>(&self, other: &BlockedFilter<T>) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours.fetch_or(theirs, Relaxed))
    }

    /// Keeps what both filters find, and some stray bits. A key that only this filter gets meanwhile
    /// may be kept or not.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout.
    pub fn intersect_with<T: Storage>(&self, other: &BlockedFilter<T>) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours.fetch_and(theirs, Relaxed))
    }

    /// Removes all keys. A key that is inserted meanwhile may be kept or not.
    pub fn clear(&self) {
        self.storage.lines().as_flattened().iter().for_each(|lane| lane.store(0, Relaxed));
    }

    fn combine<T: Storage>(
        &self,
        other: &BlockedFilter<T>,
        update: impl Fn(&AtomicU64, u64) -> u64,
    ) -> Result<(), Error> {
        self.check_compatible(other)?;
        for (ours, theirs) in self.storage.lines().iter().zip(other.storage.lines()) {
            ours.iter()
                .zip(theirs.load())
                .for_each(|(ours, theirs)| _ = update(ours, theirs.to_le()));
        }
        Ok(())
    }

    /// Sets a key's bits atomically, and returns whether any was found clear.
    pub(super) fn insert_hashed(&self, hash: Hashed) -> bool {
        dispatch!(self.level, simd => self.set_bits(simd, hash))
    }

    #[inline(always)]
    fn set_bits(&self, simd: impl Simd, hash: Hashed) -> bool {
        let (lines, layout) = (self.storage.lines(), self.plan.layout);
        let mut new = false;
        for section in 0..layout.sections {
            let Probe { line, pattern } = layout.probe(hash, section);
            // A line that is first read and then written travels between cores twice.
            prefetch_for_writing(&lines[line]);
            new |= pattern.add_to_shared(simd, layout.shape, &lines[line]);
        }
        new
    }
}

impl Pattern {
    /// Sets the pattern's bits in a shared line, and returns whether any was found clear.
    #[inline(always)]
    fn add_to_shared(self, simd: impl Simd, shape: Shape, line: &AtomicLine) -> bool {
        let mask = self.mask(simd, shape);
        let missing = mask & !u64x8::load_array(simd, line.load());
        // A locked instruction is dear, so only the lanes that lack their bit get one.
        let mut lanes = !missing.simd_eq(0).to_bitmask() as u8;
        let (is_new, missing) = (lanes != 0, missing.to_array());
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            line[lane].fetch_or(missing[lane].to_le(), Relaxed);
            lanes &= lanes - 1;
        }
        is_new
    }
}

impl<K: Key> Extend<K> for SharedBloomFilter {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        self.insert_iter(keys);
    }
}

impl From<BloomFilter> for SharedBloomFilter {
    fn from(filter: BloomFilter) -> Self {
        Self::assemble(Shared(AtomicLines::new(filter.storage.0)), filter.plan, filter.hasher)
    }
}

impl From<SharedBloomFilter> for BloomFilter {
    fn from(filter: SharedBloomFilter) -> Self {
        Self::assemble(Owned(filter.storage.0.into_inner()), filter.plan, filter.hasher)
    }
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self(AtomicLines::new(Owned::copy_of(self.lines()).expect("out of memory").0))
    }
}
