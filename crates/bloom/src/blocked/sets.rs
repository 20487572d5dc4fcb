//! Blocked filters as sets: union, intersection, subset and equality.

use fearless_simd::dispatch;

use super::line::{self, Line};
use super::storage::Storage;
use super::{BlockedFilter, BloomFilter};
use crate::Error;

impl<S: Storage> BlockedFilter<S> {
    /// Returns whether `other` finds every key that this filter finds.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout.
    pub fn is_subset<T: Storage>(&self, other: &BlockedFilter<T>) -> Result<bool, Error> {
        self.check_compatible(other)?;
        Ok(self.all_lanes_zero(other, |ours, theirs| ours & !theirs))
    }

    pub(super) fn check_compatible<T: Storage>(
        &self,
        other: &BlockedFilter<T>,
    ) -> Result<(), Error> {
        self.hasher.id().require(other.hasher.id())?;
        let (ours, theirs) = (self.plan, other.plan);
        Error::check_equal([
            ("size in bytes", ours.size_in_bytes(), theirs.size_in_bytes()),
            ("lines per key", ours.lines_per_key().into(), theirs.lines_per_key().into()),
            ("bits per line", ours.bits_per_line().into(), theirs.bits_per_line().into()),
            ("bytes per block", ours.block_bytes().into(), theirs.block_bytes().into()),
            ("hash width", ours.hash_bits().into(), theirs.hash_bits().into()),
        ])
    }

    /// Returns whether `difference` is zero for every pair of lanes of the two filters.
    fn all_lanes_zero<T: Storage>(
        &self,
        other: &BlockedFilter<T>,
        difference: impl Fn(u64, u64) -> u64,
    ) -> bool {
        self.storage.lines().iter().zip(other.storage.lines()).all(|(ours, theirs)| {
            let lanes = ours.load().into_iter().zip(theirs.load());
            lanes.fold(0, |any, (ours, theirs)| any | difference(ours, theirs)) == 0
        })
    }
}

impl BloomFilter {
    /// Adds the keys of `other`. The bits are those of one filter fed both sets of keys.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout; then nothing changes.
    pub fn union_with<T: Storage>(&mut self, other: &BlockedFilter<T>) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours | theirs)
    }

    /// Keeps what both filters find. Stray bits survive too, so the rate and the estimated count
    /// are higher than those of a filter fed only the common keys.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout.
    pub fn intersect_with<T: Storage>(&mut self, other: &BlockedFilter<T>) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours & theirs)
    }

    /// Removes all keys.
    pub fn clear(&mut self) {
        self.storage.0.lines_mut().as_flattened_mut().fill(0);
    }

    /// Replaces each lane with what `lane` makes of it and the same lane of `other`.
    fn combine<T: Storage>(
        &mut self,
        other: &BlockedFilter<T>,
        lane: impl Fn(u64, u64) -> u64,
    ) -> Result<(), Error> {
        self.check_compatible(other)?;
        let pairs = self.storage.0.lines_mut().iter_mut().zip(other.storage.lines());
        dispatch!(self.level, _ => {
            for (line, theirs) in pairs {
                let (ours, theirs) = (line.load(), theirs.load());
                *line = line::from_lanes(core::array::from_fn(|i| lane(ours[i], theirs[i])));
            }
        });
        Ok(())
    }
}

/// Equal filters save the same bytes.
impl<S: Storage, T: Storage> PartialEq<BlockedFilter<T>> for BlockedFilter<S> {
    fn eq(&self, other: &BlockedFilter<T>) -> bool {
        (self.plan, self.hasher) == (other.plan, other.hasher)
            && self.all_lanes_zero(other, |a, b| a ^ b)
    }
}

impl<S: Storage> Eq for BlockedFilter<S> {}
