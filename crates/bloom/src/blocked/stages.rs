//! Blocked filters as the stages of a growing one: one hash, one dispatch and one file for all.
//!
//! For `scalable-bloom` only. All stages in a slice have the same hasher.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};
use hashkit::envelope::Body;
use hashkit::{Hashed, Key};

use super::kernel::{ALL_LANES, Layout, covers};
pub use super::pipeline::{AHEAD, pipeline, record, reset};
pub use super::saved::Load;
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter, Plan};
use crate::Error;

/// A stage's plan. It may take 14% more than the textbook size rather than 10%: then every stage
/// under about 3% uses all eight lanes, and one mask screens a key in all of them.
///
/// # Errors
/// As [`Plan::new`].
pub fn plan(capacity: u64, rate: f64) -> Result<Plan, Error> {
    Plan::with_allowance(capacity, rate, 1.14)
}

/// A key has the same pattern in the first line of every stage.
#[inline(always)]
fn first_mask<V: Simd>(simd: V, hash: Hashed) -> u64x8<V> {
    Layout::one_line(1).probe(hash, 0).pattern.mask(simd, ALL_LANES)
}

impl<S: Storage> BlockedFilter<S> {
    /// A quick test that rules out all but a few percent of absent keys.
    #[inline(always)]
    fn may_hold<V: Simd>(&self, hash: Hashed, first_mask: u64x8<V>) -> bool {
        let layout = self.plan.layout;
        layout.lanes != ALL_LANES
            || covers(&self.storage.lines()[layout.probe(hash, 0).line], first_mask)
    }
}

/// Whether any stage holds the key. There are at most 64.
#[inline(always)]
fn test<S: Storage>(simd: impl Simd, stages: &[BlockedFilter<S>], hash: Hashed) -> bool {
    let mask = first_mask(simd, hash);
    // No branch depends on a line, so all the lines are fetched at once.
    let mut suspects = 0u64;
    for stage in stages.iter().rev() {
        suspects = 2 * suspects + u64::from(stage.may_hold(hash, mask));
    }
    while suspects != 0 {
        let newest = suspects.ilog2();
        if stages[newest as usize].test(simd, hash) {
            return true;
        }
        suspects ^= 1 << newest;
    }
    false
}

/// Whether any stage holds the key.
#[inline]
pub fn contains<S: Storage>(stages: &[BlockedFilter<S>], hash: Hashed) -> bool {
    dispatch!(stages[0].level, simd => test(simd, stages, hash))
}

/// Adds the key to the last stage unless any holds it, and tells whether it did.
#[inline]
pub fn insert(stages: &mut [BloomFilter], hash: Hashed) -> bool {
    let (newest, full) = stages.split_last_mut().expect("there is a first stage");
    dispatch!(newest.level, simd => {
        newest.prefetch(hash, newest.plan.layout.sections);
        !test(simd, full, hash) && newest.set(simd, hash)
    })
}

/// Starts to fetch the key's first line in a stage.
#[inline(always)]
pub fn prefetch<S: Storage>(stage: &BlockedFilter<S>, hash: Hashed) {
    stage.prefetch(hash, 1);
}

/// The indices of the set bits, lowest first.
#[inline(always)]
fn ones(bits: u32) -> impl Iterator<Item = usize> {
    let rest = core::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

/// Which of up to 32 keys any stage holds.
///
/// Each stage screens all the keys in one loop without branches, while the next stage's lines are
/// on their way. The few suspects are tested in full a stage later, once their lines have come.
fn test_group<S: Storage>(stages: &[BlockedFilter<S>], hashes: &[Hashed]) -> u32 {
    let Some(first) = stages.first() else { return 0 };
    let mut found = 0;
    dispatch!(first.level, simd => {
        let mut masks = [u64x8::splat(simd, 0); AHEAD];
        for (mask, &hash) in masks.iter_mut().zip(hashes) {
            *mask = first_mask(simd, hash);
            prefetch(first, hash);
        }
        let mut waiting = 0;
        for index in 0..=stages.len() {
            let mut suspects = 0;
            if let Some(stage) = stages.get(index) {
                let next = stages.get(index + 1).unwrap_or(stage);
                for (&hash, &mask) in hashes.iter().zip(&masks).rev() {
                    prefetch(next, hash);
                    suspects = 2 * suspects + u32::from(stage.may_hold(hash, mask));
                }
                if stage.plan.layout.sections == 1 && stage.plan.layout.lanes == ALL_LANES {
                    found |= core::mem::take(&mut suspects);
                }
                for i in ones(suspects) {
                    stage.prefetch(hashes[i], stage.plan.layout.sections);
                }
            }
            for i in ones(waiting) {
                found |= u32::from(stages[index - 1].test(simd, hashes[i])) << i;
            }
            waiting = suspects;
        }
    });
    found
}

/// [`contains`] for each key, reported as by [`pipeline`].
pub fn contains_many<S: Storage, K: Key>(
    stages: &[BlockedFilter<S>],
    keys: &[K],
    wide: bool,
    mut report: impl FnMut(usize, u32),
) {
    let mut hashes = [Hashed::default(); AHEAD];
    for (start, keys) in (0..).step_by(AHEAD).zip(keys.chunks(AHEAD)) {
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = stages[0].hasher.hash_to_width(key, wide);
        }
        report(start, test_group(stages, &hashes[..keys.len()]));
    }
}

/// [`insert`] for each of up to 32 keys.
pub fn insert_group<K: Key>(stages: &mut [BloomFilter], keys: &[K], wide: bool) -> u32 {
    let (newest, full) = stages.split_last_mut().expect("there is a first stage");
    let mut hashes = [Hashed::default(); AHEAD];
    for (hash, key) in hashes.iter_mut().zip(keys) {
        *hash = newest.hasher.hash_to_width(key, wide);
        newest.prefetch(*hash, newest.plan.layout.sections);
    }
    let unseen = !test_group(full, &hashes[..keys.len()]) & u32::MAX >> (AHEAD - keys.len());
    let mut new = 0;
    dispatch!(newest.level, simd => for i in ones(unseen) {
        new |= u32::from(newest.set(simd, hashes[i])) << i;
    });
    new
}

/// Adds the key to one stage that threads share.
#[cfg(target_has_atomic = "64")]
#[inline]
pub fn insert_shared(stage: &super::SharedBloomFilter, hash: Hashed) -> bool {
    stage.insert_hashed(hash)
}

/// A stage's four parameters.
pub fn parameters(plan: &Plan) -> [u64; 4] {
    plan.to_words()
}

/// Writes a stage's lines.
pub fn write<S: Storage>(stage: &BlockedFilter<S>, body: &mut Body<'_>) {
    stage.write_lines(body);
}
