//! Asking all the stages of a filter about a key, with one hash and one dispatch.
//!
//! ```text
//! for each stage: screen the key by its first line
//! for each stage that it passed, newest first: test all its lines
//! ```
//!
//! A key has the same mask in the first line of every stage, so screening a stage costs one load.
//! All the stages in a slice have the same hasher, and there are at most 64.

use bloom::batch::{Answers, GROUP};
use bloom::part::{self, FirstMask, Screen};
use bloom::storage::Storage;
use bloom::{BlockedFilter, BloomFilter, Hashed, Key};
use fearless_simd::{Simd, dispatch};

/// Returns whether any stage holds the key.
#[inline]
pub(crate) fn contains<S: Storage>(stages: &[BlockedFilter<S>], hash: Hashed) -> bool {
    dispatch!(part::level(&stages[0]), simd => any_contains(simd, stages, hash))
}

/// Returns whether any stage of several filters holds the key.
#[inline]
pub(crate) fn any_list_contains<'a>(
    lists: impl Iterator<Item = &'a [BloomFilter]>,
    hash: Hashed,
) -> bool {
    let mut lists = lists.peekable();
    let Some(first) = lists.peek() else { return false };
    dispatch!(part::level(&first[0]), simd => {
        for stages in lists {
            if any_contains(simd, stages, hash) {
                return true;
            }
        }
        false
    })
}

/// Adds the key to the newest stage unless any stage holds it, and returns whether it did.
#[inline]
pub(crate) fn insert(stages: &mut [BloomFilter], hash: Hashed) -> bool {
    let (newest, full) = stages.split_last_mut().expect("there is a first stage");
    dispatch!(part::level(newest), simd => {
        part::prefetch_lines(newest, hash);
        !any_contains(simd, full, hash) && part::insert(simd, newest, hash)
    })
}

/// Returns whether any stage holds the key, in code that has already dispatched.
#[inline(always)]
fn any_contains<S: Storage>(simd: impl Simd, stages: &[BlockedFilter<S>], hash: Hashed) -> bool {
    let mask = FirstMask::new(simd, hash);
    // Bit i says that stage i passed. No branch depends on a line, so all are fetched at once.
    let mut passed = 0u64;
    for stage in stages.iter().rev() {
        passed = 2 * passed + u64::from(Screen::new(stage).passes(hash, mask));
    }
    while passed != 0 {
        let newest = passed.ilog2();
        if part::contains(simd, &stages[newest as usize], hash) {
            return true;
        }
        passed ^= 1 << newest;
    }
    false
}

/// Returns which keys of a group any stage holds. `wide` says whether a stage needs 128 bits.
#[inline(always)]
pub(crate) fn contains_group<S: Storage, K: Key>(
    stages: &[BlockedFilter<S>],
    keys: &[K],
    wide: bool,
) -> Answers {
    let mut hashes = [Hashed::default(); GROUP];
    for (hash, key) in hashes.iter_mut().zip(keys) {
        *hash = stages[0].hasher().hash_to_width(key, wide);
    }
    contains_hashes(stages, &hashes[..keys.len()])
}

/// Inserts a group of keys that the newest stage has room for, and returns which were new.
pub(crate) fn insert_group<K: Key>(stages: &mut [BloomFilter], keys: &[K], wide: bool) -> Answers {
    let (newest, full) = stages.split_last_mut().expect("there is a first stage");
    let mut hashes = [Hashed::default(); GROUP];
    for (hash, key) in hashes.iter_mut().zip(keys) {
        *hash = newest.hasher().hash_to_width(key, wide);
        part::prefetch_lines(newest, *hash);
    }
    let unseen = contains_hashes(&*full, &hashes[..keys.len()]).negated(keys.len());
    let mut new = Answers::default();
    dispatch!(part::level(newest), simd => for key in unseen.yeses() {
        new.include(key, part::insert(simd, newest, hashes[key]));
    });
    new
}

/// Returns which hashes of a group any stage holds.
///
/// Each stage screens all the keys in one loop without branches, while the next stage's lines are
/// on their way. The few that pass are tested in full a stage later, once their lines have come.
pub(crate) fn contains_hashes<'a, S: Storage + 'a>(
    stages: impl IntoIterator<Item = &'a BlockedFilter<S>>,
    hashes: &[Hashed],
) -> Answers {
    let (mut stages, mut found) = (stages.into_iter().peekable(), Answers::default());
    let Some(&first) = stages.peek() else { return found };
    dispatch!(part::level(first), simd => {
        let (mut masks, first_screen) = ([FirstMask::empty(simd); GROUP], Screen::new(first));
        for (mask, &hash) in masks.iter_mut().zip(hashes) {
            *mask = FirstMask::new(simd, hash);
            first_screen.prefetch(hash);
        }
        let (mut before, mut passed_before) = (first, Answers::default());
        // One round more than there are stages finishes the last one's keys.
        loop {
            let (current, mut passed) = (stages.next(), Answers::default());
            if let Some(stage) = current {
                let screen = Screen::new(stage);
                let next = Screen::new(stages.peek().copied().unwrap_or(stage));
                for (&hash, &mask) in hashes.iter().zip(&masks).rev() {
                    next.prefetch(hash);
                    passed.push_front(screen.passes(hash, mask));
                }
                if screen.is_final() {
                    found |= core::mem::take(&mut passed);
                }
                for key in passed.yeses() {
                    part::prefetch_lines(stage, hashes[key]);
                }
            }
            for key in passed_before.yeses() {
                found.include(key, part::contains(simd, before, hashes[key]));
            }
            let Some(stage) = current else { break };
            (before, passed_before) = (stage, passed);
        }
    });
    found
}
