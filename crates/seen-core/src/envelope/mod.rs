//! The frame around every saved file: a checksummed header, a body, and the body's checksum.
//!
//! ```text
//! magic  version  kind  parameter count  body length  parameters  zeroes  checksum  body  checksum
//! 8      4        4     8                8            8 each              8               8
//! ```
//!
//! Numbers are little-endian, checksums are XXH3-64, and the body starts at a multiple of 64 bytes.
//! A type implements [`Save`] to be written, and reads itself back from a [`Reader`].

mod error;
mod kind;
mod read;
mod write;

use twox_hash::xxhash3_64::{RawHasher, SecretBuffer};

pub use error::FormatError;
pub use kind::Kind;
pub use read::{Reader, Source, kind_of};
#[cfg(feature = "std")]
pub use write::write_to;
pub use write::{Body, Save, to_bytes};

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
