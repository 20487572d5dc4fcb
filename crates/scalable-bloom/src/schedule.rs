//! The capacity and rate of each stage.

use bloom::{BloomFilter, FormatError, KeyHasher, Plan};

use crate::{Error, GrowthError, GrowthLimit};

/// A bound on the number of stages. Capacities at least double, so planning fails long before it.
pub(crate) const MAX_STAGES: usize = 64;

/// A stage may take 14% more than the textbook size rather than 10%. Then every stage under about
/// 3% uses all eight lanes, and one mask screens a key in all of them.
const SIZE_ALLOWANCE: f64 = 1.14;

/// The settings from which each stage's capacity and rate follow.
///
/// Each stage is larger and stricter than the one before. The rates form a geometric series, so
/// however many stages there are, they sum to less than `rate`:
///
/// ```text
/// capacity of stage i = first_capacity · growth_factor^i
/// rate of stage i     = rate · (1 − tightening) · tightening^i
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Schedule {
    pub rate: f64,
    pub first_capacity: u64,
    pub growth_factor: u32,
    pub tightening: f64,
    pub memory_limit: u64,
}

impl Schedule {
    /// Returns the schedule if all its settings are in range.
    pub fn validate(self) -> Result<Self, Error> {
        // This borrows the fixed filter's checks, and so its messages.
        bloom::textbook::bits(self.first_capacity, self.rate)?;
        if self.growth_factor < 2 {
            return Err(Error::GrowthFactor(self.growth_factor));
        }
        if !(self.tightening > 0.0 && self.tightening < 1.0) {
            return Err(Error::Tightening(self.tightening));
        }
        Ok(self)
    }

    /// Returns how many new keys a stage takes.
    pub fn capacity(&self, stage: usize) -> u64 {
        self.first_capacity
            .saturating_mul(u64::from(self.growth_factor).saturating_pow(stage as u32))
    }

    /// Returns how many new keys the stages before this one take.
    pub fn capacity_before(&self, stage: usize) -> u64 {
        (0..stage).fold(0, |total, earlier| self.capacity(earlier).saturating_add(total))
    }

    fn stage_rate(&self, stage: usize) -> f64 {
        let first_rate = self.rate * (1.0 - self.tightening);
        (0..stage).fold(first_rate, |rate, _| rate * self.tightening)
    }

    /// Returns how many distinct keys a stage gets at most until it has counted `count`. A new key
    /// that it mistakes for an old one is not counted.
    pub fn keys_offered(&self, stage: usize, count: u64) -> u64 {
        let rate = self.stage_rate(stage);
        let uncounted = (count as f64 * rate / (1.0 - rate)) as u64;
        count.saturating_add(uncounted).saturating_add(1)
    }

    /// Plans the filter for one stage.
    pub fn plan(&self, stage: usize) -> Result<Plan, bloom::Error> {
        let keys = self.keys_offered(stage, self.capacity(stage));
        bloom::part::plan(keys, self.stage_rate(stage), SIZE_ALLOWANCE)
    }

    /// Returns the schedule for each of some filters that together keep this one's rate.
    pub fn shared_by(self, filters: usize) -> Self {
        Self { rate: self.rate / filters as f64, ..self }
    }

    /// Allocates a stage, when those before it take `bytes_before`.
    pub fn allocate(
        &self,
        stage: usize,
        bytes_before: u64,
        hasher: KeyHasher,
    ) -> Result<BloomFilter, GrowthError> {
        let plan = self.plan(stage)?;
        let (needed, limit) = (bytes_before + plan.size_in_bytes(), self.memory_limit);
        if needed > limit {
            return Err(GrowthLimit::Memory { needed, limit }.into());
        }
        Ok(BloomFilter::builder(plan).hasher(hasher).build()?)
    }

    /// Returns the parameters that stand for this schedule in a file's header.
    pub fn to_words(self) -> [u64; 5] {
        let Self { rate, first_capacity, growth_factor, tightening, memory_limit } = self;
        [rate.to_bits(), first_capacity, growth_factor.into(), tightening.to_bits(), memory_limit]
    }

    /// Checks and restores a schedule from the parameters in a file's header.
    pub fn from_words(words: [u64; 5]) -> Result<Self, FormatError> {
        let [rate, first_capacity, growth_factor, tightening, memory_limit] = words;
        let (rate, tightening) = (f64::from_bits(rate), f64::from_bits(tightening));
        let growth_factor = u32::try_from(growth_factor).unwrap_or(0);
        let schedule = Self { rate, first_capacity, growth_factor, tightening, memory_limit };
        schedule.validate().map_err(|_| FormatError::Invalid("growth schedule"))
    }
}
