//! From text to its words, separated by spaces.
//!
//! ```text
//! for each character c of lowercase(NFKC(text)):
//!     default-ignorable:     nothing
//!     letter, mark, number:  c, with a space on each side if it is Han, kana or Hangul
//!     anything else:         a space
//! ```
//!
//! ASCII goes 32 bytes at a time. Most other characters fold the same in any context, and their
//! result is looked up in a table that fills as they are met. Only runs of the rest, such as
//! combining marks, go through the normaliser.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::CharSet;

/// How many spaces follow the folded text, so that readers can load whole vectors.
pub(super) const PADDING: usize = 72;

static IN_WORDS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"[\p{L}\p{N}\p{Mn}\p{Mc}]"));
pub(crate) static IGNORED: LazyLock<CharSet> =
    LazyLock::new(|| CharSet::new(r"\p{Default_Ignorable_Code_Point}"));

/// Blocks rather than scripts, because blocks never change.
pub(crate) fn stands_alone(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{31FF}' // iteration marks, kana, Bopomofo
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul syllables
        | '\u{1AFF0}'..='\u{1B16F}' // historic kana
    )
}

/// Folds without any shortcut.
fn fold_plainly(text: &str, mut emit: impl FnMut(&[u8])) {
    for c in text.nfkc().flat_map(char::to_lowercase).filter(|&c| !IGNORED.contains(c)) {
        // Whether a sigma is final depends on its neighbours, and tells no words apart.
        let c = if c == 'ς' { 'σ' } else { c };
        let mut spaced = [b' '; 6];
        let len = c.encode_utf8(&mut spaced[1..]).len();
        emit(match (IN_WORDS.contains(c), stands_alone(c)) {
            (false, _) => b" ",
            (true, false) => &spaced[1..=len],
            (true, true) => &spaced[..len + 2],
        });
    }
}

/// What a character folds to: up to seven bytes, then their number plus one. Zero if not yet known.
static TABLE: [AtomicU64; 1 << 16] = [const { AtomicU64::new(0) }; 1 << 16];
const NEEDS_CONTEXT: u64 = u64::MAX;

/// The bytes that `c` folds to and how many they are, unless that depends on what comes before.
#[inline(always)]
fn look_up(c: char) -> Option<([u8; 8], usize)> {
    let slot = TABLE.get(c as usize)?;
    let entry = match slot.load(Relaxed) {
        0 => learn(c, slot),
        entry => entry,
    };
    (entry != NEEDS_CONTEXT).then(|| (entry.to_le_bytes(), (entry >> 56) as usize - 1))
}

#[cold]
fn learn(c: char, slot: &AtomicU64) -> u64 {
    let first = c.nfkd().next().unwrap_or(c);
    let starts_anew = canonical_combining_class(first) == 0
        && is_nfc_quick([first].into_iter()) == IsNormalized::Yes;
    let (mut bytes, mut len) = ([0; 8], 0);
    fold_plainly(c.encode_utf8(&mut [0; 4]), |piece| {
        bytes.iter_mut().skip(len).zip(piece).for_each(|(byte, folded)| *byte = *folded);
        len += piece.len();
    });
    bytes[7] = len as u8 + 1;
    let entry = if starts_anew && len < 8 { u64::from_le_bytes(bytes) } else { NEEDS_CONTEXT };
    slot.store(entry, Relaxed);
    entry
}

/// Folded text, in a buffer that is kept from one text to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Folded {
    /// At least [`PADDING`] longer than the text.
    pub bytes: Vec<u8>,
    pub len: usize,
}

impl Folded {
    pub fn fold(&mut self, level: Level, text: &str) {
        let (mut read, mut written) = (0, 0);
        dispatch!(level, simd => while read < text.len() {
            let rest = &text.as_bytes()[read..];
            let block = rest.first_chunk().copied().unwrap_or_else(|| {
                let mut block = [0; 32];
                block[..rest.len()].copy_from_slice(rest);
                block
            });
            let block = u8x32::load_array(simd, block);
            self.put(written, fold_ascii(block).to_array());
            let beyond_ascii = block.simd_gt(0x7f).to_bitmask();
            if beyond_ascii == 0 {
                let len = rest.len().min(32);
                (read, written) = (read + len, written + len);
            } else {
                let ascii = beyond_ascii.trailing_zeros() as usize;
                (read, written) = self.fold_other(text, read + ascii, written + ascii);
            }
        });
        self.put(written, [b' '; PADDING]);
        self.len = written;
    }

