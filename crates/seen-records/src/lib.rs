#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
pub mod escape;
mod formats;
mod html;
pub mod json;
mod keys;
mod lines;
mod reader;
mod record;
mod source;
mod spool;

pub use error::{Error, Problem};
pub use keys::{KeyReader, Keys};
pub use reader::RecordReader;
pub use record::{Chunk, Format, Record};
pub use source::{ByteCounter, Encoding};
pub use spool::Spool;

/// Readers refuse a longer record by default, so that an input without line ends fails quickly.
pub const DEFAULT_MAX_RECORD_BYTES: u64 = 64 << 20;
