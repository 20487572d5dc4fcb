//! Records, and what surrounds them in a file.

use std::ops::Range;

use crate::formats::parquet::ParquetFile;
use crate::source::Storage;

/// The way in which an input is cut into records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Each line is a record, even a blank one.
    Lines,
    /// Each line is a JSON object. An input that starts with `[` is read as [`Json`](Self::Json).
    Jsonl,
    /// The input is a JSON array of objects or strings. Any other is read as [`Jsonl`](Self::Jsonl).
    Json,
    /// Each row is a record. Commas, semicolons or tabs separate the fields.
    Csv,
    /// The input is a table as for [`Csv`](Self::Csv), in which tabs are the likeliest separator.
    Tsv,
    /// Each row of a Parquet file is a record.
    Parquet,
    /// Each file is a record.
    Files,
}

impl Format {
    /// Returns the format that has this name in lower case, such as `jsonl`.
    pub fn named(name: &str) -> Option<Self> {
        use Format::*;
        let all = [Lines, Jsonl, Json, Csv, Tsv, Parquet, Files];
        all.into_iter().find(|format| format!("{format:?}").to_lowercase() == name)
    }
}

/// One text of an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The record's id field, or its path, or else its number among all inputs from 1.
    pub id: String,
    /// Whether the id is only that number, which means nothing in another run.
    pub is_numbered: bool,
    /// The line where the record starts. In a JSON array and in Parquet, this is its number there.
    pub line: u64,
    /// The text to compare. [`PART_SEPARATOR`](crate::PART_SEPARATOR) joins several fields or messages.
    pub text: String,
    /// The value of the reader's `rank_field`, which is empty for a null.
    pub rank: String,
    /// Whether the record could not be read, and is only passed on. Its text is then empty.
    pub is_bad: bool,
    /// The bytes that stand for the record when it is written back.
    pub(crate) raw: Vec<u8>,
    /// Where the parts of the text came from. Only a reader for cutting notes that.
    pub(crate) origins: Vec<Origin>,
}

/// A part of a record's text, and its place in the input.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub text: Range<usize>,
    pub place: Place,
}

/// Where a text stands in its record.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// The text is all of a line or of a file.
    Whole,
    /// The text is a JSON string, which has these bytes between its quotes once the record is decoded.
    JsonString(Range<usize>),
    Column(usize),
    /// The text is in a Parquet column, in this slot of those that the row has there.
    #[cfg(feature = "parquet")]
    Cell {
        leaf: usize,
        slot: usize,
    },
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
    /// The position of the input among those of [`inputs`](crate::RecordReader::inputs).
    pub input: usize,
    /// The records, of which there are none if the input has none left.
    pub records: &'a [Record],
    pub(crate) frame: &'a Frame,
}

impl Chunk<'_> {
    /// Returns the format that the input turned out to have.
    pub fn format(&self) -> Format {
        self.frame.format
    }

    /// Gives `visit` a name for each record that is the same whenever its input is read: its id, or else
    /// its file and line. `name_of_file` must return one name for all spellings of a path.
    pub fn for_each_name(
        &self,
        name_of_file: impl Fn(&str) -> String,
        mut visit: impl FnMut(&str),
    ) {
        let file = name_of_file(self.name);
        for record in self.records {
            match (self.format(), record.is_numbered) {
                (Format::Files, _) => visit(&name_of_file(&record.id)),
                (_, true) => visit(&format!("{file}:{}", record.line)),
                (_, false) => visit(&record.id),
            }
        }
    }
}

/// What an input's records need around them to be a file again.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub format: Format,
    pub storage: Storage,
    /// A table's title and header, or the opening of a JSON array.
    pub header: Vec<u8>,
    /// The closing of a JSON array, once it has been read.
    pub footer: Vec<u8>,
    /// A table's separator and the names of its columns.
    pub columns: Option<(u8, Vec<String>)>,
    /// The file from which Parquet's rows are copied, since they have no bytes of their own.
    pub parquet: Option<ParquetFile>,
}

impl Frame {
    pub fn new(format: Format) -> Self {
        let (header, footer, columns, parquet) = Default::default();
        Self { format, storage: Storage::PLAIN, header, footer, columns, parquet }
    }

    /// Returns whether the input would be empty without records.
    pub fn is_bare(&self) -> bool {
        self.header.is_empty() && self.parquet.is_none()
    }

    /// Returns whether the records of two inputs can stand in one file.
    pub fn is_like(&self, other: &Self) -> bool {
        let parquets = self.parquet.as_ref().zip(other.parquet.as_ref());
        (self.format, &self.columns) == (other.format, &other.columns)
            && parquets.is_none_or(|(own, other)| own.has_schema_of(other))
    }
}
