//! Many keys at once.
//!
//! Keys go in chunks of 64, so that a chunk's answers are one word. For each section, one pass
//! computes the keys' places and prefetches their lines, and a second pass visits them: the waits
//! for memory overlap. A lookup carries into the next section only the keys that passed this one.
//! A usual filter that fits in the cache skips all that, and takes each key in a single loop.

use core::ops::Range;

use fearless_simd::dispatch;
use fixedbitset::FixedBitSet;
use hashkit::memory::prefetch;
use hashkit::{Hashed, Key, KeyHasher};

use super::kernel::{ALL_LANES, LINE_BYTES, Probe};
use super::storage::{Line, Storage};
use super::{BlockedFilter, BloomFilter, usual_probe};

/// How many keys are handled together.
pub const CHUNK: usize = 64;

/// Up to this size, the processor hides the wait for a line by itself.
const CACHED_BYTES: usize = 2 << 20;

/// The hashes of a chunk of keys.
pub type Hashes = [Hashed; CHUNK];

/// A word with a bit for each of `len` keys, for `len` from 1 to 64.
#[inline(always)]
pub fn every(len: usize) -> u64 {
    u64::MAX >> (CHUNK - len)
}

/// Runs the body for the index of each set bit, lowest first.
macro_rules! for_each_set {
    ($index:ident in $bits:expr, $body:block) => {
        let mut rest: u64 = $bits;
        while rest != 0 {
            let $index = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            $body
        }
    };
}

/// Empties `answers` and gives it a clear bit for each of `len` keys, reusing its memory.
pub fn reset(answers: &mut FixedBitSet, len: usize) {
    if answers.len() == len {
        answers.clear();
    } else {
        answers.clone_from(&FixedBitSet::new());
        answers.grow(len);
    }
}

/// Records the answers for the chunk of this index.
#[inline(always)]
pub fn record(answers: &mut FixedBitSet, chunk: usize, bits: u64) {
    const BLOCKS: usize = CHUNK / usize::BITS as usize;
    for (i, block) in answers.as_mut_slice()[chunk * BLOCKS..].iter_mut().take(BLOCKS).enumerate() {
        *block = (bits >> (i as u32 * usize::BITS)) as usize;
    }
}

impl<S: Storage> BlockedFilter<S> {
    /// [`contains`](Self::contains) for each key: bit `i` answers for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        let mut found = FixedBitSet::new();
        self.contains_many_into(keys, &mut found);
        found
    }

    /// [`contains_many`](Self::contains_many), reusing the memory of `found`.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys.len());
        let lines = self.storage.lines();
        let mut hashes = [Hashed::default(); CHUNK];
        for (index, keys) in keys.chunks(CHUNK).enumerate() {
            let bits = if self.usual && self.is_cached() {
                dispatch!(self.level, simd => {
                    let mut found = 0;
                    for key in keys.iter().rev() {
                        let Probe { line, pattern } = usual_probe(lines.len(), key);
                        found = 2 * found + u64::from(pattern.is_in(simd, ALL_LANES, lines[line].load()));
                    }
                    found
                })
            } else {
                self.hash_chunk(keys, self.plan.layout.wide, &mut hashes);
                self.test_chunk(&hashes, every(keys.len()))
            };
            record(found, index, bits);
        }
    }

    #[inline(always)]
    fn is_cached(&self) -> bool {
        self.storage.lines().len() <= CACHED_BYTES / LINE_BYTES
    }

    /// Hashes the keys and starts to fetch their first lines, so that hashing hides the wait.
    #[inline(always)]
    pub(super) fn hash_chunk<K: Key>(&self, keys: &[K], wide: bool, hashes: &mut Hashes) {
        let (lines, layout) = (self.storage.lines().as_ptr(), self.plan.layout);
        let default = self.hasher == KeyHasher::DEFAULT && !wide;
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = match default {
                true => KeyHasher::DEFAULT.hash_to_width(key, false),
                false => self.hasher.hash_to_width(key, wide),
            };
            prefetch(lines.wrapping_add(layout.probe(*hash, 0).line));
        }
    }

    #[inline(always)]
    fn prefetch_chunk(&self, hashes: &Hashes, wanted: u64, sections: Range<u8>) {
        let (lines, layout) = (self.storage.lines().as_ptr(), self.plan.layout);
        for section in sections.filter(|_| !self.is_cached()) {
            for_each_set!(i in wanted, {
                prefetch(lines.wrapping_add(layout.probe(hashes[i], section).line));
            });
        }
    }

    /// Which of the `wanted` keys are there.
    pub(super) fn test_chunk(&self, hashes: &Hashes, mut wanted: u64) -> u64 {
        let (lines, layout) = (self.storage.lines(), self.plan.layout);
        dispatch!(self.level, simd => {
            for section in 0..layout.sections {
                self.prefetch_chunk(hashes, wanted, section.max(1)..section + 1);
                let mut passed = 0;
                for_each_set!(i in wanted, {
                    let Probe { line, pattern } = layout.probe(hashes[i], section);
                    passed |= u64::from(pattern.is_in(simd, layout.lanes, lines[line].load())) << i;
                });
                wanted = passed;
            }
        });
        wanted
    }

    /// Starts to fetch the first lines of the `wanted` keys.
    pub(super) fn prefetch_first_lines(&self, hashes: &Hashes, wanted: u64) {
        self.prefetch_chunk(hashes, wanted, 0..1);
    }

    /// Starts to fetch the other lines of the `wanted` keys.
    pub(super) fn prefetch_later_lines(&self, hashes: &Hashes, wanted: u64) {
        self.prefetch_chunk(hashes, wanted, 1..self.plan.layout.sections);
    }
}

