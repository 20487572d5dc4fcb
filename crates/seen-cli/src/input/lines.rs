//! Cutting a stream into lines, as many at a time as have arrived.

use std::io::{ErrorKind, Read};

use anyhow::{Context, Result, ensure};

use super::Limit;

const READ_LEN: usize = 1 << 18;

/// A line without its ending.
#[inline]
pub fn content(line: &[u8], terminator: u8) -> &[u8] {
    match line {
        [content @ .., b'\r', b'\n'] if terminator == b'\n' => content,
        [content @ .., last] if *last == terminator => content,
        _ => line,
    }
}

/// Gives `visit` the number of a line, and that and the next lines with their endings.
pub fn read(
    mut stream: impl Read,
    name: &str,
    terminator: u8,
    limit: &Limit,
    mut visit: impl FnMut(u64, &[&[u8]]) -> Result<()>,
) -> Result<()> {
    let (mut buffer, mut filled, mut number) = (Vec::new(), 0, 1);
    loop {
        // It starts small, because a short input should not wait for a large buffer to be zeroed.
        let room = READ_LEN.min(4096 + 4 * buffer.len());
        buffer.resize(buffer.len().max(filled + room), 0);
        let arrived = match stream.read(&mut buffer[filled..filled + room]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            result => result.with_context(|| format!("{name}: line {number}"))?,
        };
        let (mut lines, mut start) = (Vec::with_capacity(arrived / 32), 0);
        for end in memchr::memchr_iter(terminator, &buffer[filled..filled + arrived]) {
            lines.push(&buffer[start..=filled + end]);
            start = filled + end + 1;
        }
        filled += arrived;
        let rest = &buffer[start..filled];
        for (line, number) in lines.iter().chain([&rest]).zip(number..) {
            limit
                .check(content(line, terminator).len())
                .with_context(|| format!("{name}: line {number}"))?;
        }
        if arrived == 0 && !rest.is_empty() {
            let only_returns =
                number == 1 && terminator == b'\n' && rest.trim_ascii_end().contains(&b'\r');
            ensure!(!only_returns, "{name}: its lines end in CR alone; convert them to LF");
            lines.push(rest);
        }
        if let (
            1,
            b'\n',
            Some([1..=0xff, 0, 1..=0xff, 0, .., 0, b'\n'] | [0, 1..=0xff, 0, .., 0, b'\n']),
        ) = (number, terminator, lines.first())
        {
            anyhow::bail!(
                "{name}: it looks like UTF-16 without a byte-order mark; convert it to UTF-8"
            );
        }
        visit(number, &lines)?;
        if arrived == 0 {
            return Ok(());
        }
        number += lines.len() as u64;
        if start > 0 {
            buffer.copy_within(start..filled, 0);
            filled -= start;
        }
    }
}
