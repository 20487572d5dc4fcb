//! Choosing how a filter grows and hashes.

use bloom::{KeyHasher, Seed};

use crate::expiring::MAX_GENERATIONS;
use crate::schedule::Schedule;
use crate::{Error, ExpiringBloomFilter, ScalableBloomFilter};

/// Builds a filter. Start with [`ScalableBloomFilter::builder`] or [`ExpiringBloomFilter::builder`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder<G = ()> {
    schedule: Schedule,
    /// The hasher, and for an expiring filter the number of generations.
    hashing: bloom::Builder<G>,
}

/// Marks the [`Builder`] of an expiring filter.
#[derive(Clone, Copy, Debug)]
pub struct Generations(u32);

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
        Builder::new(rate, ())
    }
}

impl ExpiringBloomFilter {
    /// Creates an empty filter in which a key stays for this many generations, and whose expected
    /// false-positive rate over all of them is at most `rate`.
    ///
    /// # Errors
    /// Fails unless there are 1 to 10,000 generations, and the rate is between 0 and 1 and not too
    /// low for a 128-bit hash.
    pub fn new(generations: u32, rate: f64) -> Result<Self, Error> {
        Self::builder(generations, rate).build()
    }

    /// Starts a filter with other growth for each generation, a memory limit for all together, or
    /// another seed or hasher.
    pub fn builder(generations: u32, rate: f64) -> Builder<Generations> {
        Builder::new(rate, Generations(generations))
    }
}

impl<G> Builder<G> {
    fn new(rate: f64, generations: G) -> Self {
        let schedule = Schedule {
            rate,
            first_capacity: 1024,
            growth_factor: 2,
            tightening: 0.9,
            memory_limit: u64::MAX,
        };
        Self { schedule, hashing: bloom::Builder::new(generations) }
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

    /// Gives the hasher [another seed](KeyHasher::with_seed). Call it after [`hasher`](Self::hasher).
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        Self { hashing: self.hashing.seed(seed), ..self }
    }

    /// Hashes with any [`KeyHasher`]. If a [`seed`](Self::seed) came before, it would be lost, so
    /// `build` fails.
    pub fn hasher(self, hasher: KeyHasher) -> Self {
        Self { hashing: self.hashing.hasher(hasher), ..self }
    }
}

impl Builder {
    /// Allocates the first stage.
    ///
    /// # Errors
    /// Fails if a setting is out of range, a seed came before the hasher, or the first stage does not
    /// fit.
    pub fn build(self) -> Result<ScalableBloomFilter, Error> {
        let ((), hasher) = self.hashing.into_parts()?;
        Ok(ScalableBloomFilter::start(self.schedule.validate()?, hasher)?)
    }
}

impl Builder<Generations> {
    /// Creates the empty filter.
    ///
    /// # Errors
    /// Fails if a setting is out of range, a seed came before the hasher, or the first stage would not
    /// fit.
    pub fn build(self) -> Result<ExpiringBloomFilter, Error> {
        let (Generations(count), hasher) = self.hashing.into_parts()?;
        if !(1..=MAX_GENERATIONS).contains(&count) {
            return Err(Error::Generations(count));
        }
        let schedule = self.schedule.validate()?;
        // A generation is allocated at its first key, which would be late to learn of a bad setting.
        ScalableBloomFilter::start(schedule.shared_by(count as usize), hasher)?;
        Ok(ExpiringBloomFilter::assemble(schedule, hasher, (0..count).map(|_| None).collect()))
    }
}
