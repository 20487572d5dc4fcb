//! Cutting inputs into records. Each format has a module that pushes its records into a [`Sink`].

mod fields;
mod files;
pub(crate) mod json;
#[cfg_attr(not(feature = "parquet"), path = "parquet/left_out.rs")]
pub(crate) mod parquet;
mod plain_lines;
mod rows;
mod sink;
pub(crate) mod table;

use std::path::Path;

use crate::ahead::{self, HandOver};
use crate::error::{Locate, require};
use crate::record::Frame;
use crate::source::{self, Source};
use crate::{Chunk, Error, Format, Input, Problem, Record, RecordReader};
use json::Opening;
pub(crate) use sink::Tally;
use sink::{Sink, Visit};

impl RecordReader {
    /// Visits all records in order, a few megabytes at a time, and returns how many were bad. Every
    /// input gives at least one chunk.
    ///
    /// # Errors
    /// Fails at the first input that cannot be read, or if `visit` fails. It fails at the first bad
    /// record too; with `skip_bad`, only if all of them are bad.
    pub fn read<E: From<Error>>(
        &self,
        paths: &[impl AsRef<Path>],
        visit: impl FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<u64, E> {
        self.read_inputs(&self.inputs(paths)?, visit)
    }

    /// Does what [`read`](Self::read) does, for what [`inputs`](Self::inputs) returned.
    ///
    /// # Errors
    /// Fails where `read` does.
    pub fn read_inputs<E: From<Error>>(
        &self,
        inputs: &[Input],
        mut visit: impl FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<u64, E> {
        let mut tally = Tally::default();
        inputs.iter().try_for_each(|input| self.read_one(input, &mut tally, &mut visit))?;
        Ok(tally.finish()?)
    }

    /// Visits the records of the input that comes after those which `tally` has counted.
    pub(crate) fn read_one<E: From<Error>>(
        &self,
        input: &Input,
        tally: &mut Tally,
        visit: &mut dyn FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (name, position) = (source::name_of(&input.path), tally.inputs);
        let mut visit = |frame: &Frame, records: &[Record]| {
            visit(Chunk { name: &name, input: position, frame, records })
        };
        // Plain lines take less time to read than to pass between cores, and HTML is stripped on all
        // threads anyway.
        let is_plain = input.format == Format::Lines && !source::is_named_compressed(&input.path);
        if !is_plain && !self.strip_html && ahead::is_worth_a_thread(&input.path) {
            type Piece = Option<(Frame, Vec<Record>)>;
            let read = |hand_over: &mut HandOver<'_, Piece>| {
                self.fill_sink(input, tally, &mut |frame, records| {
                    let mut piece = Some((frame.clone(), std::mem::take(records)));
                    hand_over(&mut piece)
                        .map(|()| *records = piece.map(|used| used.1).unwrap_or_default())
                })
            };
            ahead::read(read, |piece| {
                piece.iter().try_for_each(|(frame, records)| visit(frame, records))
            })?;
        } else {
            self.fill_sink(input, tally, &mut |frame, records| visit(frame, records))?;
        }
        tally.inputs += 1;
        Ok(())
    }

    fn fill_sink<E: From<Error>>(
        &self,
        input: &Input,
        tally: &mut Tally,
        visit: &mut Visit<'_, E>,
    ) -> Result<(), E> {
        let mut visit = |frame: &Frame, records: &mut Vec<Record>| visit(frame, records);
        let mut sink = Sink::new(self, input, tally, &mut visit);
        self.read_input(input, &mut sink)?;
        sink.flush()
    }

    fn read_input<E: From<Error>>(&self, input: &Input, sink: &mut Sink<'_, E>) -> Result<(), E> {
        if input.format == Format::Files {
            self.check_settings_for(Format::Files).in_input(&sink.name)?;
            let read = if self.is_for_cutting { files::read_with_bytes } else { files::read };
            return read(self, &input.path, sink);
        }
        let opened = self.open(input).in_input(&sink.name);
        let (source, format) = opened.map_err(|error| error.in_folder_if(input.in_folder))?;
        (sink.frame.format, sink.frame.storage) = (format, source.storage);
        match format {
            Format::Jsonl => json::read_lines(self, source.bytes, sink),
            Format::Json => json::read_array(self, source.bytes, sink),
            Format::Csv | Format::Tsv => table::read(self, source.bytes, sink),
            Format::Parquet => parquet::read(self, &input.path, source, sink),
            Format::Lines | Format::Files => plain_lines::read(self, source.bytes, sink),
        }
    }

    /// Opens an input, and returns the format that its name and its first bytes show together.
    fn open(&self, input: &Input) -> Result<(Source, Format), Problem> {
        let mut source =
            Source::open(&input.path, self.encoding, &self.bytes_read, self.copy.as_ref())?;
        let is_guess = self.format.is_none();
        let format = match input.format {
            Format::Parquet => Format::Parquet,
            _ if source.is_parquet => {
                require(is_guess, Problem::ParquetAsText).map(|()| Format::Parquet)?
            }
            Format::Jsonl | Format::Json => match Opening::of(&mut source)? {
                Opening::Array { .. } => Format::Json,
                _ => Format::Jsonl,
            },
            // Read as plain lines, JSON would be compared with all its keys and other fields.
            Format::Lines if is_guess => match Opening::of(&mut source)? {
                Opening::Array { is_sure: true } => Format::Json,
                Opening::Object => return Err(Problem::LooksLikeJson),
                // A line that is cut out of a table may take a closing quote with it.
                _ if self.is_for_cutting && table::starts_with_header(&mut source)? => {
                    return Err(Problem::LooksLikeTable);
                }
                _ => Format::Lines,
            },
            format => format,
        };
        self.check_settings_for(format).map(|()| (source, format))
    }

    /// Refuses settings that a format would silently ignore.
    fn check_settings_for(&self, format: Format) -> Result<(), Problem> {
        let has_fields = !matches!(format, Format::Lines | Format::Files);
        require(has_fields || !self.names_fields(), Problem::FormatHasNoFields)?;
        let is_table = matches!(format, Format::Csv | Format::Tsv);
        require(is_table || self.title_lines == 0 && self.has_header, Problem::FormatIsNoTable)
    }
}
