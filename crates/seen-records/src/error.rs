//! What can go wrong, and where.

use std::{fmt, io};

/// A [`Problem`], with the input and the line where it was met.
#[derive(Debug)]
pub struct Error {
    input: String,
    line: Option<u64>,
    pub(crate) in_folder: bool,
    problem: Box<Problem>,
}

impl Error {
    /// Returns what went wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Returns whether the input is a file that was found in a folder, and was not named itself.
    pub fn is_in_folder(&self) -> bool {
        self.in_folder
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}: line {line}: {}", self.input, self.problem),
            None => write!(f, "{}: {}", self.input, self.problem),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.problem() {
            Problem::Io(error) => Some(error),
            _ => None,
        }
    }
}

/// Why an input could not be read, or records not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Opening, reading or unpacking the input failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A record is longer than the reader allows.
    #[error("{}the record is longer than {limit} bytes", if *.in_table { "a quote may be left open: " } else { "" })]
    TooLong {
        /// The most bytes that a record may have.
        limit: u64,
        /// Whether the record is a row of a table, where a stray quote joins many lines.
        in_table: bool,
    },
    /// The input is in UTF-32.
    #[error("it is UTF-32; convert it to UTF-8")]
    Utf32,
    /// The input seems to be in UTF-16, but does not say so.
    #[error("it looks like UTF-16 without a byte-order mark; convert it to UTF-8")]
    UnmarkedUtf16,
    /// The input's lines end in a carriage return alone.
    #[error("its lines end in CR alone; convert them to LF")]
    LoneCarriageReturns,
    /// A record has bytes that are not valid in the named encoding.
    #[error("it is not valid {0}")]
    BadBytes(&'static str),
    /// So much of a record is invalid in the named encoding that it must be in another.
    #[error("too much of it is not valid {0}")]
    WrongEncoding(&'static str),
    /// No format was named, and what would be read as plain lines starts with a JSON object.
    #[error("it looks like JSON Lines")]
    LooksLikeJson,
    /// A line of JSON Lines is not one object.
    #[error("not one JSON object on one line: {cause}, at column {column}")]
    NotJson {
        /// What the parser found.
        cause: String,
        /// Where in the line the parser found it.
        column: usize,
        /// Whether this is the first line of an input whose format was only guessed.
        may_be_other_format: bool,
    },
    /// A record or a header lacks a field that was asked for.
    #[error("there is no field {wanted:?}, only {found:?}")]
    NoSuchField {
        /// The name that was asked for.
        wanted: String,
        /// The first few names that are there.
        found: Vec<String>,
        /// Whether the names are those of a table's first row, which may be a title.
        in_header: bool,
    },
    /// Several fields have this name.
    #[error("more than one field is called {0:?}")]
    AmbiguousField(String),
    /// A field of a JSON object holds no text.
    #[error("the field {field:?} is not a string but {json:.40}")]
    NotText {
        /// The name of the field.
        field: String,
        /// The field's value, as the line writes it.
        json: String,
    },
    /// A field of a JSON object holds a string that is not valid Unicode.
    #[error("the field {field:?}: {cause}")]
    BadString {
        /// The name of the field.
        field: String,
        /// What the parser found.
        cause: String,
    },
    /// The field that names a record is empty.
    #[error("the id is empty")]
    EmptyId,
    /// A row of a table is wider or narrower than the header.
    #[error("the row has {found} fields and the header {expected}")]
    RowWidth {
        /// The number of fields in the row.
        found: usize,
        /// The number of fields in the header.
        expected: usize,
    },
    /// A stray quote would join rows of a table.
    #[error("a quote is not closed on its line")]
    UnclosedQuote,
    /// A table has fewer lines than its title is said to have.
    #[error("it ends within the lines to skip")]
    EndsInTitle,
    /// Fields were named for a format that has none.
    #[error("fields are for JSON Lines, CSV and TSV")]
    FormatHasNoFields,
    /// A title was declared for a format that is no table.
    #[error("only CSV and TSV have lines to skip")]
    FormatHasNoTitle,
    /// The input cannot be written as one with the inputs before it.
    #[error(
        "it has another format or header than the input before it, so they cannot be printed as one"
    )]
    UnlikeInputs,
}

/// Says where a problem was met.
pub(crate) trait Locate<T> {
    fn in_input(self, input: &str) -> Result<T, Error>;

    fn at_line(self, input: &str, line: u64) -> Result<T, Error>;
}

impl<T, P: Into<Problem>> Locate<T> for Result<T, P> {
    #[inline]
    fn in_input(self, input: &str) -> Result<T, Error> {
        self.map_err(|problem| Error {
            input: input.into(),
            line: None,
            in_folder: false,
            problem: Box::new(problem.into()),
        })
    }

    #[inline]
    fn at_line(self, input: &str, line: u64) -> Result<T, Error> {
        self.in_input(input).map_err(|error| Error { line: Some(line), ..error })
    }
}

/// Fails with the problem unless the condition holds.
#[inline]
pub(crate) fn require(condition: bool, otherwise: Problem) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(otherwise) }
}