    /// Folds character by character up to the next stretch of ASCII.
    fn fold_other(&mut self, text: &str, start: usize, mut written: usize) -> (usize, usize) {
        let mut chars = text[start..].chars();
        loop {
            let rest = chars.as_str();
            let read = text.len() - rest.len();
            let Some(c) = chars.next() else { return (read, written) };
            if c.is_ascii()
                && rest.as_bytes().first_chunk::<8>().is_some_and(|next| next.is_ascii())
            {
                return (read, written);
            }
            if let Some((bytes, len)) = look_up(c) {
                self.put(written, bytes);
                written += len;
            } else {
                let end;
                (end, written) = self.fold_in_context(text, read, written);
                chars = text[end..].chars();
            }
        }
    }

    /// Folds a run of characters that need context, with the one before, which they may join.
    #[cold]
    fn fold_in_context(&mut self, text: &str, read: usize, written: usize) -> (usize, usize) {
        let before = text[..read].chars().next_back();
        let start = read - before.map_or(0, char::len_utf8);
        let mut written = written - before.and_then(look_up).map_or(0, |(_, len)| len);
        let end = text[read..].find(|c| look_up(c).is_some()).map_or(text.len(), |len| read + len);
        fold_plainly(&text[start..end], |piece| {
            for &byte in piece {
                self.put(written, [byte]);
                written += 1;
            }
        });
        (end, written)
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, at: usize, bytes: [u8; N]) {
        if self.bytes.len() < at + N {
            self.lengthen(at + N);
        }
        self.bytes[at..at + N].copy_from_slice(&bytes);
    }

    #[cold]
    fn lengthen(&mut self, len: usize) {
        self.bytes.resize(len + len / 2, 0);
    }
}

#[inline(always)]
fn fold_ascii<S: Simd>(block: u8x32<S>) -> u8x32<S> {
    let lower = block | 0x20;
    let in_word = (lower - b'a').simd_lt(26) | (block - b'0').simd_lt(10);
    // Digits have the lower-case bit already.
    in_word.select(lower, u8x32::splat(block.simd, b' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(folded: &mut Folded, level: Level, text: &str) {
        let mut plain = Vec::new();
        fold_plainly(text, |piece| plain.extend(piece));
        folded.fold(level, text);
        assert_eq!(folded.bytes[..folded.len], plain, "{text:?} at {level:?}");
    }

    #[test]
    fn shortcuts_change_nothing_at_any_level() {
        let pieces = [
            "a",
            "E",
            "<",
            "A long run of ASCII, 0-9 @[`{/: _",
            " ",
            "\u{301}",
            "\u{323}",
            "\u{338}",
            "é",
            "İ",
            "Σ",
            "ｶ",
            "ﾞ",
            "か",
            "\u{3099}",
            "漢",
            "，",
            "…",
            "ﬁ",
            "㍿",
            "ﷺ",
            "ᄀ",
            "ᅡ",
            "ᆨ",
            "가",
            "ㅏ",
            "😀",
            "𠮷",
            "\u{AD}",
            "\u{FE0F}",
            "ก",
            "\u{E48}",
            "ำ",
            "क",
            "\u{93C}",
            "ে",
            "া",
            "\0",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut folded = Folded::default();
        for level in crate::levels() {
            for _ in 0..3000 {
                let text = String::from_iter(
                    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]),
                );
                check(&mut folded, level, &text);
            }
        }
    }

    #[test]
    fn every_character_folds_as_it_would_plainly() {
        let mut folded = Folded::default();
        for c in '\0'..='\u{FFFF}' {
            check(&mut folded, Level::new(), &format!("e{c}\u{301}{c}ᄀ{c}"));
        }
    }
}
