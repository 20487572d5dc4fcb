//! The mathematics that all filters share. Nothing here allocates a filter.
//!
//! Everything goes through `libm`, so that a plan is the same on every platform.

pub(crate) mod lanes;
pub(crate) mod occupancy;
pub mod textbook;

use crate::{Error, FormatError};

/// A capacity and a rate that have been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Promise {
    pub capacity: u64,
    pub rate: f64,
}

/// Equality is total, because a checked rate is never NaN.
impl Eq for Promise {}

impl Promise {
    /// Checks that the capacity is positive and the rate lies strictly between 0 and 1.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        if !(rate > 0.0 && rate < 1.0) {
            return Err(Error::Rate(rate));
        }
        Error::check(capacity > 0, "capacity", "at least 1", capacity)?;
        Ok(Self { capacity, rate })
    }

    /// Checks a rate that was computed from a given size. A rate of 1 is blamed on the capacity.
    pub fn computed(capacity: u64, rate: f64) -> Result<Self, Error> {
        Error::check(rate < 1.0, "capacity", "too few keys to fill the filter", capacity)?;
        Self::new(capacity, rate.max(f64::MIN_POSITIVE))
    }

    /// Checks a capacity and the bits of a rate that were read from a file.
    pub fn from_words([capacity, rate]: [u64; 2]) -> Result<Self, FormatError> {
        Self::new(capacity, f64::from_bits(rate))
            .map_err(|_| FormatError::Invalid("capacity or rate"))
    }

    /// Returns the error that says that no filter keeps this promise.
    pub fn unattainable(self) -> Error {
        Error::Unattainable { capacity: self.capacity, rate: self.rate }
    }

    /// Returns the textbook's size in bits, before rounding.
    pub fn textbook_bits(self) -> f64 {
        use core::f64::consts::LN_2;
        self.capacity as f64 * -libm::log(self.rate) / (LN_2 * LN_2)
    }
}

/// Returns the least value in `1..=limit` for which `holds` is true, by binary search.
///
/// As the value rises, `holds` must go from false to true at most once.
pub(crate) fn bisect(limit: u64, holds: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut fails, mut passes) = (0, limit);
    if limit == 0 || !holds(limit) {
        return None;
    }
    while passes - fails > 1 {
        let middle = fails + (passes - fails) / 2;
        if holds(middle) { passes = middle } else { fails = middle }
    }
    Some(passes)
}

/// Returns the largest plan that takes at most `bytes`, of those that `plan` makes from a capacity.
pub(crate) fn largest_within<P>(
    bytes: u64,
    plan: impl Fn(u64) -> Result<P, Error>,
    size: impl Fn(&P) -> u64,
) -> Result<P, Error> {
    let smallest = plan(1)?;
    Error::check(size(&smallest) <= bytes, "memory budget", "enough for one key", bytes)?;
    let too_many = bisect(u64::MAX, |capacity| !plan(capacity).is_ok_and(|p| size(&p) <= bytes));
    plan(too_many.map_or(u64::MAX, |capacity| capacity - 1))
}

/// Returns the chance that none of `trials` independent events of chance `p` happens.
pub(crate) fn none_of(trials: f64, p: f64) -> f64 {
    if trials == 0.0 { 1.0 } else { libm::exp(trials * libm::log1p(-p)) }
}

/// Returns the chance that at least one of `trials` independent events of chance `p` happens.
///
/// Unlike one minus [`none_of`], it is precise also when it is tiny.
pub(crate) fn any_of(trials: f64, p: f64) -> f64 {
    if trials == 0.0 { 0.0 } else { -libm::expm1(trials * libm::log1p(-p)) }
}

/// Returns the chance that a key has the same hash of `bits` bits as one of `keys` others.
pub(crate) fn collision_chance(keys: u64, bits: u32) -> f64 {
    libm::scalbn(keys as f64, -(bits as i32))
}

/// Returns whether collisions of a 64-bit hash would take more than a hundredth of the rate.
pub(crate) fn needs_wide_hash(capacity: u64, rate: f64) -> bool {
    collision_chance(capacity, 64) >= 0.01 * rate
}

/// Maps a hash evenly onto `0..range`, without a division.
///
/// Read as a fraction of 2^64, the hash lies between 0 and 1. The high half of the product is that
/// fraction of `range`, so it depends mostly on the hash's high bits.
#[inline(always)]
pub(crate) fn multiply_high(hash: u64, range: u64) -> u64 {
    ((u128::from(hash) * u128::from(range)) >> 64) as u64
}
