//! Blocked filters as the stages of a growing one: one hash, one dispatch and one file for all.
//!
//! For `scalable-bloom` only. All stages in a slice have the same hasher.

use fearless_simd::dispatch;
use hashkit::envelope::{Body, Reader};
use hashkit::{Hashed, Key, KeyHasher};

pub use super::batch::{CHUNK, Hashes, every, record, reset};
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter, BloomView, Plan};
use crate::Error;

/// Whether any stage holds the key. The newest holds the most, so it is asked first.
#[inline]
pub fn contains<S: Storage>(stages: &[BlockedFilter<S>], hash: Hashed) -> bool {
    let Some(first) = stages.first() else { return false };
    dispatch!(first.level, simd => {
        for stage in stages.iter().rev() {
            if stage.test(simd, hash) {
                return true;
            }
        }
        false
    })
}

/// Adds the key to one stage, and tells whether it was new there.
#[inline]
pub fn insert(stage: &mut BloomFilter, hash: Hashed) -> bool {
    stage.insert_hashed(hash)
}

/// Adds the key to one stage that threads share.
#[cfg(target_has_atomic = "64")]
#[inline]
pub fn insert_shared(stage: &super::SharedBloomFilter, hash: Hashed) -> bool {
    stage.insert_hashed(hash)
}

/// Hashes up to [`CHUNK`] keys, and starts to fetch their lines in the newest stage.
#[inline]
pub fn hash_chunk<S: Storage, K: Key>(
    newest: &BlockedFilter<S>,
    keys: &[K],
    wide: bool,
    hashes: &mut Hashes,
) {
    newest.hash_chunk(keys, wide, hashes);
}

/// Which of the `wanted` keys any stage holds.
pub fn contains_chunk<S: Storage>(
    stages: &[BlockedFilter<S>],
    hashes: &Hashes,
    wanted: u64,
) -> u64 {
    let mut missing = wanted;
    for stage in stages.iter().rev() {
        stage.prefetch_first_lines(hashes, missing);
        missing &= !stage.test_chunk(hashes, missing);
    }
    wanted & !missing
}

/// Adds the `wanted` keys to one stage in order, and tells which were new there.
pub fn insert_chunk(stage: &mut BloomFilter, hashes: &Hashes, wanted: u64) -> u64 {
    stage.set_chunk(hashes, wanted)
}

/// A stage's four parameters.
pub fn parameters(plan: &Plan) -> [u64; 4] {
    plan.to_words()
}

/// Writes a stage's lines.
pub fn write<S: Storage>(stage: &BlockedFilter<S>, body: &mut Body<'_>) {
    stage.write_lines(body);
}

/// A filter that can be read from the next four parameters and the next lines of a file.
pub trait Load<'a>: Sized {
    /// # Errors
    /// If the file is damaged or there is no room.
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error>;
}

impl Load<'_> for BloomFilter {
    fn load(reader: &mut Reader<'_>, hasher: KeyHasher) -> Result<Self, Error> {
        Self::read_lines(Plan::from_words(reader.parameters()?)?, hasher, reader)
    }
}

impl<'a> Load<'a> for BloomView<'a> {
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error> {
        let plan = Plan::from_words(reader.parameters()?)?;
        Self::from_raw_bytes(reader.borrow(plan.size_in_bytes())?, plan, hasher)
    }
}
