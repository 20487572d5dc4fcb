//! What can go wrong.

use crate::{FormatError, Scheme};

/// The reason why something could not be hashed, parsed, compared, indexed or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A whole-number parameter is out of range.
    #[error("the {name} must be {allowed}, not {value}")]
    Parameter {
        /// The name of the parameter.
        name: &'static str,
        /// The values that the parameter may have, in words.
        allowed: &'static str,
        /// The value that was given.
        value: u64,
    },
    /// No scheme has this name.
    #[error(
        "unknown scheme {0:?}; there are {names}",
        names = Vec::from_iter(Scheme::names()).join(", ")
    )]
    UnknownScheme(String),
    /// The Python schemes are fixed, so they take no seed and no model.
    #[error("the Python schemes take no {0}")]
    FixedScheme(&'static str),
    /// Fingerprints of different widths cannot be compared.
    #[error("the widths differ: {0} and {1} bits")]
    WidthMismatch(u32, u32),
    /// Fingerprints of different schemes cannot be compared.
    #[error("the schemes differ in their features, weights, seed or model")]
    SchemeMismatch,
    /// The scheme weighs by a model, which must be supplied.
    #[error("the scheme weighs by an IDF model; supply it with `SimHasher::with_idf`")]
    ModelNeeded,
    /// A weight is NaN or infinite.
    #[error("a weight must be finite, not {0}")]
    Weight(f64),
    /// The integer weights are too large.
    #[error("the weights' magnitudes sum to more than 2^63 - 1")]
    WeightOverflow,
    /// The text is not a number in the expected base.
    #[error("a fingerprint needs one or more digits of base {0}, and nothing else")]
    Digits(u32),
    /// The value has more bits than the width.
    #[error("the value does not fit in {0} bits")]
    Overflow(u32),
    /// There are more entries or texts than a stated limit allows.
    #[error("more than {limit} {what}")]
    TooMany {
        /// The things of which there are too many.
        what: &'static str,
        /// The largest number that is allowed.
        limit: u64,
    },
    /// Saved bytes are damaged, or hold something else.
    #[error(transparent)]
    Format(#[from] FormatError),
}

impl Error {
    /// Fails with [`Error::Parameter`] unless `valid` is true.
    pub(crate) fn check(
        valid: bool,
        name: &'static str,
        allowed: &'static str,
        value: u32,
    ) -> Result<(), Self> {
        valid.ok_or(Self::Parameter { name, allowed, value: value.into() })
    }
}
