//! Looking up and inserting many keys at once, with their lines fetched ahead.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch};
use fixedbitset::FixedBitSet;
use hashkit::{Hashed, Key, KeyHasher};

use super::kernel::ALL_LANES;
use super::layout::{HalfProbe, Layout, Probes, by_sections, first_word};
use super::line::{Line, PlainLine, halves_mut};
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter, Path};
use crate::Contains;
use crate::batch::{self, Answers, pipeline, refuse_bytes, reset};

/// Looks up keys in a filter of `N` sections, and reports which of each group were found.
fn contains_batch<const N: usize, L: Line, K>(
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

/// Adds keys to a filter of `N` sections, and reports which of each group were new.
fn insert_batch<const N: usize, K>(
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

/// Runs `$body` with a function from a key to the low word of its hash. The default hasher is a constant
/// there, so that the loop has no choice of algorithm in it.
macro_rules! with_first_word {
    ($hasher:expr, $word_of:ident => $body:expr) => {
        if $hasher == KeyHasher::DEFAULT {
            let $word_of = inlined(
                #[inline(always)]
                |key: &K| first_word(&KeyHasher::DEFAULT, key),
            );
            $body
        } else {
            let hasher = $hasher;
            let $word_of = inlined(
                #[inline(always)]
                move |key: &K| first_word(&hasher, key),
            );
            $body
        }
    };
}

/// Returns a closure as it is. Only as an argument can one be marked for inlining.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

/// Returns a function that finds a key's place in the lines of a first section.
#[inline(always)]
fn first_probes<L, K>(word_of: impl Fn(&K) -> u64) -> impl Fn(&[L], &K) -> Probes<1> {
    #[inline(always)]
    move |lines, key| Probes::first(lines.len(), word_of(key))
}

/// Returns a function that finds a key's places with any hasher.
#[inline(always)]
fn probes_by<const N: usize, L, K: Key>(
    hasher: KeyHasher,
    layout: Layout,
) -> impl Fn(&[L], &K) -> Probes<N> {
    #[inline(always)]
    move |_, key| Probes::new(layout, hasher.hash_to_width(key, layout.wide))
}

impl<S: Storage> BlockedFilter<S> {
    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys);
        let report = |start, answers: Answers| answers.record(start, found);
        match self.path {
            Path::OneLine => self.screen(keys, report),
            Path::HalfLine => self.contains_in_halves(keys, report),
            Path::TwoLines | Path::Sections => self.contains_in_sections(keys, found),
            Path::General => self.contains_in_all_lines(keys, report),
        }
    }

    /// Looks up keys in the first section alone.
    fn screen<K: Key>(&self, keys: &[K], report: impl FnMut(usize, Answers)) {
        let lines = &self.storage.lines()[..self.plan.layout.section_lines as usize];
        with_first_word!(self.hasher, word_of => {
            let probes = first_probes(word_of);
            contains_batch(self.level, lines, keys, probes, report);
        });
    }

    fn contains_in_halves<K: Key>(&self, keys: &[K], report: impl FnMut(usize, Answers)) {
        with_first_word!(self.hasher, word_of => dispatch!(self.level, simd => pipeline(
            &mut self.storage.lines(),
            keys,
            #[inline(always)] |lines, key| HalfProbe::new(lines.len(), word_of(key)).prefetched(lines),
            #[inline(always)] |lines, probe| probe.pattern.is_in_half(simd, Line::half(lines, probe.half)),
            report,
        )));
    }

    /// Looks up keys a stretch at a time. After one with few hits, the next is screened first, since
    /// that fetches one line for an absent key. A present key would be hashed twice.
    fn contains_in_sections<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        const FIRST_STRETCH: usize = 1 << 7;
        const LONGEST_STRETCH: usize = 1 << 13;
        let (mut stretch, mut hits_are_few) = (0..keys.len().min(FIRST_STRETCH), false);
        let (mut passed, mut candidates) = (Vec::new(), Vec::new());
        while !stretch.is_empty() {
            let first = stretch.start;
            if hits_are_few {
                passed.clear();
                self.screen(&keys[stretch.clone()], |start, answers| {
                    passed.extend(answers.yeses().map(|key| first + start + key));
                });
                candidates.clear();
                candidates.extend(passed.iter().map(|&index| &keys[index]));
                self.contains_in_all_lines(&candidates, |start, answers| {
                    found.extend(answers.yeses().map(|key| passed[start + key]));
                });
            } else {
                self.contains_in_all_lines(&keys[stretch.clone()], |start, answers| {
                    answers.record(first + start, found);
                });
            }
            hits_are_few = 4 * found.count_ones(stretch.clone()) < stretch.len();
            stretch =
                stretch.end..keys.len().min(stretch.end + LONGEST_STRETCH.min(8 * stretch.len()));
        }
    }

    fn contains_in_all_lines<K: Key>(&self, keys: &[K], report: impl FnMut(usize, Answers)) {
        let (lines, layout) = (self.storage.lines(), self.plan.layout);
        by_sections!(layout,
            N => {
                let probes = probes_by(self.hasher, layout);
                contains_batch::<N, _, _>(self.level, lines, keys, probes, report);
            },
            _ => dispatch!(self.level, simd => pipeline(
                &mut (),
                keys,
                #[inline(always)] |(), key| self.hash_and_prefetch(key),
                #[inline(always)] |(), hash| self.test_bits(simd, hash),
                report,
            )),
        );
    }

    /// Looks up the keys of an iterator in batches, and gives the answers in order.
    pub fn contains_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Iterator<Item = bool> {
        batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }

    /// Hashes a key, and starts to fetch all its lines.
    #[inline(always)]
    pub(super) fn hash_and_prefetch(&self, key: &impl Key) -> Hashed {
        let hash = self.hash(key);
        self.prefetch(hash);
        hash
    }
}

