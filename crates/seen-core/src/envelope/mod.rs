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
mod methods;
mod read;
mod write;

use twox_hash::xxhash3_64::{RawHasher, SecretBuffer};

pub use error::FormatError;
pub use kind::Kind;
pub use read::{Reader, Source, kind_of, split_first};
#[cfg(feature = "std")]
pub use write::write_to;
pub use write::{Body, Save, to_bytes};

/// The first bytes of every file. The high bit, the line ending and the Ctrl-Z each expose a
/// transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89SEEN\r\n\x1a";
const VERSION: u32 = 1;
/// The length in bytes of the header's fields before the parameters.
const FIXED_HEADER_LEN: usize = 32;
const CHECKSUM_LEN: usize = 8;
/// The most parameters that a header may have, which bounds what a damaged one can allocate.
const MAX_PARAMETERS: u64 = 1024;
/// The length of the pieces in which a body moves, so that each is still cached when it is summed.
const PIECE_LEN: usize = 32 << 10;

/// A running XXH3-64 that borrows the default secret, and so allocates nothing.
type Checksum = RawHasher<&'static [u8; twox_hash::xxhash3_64::DEFAULT_SECRET_LENGTH]>;

fn new_checksum() -> Checksum {
    RawHasher::new(SecretBuffer::default())
}

/// Returns the length in bytes of a header with this many parameters, padding included.
fn header_len(parameters: usize) -> usize {
    (FIXED_HEADER_LEN + 8 * parameters + CHECKSUM_LEN).next_multiple_of(64)
}
