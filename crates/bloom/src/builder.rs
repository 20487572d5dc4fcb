//! Choosing a filter's hasher.

use hashkit::{KeyHasher, Seed};

use crate::Error;

/// Builds a filter from a plan. Start with the filter's `builder`, such as
/// [`BloomFilter::builder`](crate::BloomFilter::builder).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder<P, H = KeyHasher> {
    plan: P,
    hasher: H,
    seeding: Seeding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Seeding {
    None,
    Applied,
    /// A seed went to a hasher that was then replaced.
    Dropped,
}

impl<P> Builder<P> {
    /// Starts with the default hasher. A crate with filters of its own can pass any `plan`.
    pub fn new(plan: P) -> Self {
        Self { plan, hasher: KeyHasher::DEFAULT, seeding: Seeding::None }
    }

    /// Gives the hasher [another seed](KeyHasher::with_seed). Call it after [`hasher`](Self::hasher).
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        Self { hasher: self.hasher.with_seed(seed.into()), seeding: Seeding::Applied, ..self }
    }

    /// Hashes with any [`KeyHasher`] or, for a classic filter, any [`Positions`](crate::Positions).
    ///
    /// If a [`seed`](Self::seed) came before, it would be lost, so `build` fails.
    pub fn hasher<H>(self, hasher: H) -> Builder<P, H> {
        let seeding = if self.seeding == Seeding::None { Seeding::None } else { Seeding::Dropped };
        Builder { plan: self.plan, hasher, seeding }
    }
}

impl<P, H> Builder<P, H> {
    /// Returns the plan and the hasher to build with.
    ///
    /// # Errors
    /// Fails if a seed was lost.
    pub fn into_parts(self) -> Result<(P, H), Error> {
        match self.seeding {
            Seeding::Dropped => Err(Error::SeedBeforeHasher),
            _ => Ok((self.plan, self.hasher)),
        }
    }
}
