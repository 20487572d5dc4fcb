//! What can go wrong.

use crate::FormatError;

/// Why a corpus could not be deduplicated, or a state opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The threshold is not above 0 and at most 1.
    #[error("the threshold must be above 0 and at most 1, not {0}")]
    Threshold(f32),
    /// The batch and the state together have 2^32 records or more.
    #[error("{0} records are too many; the limit is 2^32 - 1")]
    TooManyRecords(usize),
    /// Saved bytes are damaged, or hold something else.
    #[error(transparent)]
    Format(#[from] FormatError),
}
