//! Many keys at once.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch};
use fixedbitset::FixedBitSet;
use hashkit::{Hashed, Key, KeyHasher};

use super::kernel::{ALL_LANES, Layout, Probes, by_sections};
use super::line::{Line, PlainLine};
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter};
use crate::Contains;
use crate::batch::{Answers, pipeline, reset};

/// How many keys `extend` gathers for one batch.
const GATHERED: usize = 1024;

#[inline(always)]
fn usual_probes<L>(lines: &[L], key: &impl Key) -> Probes<1> {
    Probes::new(Layout::one_line(lines.len()), KeyHasher::DEFAULT.hash_to_width(key, false))
}

fn test_all<const N: usize, L: Line, K>(
    level: Level,
    mut lines: &[L],
    keys: &[K],
    probes: impl Fn(&[L], &K) -> Probes<N>,
    report: impl FnMut(usize, Answers),
) {
    dispatch!(level, simd => pipeline(
        &mut lines,
        keys,
        #[inline(always)] |lines, key| probes(lines, key).prefetched(lines),
        #[inline(always)] |lines, probes| probes.are_in(simd, lines),
        report,
    ));
}

fn set_all<const N: usize, K>(
    level: Level,
    lines: &mut [PlainLine],
    keys: &[K],
    probes: impl Fn(&[PlainLine], &K) -> Probes<N>,
    report: impl FnMut(usize, Answers),
) {
    dispatch!(level, simd => pipeline(
        lines,
        keys,
        #[inline(always)] |lines, key| probes(lines, key).prefetched(lines),
        #[inline(always)] |lines, probes| probes.add_to(simd, lines),
        report,
    ));
}

/// Places keys in a filter with any hasher.
#[inline(always)]
fn probes_by<const N: usize, L, K: Key>(
    hasher: KeyHasher,
    layout: Layout,
) -> impl Fn(&[L], &K) -> Probes<N> {
    #[inline(always)]
    move |_, key| Probes::new(layout, hasher.hash_to_width(key, layout.wide))
}

impl<S: Storage> BlockedFilter<S> {
    /// [`contains`](Self::contains) for each key: bit `i` answers for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// [`contains_many`](Self::contains_many), reusing the memory of `found`.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys.len());
        let report = |start, answers: Answers| answers.record(start, found);
        let (lines, layout) = (self.storage.lines(), self.plan.layout);
        if self.usual {
            return test_all(self.level, lines, keys, usual_probes, report);
        }
        by_sections!(layout,
            N => test_all::<N, _, _>(self.level, lines, keys, probes_by(self.hasher, layout), report),
            _ => dispatch!(self.level, simd => pipeline(
                &mut (),
                keys,
                #[inline(always)] |(), key| self.hash_ahead(key),
                #[inline(always)] |(), hash| self.test(simd, hash),
                report,
            )),
        );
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
        self.insert_each(keys, |_, new| count += new.count());
        count
    }

    /// [`insert_many`](Self::insert_many), setting bit `i` of `new` if `keys[i]` was new.
    pub fn insert_many_into<K: Key>(&mut self, keys: &[K], new: &mut FixedBitSet) {
        reset(new, keys.len());
        self.insert_each(keys, |start, answers: Answers| answers.record(start, new));
    }

    fn insert_each<K: Key>(&mut self, keys: &[K], report: impl FnMut(usize, Answers)) {
        let (lines, layout) = (self.storage.0.lines_mut(), self.plan.layout);
        if self.usual {
            return set_all(self.level, lines, keys, usual_probes, report);
        }
        by_sections!(layout,
            N => set_all::<N, _>(self.level, lines, keys, probes_by(self.hasher, layout), report),
            _ => dispatch!(self.level, simd => pipeline(
                self,
                keys,
                #[inline(always)] |filter, key| filter.hash_ahead(key),
                #[inline(always)] |filter, hash| filter.set(simd, hash),
                report,
            )),
        );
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
