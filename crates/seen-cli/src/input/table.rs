//! Rows of CSV and TSV, each with the bytes that it came from.

use std::io::BufRead;

use anyhow::{Context, Result, ensure};
use csv_core::{ReadRecordResult, ReaderBuilder};

use super::Limit;

pub struct Rows<'a, R> {
    stream: R,
    parser: csv_core::Reader,
    limit: &'a Limit,
    /// The present row as it came, with its line ending.
    pub raw: Vec<u8>,
    /// The line that it starts on.
    pub line: u64,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    len: usize,
}

impl<'a, R: BufRead> Rows<'a, R> {
    pub fn new(stream: R, delimiter: u8, quoting: bool, first_line: u64, limit: &'a Limit) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).quoting(quoting).build();
        Self {
            stream,
            parser,
            limit,
            raw: Vec::new(),
            line: first_line,
            bytes: vec![0; 1024],
            ends: vec![0; 16],
            len: 0,
        }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len).map(|i| &self.bytes[if i == 0 { 0 } else { self.ends[i - 1] }..self.ends[i]])
    }

    /// Moves to the next row that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.read_row()? {
            if self.fields().any(|field| !field.trim_ascii().is_empty()) {
                return self.check_quotes().map(|()| true);
            }
        }
        Ok(false)
    }

    fn read_row(&mut self) -> Result<bool> {
        let count_lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.line += count_lines(&self.raw);
        self.raw.clear();
        self.len = 0;
        let mut written = 0;
        loop {
            let input = self.stream.fill_buf()?;
            let (result, read, bytes, ends) = self.parser.read_record(
                input,
                &mut self.bytes[written..],
                &mut self.ends[self.len..],
            );
            // The parser skips empty lines, which belong to no row.
            let blank = input[..read]
                .iter()
                .take_while(|byte| self.raw.is_empty() && b"\r\n".contains(byte))
                .count();
            self.line += count_lines(&input[..blank]);
            self.raw.extend(&input[blank..read]);
            self.stream.consume(read);
            (written, self.len) = (written + bytes, self.len + ends);
            self.limit.check(self.raw.len()).context("a quote may be left open")?;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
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

    /// The parser forgives a stray quote, and lets it swallow the rows that follow. So a field of
    /// several lines must stand in the row exactly as a writer would have quoted it.
    fn check_quotes(&self) -> Result<()> {
        for field in self.fields().filter(|field| field.contains(&b'\n')) {
            let escaped = Vec::from_iter(field.split(|&byte| byte == b'"')).join(&b"\"\""[..]);
            let quoted = [&b"\""[..], &escaped, b"\""].concat();
            let closed = memchr::memmem::find(&self.raw, &quoted).is_some();
            ensure!(
                closed,
                "a quote is not closed on its line; if quotes are plain text here, pass --no-quoting"
            );
        }
        Ok(())
    }
}
