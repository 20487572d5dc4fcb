//! Records: texts with ids, from lines, JSON Lines, tables and folders.

mod reader;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

pub use super::source::Stored;
use super::source::{self, Source};
use super::{Limit, html};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A record on each line
    Lines,
    /// A JSON object on each line
    Jsonl,
    /// A table with a header, separated by commas, semicolons or tabs
    Csv,
    /// The same, with tabs first
    Tsv,
    /// One record in each file, as in a folder
    Files,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Reading records")]
pub struct RecordInput {
    /// The inputs' format [default: by their extension, else lines]
    #[arg(long)]
    format: Option<Format>,
    /// The field that holds the text [default: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// The field that names a record [default: its number, from 1]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Such as gbk, shift_jis or latin1 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Compare records even if they have bytes that are not valid in the encoding; dedup still prints them unchanged
    #[arg(long)]
    lossy: bool,
    /// In a folder, read only the files with this extension; repeat it for several
    #[arg(long, value_name = "EXT")]
    extension: Vec<String>,
    /// Compare only the text that a browser would show, as is always done for .html files
    #[arg(long)]
    strip_html: bool,
    /// Skip a title of this many lines above a table's header
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip_lines: u64,
    /// Quotes in a table are plain text
    #[arg(long)]
    no_quoting: bool,
    #[command(flatten)]
    limit: Limit,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .context("no such encoding; try gbk, big5, shift_jis, euc-jp or euc-kr")
}

pub struct Record {
    pub id: String,
    /// Where it stands, if its id is only a number that means nothing outside this run.
    pub line: Option<u64>,
    pub text: String,
    /// What `dedup` prints for it.
    pub raw: Vec<u8>,
}

impl AsRef<str> for Record {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// What an input's records need around them to be a file again.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub format: Format,
    pub stored: Stored,
    /// A table's header, with any title above it.
    pub header: Vec<u8>,
}

/// Some records of one input.
pub struct Chunk<'a> {
    pub name: &'a str,
    pub frame: &'a Frame,
    pub records: &'a [Record],
}

impl RecordInput {
    /// Visits all records in order. Every input gives at least one chunk, which may be empty.
    pub fn read(
        &self,
        paths: &[PathBuf],
        mut visit: impl FnMut(Chunk<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut count = 0;
        paths.iter().try_for_each(|path| reader::read(self, path, &mut count, &mut visit))
    }

    /// A whole file's text.
    pub fn read_file(&self, path: &Path) -> Result<String> {
        let read = || {
            let (source, mut bytes) = (Source::open(path, self.encoding)?, Vec::new());
            source.bytes.take(self.limit.bytes.saturating_add(1)).read_to_end(&mut bytes)?;
            self.limit.check(bytes.len())?;
            let text = self.decode(source.encoding, &bytes)?;
            // With --strip-html, all records are stripped later.
            let is_page = matches!(extension_of(path).as_str(), "html" | "htm") && !self.strip_html;
            anyhow::Ok(if is_page { html::strip(&text) } else { text.into() })
        };
        read().with_context(|| source::name(path))
    }

    pub fn cleaned(&self, text: String) -> String {
        if self.strip_html { html::strip(&text) } else { text }
    }

    fn format_of(&self, path: &Path) -> Format {
        match (self.format, extension_of(path).as_str()) {
            _ if path.is_dir() => Format::Files,
            (Some(format), _) => format,
            (None, "jsonl" | "ndjson" | "json") => Format::Jsonl,
            (None, "csv") => Format::Csv,
            (None, "tsv" | "tab") => Format::Tsv,
            (None, "html" | "htm") => Format::Files,
            // Only JSON and tables have fields, and a table says so by its name or by --format.
            (None, _) if self.names_fields() => Format::Jsonl,
            (None, _) => Format::Lines,
        }
    }

    fn decode<'a>(&self, encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let (text, had_errors) = encoding.decode_without_bom_handling(bytes);
        let hint =
            "name the right encoding with --encoding, or pass --lossy if only a few bytes are bad";
        ensure!(!had_errors || self.lossy, "it is not valid {}; {hint}", encoding.name());
        if had_errors {
            // Text in another encoding would lose most of its words, and match unrelated records.
            let (bad, all) =
                (text.matches(char::REPLACEMENT_CHARACTER).count(), text.chars().count());
            ensure!(
                bad <= 3.max(all / 10),
                "too much of it is not valid {} even for --lossy; try --encoding",
                encoding.name()
            );
        }
        Ok(text)
    }

    fn names_fields(&self) -> bool {
        self.field.is_some() || self.id.is_some()
    }

    fn field(&self) -> &str {
        self.field.as_deref().unwrap_or("text")
    }
}

/// In lower case, and looking past that of a compressed file.
fn extension_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.')
        .skip(1)
        .filter(|part| !matches!(*part, "gz" | "zst" | "zstd"))
        .last()
        .unwrap_or_default()
        .into()
}
