//! Sizing the removable filter.

use seen_core::envelope::FormatError;

use crate::Error;
use crate::math::{Promise, collision_chance, needs_wide_hash};

/// A bucket holds this many tags.
pub(super) const SLOTS: u32 = 4;
/// At capacity, at most this share of the slots is taken. Inserts slow down steeply beyond it.
const MOST_LOAD: f64 = 0.84;
/// Shorter tags give a bucket too few partners to move its tags to.
const FEWEST_TAG_BITS: u32 = 8;
/// A longer tag could lie in nine bytes.
const MOST_TAG_BITS: u32 = 57;
const MAX_BUCKETS: u64 = 1 << 41;

/// The shape of a [`RemovableFilter`](crate::RemovableFilter), and what it promises.
///
/// ```
/// let plan = bloom::RemovablePlan::new(1_000_000, 1e-3)?;
/// assert!(plan.size_in_bytes() < 2_000_000 && plan.rate_at(500_000) < 5e-4);
/// # Ok::<(), bloom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RemovablePlan {
    promise: Promise,
    pub(super) buckets: u64,
    pub(super) tag_bits: u32,
    /// This is true if all 128 bits of the hash are used, and false if only the low 64 are.
    pub(super) wide: bool,
}

impl RemovablePlan {
    /// Returns the smallest plan whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or the promise needs a rate under
    /// about 1e-17 or more than 2^41 buckets.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let wide = needs_wide_hash(capacity, rate);
        let fewest_buckets = capacity as f64 / (f64::from(SLOTS) * MOST_LOAD);
        let plans = (FEWEST_TAG_BITS..=MOST_TAG_BITS).filter_map(|tag_bits| {
            let plan = Self { promise, buckets: 1, tag_bits, wide };
            // More buckets lower the rate too, and may take less room than one more bit.
            let for_rate =
                capacity as f64 * plan.chance_of_same_entry() / (rate - plan.collisions(capacity));
            let buckets = (fewest_buckets.max(for_rate) + 1.0) as u64;
            let is_usable =
                for_rate > 0.0 && for_rate <= 4.0 * fewest_buckets && buckets <= MAX_BUCKETS;
            is_usable.then_some(Self { buckets, ..plan })
        });
        plans.min_by_key(Self::size_in_bytes).ok_or(promise.unattainable())
    }

    /// Returns how many keys the filter holds.
    pub fn capacity(&self) -> u64 {
        self.promise.capacity
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.promise.rate
    }

    /// Returns a bound on the expected false-positive rate with `keys` distinct keys.
    pub fn rate_at(&self, keys: u64) -> f64 {
        (keys as f64 * self.chance_of_same_entry() + self.collisions(keys)).min(1.0)
    }

    /// Returns the size of the filter's table.
    pub fn size_in_bytes(&self) -> u64 {
        (self.buckets * u64::from(SLOTS * self.tag_bits)).div_ceil(8)
    }

    /// Returns the number of tags, which go from 1 up, since 0 marks an empty slot.
    pub(super) fn tags(&self) -> u64 {
        (1 << self.tag_bits) - 1
    }

    /// Returns the chance that a key has another's tag, and starts from one of its two buckets.
    pub(super) fn chance_of_same_entry(&self) -> f64 {
        // Bits that would make the tag 0 make it 1, which is so twice as likely as the others.
        let patterns = (self.tags() + 1) as f64;
        let same_tag = (patterns + 2.0) / (patterns * patterns);
        same_tag * 2.0 / self.buckets as f64
    }

    /// Returns the chance that a key has the whole hash of another, in either of an integer's rounds.
    fn collisions(&self, keys: u64) -> f64 {
        2.0 * collision_chance(keys, self.hash_bits())
    }

    fn hash_bits(&self) -> u32 {
        if self.wide { 128 } else { 64 }
    }

    /// Returns the parameters that stand for this plan in a file's header.
    pub(super) fn to_words(self) -> [u64; 5] {
        [
            self.capacity(),
            self.rate().to_bits(),
            self.buckets,
            self.tag_bits.into(),
            self.hash_bits().into(),
        ]
    }

    /// Checks and restores a plan from the parameters in a file's header.
    pub(super) fn from_words(words: [u64; 5]) -> Result<Self, FormatError> {
        // These limits belong to the format, so they stay even if the planner's change.
        let [capacity, rate, buckets @ 1..=MAX_BUCKETS, tag_bits @ 8..=57, hash_bits @ (64 | 128)] =
            words
        else {
            return Err(FormatError::Invalid("layout"));
        };
        let promise = Promise::from_words([capacity, rate])?;
        Ok(Self { promise, buckets, tag_bits: tag_bits as u32, wide: hash_bits == 128 })
    }
}
