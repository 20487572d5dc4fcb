//! A text, and the lines that are cut from it.

use std::borrow::Cow;

use seen_core::lines;
use seen_core::parts::{PART_SEPARATOR, has_parts};

pub(super) struct Line<'t> {
    pub text: &'t str,
    /// Whether the line is in a part that is JSON, such as the arguments of a tool, which a cut would break.
    pub is_in_json: bool,
    starts_part: bool,
}

fn looks_like_json(text: &str) -> bool {
    match text.trim_ascii().as_bytes() {
        [b'{', inner @ .., b'}'] => inner.trim_ascii_start().starts_with(b"\""),
        [b'[', inner @ .., b']'] => matches!(inner.trim_ascii_start(), [b'{' | b'"', ..]),
        _ => false,
    }
}

/// Returns the lines of each part of a text. A part that ends in a line feed has an empty last line.
pub(super) fn lines_of(text: &str) -> impl Iterator<Item = Line<'_>> {
    // Searching once for any separator is quicker than splitting at none.
    let parts = text.splitn(if has_parts(text) { usize::MAX } else { 1 }, PART_SEPARATOR);
    parts.flat_map(|part| {
        let (mut start, is_in_json) = (0, looks_like_json(part));
        memchr::memchr_iter(b'\n', part.as_bytes()).chain([part.len()]).map(move |end| {
            let start = std::mem::replace(&mut start, end + 1);
            Line { text: &part[start..end], is_in_json, starts_part: start == 0 }
        })
    })
}

/// A text, and the lines that are cut from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trimmed<'t> {
    whole: &'t str,
    lines: Vec<usize>,
    paragraphs: Vec<&'t str>,
    is_emptied: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Blank,
    Cut,
}

impl<'t> Trimmed<'t> {
    /// Cuts the lines of some paragraphs, and the blank lines that those leave to spare.
    pub(super) fn new(whole: &'t str, repeated: &[usize]) -> Self {
        let mut trimmed = Self {
            whole,
            lines: Vec::new(),
            paragraphs: Vec::new(),
            is_emptied: !repeated.is_empty(),
        };
        if repeated.is_empty() {
            return trimmed;
        }
        let (mut fates, mut first_line) = (Vec::new(), 0);
        for (number, line) in lines_of(whole).enumerate() {
            if line.starts_part {
                trimmed.cut_part(&fates, first_line);
                (fates, first_line) = (Vec::new(), number);
            }
            fates.push(if repeated.get(trimmed.paragraphs.len()) == Some(&number) {
                trimmed.paragraphs.push(line.text.trim());
                Fate::Cut
            } else if line.text.trim_start().is_empty() {
                Fate::Blank
            } else {
                trimmed.is_emptied = false;
                Fate::Kept
            });
        }
        trimmed.cut_part(&fates, first_line);
        trimmed
    }

    /// Between two kept lines, the widest gap of blank ones stays. At an end of the part, the outer does.
    fn cut_part(&mut self, fates: &[Fate], first_line: usize) {
        let mut start = 0;
        for between in fates.split(|&fate| fate == Fate::Kept) {
            let lines = first_line + start..first_line + start + between.len();
            let (is_first, is_last) = (start == 0, start + between.len() == fates.len());
            start += between.len() + 1;
            if !between.contains(&Fate::Cut) {
                continue;
            }
            let mut gap_start = lines.start;
            let mut gaps = between.split(|&fate| fate == Fate::Cut).map(|gap| {
                let start = gap_start;
                gap_start += gap.len() + 1;
                start..start + gap.len()
            });
            let kept = match (is_first, is_last) {
                (true, true) => None,
                (true, false) => gaps.next(),
                (false, true) => gaps.last(),
                (false, false) => gaps.max_by_key(ExactSizeIterator::len),
            };
            self.lines.extend(
                lines.filter(|line| !kept.as_ref().is_some_and(|kept| kept.contains(line))),
            );
        }
    }

    /// Returns the text that stays.
    pub fn text(&self) -> Cow<'t, str> {
        if self.lines.is_empty() {
            return self.whole.into();
        }
        let mut first_line = 0;
        let parts = self.whole.split(PART_SEPARATOR).map(str::as_bytes).map(|part| {
            let is_cut = |line| self.lines.binary_search(&(first_line + line)).is_ok();
            let kept = lines::without(part, lines::breaks(part), is_cut);
            first_line += lines::breaks(part).count() + 1;
            String::from_utf8(kept).expect("only whole lines were cut")
        });
        Vec::from_iter(parts).join(PART_SEPARATOR.encode_utf8(&mut [0; 4])).into()
    }

    /// Returns whether the cuts leave nothing but white space.
    pub fn is_emptied(&self) -> bool {
        self.is_emptied
    }

    /// Returns the paragraphs that are cut.
    pub fn paragraphs(&self) -> &[&'t str] {
        &self.paragraphs
    }

    /// Returns the lines that are cut, with the blank ones between them, as `seen_records::Cutter` takes
    /// them. They are counted from 0, through all parts of the text.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }
}
