//! Writing records back without some lines of their texts.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use seen_core::lines;
use seen_core::parts::has_parts;

use super::write_shard;
use crate::error::{Locate, require};
use crate::formats::table::ColumnFinder;
use crate::formats::{Tally, json};
use crate::record::{Frame, Place};
use crate::source::{self, Compression, Source};
use crate::{
    ByteCounter, Chunk, Encoding, Error, Format, Input, PART_SEPARATOR, Problem, Record,
    RecordReader, RecordWriter,
};

/// Copies records, less some lines of their texts. All else stays as it was written, escapes too.
///
/// The lines of a text end at each LF and each [`PART_SEPARATOR`], and are counted from 0. A plain line
/// that is cut leaves no record. A document is written as its content.
///
/// ```
/// use seen_records::{Chunk, Cutter, Error, RecordReader};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("pages.jsonl");
/// std::fs::write(&path, r#"{"n": 1.0, "text": "Caf\u00e9\nAll rights reserved"}"#)?;
///
/// let (mut cutter, mut output) = (Cutter::new(&RecordReader::default())?, Vec::new());
/// let second_lines = |chunk: &Chunk<'_>| Ok::<_, Error>(vec![vec![1]; chunk.records.len()]);
/// cutter.write_shard(&cutter.inputs(&[path])?[0], &mut output, second_lines)?;
/// assert_eq!(output, br#"{"n": 1.0, "text": "Caf\u00e9"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Cutter {
    reader: RecordReader,
    tally: Tally,
}

impl Cutter {
    /// Prepares to read as `reader` does.
    ///
    /// # Errors
    /// Fails if that strips HTML or is lossy, since such texts are not what their records say.
    pub fn new(reader: &RecordReader) -> Result<Self, Problem> {
        require(!reader.strip_html, Problem::CannotCutHtml)?;
        require(!reader.lossy, Problem::CannotCutDamaged)?;
        Ok(Self {
            reader: RecordReader { is_for_cutting: true, ..reader.clone() },
            tally: Tally::default(),
        })
    }

    /// Does what [`RecordReader::inputs`] does, but makes each document an input of its own.
    ///
    /// # Errors
    /// Fails where that does.
    pub fn inputs(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Input>, Error> {
        self.reader.inputs(paths)
    }

    /// Copies the next input. For each record of a chunk, `cut` returns the lines to cut, in order.
    ///
    /// # Errors
    /// Fails if the input cannot be read, or if `cut` or the writer fails.
    pub fn write<E: From<Error>>(
        &mut self,
        input: &Input,
        writer: &mut RecordWriter<impl Write>,
        mut cut: impl FnMut(&Chunk<'_>) -> Result<Vec<Vec<usize>>, E>,
    ) -> Result<(), E> {
        let quoting = self.reader.quoting;
        self.reader.read_one(input, &mut self.tally, &mut |chunk| {
            if chunk.records.is_empty() && chunk.frame.is_bare() {
                return Ok(());
            }
            let cuts = cut(&chunk)?;
            assert_eq!(cuts.len(), chunk.records.len(), "each record needs a list of lines");
            writer.enter(chunk.input, chunk.name, chunk.frame)?;
            let separator = chunk.frame.columns.as_ref().map(|columns| columns.0);
            let mut columns = separator.map(|separator| ColumnFinder::new(separator, quoting));
            for (record, cut) in chunk.records.iter().zip(cuts) {
                write_record(record, &cut, chunk.frame, &mut columns, writer)
                    .at_line(chunk.name, record.line)?;
            }
            Ok(writer.flush().in_input(chunk.name)?)
        })
    }

    /// Does what [`write`](Self::write) does, into a file of its own that is compressed as the input is.
    ///
    /// # Errors
    /// Fails where that does.
    pub fn write_shard<E: From<Error>>(
        &mut self,
        input: &Input,
        output: &mut dyn Write,
        cut: impl FnMut(&Chunk<'_>) -> Result<Vec<Vec<usize>>, E>,
    ) -> Result<(), E> {
        let (name, compression) = (source::name_of(&input.path), self.compression_of(input));
        write_shard(&name, compression, output, |writer| self.write(input, writer, cut))
    }

    fn compression_of(&self, input: &Input) -> Option<Compression> {
        // A pipe cannot be read twice, and a document that cannot be read is copied as it is stored.
        let is_copied = || {
            input.format == Format::Files
                && self.reader.skip_bad
                && self.reader.document(&input.path).is_err()
        };
        let open = || Source::open(&input.path, None, &ByteCounter::default(), None).ok();
        (input.path.is_file() && !is_copied()).then(open)??.storage.compression
    }

    /// Returns how many records were bad, and so were copied whole.
    ///
    /// # Errors
    /// Fails if all of them were.
    pub fn finish(self) -> Result<u64, Error> {
        self.tally.finish()
    }
}

impl fmt::Debug for Cutter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cutter").field("reader", &self.reader).finish_non_exhaustive()
    }
}

/// Returns the place of each part that loses lines, with those lines counted within the part.
fn cuts_by_place<'a>(
    record: &'a Record,
    cut: &'a [usize],
) -> impl Iterator<Item = (&'a Place, Vec<usize>)> {
    let count_breaks = |text: &str| {
        let separators = if has_parts(text) { text.matches(PART_SEPARATOR).count() } else { 0 };
        memchr::memchr_iter(b'\n', text.as_bytes()).count() + separators
    };
    let (mut counted, mut line) = (0, 0);
    record.origins.iter().filter_map(move |origin| {
        let text = &record.text[origin.text.clone()];
        let first = line + count_breaks(&record.text[counted..origin.text.start]);
        (counted, line) = (origin.text.end, first + count_breaks(text));
        let own =
            &cut[cut.partition_point(|&cut| cut < first)..cut.partition_point(|&cut| cut <= line)];
        // A separator that the text itself has is no line break in the input.
        (!own.is_empty() && !has_parts(text))
            .then(|| (&origin.place, own.iter().map(|cut| cut - first).collect()))
    })
}

