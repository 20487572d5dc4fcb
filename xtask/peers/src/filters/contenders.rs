//! The fixed filters behind one interface.

use bloom::{BloomFilter, FixedBitSet};
use foldhash::fast::FixedState;
use xxhash_rust::xxh3::xxh3_64;

use crate::keys::{Keys, count, with_keys};

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Insert,
    Lookup,
}

pub trait Contender {
    /// Untimed work before [`run`](Self::run) on these keys.
    fn prepare(&mut self, _: &Keys<'_>) {}

    fn clear(&mut self);

    /// Runs the operation on every key, in one batch if `batch` and it has batches. For lookups,
    /// returns the number found.
    fn run(&mut self, operation: Operation, keys: &Keys<'_>, batch: bool) -> usize;
}

pub struct Ours(pub BloomFilter, pub FixedBitSet);

impl Contender for Ours {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn run(&mut self, operation: Operation, keys: &Keys<'_>, batch: bool) -> usize {
        let Self(filter, found) = self;
        with_keys!(keys, |keys| match (operation, batch) {
            (Operation::Insert, false) => count(keys, |key| filter.insert(key)),
            (Operation::Lookup, false) => count(keys, |key| filter.contains(key)),
            (Operation::Insert, true) => filter.insert_many(keys),
            (Operation::Lookup, true) => {
                filter.contains_many_into(keys, found);
                found.count_ones(..)
            }
        })
    }
}

pub fn fastbloom(capacity: usize, rate: f64) -> impl Contender {
    fastbloom::BloomFilter::with_false_pos(rate)
        .hasher(FixedState::default())
        .expected_items(capacity)
}

impl Contender for fastbloom::BloomFilter<FixedState> {
    fn clear(&mut self) {
        self.clear();
    }

    fn run(&mut self, operation: Operation, keys: &Keys<'_>, _: bool) -> usize {
        with_keys!(keys, |keys| match operation {
            Operation::Insert => count(keys, |key| self.insert(key)),
            Operation::Lookup => count(keys, |key| self.contains(key)),
        })
    }
}

/// It takes whole bits a key, so it gets the most that do not beat the rate.
pub fn sbbf(capacity: usize, rate: f64) -> impl Contender {
    let exact = bloom::parquet::ParquetFilter::smallest(100_000, rate)
        .expect("a rate that Parquet can keep");
    sbbf_rs_safe::Filter::new(exact.size_in_bytes() as usize * 8 / 100_000, capacity)
}

trait Xxh3 {
    fn xxh3(&self) -> u64;
}

impl Xxh3 for u64 {
    #[inline(always)]
    fn xxh3(&self) -> u64 {
        xxh3_64(&self.to_le_bytes())
    }
}

impl Xxh3 for &str {
    #[inline(always)]
    fn xxh3(&self) -> u64 {
        xxh3_64(self.as_bytes())
    }
}

impl Contender for sbbf_rs_safe::Filter {
    fn clear(&mut self) {
        self.reset();
    }

    fn run(&mut self, operation: Operation, keys: &Keys<'_>, _: bool) -> usize {
        with_keys!(keys, |keys| match operation {
            Operation::Insert => count(keys, |key| self.insert_hash(key.xxh3())),
            Operation::Lookup => count(keys, |key| self.contains_hash(key.xxh3())),
        })
    }
}
