//! Cutting a stream into lines.

use std::io::BufRead;

use super::{Encoding, Lookahead};
use crate::error::{Locate, require};
use crate::{Error, Problem};

/// Returns a line without its ending. The line must not be in UTF-16.
#[inline]
pub(crate) fn content(line: &[u8], terminator: u8) -> &[u8] {
    match line {
        [content @ .., b'\r', b'\n'] if terminator == b'\n' => content,
        [content @ .., last] if *last == terminator => content,
        _ => line,
    }
}

/// How an input is cut into lines.
#[derive(Clone, Copy)]
pub(crate) struct Lines {
    pub encoding: Encoding,
    pub terminator: u8,
    /// A line with more bytes than this is an error.
    pub limit: u64,
}

impl Lines {
    /// Gives `visit` the lines that have arrived, with their endings, and the number of the first.
    pub fn read<E: From<Error>>(
        self,
        mut stream: Lookahead,
        name: &str,
        mut visit: impl FnMut(u64, &[&[u8]]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut first_number, mut searched, mut is_at_end) = (1, 0, false);
        loop {
            let arrived = stream.arrived();
            let (mut lines, mut start) = (Vec::with_capacity((arrived.len() - searched) / 32), 0);
            for at in memchr::memchr_iter(self.terminator, &arrived[searched..]) {
                if let Some(end) = self.encoding.end_of_control(arrived, searched + at) {
                    lines.push(&arrived[start..end]);
                    start = end;
                }
            }
            let unfinished = &arrived[start..];
            let is_too_long =
                |line: &&[u8]| content(line, self.terminator).len() as u64 > self.limit;
            if let Some(index) = lines.iter().chain([&unfinished]).position(is_too_long) {
                Err(Problem::TooLong { limit: self.limit, in_table: false })
                    .at_line(name, first_number + index as u64)?;
            }
            if is_at_end && !unfinished.is_empty() {
                lines.push(unfinished);
            }
            if let (1, b'\n', Some(first)) = (first_number, self.terminator, lines.first()) {
                match self.encoding.is_utf_16() {
                    true => check_first_line(self.encoding.decode(first).0.as_bytes()),
                    false => check_first_line(first),
                }
                .in_input(name)?;
            }
            visit(first_number, &lines)?;
            if is_at_end {
                return Ok(());
            }
            first_number += lines.len() as u64;
            // The last byte may be the first half of a terminator.
            searched = unfinished.len().saturating_sub(1);
            stream.consume(start);
            is_at_end = !stream.read_more().at_line(name, first_number)?;
        }
    }
}

/// Refuses an input whose first line shows that it cannot be cut at line feeds.
fn check_first_line(line: &[u8]) -> Result<(), Problem> {
    let is_whole_input = !line.ends_with(b"\n");
    require(
        !(is_whole_input && line.trim_ascii_end().contains(&b'\r')),
        Problem::LoneCarriageReturns,
    )?;
    // In UTF-16, every other byte of Latin text is zero.
    let is_little_endian = matches!(line, [1..=0xff, 0, 1..=0xff, 0, .., 0, b'\n']);
    let is_big_endian = matches!(line, [0, 1..=0xff, 0, .., 0, b'\n']);
    require(!is_little_endian && !is_big_endian, Problem::UnmarkedUtf16)
}

/// Moves one line of a table to the end of `row`, with its LF, CRLF or CR. At the end of the stream
/// it moves nothing.
pub(crate) fn move_table_line(
    stream: &mut Lookahead,
    encoding: Encoding,
    row: &mut Vec<u8>,
    limit: u64,
) -> Result<(), Problem> {
    let too_long = || Problem::TooLong { limit, in_table: true };
    let mut searched = 0;
    let mut end = loop {
        let arrived = stream.arrived();
        let mut breaks = memchr::memchr2_iter(b'\r', b'\n', &arrived[searched..]);
        if let Some(end) = breaks.find_map(|at| encoding.end_of_control(arrived, searched + at)) {
            break end;
        }
        require((row.len() + arrived.len()) as u64 <= limit, too_long())?;
        searched = arrived.len().saturating_sub(1);
        if !stream.read_more()? {
            break stream.arrived().len();
        }
    };
    if stream.arrived()[..end].ends_with(&encoding.ascii("\r")) {
        let with_feed = end + encoding.ascii_len();
        let arrived = stream.peek_until(|arrived| arrived.len() >= with_feed)?;
        if arrived[end..].starts_with(&encoding.ascii("\n")) {
            end = with_feed;
        }
    }
    row.extend(&stream.arrived()[..end]);
    stream.consume(end);
    require(row.len() as u64 <= limit, too_long())
}
