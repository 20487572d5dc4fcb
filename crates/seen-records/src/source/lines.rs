//! Cutting a stream into lines.

use std::io::BufRead;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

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
        let (mut first_number, mut ends) = (1, Vec::new());
        while let len @ 1.. = self.wait_for_lines(&mut stream).at_line(name, first_number)? {
            let block = &stream.arrived()[..len];
            self.find_ends(block, &mut ends);
            self.check(block, &ends, name, first_number)?;
            visit(first_number, &Vec::from_iter(cut(block, &ends)))?;
            first_number += ends.len() as u64;
            stream.consume(len);
        }
        Ok(())
    }

    /// Waits for a whole line, and returns how many bytes of whole lines have arrived. That is zero
    /// only at the end of the stream.
    pub fn wait_for_lines(self, stream: &mut Lookahead) -> Result<usize, Problem> {
        let mut searched = 0;
        loop {
            let arrived = stream.arrived();
            let mut backwards = memchr::memrchr_iter(self.terminator, &arrived[searched..]);
            if let Some(end) =
                backwards.find_map(|at| self.encoding.end_of_control(arrived, searched + at))
            {
                return Ok(end);
            }
            // The last byte may be the first half of a terminator, or the CR before one.
            searched = arrived.len().saturating_sub(1);
            require(searched as u64 <= self.limit, self.too_long())?;
            if !stream.read_more()? {
                return Ok(stream.arrived().len());
            }
        }
    }

    /// Replaces `ends` by the place where each line of a block ends.
    pub fn find_ends(self, block: &[u8], ends: &mut Vec<usize>) {
        ends_after(self.terminator, block, ends);
        if self.encoding.is_utf_16() {
            ends.retain_mut(|end| {
                self.encoding
                    .end_of_control(block, *end - 1)
                    .map(|true_end| *end = true_end)
                    .is_some()
            });
        }
        if ends.last().copied().unwrap_or(0) < block.len() {
            ends.push(block.len());
        }
    }

    /// Fails if a line of a block is too long, or the input cannot be cut into lines.
    pub fn check(
        self,
        block: &[u8],
        ends: &[usize],
        name: &str,
        first_number: u64,
    ) -> Result<(), Error> {
        let is_too_long = |line: &[u8]| content(line, self.terminator).len() as u64 > self.limit;
        if block.len() as u64 > self.limit
            && let Some(index) = cut(block, ends).position(is_too_long)
        {
            return Err(self.too_long()).at_line(name, first_number + index as u64);
        }
        match (first_number, self.terminator, cut(block, ends).next()) {
            (1, b'\n', Some(first)) if self.encoding.is_utf_16() => {
                check_first_line(self.encoding.decode(first).0.as_bytes())
            }
            (1, b'\n', Some(first)) => check_first_line(first),
            _ => Ok(()),
        }
        .in_input(name)
    }

    fn too_long(self) -> Problem {
        Problem::TooLong { limit: self.limit, in_table: false }
    }
}

/// Returns the lines of a block, given where each ends.
#[inline]
pub(crate) fn cut<'a>(block: &'a [u8], ends: &[usize]) -> impl Iterator<Item = &'a [u8]> {
    let mut start = 0;
    ends.iter().map(move |&end| &block[std::mem::replace(&mut start, end)..end])
}

/// Replaces `ends` by the position after each terminator.
///
/// `memchr` would start anew for each, and mispredict where it stops, which on short lines takes
/// longer than all else that is done with them.
fn ends_after(terminator: u8, bytes: &[u8], ends: &mut Vec<usize>) {
    const CHUNK: usize = 64;
    /// This many ends are written for each chunk at a time, whether it has that many or not.
    const AT_ONCE: usize = 4;
    let (chunks, rest) = bytes.as_chunks::<CHUNK>();
    let mut len = 0;
    dispatch!(Level::new(), simd => for (index, chunk) in chunks.iter().enumerate() {
        let mut found = u8x64::from_slice(simd, chunk).simd_eq(terminator).to_bitmask();
        let count = found.count_ones() as usize;
        if ends.len() < len + CHUNK {
            ends.resize(2 * len + CHUNK, 0);
        }
        for slots in ends[len..][..CHUNK].as_chunks_mut::<AT_ONCE>().0 {
            for slot in slots {
                *slot = index * CHUNK + found.trailing_zeros() as usize + 1;
                found &= found.wrapping_sub(1);
            }
            if found == 0 {
                break;
            }
        }
        len += count;
    });
    ends.truncate(len);
    ends.extend(memchr::memchr_iter(terminator, rest).map(|at| chunks.len() * CHUNK + at + 1));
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
