//! The error for saved bytes that do not open.

use super::{Kind, VERSION};

/// The reason why saved bytes did not open.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes do not start with the magic number.
    #[error("not a file saved by seen: it does not start with the magic number")]
    NotSeen,
    /// A later release wrote the file, in this version of the format.
    #[error("the file has format version {0}, and this release reads version {VERSION}")]
    Version(u32),
    /// The file holds another kind of value than was asked for.
    #[error("the file holds {found}, not {expected}")]
    WrongKind {
        /// The kind that was asked for.
        expected: Kind,
        /// The kind that the file holds.
        found: Kind,
    },
    /// The file ends before its header says.
    #[error("the file is cut short")]
    Truncated,
    /// More bytes follow the end of the file.
    #[error("the file has extra bytes after its end")]
    TrailingBytes,
    /// The named part of the file, its header or its body, was changed.
    #[error("the file is damaged: the checksum of its {0} does not match")]
    Checksum(&'static str),
    /// The named field holds a value that no writer produces.
    #[error("the file is invalid: bad {0}")]
    Invalid(&'static str),
    /// The file is sound so far, but there is no room for this many bytes of it.
    #[error("not enough memory to load {0} bytes")]
    OutOfMemory(u64),
    /// Reading from the stream failed.
    #[cfg(feature = "std")]
    #[error("the file could not be read: {0}")]
    Io(#[source] std::io::Error),
}

impl FormatError {
    /// Checks one field of a file.
    ///
    /// # Errors
    /// Fails with [`FormatError::Invalid`], naming `field`, unless `valid` is true.
    pub fn check(valid: bool, field: &'static str) -> Result<(), Self> {
        valid.ok_or(Self::Invalid(field))
    }
}
