#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod ahead;
mod error;
pub mod escape;
mod formats;
mod html;
mod inputs;
pub mod json;
mod keys;
mod output;
mod reader;
mod record;
mod replay;
mod source;
mod turns;

pub use error::{Error, Problem};
pub use inputs::Input;
pub use keys::{KeyReader, Keys};
pub use output::{Cutter, RecordWriter};
pub use reader::RecordReader;
pub use record::{Chunk, Format, Record};
pub use replay::{Replay, Writing};
pub use seen_core::parts::{PART_SEPARATOR, is_blank};
pub use source::{ByteCounter, Encoding, file_len};

/// Readers refuse a longer record by default, so that an input without line ends fails quickly.
pub const DEFAULT_MAX_RECORD_BYTES: u64 = 64 << 20;
