//! Standard output, where users' text must not drive a terminal.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anyhow::{Error, Result};
use bloom::FixedBitSet;
use seen_records::escape::{escape, is_control};
use seen_records::{Keys, Problem, RecordWriter, json};

use crate::status;

/// The reader of standard output has gone. That is a quiet end, but nothing may be saved after it.
#[derive(Debug)]
pub struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

pub struct Output {
    stream: BufWriter<Stdout>,
    terminal: bool,
}

impl Output {
    pub fn new() -> Self {
        let terminal = io::stdout().is_terminal();
        if terminal {
            status::clear();
        }
        Self { stream: BufWriter::with_capacity(1 << 18, io::stdout()), terminal }
    }

    pub fn into_record_writer(self) -> RecordWriter<Self> {
        if self.terminal { RecordWriter::for_display(self) } else { RecordWriter::new(self) }
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.stream, "{line}").map_err(describe)
    }

    pub fn json(&mut self, value: &json::Value) -> Result<()> {
        self.line(json::to_line(value))
    }

    /// Prints the lines of the wanted keys at once, and returns how many they were.
    pub fn pass_keys(&mut self, keys: &Keys<'_>, wanted: &FixedBitSet) -> Result<usize> {
        keys.write_lines(wanted.ones(), |bytes| self.write_all(bytes)).map_err(describe)?;
        self.flush().map(|()| wanted.count_ones(..))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stream.flush().map_err(describe)
    }
}

/// Writes users' bytes as they are, except to a terminal.
impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.terminal {
            return self.stream.write_all(bytes);
        }
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        self.stream
            .write_all(escape(&text, |c| is_control(c) && !matches!(c, '\n' | '\t')).as_bytes())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut output = Output::new();
    output.line(text.trim_end())?;
    output.flush()
}

#[cold]
fn describe(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Error::msg(ClosedPipe),
        _ => Error::new(error).context("standard output"),
    }
}

/// Returns the error to report for one in writing records to standard output.
pub fn describe_writing(error: seen_records::Error) -> Error {
    match error.problem() {
        Problem::Output(cause) => describe(io::Error::new(cause.kind(), cause.to_string())),
        _ => error.into(),
    }
}

/// Does what [`describe_writing`] does, for an error that may be of another kind.
pub fn describe_any_writing(error: Error) -> Error {
    error.downcast().map_or_else(|other| other, describe_writing)
}

/// Returns a score for JSON, without the digits that widening an `f32` invents.
pub fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}
