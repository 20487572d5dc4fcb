//! A text as nothing but its letters and digits.

use std::ops::Range;

use fearless_simd::Level;

use super::fold::{Folded, first_stretch};

/// Finds the UTF-8 of a text's [`words`](crate::words) with nothing between them, in a buffer that is
/// kept from one text to the next. Case, spacing, punctuation and line breaks leave no trace in it.
///
/// ```
/// use seen_text::Letters;
///
/// let text = "Ｓｏ, don't re-\nwrite 1,000 行。";
/// assert_eq!(Letters::default().of(text), "sodontrewrite1000行".as_bytes());
/// assert_eq!(&text[Letters::sources(text, &[6..13])[0].clone()], "re-\nwrite");
/// ```
#[derive(Clone, Debug)]
pub struct Letters {
    level: Level,
    folded: Folded,
}

impl Default for Letters {
    fn default() -> Self {
        Self { level: Level::new(), folded: Folded::default() }
    }
}

impl Letters {
    /// Returns the letters of a text.
    pub fn of(&mut self, text: &str) -> &[u8] {
        self.folded.fold(self.level, text);
        self.folded.squeeze(self.level);
        &self.folded.bytes[..self.folded.len]
    }

    /// Returns where in a text each of these ranges of its letters comes from. None may be empty.
    pub fn sources(text: &str, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
        // Each range has a first and a last letter to find, and one pass finds them all.
        let ends = |(index, range): (usize, &Range<usize>)| {
            [(range.start, index, true), (range.end - 1, index, false)]
        };
        let mut wanted = Vec::from_iter(ranges.iter().enumerate().flat_map(ends));
        wanted.sort_unstable();
        let mut sources = vec![text.len()..text.len(); ranges.len()];
        let (mut source, mut letters) = (0..0, 0);
        for (letter, index, is_first) in wanted {
            while letters <= letter
                && let Some((len, more)) = first_stretch(&text[source.end..], letter - letters)
            {
                (source, letters) = (source.end..source.end + len, letters + more);
            }
            if is_first {
                sources[index].start = source.start;
            } else {
                sources[index].end = source.end;
            }
        }
        sources
    }
}