fn write_record(
    record: &Record,
    cut: &[usize],
    frame: &Frame,
    columns: &mut Option<ColumnFinder>,
    writer: &mut RecordWriter<impl Write>,
) -> Result<(), Problem> {
    if cut.is_empty() {
        return writer.record(&record.raw, true);
    }
    let encoding = frame.storage.encoding;
    // In a table, a column that nobody reads may have invalid bytes, and they must stay.
    let mut decoded = Cow::Borrowed(&record.raw[..]);
    if encoding != Encoding::UTF_8 {
        let (text, is_damaged) = encoding.decode(&record.raw);
        require(!is_damaged, Problem::CannotCutDamaged)?;
        decoded = text.into_owned().into_bytes().into();
    }

    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    for (place, cut) in cuts_by_place(record, cut) {
        let span = match *place {
            Place::Whole if frame.format == Format::Lines => return Ok(()),
            Place::Whole => 0..decoded.len(),
            Place::JsonString(ref span) => span.clone(),
            Place::Column(column) => {
                columns.as_mut().expect("a table has columns").span(&decoded, column)
            }
            #[cfg(feature = "parquet")]
            Place::Cell { leaf, slot } => {
                writer.cut_cell(leaf, slot, cut);
                continue;
            }
        };
        let (text, is_cut) = (&decoded[span.clone()], |line| cut.binary_search(&line).is_ok());
        let mut kept = match place {
            Place::JsonString(_) => lines::without(text, json::line_breaks(text), is_cut),
            _ => lines::without(text, lines::breaks(text), is_cut),
        };
        // Without quotes, a row that has nothing else would be taken for a blank one.
        let is_bare = columns.as_ref().is_some_and(|columns| columns.quoting)
            && !decoded[..span.start].ends_with(b"\"");
        if is_bare && kept.is_empty() {
            kept.extend(b"\"\"");
        }
        edits.push((span, kept));
    }

    let edited = apply(&decoded, edits);
    if encoding == Encoding::UTF_8 {
        return writer.record(&edited, true);
    }
    let text = String::from_utf8(edited).expect("only whole lines were cut");
    writer.record(&encoding.encode(&text).ok_or(Problem::CannotCutDamaged)?, true)
}

/// Returns some bytes with spans of them replaced.
fn apply(bytes: &[u8], mut edits: Vec<(Range<usize>, Vec<u8>)>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    // A field may have been named twice.
    edits.dedup_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for (span, replacement) in edits {
        edited.extend_from_slice(&bytes[copied..span.start]);
        edited.extend(replacement);
        copied = span.end;
    }
    edited.extend_from_slice(&bytes[copied..]);
    edited
}
