//! This crate's filters behind the traits that all filters share.

use bloom::storage::Storage;
use bloom::{Contains, FixedBitSet, Insert, Key, Statistics};

#[cfg(all(feature = "std", target_has_atomic = "64"))]
use crate::SharedScalableBloomFilter;
use crate::{ExpiringBloomFilter, GrowthError, ScalableBloomFilter, ScalableFilter};

/// Implements the traits by a filter's own methods. `$inserter` is the type that takes keys.
macro_rules! by_own_methods {
    ([$($storage:ident)?] $filter:ty, $inserter:ty) => {
        impl<K: Key + ?Sized $(, $storage: Storage)?> Contains<K> for $filter {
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

        impl<K: Key + ?Sized> Insert<K> for $inserter {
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

        impl<$($storage: Storage)?> Statistics for $filter {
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
    };
}

by_own_methods!([S] ScalableFilter<S>, ScalableBloomFilter);
by_own_methods!([] ExpiringBloomFilter, ExpiringBloomFilter);
#[cfg(all(feature = "std", target_has_atomic = "64"))]
by_own_methods!([] SharedScalableBloomFilter, &SharedScalableBloomFilter);
