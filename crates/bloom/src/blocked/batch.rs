//! Many keys at once.

use alloc::vec::Vec;

use fearless_simd::dispatch;
use fixedbitset::FixedBitSet;
use hashkit::memory::prefetch;
use hashkit::{Hashed, Key};

use super::kernel::{ALL_LANES, Probe};
use super::pipeline::{pipeline, record, reset};
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter, usual_probe};

/// How many keys `extend` gathers for one batch.
const GATHERED: usize = 1024;

#[inline(always)]
fn usual_probe_ahead<L>(lines: &[L], key: &impl Key) -> Probe {
    let probe = usual_probe(lines.len(), key);
    prefetch(lines.as_ptr().wrapping_add(probe.line));
    probe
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
        let report = |start, bits| record(found, start, bits);
        if self.usual {
            dispatch!(self.level, simd => pipeline(
                &mut self.storage.lines(),
                keys,
                #[inline(always)] |lines, key| usual_probe_ahead(lines, key),
                #[inline(always)] |lines, probe| probe.pattern.is_in(simd, ALL_LANES, &lines[probe.line]),
                report,
            ));
        } else {
            dispatch!(self.level, simd => pipeline(
                &mut (),
                keys,
                #[inline(always)] |(), key| self.hash_ahead(key),
                #[inline(always)] |(), hash| self.test(simd, hash),
                report,
            ));
        }
    }

    #[inline(always)]
    pub(super) fn hash_ahead(&self, key: &impl Key) -> Hashed {
        let hash = self.hash(key);
        self.prefetch(hash, self.plan.layout.sections);
        hash
    }
}

impl BloomFilter {
    /// Inserts the keys in order, and returns how many were new.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut count = 0;
        self.insert_each(keys, |_, new| count += new.count_ones() as usize);
        count
    }

    /// [`insert_many`](Self::insert_many), setting bit `i` of `new` if `keys[i]` was new.
    pub fn insert_many_into<K: Key>(&mut self, keys: &[K], new: &mut FixedBitSet) {
        reset(new, keys.len());
        self.insert_each(keys, |start, bits| record(new, start, bits));
    }

    fn insert_each<K: Key>(&mut self, keys: &[K], report: impl FnMut(usize, u32)) {
        if self.usual {
            dispatch!(self.level, simd => pipeline(
                self.storage.0.lines_mut(),
                keys,
                #[inline(always)] |lines, key| usual_probe_ahead(lines, key),
                #[inline(always)] |lines, probe| probe.pattern.add_to(simd, ALL_LANES, &mut lines[probe.line]),
                report,
            ));
        } else {
            dispatch!(self.level, simd => pipeline(
                self,
                keys,
                #[inline(always)] |filter, key| filter.hash_ahead(key),
                #[inline(always)] |filter, hash| filter.set(simd, hash),
                report,
            ));
        }
    }
}

impl<K: Key> Extend<K> for BloomFilter {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        let mut keys = keys.into_iter();
        let mut batch = Vec::new();
        loop {
            batch.clear();
            batch.extend(keys.by_ref().take(GATHERED));
            self.insert_many(&batch);
            if batch.len() < GATHERED {
                return;
            }
        }
    }
}