impl BloomFilter {
    /// Inserts the keys in order, and returns how many were new.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> usize {
        refuse_bytes::<K>();
        self.count_new(keys)
    }

    /// Inserts the keys of an iterator in batches, and returns how many were new.
    pub fn insert_iter<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> usize {
        batch::sum(keys, |keys| self.count_new(keys))
    }

    fn count_new<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut count = 0;
        self.insert_each(keys, |_, new| count += new.count());
        count
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    pub fn insert_many_into<K: Key>(&mut self, keys: &[K], new: &mut FixedBitSet) {
        reset(new, keys);
        self.insert_each(keys, |start, answers: Answers| answers.record(start, new));
    }

    /// Inserts the keys in order. `report` gets each group's first index, and which keys were new.
    pub(super) fn insert_each<K: Key>(&mut self, keys: &[K], report: impl FnMut(usize, Answers)) {
        let (lines, layout) = (self.storage.0.lines_mut(), self.plan.layout);
        match self.path {
            Path::OneLine => {
                return with_first_word!(self.hasher, word_of => {
                    let probes = first_probes(word_of);
                    insert_batch(self.level, lines, keys, probes, report);
                });
            }
            Path::HalfLine => {
                return with_first_word!(self.hasher, word_of => dispatch!(self.level, simd => pipeline(
                    lines,
                    keys,
                    #[inline(always)] |lines, key| HalfProbe::new(lines.len(), word_of(key)).prefetched(lines),
                    #[inline(always)] |lines, probe| probe.pattern.add_to_half(simd, &mut halves_mut(lines)[probe.half]),
                    report,
                )));
            }
            Path::TwoLines | Path::Sections | Path::General => {}
        }
        by_sections!(layout,
            N => {
                let probes = probes_by(self.hasher, layout);
                insert_batch::<N, _>(self.level, lines, keys, probes, report);
            },
            _ => dispatch!(self.level, simd => pipeline(
                self,
                keys,
                #[inline(always)] |filter, key| filter.hash_and_prefetch(key),
                #[inline(always)] |filter, hash| filter.set_bits(simd, hash),
                report,
            )),
        );
    }
}

impl<K: Key> Extend<K> for BloomFilter {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        self.insert_iter(keys);
    }
}
