//! Records, and what surrounds them in a file.

use crate::source::Storage;

/// The way in which an input is cut into records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Each line is a record, even a blank one.
    Lines,
    /// Each line is a JSON object, one of whose fields is the record's text.
    Jsonl,
    /// Each row below a header is a record. Commas, semicolons or tabs separate the fields.
    Csv,
    /// The input is a table as for [`Csv`](Self::Csv), in which tabs are the likeliest separator.
    Tsv,
    /// Each file is a record, as in a folder.
    Files,
}

/// One text of an input.
#[derive(Clone, Debug)]
pub struct Record {
    /// The record's id field, or its path, or else its number among all inputs from 1.
    pub id: String,
    /// The line where the record starts, if its id is only a number that means nothing elsewhere.
    pub line: Option<u64>,
    /// The text to compare.
    pub text: String,
    /// The bytes that stand for the record when it is written back.
    pub(crate) raw: Vec<u8>,
}

impl AsRef<str> for Record {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Some records of one input, in order.
#[derive(Debug)]
pub struct Chunk<'a> {
    /// The name of the input, as messages give it.
    pub name: &'a str,
    /// The records, of which there are none if the input has none left.
    pub records: &'a [Record],
    pub(crate) frame: &'a Frame,
}

/// What an input's records need around them to be a file again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frame {
    pub format: Format,
    pub storage: Storage,
    /// A table's header, with any title above it.
    pub header: Vec<u8>,
}
