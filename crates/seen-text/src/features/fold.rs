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

/// The number of spaces that follow the folded text, so that readers can load whole vectors.
pub(super) const PADDING: usize = 72;

/// The characters that words are made of: letters, numbers and marks.
static IN_WORDS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"[\p{L}\p{N}\p{Mn}\p{Mc}]"));
/// The invisible characters that folding drops, such as the soft hyphen.
pub(crate) static IGNORED: LazyLock<CharSet> =
    LazyLock::new(|| CharSet::new(r"\p{Default_Ignorable_Code_Point}"));

/// Returns whether `c` is a word by itself, as Han, kana and Hangul characters are.
///
/// This goes by Unicode blocks rather than scripts, because blocks never change.
pub(crate) fn stands_alone(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{31FF}' // iteration marks, kana, Bopomofo
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul syllables
        | '\u{1AFF0}'..='\u{1B16F}' // historic kana
    )
}

/// Folds `text` without any shortcut, and passes the result to `emit` a character at a time.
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

/// What one character folds to, packed into a word so that threads can share it without a lock.
///
/// The low seven bytes hold the folded UTF-8. The top byte holds its length plus one, so that a
/// character that folds to nothing differs from [`Self::UNKNOWN`].
#[derive(Clone, Copy, PartialEq, Eq)]
struct Folding(u64);

impl Folding {
    /// The entry of a character that has not been met yet.
    const UNKNOWN: Self = Self(0);
    /// The entry of a character that may join the one before it, or folds to too many bytes.
    const NEEDS_CONTEXT: Self = Self(u64::MAX);
    const MAX_LEN: usize = 7;

    /// Packs the first `len` of `bytes`, which are at most [`Self::MAX_LEN`].
    fn pack(mut bytes: [u8; 8], len: usize) -> Self {
        bytes[Self::MAX_LEN] = len as u8 + 1;
        Self(u64::from_le_bytes(bytes))
    }

    /// Returns eight bytes, and how many of them are the folded character.
    #[inline(always)]
    fn unpack(self) -> ([u8; 8], usize) {
        (self.0.to_le_bytes(), (self.0 >> (8 * Self::MAX_LEN)) as usize - 1)
    }
}

/// The [`Folding`] of each character up to U+FFFF.
///
/// Threads that race to fill a slot store the same value, so relaxed ordering is enough.
static TABLE: [AtomicU64; 1 << 16] = [const { AtomicU64::new(Folding::UNKNOWN.0) }; 1 << 16];

/// Returns the bytes that `c` folds to and how many they are, or `None` if `c` must go through the
/// normaliser.
#[inline(always)]
fn look_up(c: char) -> Option<([u8; 8], usize)> {
    let slot = TABLE.get(c as usize)?;
    let folding = match Folding(slot.load(Relaxed)) {
        Folding::UNKNOWN => fill_slot(c, slot),
        known => known,
    };
    (folding != Folding::NEEDS_CONTEXT).then(|| folding.unpack())
}

/// Returns the length of the first stretch of a text that folds alone as it does there, and the bytes
/// other than spaces that it folds to. It is longer than it need be only within `most` of those.
#[inline]
pub(super) fn first_stretch(text: &str, most: usize) -> Option<(usize, usize)> {
    const BLOCK: usize = 32;
    // The last byte is not taken, since what follows it may join it.
    if let Some(block) = text.as_bytes().first_chunk::<{ BLOCK + 1 }>()
        && most >= BLOCK
        && block.is_ascii()
    {
        return Some((
            BLOCK,
            block[..BLOCK]
                .iter()
                .map(|byte| u8::from(byte.is_ascii_alphanumeric()))
                .sum::<u8>()
                .into(),
        ));
    }
    let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte != b' ').count();
    let first = text.chars().next()?;
    let after = &text[first.len_utf8()..];
    let joined = after.find(|c| look_up(c).is_some()).unwrap_or(after.len());
    let (stretch, mut letters) = (&text[..first.len_utf8() + joined], 0);
    match look_up(first) {
        Some((bytes, len)) if joined == 0 => letters = count(&bytes[..len]),
        _ => fold_plainly(stretch, |piece| letters += count(piece)),
    }
    Some((stretch.len(), letters))
}

