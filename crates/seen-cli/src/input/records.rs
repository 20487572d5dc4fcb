//! Records: texts with ids, from lines, JSON Lines, tables and folders.

use std::borrow::Cow;
use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::Encoding;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

pub use super::source::Stored;
use super::source::{self, Source};
use super::table::Rows;
use super::{Limit, find_field, html, json, lines};

/// Records are handed on when they have this many bytes, which is enough to share among threads.
const CHUNK_BYTES: usize = 2 << 20;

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

/// Reads one input, and hands its records on in chunks.
struct Reader<'a> {
    options: &'a RecordInput,
    name: String,
    frame: Frame,
    records: Vec<Record>,
    bytes: usize,
    /// Records so far, in all inputs.
    count: &'a mut u64,
    visit: &'a mut dyn FnMut(Chunk<'_>) -> Result<()>,
}

impl RecordInput {
    /// Visits all records in order. Every input gives at least one chunk, which may be empty.
    pub fn read(
        &self,
        paths: &[PathBuf],
        mut visit: impl FnMut(Chunk<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut count = 0;
        for path in paths {
            let frame = Frame {
                format: self.format_of(path),
                stored: Stored::default(),
                header: Vec::new(),
            };
            let (name, records) = (source::name(path), Vec::new());
            Reader {
                options: self,
                name,
                frame,
                records,
                bytes: 0,
                count: &mut count,
                visit: &mut visit,
            }
            .read(path)?;
        }
        Ok(())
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

/// In order of name, without hidden files and links.
fn files_within(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible);
    let files =
        entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| entry.map(DirEntry::into_path)).collect()
}

impl Reader<'_> {
    fn read(mut self, path: &Path) -> Result<()> {
        let Self { options, frame: Frame { format, .. }, .. } = self;
        let has_fields = !matches!(format, Format::Lines | Format::Files);
        ensure!(
            has_fields || !options.names_fields(),
            "{}: --field and --id are for JSON Lines, CSV and TSV",
            self.name
        );
        let is_table = matches!(format, Format::Csv | Format::Tsv);
        ensure!(
            is_table || options.skip_lines == 0,
            "{}: --skip-lines is for CSV and TSV",
            self.name
        );
        if format == Format::Files {
            self.read_files(path)?;
        } else {
            let source = Source::open(path, options.encoding).context(self.name.clone())?;
            self.frame.stored = source.stored;
            if is_table { self.read_table(source)? } else { self.read_lines(source)? }
        }
        self.hand_on()
    }

    fn push(&mut self, id: Option<String>, line: u64, text: String, raw: &[u8]) -> Result<()> {
        ensure!(
            id.as_ref().is_none_or(|id| !id.is_empty()),
            "{}: line {line}: the id is empty",
            self.name
        );
        *self.count += 1;
        self.bytes += size_of::<Record>() + raw.len().max(text.len());
        let line = id.is_none().then_some(line);
        self.records.push(Record {
            id: id.unwrap_or_else(|| self.count.to_string()),
            line,
            text,
            raw: raw.into(),
        });
        if self.bytes >= CHUNK_BYTES { self.hand_on() } else { Ok(()) }
    }

    fn hand_on(&mut self) -> Result<()> {
        if self.options.strip_html {
            self.records.par_iter_mut().for_each(|record| record.text = html::strip(&record.text));
        }
        (self.visit)(Chunk { name: &self.name, frame: &self.frame, records: &self.records })?;
        self.records.clear();
        self.bytes = 0;
        Ok(())
    }

    fn read_files(&mut self, path: &Path) -> Result<()> {
        let files = if path.is_dir() { files_within(path)? } else { vec![path.into()] };
        let wanted = &self.options.extension;
        let is_wanted = |file: &PathBuf| {
            wanted.iter().any(|wanted| {
                wanted.trim_start_matches('.').eq_ignore_ascii_case(&extension_of(file))
            })
        };
        let hint = || format!("in {} (--extension picks some of a folder's files)", path.display());
        for file in files.into_iter().filter(|file| wanted.is_empty() || is_wanted(file)) {
            let text = self.options.read_file(&file);
            let text = if path.is_dir() { text.with_context(hint)? } else { text? };
            let id = file.display().to_string();
            let row = crate::output::cell(&id) + "\n";
            self.push(Some(id), 1, text, row.as_bytes())?;
        }
        Ok(())
    }

