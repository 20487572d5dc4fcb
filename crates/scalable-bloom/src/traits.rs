//! The scalable filters behind the traits that all filters share.

use bloom::storage::Storage;
use bloom::{Contains, FixedBitSet, Insert, Key, Statistics};

#[cfg(all(feature = "std", target_has_atomic = "64"))]
use crate::SharedScalableBloomFilter;
use crate::{GrowthError, ScalableBloomFilter, ScalableFilter};

impl<S: Storage, K: Key + ?Sized> Contains<K> for ScalableFilter<S> {
    #[inline]
    fn contains(&self, key: &K) -> bool {
        self.contains(key)
    }

    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet)
    where
        K: Sized,
    {
        self.contains_many_into(keys, found);
    }
}

impl<K: Key + ?Sized> Insert<K> for ScalableBloomFilter {
    type Error = GrowthError;

    #[inline]
    fn try_insert(&mut self, key: &K) -> Result<bool, GrowthError> {
        self.insert(key)
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, GrowthError>
    where
        K: Sized,
    {
        self.insert_many(keys)
    }
}

impl<S: Storage> Statistics for ScalableFilter<S> {
    fn promised_rate(&self) -> f64 {
        self.rate()
    }

    fn promised_capacity(&self) -> Option<u64> {
        None
    }

    fn size_in_bytes(&self) -> u64 {
        self.size_in_bytes()
    }

    fn fill(&self) -> f64 {
        self.fill()
    }

    fn estimated_count(&self) -> u64 {
        self.estimated_count()
    }

    fn false_positive_rate(&self) -> f64 {
        self.false_positive_rate()
    }
}

#[cfg(all(feature = "std", target_has_atomic = "64"))]
impl<K: Key + ?Sized> Contains<K> for SharedScalableBloomFilter {
    fn contains(&self, key: &K) -> bool {
        self.contains(key)
    }

    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet)
    where
        K: Sized,
    {
        self.contains_many_into(keys, found);
    }
}

#[cfg(all(feature = "std", target_has_atomic = "64"))]
impl<K: Key + ?Sized> Insert<K> for &SharedScalableBloomFilter {
    type Error = GrowthError;

    fn try_insert(&mut self, key: &K) -> Result<bool, GrowthError> {
        self.insert(key)
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, GrowthError>
    where
        K: Sized,
    {
        self.insert_many(keys)
    }
}
