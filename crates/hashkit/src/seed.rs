//! Seeds: fixed, random or derived.

/// A number that selects one hash function of a family. It is saved with the data, and is no
/// secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seed(u64);

impl Seed {
    /// The default seed, zero. Filters built apart with it can be merged, and their files are
    /// reproducible.
    pub const DEFAULT: Self = Self(0);

    /// Returns the seed with this value.
    pub const fn new(value: u64) -> Self {
        Self(value)
    }

    /// Returns a new seed on each call, from the source that the standard `HashMap` uses.
    #[cfg(feature = "std")]
    pub fn random() -> Self {
        use std::hash::{BuildHasher, RandomState};
        Self(RandomState::new().hash_one(()))
    }

    /// Returns the seed as a number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl From<u64> for Seed {
    fn from(value: u64) -> Self {
        Self(value)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Seed {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Seed {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::new)
    }
}