/// Works out what `c` folds to, stores that in its slot of the table, and returns it.
#[cold]
fn fill_slot(c: char, slot: &AtomicU64) -> Folding {
    // Normalisation neither reorders such a character nor composes it with the one before.
    let first = c.nfkd().next().unwrap_or(c);
    let starts_anew = canonical_combining_class(first) == 0
        && is_nfc_quick([first].into_iter()) == IsNormalized::Yes;
    let (mut bytes, mut len) = ([0; 8], 0);
    fold_plainly(c.encode_utf8(&mut [0; 4]), |piece| {
        bytes.iter_mut().skip(len).zip(piece).for_each(|(byte, folded)| *byte = *folded);
        len += piece.len();
    });
    let folding = if starts_anew && len <= Folding::MAX_LEN {
        Folding::pack(bytes, len)
    } else {
        Folding::NEEDS_CONTEXT
    };
    slot.store(folding.0, Relaxed);
    folding
}

/// Folded text, in a buffer that is kept from one text to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Folded {
    /// The folded text, followed by at least [`PADDING`] more bytes.
    pub bytes: Vec<u8>,
    /// The length of the folded text in bytes, without its padding.
    pub len: usize,
}

impl Folded {
    /// Replaces the contents by the folded form of `text`.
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
            // All 32 bytes are written. From the first that is not ASCII, they are overwritten.
            self.put(written, fold_ascii(block).to_array());
            let beyond_ascii = block.simd_gt(0x7f).to_bitmask();
            if beyond_ascii == 0 {
                let len = rest.len().min(32);
                (read, written) = (read + len, written + len);
            } else {
                let ascii = beyond_ascii.trailing_zeros() as usize;
                (read, written) = self.fold_non_ascii(text, read + ascii, written + ascii);
            }
        });
        self.put(written, [b' '; PADDING]);
        self.len = written;
    }

    /// Takes all spaces out of the folded text. What follows it is then no longer spaces.
    pub fn squeeze(&mut self, level: Level) {
        let (bytes, mut kept) = (&mut self.bytes, 0);
        dispatch!(level, simd => for start in (0..self.len).step_by(32) {
            let block = u8x32::from_slice(simd, &bytes[start..start + 32]);
            let letters = !block.simd_eq(b' ');
            // This never overtakes the reading, so it is done in place.
            block.compress(letters).store_slice(&mut bytes[kept..kept + 32]);
            kept += letters.to_bitmask().count_ones() as usize;
        });
        self.len = kept;
    }

    /// Folds character by character from `start` up to the next stretch of ASCII.
    ///
    /// Returns the offsets at which reading and writing go on.
    fn fold_non_ascii(&mut self, text: &str, start: usize, mut written: usize) -> (usize, usize) {
        let mut chars = text[start..].chars();
        loop {
            let rest = chars.as_str();
            let read = text.len() - rest.len();
            let Some(c) = chars.next() else { return (read, written) };
            // A vector does not pay for a lone space or comma between other characters.
            if c.is_ascii() && starts_with_eight_ascii(rest) {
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
    ///
    /// Returns the offsets at which reading and writing go on.
    #[cold]
    fn fold_in_context(&mut self, text: &str, read: usize, written: usize) -> (usize, usize) {
        let before = text[..read].chars().next_back();
        let start = read - before.map_or(0, char::len_utf8);
        // The character before has been written already, so its bytes are taken back.
        let taken_back = before.and_then(look_up).map_or(0, |(_, len)| len);
        let mut written = written - taken_back;
        let end = text[read..].find(|c| look_up(c).is_some()).map_or(text.len(), |len| read + len);
        fold_plainly(&text[start..end], |piece| {
            for &byte in piece {
                self.put(written, [byte]);
                written += 1;
            }
        });
        (end, written)
    }

    /// Writes `bytes` at an offset, and lengthens the buffer if it is too short.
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

/// Returns whether `text` starts with eight ASCII characters.
#[inline(always)]
fn starts_with_eight_ascii(text: &str) -> bool {
    text.as_bytes().first_chunk::<8>().is_some_and(|start| start.is_ascii())
}

/// Returns the block with ASCII letters in lower case, digits as they are, and spaces for the rest.
#[inline(always)]
fn fold_ascii<S: Simd>(block: u8x32<S>) -> u8x32<S> {
    const LOWER_CASE_BIT: u8 = 0x20;
    let lower = block | LOWER_CASE_BIT;
    // The subtractions wrap, so one comparison tests both ends of a range.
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
