//! Choosing how a filter grows and hashes.

use bloom::{KeyHasher, Seed};

use crate::schedule::Schedule;
use crate::{Error, ScalableBloomFilter};

/// Builds a filter. Start with [`ScalableBloomFilter::builder`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder {
    schedule: Schedule,
    hasher: KeyHasher,
}

impl ScalableBloomFilter {
    /// Creates an empty filter whose expected false-positive rate is at most `rate` at every size.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1, or is too low for a 128-bit hash.
    pub fn new(rate: f64) -> Result<Self, Error> {
        Self::builder(rate).build()
    }

    /// Starts a filter with other growth, a memory limit, or another seed or hasher.
    pub fn builder(rate: f64) -> Builder {
        Builder::new(rate)
    }
}

impl Builder {
    fn new(rate: f64) -> Self {
        let schedule = Schedule {
            rate,
            first_capacity: 1024,
            growth_factor: 2,
            tightening: 0.9,
            memory_limit: u64::MAX,
        };
        Self { schedule, hasher: KeyHasher::DEFAULT }
    }

    /// Sets how many keys the first stage holds, which is 1,024 by default. A good guess saves time
    /// and memory.
    pub fn first_capacity(mut self, keys: u64) -> Self {
        self.schedule.first_capacity = keys;
        self
    }

    /// Sets how many times larger each stage is than the one before, which is 2 by default.
    ///
    /// A higher factor gives fewer stages to ask, and more room that is not yet used.
    pub fn growth_factor(mut self, factor: u32) -> Self {
        self.schedule.growth_factor = factor;
        self
    }

    /// Sets each stage's rate as a share of the one before, which is 0.9 by default.
    ///
    /// A lower ratio makes early stages smaller and late ones larger.
    pub fn tightening(mut self, ratio: f64) -> Self {
        self.schedule.tightening = ratio;
        self
    }

    /// Refuses to grow the stages past this many bytes in all. There is no limit by default.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.schedule.memory_limit = bytes;
        self
    }

    /// Gives the hasher [another seed](KeyHasher::with_seed).
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        let seeded = self.hasher.with_seed(seed.into());
        self.hasher(seeded)
    }

    /// Hashes with any [`KeyHasher`].
    pub fn hasher(self, hasher: KeyHasher) -> Self {
        Self { hasher, ..self }
    }

    /// Allocates the first stage.
    ///
    /// # Errors
    /// Fails if a setting is out of range, or the first stage does not fit.
    pub fn build(self) -> Result<ScalableBloomFilter, Error> {
        let schedule = self.schedule.validate()?;
        let first = schedule.allocate(0, 0, self.hasher)?;
        Ok(ScalableBloomFilter::assemble(schedule, alloc::vec![first], 0))
    }
}
