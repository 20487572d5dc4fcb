//! Every kind of filter, and every way to feed one, behind one interface.

use std::marker::PhantomData;

use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, Contains, Insert, RemovableFilter,
    SharedBloomFilter, Statistics,
};
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView, SharedScalableBloomFilter};
use seen_core::envelope::{self, Save};

use super::keys::Chunk;

const GROWS: &str = "there is room for the keys";
const REOPENS: &str = "saved bytes open";

/// A filter under test, with the way in which it is fed and asked.
pub trait Subject: Send + Sync {
    /// Inserts the keys, and returns how many were new.
    fn insert(&mut self, keys: Chunk<'_>) -> usize;

    /// Returns how many of the keys are found.
    fn count(&self, keys: Chunk<'_>) -> usize;

    /// Returns the filter's present rate, if it can compute that from its bits.
    fn rate_from_bits(&self) -> Option<f64>;
}

/// A filter that can be asked about both kinds of key.
pub trait Readable: Contains<u64> + for<'k> Contains<&'k [u8]> {
    fn count_found(&self, keys: Chunk<'_>) -> usize {
        match keys {
            Chunk::Integers(keys) => self.contains_many(keys).count_ones(..),
            Chunk::Bytes(keys) => self.contains_many(keys).count_ones(..),
        }
    }
}

impl<F: Contains<u64> + for<'k> Contains<&'k [u8]>> Readable for F {}

/// A filter that takes both kinds of key.
pub trait Writable: Insert<u64> + for<'k> Insert<&'k [u8]> {
    fn count_new(&mut self, keys: Chunk<'_>) -> usize {
        match keys {
            Chunk::Integers(keys) => self.try_insert_many(keys).expect(GROWS),
            Chunk::Bytes(keys) => self.try_insert_many(keys).expect(GROWS),
        }
    }
}

impl<F: Insert<u64> + for<'k> Insert<&'k [u8]>> Writable for F {}

/// A filter that is asked in batches, and fed in the given way.
#[derive(Clone)]
pub struct Fed<F>(F, fn(&mut F, Chunk<'_>) -> usize);

impl<F: Readable + Statistics + Send + Sync> Subject for Fed<F> {
    fn insert(&mut self, keys: Chunk<'_>) -> usize {
        self.1(&mut self.0, keys)
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        self.0.count_found(keys)
    }

    fn rate_from_bits(&self) -> Option<f64> {
        Some(self.0.false_positive_rate())
    }
}

pub fn in_batches<F: Writable>(filter: F) -> Fed<F> {
    Fed(filter, F::count_new)
}

/// Feeds a filter each chunk of keys as a shard, by union.
pub fn by_union(filter: BloomFilter) -> Fed<BloomFilter> {
    Fed(filter, |filter, keys| {
        let mut shard = filter.clone();
        shard.clear();
        let new = shard.count_new(keys);
        filter.union_with(&shard).expect("shards have one plan");
        new
    })
}

pub fn by_threads(filter: BloomFilter) -> Fed<SharedBloomFilter> {
    Fed(filter.into(), |filter, keys| insert_on_two_threads(&*filter, keys))
}

/// Inserts each half of the keys on a thread of its own, and returns how many were new.
fn insert_on_two_threads(filter: impl Writable + Copy + Send, keys: Chunk<'_>) -> usize {
    let [left, right] = keys.split_at(keys.len() / 2);
    let [mut theirs, mut ours] = [filter; 2];
    std::thread::scope(|scope| {
        let other = scope.spawn(move || theirs.count_new(left));
        ours.count_new(right) + other.join().expect("inserts do not panic")
    })
}

impl Subject for SharedScalableBloomFilter {
    fn insert(&mut self, keys: Chunk<'_>) -> usize {
        insert_on_two_threads(&*self, keys)
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        self.count_found(keys)
    }

    fn rate_from_bits(&self) -> Option<f64> {
        Some(self.false_positive_rate())
    }
}

/// A filter that is fed and asked one key at a time.
#[derive(Clone)]
pub struct Singly<F, V> {
    filter: F,
    /// Makes one of the filter's values of an integer.
    value: fn(u64) -> V,
    rate_from_bits: fn(&F) -> Option<f64>,
}

pub fn singly(filter: BloomFilter) -> Singly<BloomFilter, u64> {
    Singly { filter, value: |key| key, rate_from_bits: |filter| Some(filter.false_positive_rate()) }
}

/// Tests a filter that takes values of its own, and cannot compute its rate.
pub fn with_values<F, V>(filter: F, value: fn(u64) -> V) -> Singly<F, V> {
    Singly { filter, value, rate_from_bits: |_| None }
}

impl<V, F: Insert<V> + for<'k> Insert<&'k [u8]> + Send + Sync> Subject for Singly<F, V> {
    fn insert(&mut self, keys: Chunk<'_>) -> usize {
        let Self { filter, value, .. } = self;
        match keys {
            Chunk::Integers(keys) => {
                keys.iter().filter(|&&key| filter.try_insert(&value(key)).expect(GROWS)).count()
            }
            Chunk::Bytes(keys) => {
                keys.iter().filter(|&key| filter.try_insert(key).expect(GROWS)).count()
            }
        }
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        let Self { filter, value, .. } = self;
        match keys {
            Chunk::Integers(keys) => {
                keys.iter().filter(|&&key| filter.contains(&value(key))).count()
            }
            Chunk::Bytes(keys) => keys.iter().filter(|&key| filter.contains(key)).count(),
        }
    }

    fn rate_from_bits(&self) -> Option<f64> {
        (self.rate_from_bits)(&self.filter)
    }
}

/// A filter that can be opened from its bytes, both to be changed and only to be asked.
pub trait Reopens: Writable + Save + Send + Sync + Sized {
    fn reopen(bytes: &[u8]) -> Self;

    fn view(bytes: &[u8]) -> impl Readable + Statistics;
}

impl Reopens for BloomFilter {
    fn reopen(bytes: &[u8]) -> Self {
        Self::read_from(bytes).expect(REOPENS)
    }

    fn view(bytes: &[u8]) -> impl Readable + Statistics {
        BloomView::from_bytes(bytes).expect(REOPENS)
    }
}

impl Reopens for ScalableBloomFilter {
    fn reopen(bytes: &[u8]) -> Self {
        Self::read_from(bytes).expect(REOPENS)
    }

    fn view(bytes: &[u8]) -> impl Readable + Statistics {
        ScalableBloomView::from_bytes(bytes).expect(REOPENS)
    }
}

impl Reopens for ClassicBloomFilter {
    fn reopen(bytes: &[u8]) -> Self {
        Self::read_from(bytes).expect(REOPENS)
    }

    fn view(bytes: &[u8]) -> impl Readable + Statistics {
        Self::from_bytes(bytes).expect(REOPENS)
    }
}

impl Reopens for RemovableFilter {
    fn reopen(bytes: &[u8]) -> Self {
        Self::read_from(bytes).expect(REOPENS)
    }

    fn view(bytes: &[u8]) -> impl Readable + Statistics {
        Self::reopen(bytes)
    }
}

/// A filter that is saved and reopened after each chunk, and answers through a view of its bytes.
pub struct Saved<F>(Vec<u8>, PhantomData<F>);

impl<F: Reopens> From<F> for Saved<F> {
    fn from(filter: F) -> Self {
        Self(envelope::to_bytes(&filter), PhantomData)
    }
}

impl<F: Reopens> Subject for Saved<F> {
    fn insert(&mut self, keys: Chunk<'_>) -> usize {
        let mut filter = F::reopen(&self.0);
        let new = filter.count_new(keys);
        *self = filter.into();
        new
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        F::view(&self.0).count_found(keys)
    }

    fn rate_from_bits(&self) -> Option<f64> {
        Some(F::view(&self.0).false_positive_rate())
    }
}
