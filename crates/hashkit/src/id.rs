//! The names under which files record hashers, and the errors when two names differ.

use core::fmt;

// These codes stand for the algorithms in saved files, so they never change.
pub(crate) const XXH3: u64 = 1;
pub(crate) const KEYED: u64 = 2;
pub(crate) const SHA256: u64 = 3;
pub(crate) const MD5: u64 = 4;
pub(crate) const CUSTOM: u64 = 5;

/// The name of a hasher and its seed, which reveals no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HasherId {
    algorithm: u64,
    seed: u64,
}

impl HasherId {
    /// Returns the two words that stand for this name in a file's header.
    pub const fn to_words(self) -> [u64; 2] {
        [self.algorithm, self.seed]
    }

    /// Restores a name from the words that [`to_words`](Self::to_words) returned.
    pub const fn from_words([algorithm, seed]: [u64; 2]) -> Self {
        Self { algorithm, seed }
    }

    /// Checks that `offered` is this hasher.
    ///
    /// # Errors
    /// Fails with [`HasherError::Mismatch`] if `offered` is another hasher.
    #[inline]
    pub fn require(self, offered: Self) -> Result<(), HasherError> {
        (self == offered).ok_or(HasherError::Mismatch { needed: self, offered })
    }
}

impl fmt::Display for HasherId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seed = self.seed;
        match self.algorithm {
            XXH3 => write!(f, "XXH3 with seed {seed}"),
            KEYED => write!(f, "SipHash-1-3 with the key whose check value is {seed:016x}"),
            SHA256 => write!(f, "SHA-256 with seed {seed}"),
            MD5 => write!(f, "MD5 with seed {seed}"),
            CUSTOM => write!(f, "custom hasher {seed:016x}"),
            other => write!(f, "unknown hasher {other}"),
        }
    }
}

/// The hasher at hand is not the one that the data needs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HasherError {
    /// The two hashers differ in algorithm, seed or key.
    #[error("the hashers differ: one is {needed}, the other {offered}")]
    Mismatch {
        /// The hasher of the filter or file.
        needed: HasherId,
        /// The hasher that was offered.
        offered: HasherId,
    },
    /// A keyed or custom hasher cannot be made from a file alone.
    #[error("the data was hashed by {0}; supply that hasher to open it")]
    NotSupplied(HasherId),
    /// This build lacks the algorithm.
    #[error("this build lacks {0}; SHA-256 and MD5 need the `digests` feature")]
    Unsupported(HasherId),
}
