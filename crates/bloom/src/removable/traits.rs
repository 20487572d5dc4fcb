//! The removable filter behind the traits that all filters share.

use fixedbitset::FixedBitSet;
use hashkit::Key;

use super::RemovableFilter;
use super::plan::SLOTS;
use crate::{Contains, FullError, Insert, Statistics};

impl<K: Key + ?Sized> Contains<K> for RemovableFilter {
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

impl<K: Key + ?Sized> Insert<K> for RemovableFilter {
    type Error = FullError;

    #[inline]
    fn try_insert(&mut self, key: &K) -> Result<bool, FullError> {
        self.insert(key)
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, FullError>
    where
        K: Sized,
    {
        self.insert_many(keys)
    }
}

impl Statistics for RemovableFilter {
    fn promised_rate(&self) -> f64 {
        self.plan.rate()
    }

    fn promised_capacity(&self) -> Option<u64> {
        Some(self.plan.capacity())
    }

    fn size_in_bytes(&self) -> u64 {
        self.plan.size_in_bytes()
    }

    /// Returns the share of the filter's slots that are taken.
    fn fill(&self) -> f64 {
        let in_table = self.len - self.overflow.values().sum::<u64>();
        in_table as f64 / (self.plan.buckets * u64::from(SLOTS)) as f64
    }

    fn estimated_count(&self) -> u64 {
        self.len
    }

    fn false_positive_rate(&self) -> f64 {
        self.false_positive_rate()
    }
}