    fn read_lines(&mut self, source: Source) -> Result<()> {
        let (options, format, name) = (self.options, self.frame.format, self.name.clone());
        let parse = |number: u64, line: &[u8]| -> Result<Option<(Option<String>, String)>> {
            let line = options.decode(source.encoding, lines::content(line, b'\n'))?;
            if format == Format::Lines {
                let is_json =
                    number == 1 && options.format.is_none() && json::Object::parse(&line).is_ok();
                ensure!(
                    !is_json,
                    "it looks like JSON Lines; say --format jsonl, or --format lines"
                );
                return Ok(Some((None, line.into())));
            }
            if line.trim().is_empty() {
                return Ok(None);
            }
            let object =
                json::Object::parse(&line).map_err(|error| match (number, options.format) {
                    (1, None) => anyhow!("{error}; for another format, say --format"),
                    _ => error,
                })?;
            let id = options.id.as_ref().map(|id| object.field(id, true)).transpose()?;
            Ok(Some((id, object.field(options.field(), false)?)))
        };
        lines::read(source.bytes, &name, b'\n', &options.limit, |first, lines| {
            for (number, line) in (first..).zip(lines) {
                if let Some((id, text)) =
                    parse(number, line).with_context(|| format!("{name}: line {number}"))?
                {
                    self.push(id, number, text, line)?;
                }
            }
            Ok(())
        })
    }

    fn read_table(&mut self, Source { mut bytes, encoding, .. }: Source) -> Result<()> {
        let (options, name) = (self.options, self.name.clone());
        let at = |line: u64| format!("{name}: line {line}");
        for line in 1..=options.skip_lines {
            if bytes
                .by_ref()
                .take(options.limit.bytes)
                .read_until(b'\n', &mut self.frame.header)
                .context(at(line))?
                == 0
            {
                bail!("{name}: it ends within the lines to skip");
            }
        }
        let names_in = |rows: &Rows<'_, _>| {
            rows.fields()
                .map(|field| options.decode(encoding, field).map(Cow::into_owned))
                .collect::<Result<Vec<_>>>()
        };
        let rows_of = |stream: Box<dyn BufRead>, delimiter| {
            Rows::new(
                stream,
                delimiter,
                !options.no_quoting,
                options.skip_lines + 1,
                &options.limit,
            )
        };

        // The delimiter is the one that cuts the header into the most fields.
        let mut start = Vec::new();
        bytes.by_ref().take(1 << 16).read_to_end(&mut start).context(name.clone())?;
        let width = |delimiter: &u8| {
            let mut rows = rows_of(Box::new(Cursor::new(start.clone())), *delimiter);
            let names = rows.advance().and_then(|_| names_in(&rows)).unwrap_or_default();
            (find_field(&names, options.field()).is_ok(), names.len())
        };
        // Among equals, the last wins.
        let delimiters = if self.frame.format == Format::Tsv { b";,\t" } else { b"\t;," };
        let delimiter = delimiters.iter().copied().max_by_key(width).expect("there are three");

        let mut rows = rows_of(Box::new(Cursor::new(start).chain(bytes)), delimiter);
        if !rows.advance().with_context(|| at(rows.line))? {
            return Ok(());
        }
        let names = names_in(&rows).context(at(rows.line))?;
        let column = |wanted| {
            find_field(&names, wanted).map_err(|error| {
                anyhow!("{}: {error}. If this line is a title, pass --skip-lines", at(rows.line))
            })
        };
        let (text, id) = (column(options.field())?, options.id.as_deref().map(column).transpose()?);
        self.frame.header.extend(&rows.raw);

        while rows.advance().with_context(|| at(rows.line))? {
            let (found, expected) = (rows.fields().len(), names.len());
            ensure!(
                found == expected,
                "{}: the row has {found} fields and the header {expected}",
                at(rows.line)
            );
            let field = |column| {
                options
                    .decode(encoding, rows.fields().nth(column).unwrap_or_default())
                    .map(Cow::into_owned)
                    .with_context(|| at(rows.line))
            };
            self.push(id.map(field).transpose()?, rows.line, field(text)?, &rows.raw)?;
        }
        Ok(())
    }
}
