//! The options for reading keys and records, and what to advise when reading fails.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use seen_records::{Encoding, Format, KeyReader, Problem, RecordReader, file_len};

use crate::status;

#[derive(clap::Args)]
#[group(skip)]
pub struct Paths {
    /// What to read; gzip, zstd, xz and bzip2 are unpacked, and - is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    pub inputs: Vec<PathBuf>,
}

/// Returns the size of those inputs that are files. A pipe's is not known.
pub fn known_bytes(inputs: &[PathBuf]) -> u64 {
    inputs.iter().filter_map(|path| file_len(path)).sum()
}

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
#[group(skip)]
struct Limit {
    /// Refuse a longer line or record
    #[arg(long = "max-record-size", value_name = "SIZE", default_value = "64MiB")]
    #[arg(value_parser = |size: &str| parse_size::parse_size(size))]
    bytes: u64,
}

impl Limit {
    fn key_reader(self, ends_in_null: bool) -> KeyReader {
        let mut reader = KeyReader::default();
        reader.terminator = if ends_in_null { 0 } else { b'\n' };
        reader.max_key_bytes = self.bytes;
        reader.bytes_read = status::watch_reading();
        reader
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct KeyInput {
    #[command(flatten)]
    paths: Paths,
    /// Keys end in NUL, not in a newline
    #[arg(short = 'z', long)]
    null: bool,
    #[command(flatten)]
    limit: Limit,
}

impl KeyInput {
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths.inputs
    }

    pub fn reader(&self) -> KeyReader {
        self.limit.key_reader(self.null)
    }
}

/// Each format's name on the command line, and its help.
const FORMATS: [(&str, &str); 7] = [
    ("lines", "A record on each line"),
    ("jsonl", "A JSON object on each line"),
    ("json", "A JSON array of objects or strings"),
    ("csv", "A table, separated by commas, semicolons or tabs"),
    ("tsv", "The same, with tabs first"),
    ("parquet", "A record in each row of a Parquet file"),
    ("files", "One record in each file"),
];

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(next_help_heading = "Reading records")]
pub struct RecordInput {
    /// The inputs' format, also of the shards in a folder [default: by their extension, else lines]
    #[arg(long, value_parser = format_names())]
    format: Option<Format>,
    /// The field that holds the text; a.b is nested. If it is a list or is repeated, each part must match [default: text]
    #[arg(long, value_name = "NAME")]
    field: Vec<String>,
    /// The field that names a record [default: its number, from 1]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Such as gbk, shift_jis, cp932 or latin-1 [default: UTF-8, or what a byte-order mark or an HTML file says]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<Encoding>,
    /// Compare records even if they have bytes that are not valid in the encoding; dedup still prints them unchanged
    #[arg(long)]
    lossy: bool,
    /// Pass on the records that cannot be read without judging them, and count them
    #[arg(long)]
    skip_bad: bool,
    /// In a folder, read only the files with this extension; repeat it for several
    #[arg(long, value_name = "EXT")]
    extension: Vec<String>,
    /// Compare only the text that a browser would show, as is always done for .html files
    #[arg(long)]
    strip_html: bool,
    /// Skip a title of this many lines above a table's header
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip_lines: u64,
    /// A table has no header; its fields are called 1, 2 and so on
    #[arg(long)]
    no_header: bool,
    /// Quotes in a table are plain text
    #[arg(long)]
    no_quoting: bool,
    #[command(flatten)]
    limit: Limit,
}

impl RecordInput {
    pub fn has_fields(&self) -> bool {
        !self.field.is_empty()
    }

    /// Returns whether no option was given that is only for records.
    pub fn is_default(&self) -> bool {
        *self == Self { limit: self.limit, ..Self::default() }
    }

    pub fn key_reader(&self, ends_in_null: bool) -> KeyReader {
        self.limit.key_reader(ends_in_null)
    }

    pub fn reader(&self) -> RecordReader {
        let mut reader = RecordReader::default();
        reader.format = self.format;
        reader.text_fields = self.field.clone();
        reader.id_field = self.id.clone();
        reader.encoding = self.encoding;
        reader.lossy = self.lossy;
        reader.skip_bad = self.skip_bad;
        reader.has_header = !self.no_header;
        reader.extensions = self.extension.clone();
        reader.strip_html = self.strip_html;
        reader.title_lines = self.skip_lines;
        reader.quoting = !self.no_quoting;
        reader.max_record_bytes = self.limit.bytes;
        reader.bytes_read = status::watch_reading();
        reader
    }
}

pub fn format_names() -> impl TypedValueParser<Value = Format> {
    let names = FORMATS.map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names)
        .map(|name| Format::named(&name).expect("clap allows only these names"))
}

pub fn parse_encoding(name: &str) -> Result<Encoding, &'static str> {
    Encoding::named(name).ok_or("no such encoding; try gbk, big5, shift_jis, euc-jp or euc-kr")
}

/// Says how many records `--skip-bad` has passed on.
pub fn report_bad(count: u64) {
    if count > 0 {
        status::report(&format!("{count} bad records could not be read, and were not judged"));
    }
}

/// Returns the options that may mend a problem in reading, to follow its message.
pub fn advice(problem: &Problem) -> &'static str {
    match problem {
        Problem::TooLong { .. } => "; if that is right, raise --max-record-size",
        Problem::BadBytes(_) => {
            "; name the right encoding with --encoding, or pass --lossy if only a few bytes are bad"
        }
        Problem::WrongEncoding(_) => " even for --lossy; try --encoding",
        Problem::LooksLikeJson => "; say --format jsonl, or --format lines",
        Problem::LooksLikeTable => "; say --format csv, or --format lines",
        Problem::TextAfterArray => "; if it is plain text, say --format lines",
        Problem::ParquetAsText => "; to read its records, name their column with --field",
        Problem::MixedFolder => {
            "; pick the shards with --extension, or say --format files for a record in each file"
        }
        Problem::QuoteMayHideRows => {
            "; pass --no-quoting if quotes are plain text here, or --format csv if they enclose fields"
        }
        Problem::UnlikeInputs => {
            "; dedup and trim can write each to a file of its own, with --output-dir"
        }
        Problem::NotJson { may_be_other_format: true, .. } => "; for another format, say --format",
        Problem::NotJson { .. } | Problem::RowWidth { .. } | Problem::EmptyId => {
            "; --skip-bad passes such records on unjudged"
        }
        Problem::NoSuchField { in_header: false, .. } => "; name one with --field or --id",
        Problem::NoSuchField { .. } => {
            "; name one with --field or --id. If this line is a title, pass --skip-lines; if it is a record, --no-header"
        }
        Problem::UnclosedQuote => "; if quotes are plain text here, pass --no-quoting",
        Problem::FormatHasNoFields => "; leave out --field and --id",
        Problem::FormatIsNoTable => "; leave out --skip-lines and --no-header",
        Problem::CannotCutHtml => "; --skip-bad passes pages on whole",
        _ => "",
    }
}

/// Returns the message for an error in reading, with the options that may mend it.
pub fn describe(error: &seen_records::Error) -> String {
    let advice = advice(error.problem());
    let for_folder =
        if error.is_in_folder() { " (--extension picks some of a folder's files)" } else { "" };
    format!("{error}{advice}{for_folder}")
}
