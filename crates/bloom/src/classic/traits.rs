//! The classic filter behind the traits that all filters share.

use core::convert::Infallible;

use super::{ClassicBloomFilter, NamedHasher, Positions};
use crate::{Contains, Insert, Statistics};

impl<K: ?Sized, H: Positions<K>> Contains<K> for ClassicBloomFilter<H> {
    #[inline]
    fn contains(&self, key: &K) -> bool {
        self.contains(key)
    }
}

impl<K: ?Sized, H: Positions<K>> Insert<K> for ClassicBloomFilter<H> {
    type Error = Infallible;

    #[inline]
    fn try_insert(&mut self, key: &K) -> Result<bool, Infallible> {
        Ok(self.insert(key))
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
