//! Rows of CSV and TSV, each with the bytes that it came from.

use std::io::BufRead;

use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::error::require;
use crate::{Problem, RecordReader};

/// A cursor over the rows of a table.
pub(super) struct Rows<R> {
    stream: R,
    parser: csv_core::Reader,
    limit: u64,
    /// The present row as it came, with its line ending.
    pub raw: Vec<u8>,
    /// The line that the present row starts on.
    pub line: u64,
    /// The present row's fields without their quotes, one after the other.
    unquoted: Vec<u8>,
    /// Where each field ends in `unquoted`. Only the first `width` belong to the present row.
    ends: Vec<usize>,
    width: usize,
}

impl<R: BufRead> Rows<R> {
    /// Starts before the header, which is the first row below any title.
    pub fn new(stream: R, separator: u8, reader: &RecordReader) -> Self {
        Self {
            stream,
            parser: ReaderBuilder::new().delimiter(separator).quoting(reader.quoting).build(),
            limit: reader.max_record_bytes,
            raw: Vec::new(),
            line: reader.title_lines + 1,
            unquoted: vec![0; 1024],
            ends: vec![0; 16],
            width: 0,
        }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.width).map(|column| {
            let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.unquoted[start..self.ends[column]]
        })
    }

    /// Moves to the next row that is not blank, and returns whether there is one.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        while self.read_row()? {
            if self.fields().any(|field| !field.trim_ascii().is_empty()) {
                return self.check_quotes().map(|()| true);
            }
        }
        Ok(false)
    }

    fn read_row(&mut self) -> Result<bool, Problem> {
        let count_lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.line += count_lines(&self.raw);
        self.raw.clear();
        self.width = 0;
        let mut filled = 0;
        loop {
            let input = self.stream.fill_buf()?;
            let (result, read, written, fields) = self.parser.read_record(
                input,
                &mut self.unquoted[filled..],
                &mut self.ends[self.width..],
            );
            // The parser skips empty lines, which belong to no row.
            let is_before_row = |byte: &&u8| self.raw.is_empty() && b"\r\n".contains(byte);
            let skipped = input[..read].iter().take_while(is_before_row).count();
            self.line += count_lines(&input[..skipped]);
            self.raw.extend(&input[skipped..read]);
            self.stream.consume(read);
            (filled, self.width) = (filled + written, self.width + fields);
            require(
                self.raw.len() as u64 <= self.limit,
                Problem::TooLong { limit: self.limit, in_table: true },
            )?;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * self.unquoted.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::End => return Ok(false),
                ReadRecordResult::Record => break,
            }
        }
        // The parser ends a row at the CR of a CRLF.
        if self.raw.ends_with(b"\r") && self.stream.fill_buf()?.starts_with(b"\n") {
            self.raw.push(b'\n');
            self.stream.consume(1);
        }
        Ok(true)
    }

    /// Checks that each field of several lines stands in the row exactly as a writer would quote it.
    ///
    /// The parser forgives a stray quote, and lets it swallow the rows that follow.
    fn check_quotes(&self) -> Result<(), Problem> {
        for field in self.fields().filter(|field| field.contains(&b'\n')) {
            let escaped = Vec::from_iter(field.split(|&byte| byte == b'"')).join(&b"\"\""[..]);
            let quoted = [&b"\""[..], &escaped, b"\""].concat();
            require(memchr::memmem::find(&self.raw, &quoted).is_some(), Problem::UnclosedQuote)?;
        }
        Ok(())
    }
}
