//! Standard output, and keeping users' text from breaking a row or driving a terminal.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anyhow::{Error, Result};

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
            .write_all(escape(&text, |c| is_unsafe(c) && !matches!(c, '\n' | '\t')).as_bytes())
            .map_err(describe)
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.stream, "{line}").map_err(describe)
    }

    pub fn json(&mut self, value: &serde_json::Value) -> Result<()> {
        // JSON needs only the first 32 controls escaped. The rest can only be inside its strings.
        let mut text = value.to_string();
        if text.contains(is_unsafe) {
            text = text
                .chars()
                .map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() })
                .collect();
        }
        self.line(text)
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

/// Controls, line separators, and the characters that reorder text.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needed: impl Fn(char) -> bool) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut escaped, c| {
        if needed(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
        escaped
    })
}

/// For people: on one line, and harmless.
pub fn printable(text: &str) -> String {
    escape(text, is_unsafe)
}

/// For a row that programs read: the same, with backslashes doubled so that it can be undone.
pub fn cell(text: &str) -> String {
    escape(text, |c| is_unsafe(c) || c == '\\')
}

/// A score for JSON, without the digits that widening an `f32` invents.
pub fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}
