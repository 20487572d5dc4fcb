//! The errors that this crate's filters return.

use bloom::{FormatError, HasherError};

use crate::expiring::MAX_GENERATIONS;

/// The reason why a filter could not be built, opened or grown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The growth factor is 0 or 1.
    #[error("the growth factor must be at least 2, not {0}")]
    GrowthFactor(u32),
    /// The tightening ratio is not strictly between 0 and 1.
    #[error("the tightening ratio must lie strictly between 0 and 1, not {0}")]
    Tightening(f64),
    /// The number of generations is 0, or over 10,000.
    #[error("the number of generations must be from 1 to {MAX_GENERATIONS}, not {0}")]
    Generations(u32),
    /// A stage could not be added.
    #[error(transparent)]
    Growth(#[from] GrowthError),
    /// The rate or capacity is out of range, the hasher is wrong, or saved bytes are damaged.
    #[error(transparent)]
    Filter(#[from] bloom::Error),
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        Self::Filter(error.into())
    }
}

impl From<HasherError> for Error {
    fn from(error: HasherError) -> Self {
        Self::Filter(error.into())
    }
}

/// The filter is full and could not grow. It is unharmed, and still finds every key it accepted.
#[derive(Debug, thiserror::Error)]
#[error("the filter cannot grow: {limit}")]
pub struct GrowthError {
    accepted: usize,
    limit: GrowthLimit,
}

impl GrowthError {
    /// Records that `earlier` more keys went in before this error.
    pub(crate) fn after(self, earlier: usize) -> Self {
        Self { accepted: earlier + self.accepted, ..self }
    }

    /// Returns how many keys from the start of the batch are in the filter. The rest were not
    /// inserted.
    pub fn accepted(&self) -> usize {
        self.accepted
    }

    /// Returns the limit that stopped the filter from growing.
    pub fn limit(&self) -> &GrowthLimit {
        &self.limit
    }
}

impl<L: Into<GrowthLimit>> From<L> for GrowthError {
    fn from(limit: L) -> Self {
        Self { accepted: 0, limit: limit.into() }
    }
}

/// A limit that stops a filter from growing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GrowthLimit {
    /// The next stage would take the filter past its memory limit.
    #[error("it would take {needed} bytes, and its memory limit is {limit}")]
    Memory {
        /// The filter's size in bytes with the next stage.
        needed: u64,
        /// The filter's memory limit in bytes.
        limit: u64,
    },
    /// The next stage cannot be planned or allocated.
    #[error(transparent)]
    Stage(#[from] bloom::Error),
}
