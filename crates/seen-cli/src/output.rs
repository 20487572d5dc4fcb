//! Standard output, where users' text must not drive a terminal.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anyhow::{Error, Result};
use seen_records::escape::{escape, is_control};
use seen_records::{Keys, json};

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
    stream: BufWriter<StdoutLock<'static>>,
    terminal: bool,
}

impl Output {
    pub fn new() -> Self {
        let terminal = io::stdout().is_terminal();
        if terminal {
            status::clear();
        }
        Self { stream: BufWriter::with_capacity(1 << 18, io::stdout().lock()), terminal }
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// Writes users' bytes as they are, except to a terminal.
    #[inline]
    pub fn pass(&mut self, bytes: &[u8]) -> Result<()> {
        if !self.terminal {
            return self.stream.write_all(bytes).map_err(describe);
        }
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        self.stream
            .write_all(escape(&text, |c| is_control(c) && !matches!(c, '\n' | '\t')).as_bytes())
            .map_err(describe)
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.stream, "{line}").map_err(describe)
    }

    pub fn json(&mut self, value: &json::Value) -> Result<()> {
        self.line(json::to_line(value))
    }

    /// Prints the lines of the keys at these positions at once, and returns how many they were.
    pub fn pass_keys(
        &mut self,
        keys: &Keys<'_>,
        positions: impl Iterator<Item = usize>,
    ) -> Result<usize> {
        let mut printed = 0;
        for position in positions {
            keys.write_line(position, |bytes| self.pass(bytes))?;
            printed += 1;
        }
        self.flush().map(|()| printed)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stream.flush().map_err(describe)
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

/// Returns a score for JSON, without the digits that widening an `f32` invents.
pub fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}
