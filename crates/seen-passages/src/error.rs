//! What can go wrong.

/// Why items could not be indexed, or paragraphs not remembered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The least share is not above 0 and at most 1.
    #[error("the share must be above 0 and at most 1, not {0}")]
    Share(f32),
    /// The items have more letters than their index can number.
    #[error("the items have over 2 GiB of text, which is the limit; is that the corpus?")]
    TooManyItems,
    /// Saved bytes hold a filter of keys.
    #[error("the file holds a filter of keys, not the paragraphs of earlier runs")]
    NotParagraphs,
    /// The rate is out of range, the memory is refused, or saved bytes are damaged.
    #[error(transparent)]
    Filter(#[from] scalable_bloom::Error),
}

impl From<bloom::Error> for Error {
    fn from(error: bloom::Error) -> Self {
        Self::Filter(error.into())
    }
}

impl From<scalable_bloom::GrowthError> for Error {
    fn from(error: scalable_bloom::GrowthError) -> Self {
        Self::Filter(error.into())
    }
}
