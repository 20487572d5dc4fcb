//! The frame around every saved file: a checksummed header, a body, and the body's checksum.
//!
//! ```text
//! magic  version  kind  parameter count  body length  parameters  zeroes  checksum  body  checksum
//! 8      4        4     8                8            8 each              8               8
//! ```
//!
//! Numbers are little-endian, checksums are XXH3-64, and the body starts at a multiple of 64 bytes.

mod macros;
mod read;
mod write;

use core::fmt;

use twox_hash::xxhash3_64::{RawHasher, SecretBuffer};

#[doc(hidden)]
pub use read::{Reader, Source};
#[cfg(feature = "std")]
#[doc(hidden)]
pub use write::write_to;
#[doc(hidden)]
pub use write::{Body, Save, to_bytes};
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use {serde, serde_bytes};

/// The high bit, the line ending and the Ctrl-Z each expose a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89SEEN\r\n\x1a";
const VERSION: u32 = 1;
const FIXED_HEADER_LEN: usize = 32;
const CHECKSUM_LEN: usize = 8;
const MAX_PARAMETERS: u64 = 1024;
/// Bodies move in pieces that are still in the cache when they are summed.
const PIECE_LEN: usize = 32 << 10;

type Checksum = RawHasher<&'static [u8; twox_hash::xxhash3_64::DEFAULT_SECRET_LENGTH]>;

fn new_checksum() -> Checksum {
    RawHasher::new(SecretBuffer::default())
}

fn header_len(parameters: usize) -> usize {
    (FIXED_HEADER_LEN + 8 * parameters + CHECKSUM_LEN).next_multiple_of(64)
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `bloom::BloomFilter`.
    Bloom = 1,
    /// `bloom::ClassicBloomFilter`.
    ClassicBloom = 2,
    /// `scalable_bloom::ScalableBloomFilter`.
    ScalableBloom = 3,
    /// `simhash::Index`.
    HammingIndex = 4,
    /// `simhash::IdfModel`.
    IdfModel = 5,
    /// `neardup::State`.
    DedupState = 6,
}

impl Kind {
    /// The kind of a saved file, from its header.
    ///
    /// # Errors
    /// If the header is damaged, or the file is not as long as the header says.
    pub fn of(bytes: &[u8]) -> Result<Self, FormatError> {
        Reader::open_any(Source::Bytes(bytes)).map(|(kind, _)| kind)
    }

    fn from_code(code: u32) -> Option<Self> {
        use Kind::*;
        [Bloom, ClassicBloom, ScalableBloom, HammingIndex, IdfModel, DedupState]
            .into_iter()
            .find(|&kind| kind as u32 == code)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bloom => "a fixed Bloom filter",
            Self::ClassicBloom => "a classic Bloom filter",
            Self::ScalableBloom => "a scalable Bloom filter",
            Self::HammingIndex => "a Hamming index",
            Self::IdfModel => "an IDF model",
            Self::DedupState => "a deduplication state",
        })
    }
}

/// Why saved bytes did not open.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The magic number is missing.
    #[error("not a file saved by seen: it does not start with the magic number")]
    NotSeen,
    /// A later release wrote it.
    #[error("the file has format version {0}, and this release reads version {VERSION}")]
    Version(u32),
    /// It holds something else.
    #[error("the file holds {found}, not {expected}")]
    WrongKind {
        /// What was asked for.
        expected: Kind,
        /// What is there.
        found: Kind,
    },
    /// It ends early.
    #[error("the file is cut short")]
    Truncated,
    /// Something follows its end.
    #[error("the file has extra bytes after its end")]
    TrailingBytes,
    /// The header or the body was changed.
    #[error("the file is damaged: the checksum of its {0} does not match")]
    Checksum(&'static str),
    /// A field holds a value that no writer produces.
    #[error("the file is invalid: bad {0}")]
    Invalid(&'static str),
    /// It is sound so far, but there is no room for it.
    #[error("not enough memory to load {0} bytes")]
    OutOfMemory(u64),
    /// The stream failed.
    #[cfg(feature = "std")]
    #[error(transparent)]
    Io(std::io::Error),
}

impl FormatError {
    /// Checks one field of a file.
    ///
    /// # Errors
    /// [`FormatError::Invalid`], naming `field`, unless `valid`.
    #[doc(hidden)]
    pub fn check(valid: bool, field: &'static str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::Invalid(field)) }
    }
}
