//! Taking whole lines out of a text, however it writes its line breaks.

use alloc::vec::Vec;
use core::ops::Range;

/// Returns where each LF or CRLF stands in a plain text.
pub fn breaks(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let feeds = (0..text.len()).filter(|&at| text[at] == b'\n');
    feeds.map(|at| at - usize::from(text[..at].ends_with(b"\r"))..at + 1)
}

/// Returns a text without the lines whose numbers, from 0, are cut.
///
/// Each line that stays is followed by its own break, unless it is now the last.
///
/// ```
/// use seen_core::lines::{breaks, without};
///
/// let text = b"one\r\ntwo\nthree\r\nfour";
/// assert_eq!(without(text, breaks(text), |line| line % 2 == 1), b"one\r\nthree");
/// ```
pub fn without(
    text: &[u8],
    breaks: impl Iterator<Item = Range<usize>>,
    is_cut: impl Fn(usize) -> bool,
) -> Vec<u8> {
    let (mut kept, mut start, mut last_break) = (Vec::with_capacity(text.len()), 0, 0);
    let end = core::iter::once(text.len()..text.len());
    for (line, line_break) in breaks.chain(end).enumerate() {
        if !is_cut(line) {
            kept.extend_from_slice(&text[start..line_break.end]);
            last_break = line_break.len();
        }
        start = line_break.end;
    }
    kept.truncate(kept.len() - last_break);
    kept
}
