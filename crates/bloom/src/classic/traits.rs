//! The classic filter behind the traits that all filters share.

use super::{ClassicBloomFilter, NamedHasher, Positions};
use crate::{Contains, FixedBitSet, Insert, Statistics};

impl<K: ?Sized, H: Positions<K>> Contains<K> for ClassicBloomFilter<H> {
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

impl<K: ?Sized, H: Positions<K>> Insert<K> for ClassicBloomFilter<H> {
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

impl<H: NamedHasher> Statistics for ClassicBloomFilter<H> {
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
