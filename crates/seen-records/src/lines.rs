//! Cutting a stream into lines, as many at a time as have arrived.

use std::io::{ErrorKind, Read};

use crate::error::{Locate, require};
use crate::{Error, Problem};

const MOST_READ_AT_ONCE: usize = 1 << 18;

/// Returns a line without its ending.
#[inline]
pub(crate) fn content(line: &[u8], terminator: u8) -> &[u8] {
    match line {
        [content @ .., b'\r', b'\n'] if terminator == b'\n' => content,
        [content @ .., last] if *last == terminator => content,
        _ => line,
    }
}

/// Gives `visit` the lines that have arrived, with their endings, and the number of the first.
pub(crate) fn read<E: From<Error>>(
    mut stream: impl Read,
    name: &str,
    terminator: u8,
    limit: u64,
    mut visit: impl FnMut(u64, &[&[u8]]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut buffer, mut filled, mut first_number) = (Vec::new(), 0, 1);
    loop {
        // The buffer starts small, because a short input should not wait for a large one's zeroes.
        let room = MOST_READ_AT_ONCE.min(4096 + 4 * buffer.len());
        buffer.resize(buffer.len().max(filled + room), 0);
        let arrived = match stream.read(&mut buffer[filled..filled + room]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            result => result.at_line(name, first_number)?,
        };
        let (mut lines, mut start) = (Vec::with_capacity(arrived / 32), 0);
        for end in memchr::memchr_iter(terminator, &buffer[filled..filled + arrived]) {
            lines.push(&buffer[start..=filled + end]);
            start = filled + end + 1;
        }
        filled += arrived;

        let unfinished = &buffer[start..filled];
        let is_too_long = |line: &&[u8]| content(line, terminator).len() as u64 > limit;
        if let Some(index) = lines.iter().chain([&unfinished]).position(is_too_long) {
            Err(Problem::TooLong { limit, in_table: false })
                .at_line(name, first_number + index as u64)?;
        }
        let is_at_end = arrived == 0;
        if is_at_end && !unfinished.is_empty() {
            lines.push(unfinished);
        }
        if let (1, b'\n', Some(first)) = (first_number, terminator, lines.first()) {
            check_first_line(first).in_input(name)?;
        }
        visit(first_number, &lines)?;
        if is_at_end {
            return Ok(());
        }
        first_number += lines.len() as u64;
        if start > 0 {
            buffer.copy_within(start..filled, 0);
            filled -= start;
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
