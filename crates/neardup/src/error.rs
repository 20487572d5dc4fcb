//! What can go wrong.

use std::io;
use std::path::PathBuf;

use crate::FormatError;

/// Why a corpus could not be deduplicated, or a state or a store used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The threshold is not above 0 and at most 1.
    #[error("the threshold must be above 0 and at most 1, not {0}")]
    Threshold(f32),
    /// The batch and the state together have 2^32 records or more.
    #[error("{0} records are too many; the limit is 2^32 - 1")]
    TooManyRecords(usize),
    /// A large corpus has over 2^36 records.
    #[error("the corpus has over 2^36 records, which is the limit")]
    CorpusTooLarge,
    /// The budget is too small for any run, or for the longest record.
    #[error(
        "a budget of {memory} bytes of memory is too small; these records need at least {needed}"
    )]
    Budget {
        /// The bytes that were allowed.
        memory: u64,
        /// The bytes that are needed.
        needed: u64,
    },
    /// A corpus was read twice, and was not the same.
    #[error("the corpus has changed since it was first read")]
    Changed,
    /// Two records of a distributed corpus have this id.
    #[error("two records have the id {}", .0.escape_ascii())]
    RepeatedId(Vec<u8>),
    /// The text of the record with this id, in a distributed corpus, is not UTF-8.
    #[error("the text with the id {} is not UTF-8", .0.escape_ascii())]
    NotUtf8(Vec<u8>),
    /// A scratch file could not be made, written or read, as when its disk is full.
    #[error("cannot use a scratch file in {}: {source}", folder.display())]
    Scratch {
        /// The folder for scratch files.
        folder: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A store's file could not be opened, read or written.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// Another writer has the store open.
    #[error("another writer has the store open")]
    Busy,
    /// The store was opened only for reading.
    #[error("the store is open only for reading")]
    ReadOnly,
    /// Saved bytes are damaged, or hold something else.
    #[error(transparent)]
    Format(#[from] FormatError),
}
