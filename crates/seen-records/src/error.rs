//! What can go wrong, and where.

use std::{fmt, io};

/// A [`Problem`], with the input and the line where it was met.
#[derive(Debug)]
pub struct Error {
    input: String,
    place: Option<Place>,
    in_folder: bool,
    problem: Box<Problem>,
}

/// Where in an input something is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Line(u64),
    /// Some formats have no lines, so their records are counted.
    Record(u64),
}

impl Error {
    pub(crate) fn new(problem: Problem, input: &str, place: Option<Place>) -> Self {
        Self { input: input.into(), place, in_folder: false, problem: Box::new(problem) }
    }

    pub(crate) fn in_folder_if(self, in_folder: bool) -> Self {
        Self { in_folder, ..self }
    }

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
        let Self { input, problem, .. } = self;
        match self.place {
            // The input is not at fault when the output fails.
            _ if matches!(**problem, Problem::Output(_)) => write!(f, "{problem}"),
            Some(Place::Line(line)) => write!(f, "{input}: line {line}: {problem}"),
            Some(Place::Record(number)) => write!(f, "{input}: record {number}: {problem}"),
            None => write!(f, "{input}: {problem}"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.problem() {
            Problem::Io(error) | Problem::Output(error) => Some(error),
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
    /// Writing the records failed.
    #[error(transparent)]
    Output(io::Error),
    /// The input is an archive or another binary format, which this describes.
    #[error("it is {0}, and cannot be read; unpack or convert it first")]
    Binary(&'static str),
    /// The input is Parquet, and was to be read as text.
    #[error("it is Parquet, not text")]
    ParquetAsText,
    /// The input is not valid Parquet, for this reason.
    #[error("it cannot be read as Parquet: {0}")]
    Parquet(String),
    /// Parquet was to be shown to a person.
    #[error("it is Parquet, which a terminal cannot show; redirect the output to a file")]
    ParquetOnDisplay,
    /// The input has changed between being read and being copied.
    #[error("it has changed since it was read")]
    Changed,
    /// Some of a folder's files hold many records and others may not, and no format was named.
    #[error("some of its files are shards of JSON Lines or Parquet, and others are not")]
    MixedFolder,
    /// A page has elements within elements to more than this depth.
    #[error("its HTML leaves more than {0} tags open, or opens them again and again")]
    HtmlTooDeep(usize),
    /// Lines were to be cut from the text of a page, which has other lines than its source.
    #[error("text cannot be cut out of HTML; extract the text first")]
    CannotCutHtml,
    /// Lines were to be cut from a record whose other bytes could not be written back as they came.
    #[error("text cannot be cut out of a record that is not valid in its encoding")]
    CannotCutDamaged,
    /// A field has lists or objects within others to more than this depth.
    #[error("a field is nested more than {0} deep")]
    JsonTooDeep(usize),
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
    /// A key has bytes that are not valid in the named form of UTF-16.
    #[error("it is not valid {0}")]
    BadKey(&'static str),
    /// So much of a record is invalid in the named encoding that it must be in another.
    #[error("too much of it is not valid {0}")]
    WrongEncoding(&'static str),
    /// No format was named, and what would be read as plain lines starts with a JSON object.
    #[error("it looks like JSON")]
    LooksLikeJson,
    /// No format was named, and what would be cut as plain lines starts with the header of a table.
    #[error("it looks like a table")]
    LooksLikeTable,
    /// A JSON array has no end.
    #[error("the JSON array is cut short")]
    UnclosedArray,
    /// A JSON array has a comma too many.
    #[error("the JSON array has a comma too many")]
    StrayComma,
    /// Something follows a JSON array.
    #[error("it starts with a JSON array, but has more after that")]
    TextAfterArray,
    /// A line of JSON Lines, or an item of an array, is not one object.
    #[error("not one JSON object: {cause}, at column {column}")]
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
    /// This field was sought within a value that has no fields.
    #[error("there is no field {0:?}, since what should hold it is no object")]
    NotNested(String),
    /// Several fields have this name.
    #[error("more than one field is called {0:?}")]
    AmbiguousField(String),
    /// The field that gives a record its id or its rank holds a list or an object.
    #[error("the field for the {0} holds a list or an object, not one value")]
    NotSingle(&'static str),
    /// The field that names a record is empty.
    #[error("the id is empty")]
    EmptyId,
    /// A row of a table is wider or narrower than the first, which may be the header.
    #[error("the row has {found} fields and the first row {expected}")]
    RowWidth {
        /// The number of fields in the row.
        found: usize,
        /// The number of fields in the first row.
        expected: usize,
    },
    /// A stray quote would join rows of a table.
    #[error("a quote is not closed on its line")]
    UnclosedQuote,
    /// In a TSV, a quoted field spans lines that could each be a row.
    #[error("a quoted field spans lines that look like rows of their own")]
    QuoteMayHideRows,
    /// A table has fewer lines than its title is said to have.
    #[error("it ends within the lines to skip")]
    EndsInTitle,
    /// Fields were named for a format that has none.
    #[error("fields are for JSON, CSV, TSV and Parquet")]
    FormatHasNoFields,
    /// A title, or the lack of a header, was declared for a format that is no table.
    #[error("only CSV and TSV have a title or a header")]
    FormatIsNoTable,
    /// A record cannot be turned into the named encoding, which the inputs before it have.
    #[error("a record cannot be written in {0}, which the input before it has")]
    OtherEncoding(&'static str),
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
        self.map_err(|problem| Error::new(problem.into(), input, None))
    }

    #[inline]
    fn at_line(self, input: &str, line: u64) -> Result<T, Error> {
        self.map_err(|problem| Error::new(problem.into(), input, Some(Place::Line(line))))
    }
}

/// Fails with the problem unless the condition holds.
#[inline]
pub(crate) fn require(condition: bool, otherwise: Problem) -> Result<(), Problem> {
    condition.ok_or(otherwise)
}
