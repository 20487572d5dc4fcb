//! What each character is to the tokeniser, and how it is spelled in a token.
//!
//! Both follow from the Unicode tables, which are slow to ask, so the answers are cached as the
//! characters are met.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::hash;
use crate::CharSet;
use crate::features::fold::{IGNORED, stands_alone};

static LETTERS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"\p{L}"));
static DIGITS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"\p{Nd}"));
static NUMERALS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"\p{N}"));
static MARKS: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"[\p{Mn}\p{Mc}]"));
/// Unassigned characters are here because most will be emoji. U+FFFD only marks a bad byte.
static SYMBOLS: LazyLock<CharSet> = LazyLock::new(|| {
    CharSet::new(r"[\p{Sm}\p{Sc}\p{So}\p{Co}\p{Cn}\p{Emoji_Modifier}‰‱--\x{FFFD}]")
});

/// The part that a character plays in a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A space, or punctuation that is never part of a token.
    Gap,
    /// ASCII punctuation or a look-alike of it, whose meaning depends on its neighbours.
    Punctuation,
    /// A letter of a script that writes spaces between words.
    Alphabetic,
    Digit,
    /// A combining or invisible character, which belongs to the token before it.
    Mark,
    /// A Han character or a Hangul syllable.
    Character,
    /// A kana, or a letter of another script that writes no spaces.
    Letter,
    /// A number in one character, such as ½, ² or Ⅳ.
    Numeral,
    Symbol,
}

impl Class {
    const ALL: [Self; 9] = {
        use Class::*;
        [Gap, Punctuation, Alphabetic, Digit, Mark, Character, Letter, Numeral, Symbol]
    };

    fn of(c: char, spelling: &str) -> Self {
        let Some(first) = spelling.chars().next() else { return Self::Mark };
        match first {
            _ if first.is_ascii_punctuation() && spelling.len() == 1 => Self::Punctuation,
            _ if DIGITS.contains(c) => Self::Digit,
            _ if MARKS.contains(first) || joins_what_precedes(c) => Self::Mark,
            _ if NUMERALS.contains(c) && !stands_alone(first) => Self::Numeral,
            _ if SYMBOLS.contains(c) => Self::Symbol,
            _ if !LETTERS.contains(first) && !NUMERALS.contains(first) => Self::Gap,
            '\u{3040}'..='\u{31FF}' // kana and Bopomofo
            | '\u{E00}'..='\u{EFF}' // Thai and Lao
            | '\u{1000}'..='\u{109F}' // Myanmar
            | '\u{1780}'..='\u{17FF}' => Self::Letter, // Khmer
            // A leading jamo starts a Hangul syllable that is written in parts.
            '\u{1100}'..='\u{115F}' => Self::Character,
            _ if stands_alone(first) => Self::Character,
            _ => Self::Alphabetic,
        }
    }
}

/// Returns whether normalising may compose `c` with the character before it, or reorder the two.
fn joins_what_precedes(c: char) -> bool {
    let first = c.nfkd().next().unwrap_or(c);
    canonical_combining_class(first) != 0 || is_nfc_quick([first].into_iter()) != IsNormalized::Yes
}

/// Returns whether writers add or leave out `c` at will.
fn is_optional(c: char) -> bool {
    match c {
        '\u{591}'..='\u{5C7}' => MARKS.contains(c), // Hebrew points
        '\u{610}'..='\u{61A}' | '\u{64B}'..='\u{652}' | '\u{670}' => true, // Arabic vowels
        '\u{640}' => true, // the tatweel, which only stretches an Arabic word
        '\u{307}' => true, // the dot that lower case leaves of a Turkish İ
        _ => IGNORED.contains(c),
    }
}

/// Returns the ASCII digit for one of any script. Unicode encodes digits in rows from 0 to 9.
fn ascii_digit(digit: char) -> char {
    let before = ('\0'..digit).rev().take_while(|&c| DIGITS.contains(c)).count();
    char::from(b'0' + (before % 10) as u8)
}

