//! CSV and TSV: an optional title, an optional header, and a record in each row.

use std::io::Cursor;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::fields::{Fields, Part, Value, Wanted, find_field};
use super::rows::Rows;
use super::sink::Sink;
use crate::error::{Locate, require};
use crate::record::{Frame, Place};
use crate::source::lines::move_table_line;
use crate::source::{Lookahead, Source};
use crate::{Error, Format, Problem, RecordReader};

/// The separator is chosen by at most this many bytes, and without a header by this many rows.
const SAMPLE_BYTES: usize = 1 << 16;
const SAMPLE_ROWS: usize = 10;

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    mut stream: Lookahead,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let encoding = sink.frame.storage.encoding;
    for line in 1..=reader.title_lines {
        let (title, limit) = (&mut sink.frame.header, reader.max_record_bytes);
        let len_before = title.len();
        move_table_line(&mut stream, encoding, title, limit).at_line(&sink.name, line)?;
        require(title.len() > len_before, Problem::EndsInTitle).in_input(&sink.name)?;
    }
    let separator = choose_separator(reader, &sink.frame, &mut stream).in_input(&sink.name)?;
    let mut rows = Rows::new(stream, encoding, separator, reader);
    if !rows.advance().map_err(|problem| sink.locate(problem, rows.line))? {
        return Ok(());
    }

    let (wanted, names) = read_header(reader, &rows, &mut sink.frame)
        .map_err(|problem| sink.locate(problem, rows.line))?;
    let width = names.len();
    sink.frame.columns = Some((separator, names));
    let mut is_pending = !reader.has_header;
    while std::mem::take(&mut is_pending)
        || rows.advance().map_err(|problem| sink.locate(problem, rows.line))?
    {
        // This is no fault of one record: whole rows may be hidden in it.
        let is_ambiguous = sink.frame.format == Format::Tsv && rows.may_be_rows_of(width);
        rows.check_quotes()
            .and(require(!is_ambiguous, Problem::QuoteMayHideRows))
            .map_err(|problem| sink.locate(problem, rows.line))?;
        sink.push(fields_of(reader, &rows, &wanted, width, &sink.frame), rows.line, &rows.raw)?;
        if reader.is_live && !rows.stream.arrived().contains(&b'\n') {
            sink.before_waiting()?;
        }
    }
    Ok(())
}

/// Returns the wanted columns, and the names of all, from a table's first row.
fn read_header(
    reader: &RecordReader,
    first: &Rows,
    frame: &mut Frame,
) -> Result<(Wanted<usize>, Vec<String>), Problem> {
    if reader.has_header {
        first.check_quotes()?;
        if first.is_damaged {
            reader.check_damaged(frame.storage.encoding, &first.text)?;
        }
        frame.header.extend(&first.raw);
    }
    let names = names_of(reader, first);
    Ok((find_columns(reader, &names)?, names))
}

fn names_of(reader: &RecordReader, first: &Rows) -> Vec<String> {
    let name =
        |column| if reader.has_header { first.field(column) } else { (column + 1).to_string() };
    (0..first.width).map(name).collect()
}

fn find_columns(reader: &RecordReader, names: &[String]) -> Result<Wanted<usize>, Problem> {
    let default = if !reader.has_header && names.len() == 1 { "1" } else { "text" };
    Wanted::new(reader, default, |name| find_field(names, name, reader.has_header))
}

fn fields_of(
    reader: &RecordReader,
    row: &Rows,
    wanted: &Wanted<usize>,
    width: usize,
    frame: &Frame,
) -> Result<Fields, Problem> {
    require(row.width == width, Problem::RowWidth { found: row.width, expected: width })?;
    wanted.gather(|&column| {
        let field = row.field(column);
        // Invalid bytes in a column that nobody reads do no harm.
        if row.is_damaged && field.contains(char::REPLACEMENT_CHARACTER) {
            reader.check_damaged(frame.storage.encoding, &field)?;
        }
        Ok(Value::One(Part(field, Some(Place::Column(column)))))
    })
}

/// Returns whether the first line of an input has several cells, of which one is `text`.
pub(super) fn starts_with_header(source: &mut Source) -> Result<bool, Problem> {
    let start =
        source.bytes.peek_until(|start| start.len() >= SAMPLE_BYTES || start.contains(&b'\n'))?;
    let (start, _) = source.storage.encoding.decode(&start[..start.len().min(SAMPLE_BYTES)]);
    let cells = Vec::from_iter(start.lines().next().unwrap_or_default().split([',', ';', '\t']));
    Ok(cells.len() > 1
        && cells.iter().any(|cell| cell.trim_matches('"').eq_ignore_ascii_case("text")))
}

/// Finds columns in the bytes of rows. Its parser takes longer to build than a row to read.
pub(crate) struct ColumnFinder {
    parser: csv_core::Reader,
    pub quoting: bool,
}

impl ColumnFinder {
    pub fn new(separator: u8, quoting: bool) -> Self {
        Self { parser: ReaderBuilder::new().delimiter(separator).quoting(quoting).build(), quoting }
    }

    /// Returns where a column's text stands in a row, within any quotes.
    pub fn span(&mut self, row: &[u8], column: usize) -> Range<usize> {
        self.parser.reset();
        let (mut unquoted, mut span) = (vec![0; row.len() + 1], 0..0);
        let mut start = 0;
        for _ in 0..=column {
            let (result, read, _) = self.parser.read_field(&row[start..], &mut unquoted);
            // The parser takes the byte that ends a field too, unless the row ends first.
            let has_ending = read > 0 && matches!(result, ReadFieldResult::Field { .. });
            (span, start) = (start..start + read - usize::from(has_ending), start + read);
        }
        match &row[span.clone()] {
            [b'"', .., b'"'] if self.quoting => span.start + 1..span.end - 1,
            _ => span,
        }
    }
}

/// Returns the separator that shows the wanted columns in the header, and then the most columns.
/// Without a header, it is the likeliest one that cuts the first rows into equally many columns.
fn choose_separator(
    reader: &RecordReader,
    frame: &Frame,
    stream: &mut Lookahead,
) -> Result<u8, Problem> {
    if frame.format == Format::Tsv && !reader.has_header {
        return Ok(b'\t');
    }
    let has_line = |start: &[u8]| start.trim_ascii_start().contains(&b'\n');
    let sample = stream
        .peek_until(|start| start.len() >= SAMPLE_BYTES || reader.is_live && has_line(start))?;
    let sample = &sample[..sample.len().min(SAMPLE_BYTES)];
    let merit = |&separator: &u8| {
        let sample = Lookahead::new(Cursor::new(sample.to_vec()));
        let mut rows = Rows::new(sample, frame.storage.encoding, separator, reader);
        if reader.has_header {
            let names = rows.advance().map(|_| names_of(reader, &rows)).unwrap_or_default();
            return (find_columns(reader, &names).is_ok(), names.len());
        }
        let next_width = || rows.advance().ok()?.then_some(rows.width);
        let widths = Vec::from_iter(std::iter::from_fn(next_width).take(SAMPLE_ROWS));
        (widths.iter().all(|&width| width > 1 && width == widths[0]), 0)
    };
    // Among equals, the last wins.
    let separators = match (frame.format, reader.has_header) {
        (Format::Tsv, _) => b";,\t",
        (_, true) => b"\t;,",
        (_, false) => b";\t,",
    };
    Ok(separators.iter().copied().max_by_key(merit).expect("there are three"))
}
