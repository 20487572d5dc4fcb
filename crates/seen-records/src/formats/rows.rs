//! Rows of CSV and TSV, each with the bytes that it came from.

use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::error::require;
use crate::source::Lookahead;
use crate::source::lines::move_table_line;
use crate::{Encoding, Problem, RecordReader};

/// A cursor over the rows of a table. Each line is decoded before it is split, since in some
/// encodings half a character looks like a comma or a quote.
pub(super) struct Rows {
    pub stream: Lookahead,
    encoding: Encoding,
    separator: u8,
    parser: csv_core::Reader,
    limit: u64,
    /// The present row as it came, with its line ending.
    pub raw: Vec<u8>,
    /// The present row as text.
    pub text: String,
    /// Whether the present row has bytes that are not valid in the encoding.
    pub is_damaged: bool,
    /// The line that the present row starts on, and the one after its last.
    pub line: u64,
    next_line: u64,
    /// The present row's fields without their quotes, one after the other.
    unquoted: Vec<u8>,
    /// Where each field ends in `unquoted`. Only the first `width` belong to the present row.
    ends: Vec<usize>,
    pub width: usize,
}

impl Rows {
    /// Starts before the first row below any title.
    pub fn new(
        stream: Lookahead,
        encoding: Encoding,
        separator: u8,
        reader: &RecordReader,
    ) -> Self {
        Self {
            stream,
            encoding,
            separator,
            parser: ReaderBuilder::new().delimiter(separator).quoting(reader.quoting).build(),
            limit: reader.max_record_bytes,
            raw: Vec::new(),
            text: String::new(),
            is_damaged: false,
            line: 0,
            next_line: reader.title_lines + 1,
            unquoted: vec![0; 1024],
            ends: vec![0; 16],
            width: 0,
        }
    }

    fn field_bytes(&self, column: usize) -> &[u8] {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.unquoted[start..self.ends[column]]
    }

    pub fn field(&self, column: usize) -> String {
        Encoding::UTF_8.decode(self.field_bytes(column)).0.into_owned()
    }

    /// Moves to the next row that is not blank, and returns whether there is one.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        while self.read_row()? {
            // Spreadsheets pad a table with bare separators, but quotes stand for an empty text.
            let is_filled = |column| !self.field_bytes(column).trim_ascii().is_empty();
            if (0..self.width).any(is_filled) || self.text.contains('"') {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_row(&mut self) -> Result<bool, Problem> {
        (self.width, self.is_damaged) = (0, false);
        self.text.clear();
        let mut filled = 0;
        loop {
            // The parser skips empty lines, which belong to no row.
            if matches!(&*self.text, "" | "\n" | "\r" | "\r\n") {
                self.raw.clear();
                self.text.clear();
                self.line = self.next_line;
            }
            let (raw_start, text_start) = (self.raw.len(), self.text.len());
            move_table_line(&mut self.stream, self.encoding, &mut self.raw, self.limit)?;
            let (line, is_damaged) = self.encoding.decode(&self.raw[raw_start..]);
            self.text.push_str(&line);
            self.is_damaged |= is_damaged;
            self.next_line += 1;
            // To the parser, no text means the end of the table.
            if line.is_empty() && self.raw.len() > raw_start {
                continue;
            }
            let mut input = &self.text.as_bytes()[text_start..];
            loop {
                let (result, read, written, fields) = self.parser.read_record(
                    input,
                    &mut self.unquoted[filled..],
                    &mut self.ends[self.width..],
                );
                (input, filled, self.width) =
                    (&input[read..], filled + written, self.width + fields);
                match result {
                    ReadRecordResult::InputEmpty => break,
                    ReadRecordResult::OutputFull => {
                        self.unquoted.resize(2 * self.unquoted.len(), 0);
                    }
                    ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                    ReadRecordResult::Record => return Ok(true),
                    ReadRecordResult::End => return Ok(false),
                }
            }
        }
    }

    fn spans_lines(&self) -> bool {
        self.next_line > self.line + 1
    }

    /// Checks that each field of several lines stands in the row exactly as a writer would quote it.
    ///
    /// The parser forgives a stray quote, and lets it swallow the rows that follow.
    pub fn check_quotes(&self) -> Result<(), Problem> {
        let columns = if self.spans_lines() { 0..self.width } else { 0..0 };
        for field in
            columns.map(|column| self.field(column)).filter(|field| field.contains(['\r', '\n']))
        {
            let quoted = format!("\"{}\"", field.replace('"', "\"\""));
            require(self.text.contains(&quoted), Problem::UnclosedQuote)?;
        }
        Ok(())
    }

    /// Returns whether the row has several lines that would each be a whole row, were quotes plain text.
    pub fn may_be_rows_of(&self, width: usize) -> bool {
        let mut lines = self.text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let is_row = |line: &str| line.split(char::from(self.separator)).count() == width;
        self.spans_lines() && lines.clone().count() > 1 && lines.all(is_row)
    }
}
