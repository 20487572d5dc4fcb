//! Choosing a filter's hasher.

use hashkit::{KeyHasher, Seed};

/// Builds a filter from a plan. Start with [`BloomFilter::builder`](crate::BloomFilter::builder) or
/// [`ClassicBloomFilter::builder`](crate::ClassicBloomFilter::builder).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder<P, H = KeyHasher> {
    pub(crate) plan: P,
    pub(crate) hasher: H,
}

impl<P> Builder<P> {
    pub(crate) fn new(plan: P) -> Self {
        Self { plan, hasher: KeyHasher::DEFAULT }
    }

    /// Gives the hasher [another seed](KeyHasher::with_seed).
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        let seeded = self.hasher.with_seed(seed.into());
        self.hasher(seeded)
    }

    /// Hashes with any [`KeyHasher`] or, for a classic filter, any [`Positions`](crate::Positions).
    pub fn hasher<H>(self, hasher: H) -> Builder<P, H> {
        Builder { plan: self.plan, hasher }
    }
}
