//! The blocked filters behind the traits that all filters share.

use fixedbitset::FixedBitSet;
use hashkit::Key;

#[cfg(target_has_atomic = "64")]
use super::SharedBloomFilter;
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter};
use crate::{Contains, Insert, Statistics};

impl<S: Storage, K: Key + ?Sized> Contains<K> for BlockedFilter<S> {
    #[inline(always)]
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

impl<K: Key + ?Sized> Insert<K> for BloomFilter {
    type Error = !;

    #[inline(always)]
    fn try_insert(&mut self, key: &K) -> Result<bool, !> {
        Ok(self.insert(key))
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, !>
    where
        K: Sized,
    {
        Ok(self.insert_many(keys))
    }
}

#[cfg(target_has_atomic = "64")]
impl<K: Key + ?Sized> Insert<K> for &SharedBloomFilter {
    type Error = !;

    #[inline]
    fn try_insert(&mut self, key: &K) -> Result<bool, !> {
        Ok(self.insert(key))
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, !>
    where
        K: Sized,
    {
        Ok(self.insert_many(keys))
    }
}

impl<S: Storage> Statistics for BlockedFilter<S> {
    fn promised_rate(&self) -> f64 {
        self.plan.rate()
    }

    fn promised_capacity(&self) -> Option<u64> {
        Some(self.plan.capacity())
    }

    fn size_in_bytes(&self) -> u64 {
        self.plan.size_in_bytes()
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