impl BloomFilter {
    /// Inserts the keys in order, and returns how many were new.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut count = 0;
        self.insert_chunks(keys, |_, new| count += new.count_ones() as usize);
        count
    }

    /// [`insert_many`](Self::insert_many), setting bit `i` of `new` if `keys[i]` was new.
    pub fn insert_many_into<K: Key>(&mut self, keys: &[K], new: &mut FixedBitSet) {
        reset(new, keys.len());
        self.insert_chunks(keys, |index, bits| record(new, index, bits));
    }

    #[inline(always)]
    fn insert_chunks<K: Key>(&mut self, keys: &[K], mut report: impl FnMut(usize, u64)) {
        let mut hashes = [Hashed::default(); CHUNK];
        for (index, keys) in keys.chunks(CHUNK).enumerate() {
            let new = if self.usual && self.is_cached() {
                let lines = self.storage.0.lines_mut();
                dispatch!(self.level, simd => {
                    let mut new = 0;
                    for key in keys {
                        let Probe { line, pattern } = usual_probe(lines.len(), key);
                        new = 2 * new + u64::from(pattern.add_to(simd, ALL_LANES, &mut lines[line]));
                    }
                    new.reverse_bits() >> (CHUNK - keys.len())
                })
            } else {
                self.hash_chunk(keys, self.plan.layout.wide, &mut hashes);
                self.set_chunk(&hashes, every(keys.len()))
            };
            report(index, new);
        }
    }

    /// Inserts the `wanted` keys in order, and tells which were new.
    pub(super) fn set_chunk(&mut self, hashes: &Hashes, wanted: u64) -> u64 {
        self.prefetch_later_lines(hashes, wanted);
        let mut new = 0;
        dispatch!(self.level, simd => {
            for_each_set!(i in wanted, {
                new |= u64::from(self.set(simd, hashes[i])) << i;
            });
        });
        new
    }
}

impl<K: Key> Extend<K> for BloomFilter {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        let mut keys = keys.into_iter();
        let mut chunk = alloc::vec::Vec::new();
        loop {
            chunk.clear();
            chunk.extend(keys.by_ref().take(CHUNK));
            self.insert_many(&chunk);
            if chunk.len() < CHUNK {
                return;
            }
        }
    }
}