/// Spells a token's text without any shortcut.
pub(super) fn push_spelling_plainly(source: &str, spelling: &mut String) {
    // The round through upper case folds fully: ß to ss, ς to σ, and ı to i.
    let folded = source.nfkc().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    spelling.extend(folded.flat_map(char::to_lowercase).filter(|&c| !is_optional(c)).map(
        |c| match c {
            '\u{2010}'..='\u{2013}' | '−' => '-',
            // Writers of Arabic often leave the hamza off an alif.
            'أ' | 'إ' | 'آ' => 'ا',
            _ if !c.is_ascii() && DIGITS.contains(c) => ascii_digit(c),
            _ => c,
        },
    ));
}

/// Spells a token's text. A comma can only be a separator of thousands there, and is left out.
#[inline]
pub(super) fn push_spelling(source: &str, spelling: &mut String) {
    let start = spelling.len();
    if source.bytes().all(|byte| byte.is_ascii() && byte != b',') {
        spelling.push_str(source);
        return spelling[start..].make_ascii_lowercase();
    }
    for c in source.chars().filter(|&c| c != ',' && c != '，') {
        match CharInfo::of(c).spelling() {
            Some(spelled) => spelling.push(spelled),
            None => {
                spelling.truncate(start);
                return push_spelling_plainly(&source.replace([',', '，'], ""), spelling);
            }
        }
    }
}

/// A character's class and spelling, packed for the cache.
#[derive(Clone, Copy)]
pub(super) struct CharInfo(u64);

impl CharInfo {
    // The low 32 bits hold the spelling in UTF-8, and the next 21 the same as a code point.
    const CODE_POINT_SHIFT: u32 = 32;
    const CODE_POINT_BITS: u64 = (1 << 21) - 1;
    const CLASS_SHIFT: u32 = 56;
    const CLASS_BITS: u64 = 0xf;
    /// This bit tells an entry of the cache from an empty slot.
    const KNOWN: u64 = 1 << 63;
    /// This bit says that the spelling is one character, whatever stands beside it.
    const SIMPLE: u64 = 1 << 62;

    #[inline(always)]
    pub fn of(c: char) -> Self {
        /// The first two planes have all but the rarest characters, emoji included.
        static CACHE: [AtomicU64; 1 << 17] = [const { AtomicU64::new(0) }; 1 << 17];
        let slot = CACHE.get(c as usize);
        match slot.map_or(0, |slot| slot.load(Relaxed)) {
            0 => Self::learn(c, slot),
            entry => Self(entry),
        }
    }

    #[cold]
    fn learn(c: char, slot: Option<&AtomicU64>) -> Self {
        let mut spelling = String::new();
        push_spelling_plainly(c.encode_utf8(&mut [0; 4]), &mut spelling);
        let mut entry = Self::KNOWN | (Class::of(c, &spelling) as u64) << Self::CLASS_SHIFT;
        if let (Ok(spelled), false) = (spelling.parse::<char>(), joins_what_precedes(c)) {
            let mut utf_8 = [0; 4];
            spelled.encode_utf8(&mut utf_8);
            entry |= Self::SIMPLE
                | u64::from(spelled) << Self::CODE_POINT_SHIFT
                | u64::from(u32::from_le_bytes(utf_8));
        }
        slot.inspect(|slot| slot.store(entry, Relaxed));
        Self(entry)
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        Class::ALL[(self.0 >> Self::CLASS_SHIFT & Self::CLASS_BITS) as usize]
    }

    /// Returns the character's spelling, if that is one character in any context.
    #[inline(always)]
    pub fn spelling(self) -> Option<char> {
        char::from_u32((self.0 >> Self::CODE_POINT_SHIFT & Self::CODE_POINT_BITS) as u32)
            .filter(|_| self.0 & Self::SIMPLE != 0)
    }

    /// Returns the hash of a token that is this character alone, if it has a simple spelling.
    #[inline(always)]
    pub fn hash(self) -> Option<u64> {
        (self.0 & Self::SIMPLE != 0).then(|| hash::of_short((self.0 as u32).into()))
    }

    /// Returns the ASCII punctuation that the character stands for, or else a zero byte.
    #[inline(always)]
    pub fn punctuation(self) -> u8 {
        if self.class() == Class::Punctuation { self.0 as u8 } else { 0 }
    }
}
