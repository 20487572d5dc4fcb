//! What all filters do, for code that should work with any of them.
//!
//! Each filter has the same methods of its own, so only generic code needs these traits.

use core::error::Error;

use fixedbitset::FixedBitSet;

use crate::batch::{refuse_bytes, reset};

/// A filter that can be asked about keys of type `K`.
///
/// ```
/// use bloom::{BloomFilter, ClassicBloomFilter, Contains, Insert};
///
/// fn first_visits<F: Insert<u64>>(mut filter: F, ids: &[u64]) -> Result<usize, F::Error> {
///     let new = filter.try_insert_many(ids)?;
///     assert!(filter.contains_many(ids).is_full());
///     Ok(new)
/// }
///
/// assert_eq!(first_visits(BloomFilter::new(100, 1e-6)?, &[1, 2, 1]), Ok(2));
/// assert_eq!(first_visits(ClassicBloomFilter::new(100, 1e-6)?, &[1, 2, 1]), Ok(2));
/// # Ok::<(), bloom::Error>(())
/// ```
pub trait Contains<K: ?Sized> {
    /// Returns true for every key that the filter holds, and for others at the false-positive rate.
    fn contains(&self, key: &K) -> bool;

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`.
    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet)
    where
        K: Sized,
    {
        reset(found, keys);
        found.extend((0..keys.len()).filter(|&index| self.contains(&keys[index])));
    }

    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    fn contains_many(&self, keys: &[K]) -> FixedBitSet
    where
        K: Sized,
    {
        let mut found = FixedBitSet::new();
        self.contains_many_into(keys, &mut found);
        found
    }
}

impl<K: ?Sized, F: Contains<K> + ?Sized> Contains<K> for &F {
    #[inline]
    fn contains(&self, key: &K) -> bool {
        F::contains(self, key)
    }

    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet)
    where
        K: Sized,
    {
        F::contains_many_into(self, keys, found);
    }
}

/// A filter that takes keys of type `K`. For one that threads share, a reference does too.
pub trait Insert<K: ?Sized>: Contains<K> {
    /// The reason why a key may be refused. It is `!` for a filter that takes every key.
    type Error: Error + Send + Sync + 'static;

    /// Adds a key, and returns whether it was surely not there yet.
    ///
    /// # Errors
    /// Fails if the filter has no room for the key. It then still finds all earlier keys.
    fn try_insert(&mut self, key: &K) -> Result<bool, Self::Error>;

    /// Adds the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// Fails at the first key for which the filter has no room.
    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, Self::Error>
    where
        K: Sized,
    {
        refuse_bytes::<K>();
        keys.iter().try_fold(0, |new, key| Ok(new + usize::from(self.try_insert(key)?)))
    }
}

/// A filter that can say what it promised, and how full it is.
pub trait Statistics {
    /// Returns the promised false-positive rate.
    fn promised_rate(&self) -> f64;

    /// Returns how many keys the promise covers, or `None` if the filter grows as needed.
    fn promised_capacity(&self) -> Option<u64>;

    /// Returns the size of the filter's bits.
    fn size_in_bytes(&self) -> u64;

    /// Returns the share of the filter's bits that are set.
    fn fill(&self) -> f64;

    /// Returns about how many distinct keys the filter holds.
    fn estimated_count(&self) -> u64;

    /// Returns the chance that an absent key passes this very filter now.
    fn false_positive_rate(&self) -> f64;
}
