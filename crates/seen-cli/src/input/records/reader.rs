//! Cutting one input into records.

use std::borrow::Cow;
use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::{Chunk, Format, Frame, Record, RecordInput, Stored, extension_of};
use crate::input::source::{self, Source};
use crate::input::table::Rows;
use crate::input::{find_field, html, json, lines};

/// Records are handed on when they have this many bytes, which is enough to share among threads.
const CHUNK_BYTES: usize = 2 << 20;

/// Hands an input's records on in chunks. `count` is the number of records so far, in all inputs.
pub fn read(
    options: &RecordInput,
    path: &Path,
    count: &mut u64,
    visit: &mut dyn FnMut(Chunk<'_>) -> Result<()>,
) -> Result<()> {
    let frame =
        Frame { format: options.format_of(path), stored: Stored::default(), header: Vec::new() };
    let (name, records) = (source::name(path), Vec::new());
    Reader { options, name, frame, records, bytes: 0, count, visit }.read(path)
}

struct Reader<'a> {
    options: &'a RecordInput,
    name: String,
    frame: Frame,
    records: Vec<Record>,
    bytes: usize,
    count: &'a mut u64,
    visit: &'a mut dyn FnMut(Chunk<'_>) -> Result<()>,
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
