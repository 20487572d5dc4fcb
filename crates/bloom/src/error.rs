//! The errors that this crate's filters return.

use hashkit::HasherError;
use seen_core::envelope::FormatError;

/// The reason why a filter could not be planned, built, combined or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rate is not strictly between 0 and 1.
    #[error("the false-positive rate must lie strictly between 0 and 1, not {0}")]
    Rate(f64),
    /// A whole-number parameter is out of range.
    #[error("the {name} must be {allowed}, not {value}")]
    Parameter {
        /// The name of the parameter.
        name: &'static str,
        /// A description of the values that the parameter may take.
        allowed: &'static str,
        /// The value that was given.
        value: u64,
    },
    /// No filter of this type keeps the promise.
    #[error("no filter of this type holds {capacity} keys at a false-positive rate of {rate:e}")]
    Unattainable {
        /// The capacity asked for.
        capacity: u64,
        /// The rate asked for.
        rate: f64,
    },
    /// The system refused the memory.
    #[error("not enough memory for a filter of {0} bytes")]
    OutOfMemory(u64),
    /// Two filters cannot be combined.
    #[error("the filters differ in {what}: {left} and {right}")]
    Mismatch {
        /// The first property in which the filters differ.
        what: &'static str,
        /// The property's value in the filter whose method was called.
        left: u64,
        /// The property's value in the other filter.
        right: u64,
    },
    /// A builder got a seed and then a hasher, which would have dropped the seed.
    #[error("`.hasher()` replaces the seed that came before it; call `.seed()` after `.hasher()`")]
    SeedBeforeHasher,
    /// The checksum of checked bytes does not match.
    #[error("the filter's bytes are damaged, or were saved with another plan or hasher")]
    OtherPlanOrHasher,
    /// A removable filter has no room.
    #[error(transparent)]
    Full(#[from] FullError),
    /// A filter, file or hash belongs to another hasher, seed or key.
    #[error(transparent)]
    Hasher(#[from] HasherError),
    /// Saved bytes are damaged, or hold something else.
    #[error(transparent)]
    Format(#[from] FormatError),
}

/// A removable filter holds its capacity of keys. It is unharmed, and still finds them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the filter is full: it holds its capacity of {capacity} keys")]
pub struct FullError {
    capacity: u64,
    accepted: usize,
}

impl FullError {
    pub(crate) fn new(capacity: u64, accepted: usize) -> Self {
        Self { capacity, accepted }
    }

    /// Records that `earlier` more keys went in before this error.
    pub(crate) fn after(self, earlier: usize) -> Self {
        Self { accepted: earlier + self.accepted, ..self }
    }

    /// Returns how many keys from the start of the batch are in the filter. The rest were not
    /// inserted.
    pub fn accepted(&self) -> usize {
        self.accepted
    }
}

impl Error {
    /// Fails with [`Error::Parameter`] unless `valid` is true.
    pub(crate) fn check(
        valid: bool,
        name: &'static str,
        allowed: &'static str,
        value: u64,
    ) -> Result<(), Self> {
        valid.ok_or(Self::Parameter { name, allowed, value })
    }

    /// Fails with [`Error::Mismatch`] at the first `(what, left, right)` whose sides differ.
    pub(crate) fn check_equal<const N: usize>(
        fields: [(&'static str, u64, u64); N],
    ) -> Result<(), Self> {
        match fields.into_iter().find(|(_, left, right)| left != right) {
            Some((what, left, right)) => Err(Self::Mismatch { what, left, right }),
            None => Ok(()),
        }
    }
}
