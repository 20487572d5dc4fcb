//! Finding where tokens start and end.
//!
//! [`Scanner::step`] defines the tokens, a character at a time. Most text is plain ASCII words
//! between spaces and harmless punctuation, and [`Scanner::plain_words`] finds those 64 bytes at a
//! time, up to the first byte that needs a closer look.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};

use super::chars::{self, CharInfo, Class};
use super::{Kind, Token, Tokens, hash};

/// These spaces follow the text, so that a block or a word can be loaded whole at any position.
pub(super) const PADDING: &str = match str::from_utf8(&[b' '; BLOCK + hash::SHORT]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

const BLOCK: usize = 64;

/// Appends the tokens of the text that `tokens` holds.
pub(super) fn scan(tokens: &mut Tokens) {
    let (level, len) = (tokens.level, tokens.text().len());
    let mut scanner = Scanner::new(tokens);
    let mut position = 0;
    dispatch!(level, simd => while position < len {
        position = scanner.plain_words(simd, position);
    });
}

/// Does what [`scan`] does, without the shortcut for plain words.
#[cfg(test)]
pub(super) fn scan_plainly(tokens: &mut Tokens) {
    let (len, mut position) = (tokens.text().len(), 0);
    let mut scanner = Scanner::new(tokens);
    while position < len {
        position = scanner.step(position);
    }
}

/// These are operators wherever they stand. `-`, `!` and brackets depend on their neighbours.
fn is_operator(punctuation: u8) -> bool {
    matches!(punctuation, b'#'..=b'&' | b'*' | b'+' | b'/' | b'<'..=b'>' | b'^' | b'|' | b'~')
}

/// Returns the bits at which more than [`hash::SHORT`] set bits in a row start.
#[inline(always)]
fn starts_of_long_runs(bits: u64) -> u64 {
    const { assert!(hash::SHORT == 16) };
    // Each shift doubles the length of the runs that are left, and the last adds one.
    [1, 2, 4, 8, 1].into_iter().fold(bits, |runs, shift| runs & runs >> shift)
}

/// Clears the lowest set bit, and returns its place.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let place = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    place
}

/// A character of the text.
#[derive(Clone, Copy)]
struct Char {
    info: CharInfo,
    /// The position of the character after it.
    end: usize,
}

impl Char {
    fn class(self) -> Class {
        self.info.class()
    }
}

struct Scanner<'a> {
    text: &'a str,
    tokens: &'a mut Vec<Token>,
    spans: &'a mut Vec<Range<usize>>,
    spelling: &'a mut String,
}

impl<'a> Scanner<'a> {
    fn new(Tokens { padded, tokens, spans, scratch, .. }: &'a mut Tokens) -> Self {
        Self { text: padded, tokens, spans, spelling: scratch }
    }

    /// Takes the plain words of one block and the token that ends them. Returns where to go on.
    #[inline(always)]
    fn plain_words(&mut self, simd: impl Simd, base: usize) -> usize {
        let bytes: &[u8; BLOCK + hash::SHORT] =
            self.text.as_bytes()[base..].first_chunk().expect("the text is padded");
        let block = u8x64::from_slice(simd, &bytes[..BLOCK]);
        let is = |byte| block.simd_eq(byte).to_bitmask();
        let digits = (block - b'0').simd_lt(10).to_bitmask();
        let in_words = ((block | 0x20) - b'a').simd_lt(26).to_bitmask() | digits;
        let always_gaps = block.simd_le(b' ')
            | block.simd_eq(b'"')
            | block.simd_eq(b'\'')
            | (block - b':').simd_lt(2) // : and ;
            | (block - b'?').simd_lt(2) // ? and @
            | (block - b'[').simd_lt(3) // [, \ and ]
            | (block - b'_').simd_lt(2) // _ and `
            | block.simd_eq(b'{')
            | block.simd_eq(b'}');
        // Bit i is about byte i, so a shift to the right asks about the byte after each one. What
        // follows the block, or is not ASCII, may be a digit too.
        let before_digit = (digits | block.simd_gt(0x7f).to_bitmask()) >> 1 | 1 << (BLOCK - 1);
        let hyphens = is(b'-') & in_words << 1 & in_words >> 1;
        let points = is(b'.') | is(b',');
        // A round bracket is a gap too, unless an operator is the nearest thing outside it.
        let (spaces, harmless) = (is(b' '), in_words | points);
        let opening = is(b'(') & (harmless << 1 | spaces << 1 & harmless << 2);
        let closing = is(b')') & (harmless >> 1 | spaces >> 1 & harmless >> 2);
        let gaps = always_gaps.to_bitmask() | hyphens | points & !before_digit | opening | closing;

        let plain_len =
            (!(in_words | gaps) | starts_of_long_runs(in_words)).trailing_zeros() as usize;
        let plain = u64::MAX.unbounded_shr((BLOCK - plain_len) as u32);
        let mut starts = in_words & !(in_words << 1) & plain;
        // A word counts as ended only at a gap, since an accent or a decimal point continues it.
        let mut ends = gaps & in_words << 1 & plain;
        while ends != 0 {
            // The remainder changes nothing, but spares a bounds check.
            let (start, end) = (take_lowest(&mut starts) % BLOCK, take_lowest(&mut ends));
            let has_digit = digits >> start & ((1 << (end - start)) - 1) != 0;
            let kind = if has_digit { Kind::Number } else { Kind::Word };
            let word = bytes[start..].first_chunk().expect("the text is padded");
            self.push_hashed(
                kind,
                hash::of_ascii_word(word, end - start),
                base + start..base + end,
            );
        }

        let done = plain_len.min(starts.trailing_zeros() as usize);
        if plain_len == BLOCK && done > 0 { base + done } else { self.other_tokens(base + done) }
    }

    /// Takes one step, and then more up to the next ASCII character.
    #[inline(never)]
    fn other_tokens(&mut self, mut position: usize) -> usize {
        loop {
            position = self.step(position);
            if self.text.as_bytes()[position].is_ascii() {
                return position;
            }
            position = self.single_characters(position);
        }
    }

    /// Takes a run of characters that are each a token, as in Chinese and Japanese, and stops at one
    /// that needs a [`step`](Self::step). It decodes each once, where a step looks ahead.
    #[inline(always)]
    fn single_characters(&mut self, mut start: usize) -> usize {
        let mut current = self.char_at(start);
        while let Some(hash) = current.info.hash()
            && matches!(current.class(), Class::Character | Class::Letter)
            && let next = self.char_at(current.end)
            && next.class() != Class::Mark
        {
            let kind =
                if current.class() == Class::Letter { Kind::Letter } else { Kind::Character };
            (start, current) = (self.push_hashed(kind, hash, start..current.end), next);
        }
        start
    }

    /// Takes the token that starts at `start`, or skips what is none. Returns where to go on.
    #[inline(always)]
    fn step(&mut self, start: usize) -> usize {
        let first = self.char_at(start);
        let kind = match first.class() {
            Class::Gap | Class::Mark => return first.end,
            Class::Punctuation => return self.punctuation(start, first),
            Class::Alphabetic | Class::Digit => return self.word_or_number(start, start),
            Class::Character => Kind::Character,
            Class::Letter => Kind::Letter,
            Class::Numeral => Kind::Number,
            Class::Symbol => Kind::Symbol,
        };
        let end = self.skip_while(first.end, |next| next.class() == Class::Mark);
        match first.info.hash() {
            Some(hash) if end == first.end => self.push_hashed(kind, hash, start..end),
            _ => self.push(kind, start..end),
        }
    }

    /// Takes a run of letters and digits that begins at `body`, after any sign at `start`.
    fn word_or_number(&mut self, start: usize, body: usize) -> usize {
        let (mut kind, mut end, mut after_digit) = (Kind::Word, body, false);
        loop {
            let next = self.char_at(end);
            match next.class() {
                Class::Digit => kind = Kind::Number,
                Class::Alphabetic | Class::Mark => {}
                Class::Punctuation if after_digit && self.continues_number(next) => {}
                _ => return self.push(kind, start..end),
            }
            (end, after_digit) = (next.end, next.class() == Class::Digit);
        }
    }

    /// Returns whether punctuation after a digit is a decimal point or a separator of thousands.
    fn continues_number(&self, separator: Char) -> bool {
        let following = std::iter::successors(Some(separator), |c| Some(self.char_at(c.end)));
        let digits = following.skip(1).take(4).take_while(|c| c.class() == Class::Digit).count();
        matches!((separator.info.punctuation(), digits), (b'.', 1..) | (b',', 3))
    }

    /// Takes the operator or the signed number that starts with `first`, if one does.
    fn punctuation(&mut self, start: usize, first: Char) -> usize {
        let mark = first.info.punctuation();
        let next = self.char_at(first.end);
        let follows_word =
            || matches!(self.class_before(start), Class::Alphabetic | Class::Digit | Class::Mark);
        let starts_operand = matches!(next.class(), Class::Alphabetic | Class::Symbol)
            || matches!(next.info.punctuation(), b'(' | b'$');
        let is_symbol = match mark {
            b'-' | b'.' if next.class() == Class::Digit => {
                // A full stop after another belongs to an ellipsis or a range.
                if follows_word() || self.text[..start].ends_with(char::from(mark)) {
                    return first.end;
                }
                return self.word_or_number(start, first.end);
            }
            // Brackets matter only beside an operator, where they decide what it applies to.
            b'(' => return self.bracket(start..first.end, self.nearest_before(start)),
            b')' => return self.bracket(start..first.end, self.nearest_after(first.end)),
            b'!' if next.info.punctuation() == b'=' => true,
            b'-' if is_operator(next.info.punctuation()) && !starts_operand => true,
            b'-' if next.class() == Class::Gap => {
                [self.nearest_before(start), self.nearest_after(first.end)]
                    .iter()
                    .all(|neighbour| neighbour.class() == Class::Digit)
            }
            b'-' | b'!' => starts_operand && self.starts_word(start),
            _ => is_operator(mark),
        };
        if !is_symbol {
            return first.end;
        }
        let end = self.skip_while(first.end, |next| is_operator(next.info.punctuation()));
        self.push(Kind::Symbol, start..end)
    }

    fn bracket(&mut self, span: Range<usize>, outside: CharInfo) -> usize {
        let binds = matches!(outside.punctuation(), b'+' | b'-' | b'*' | b'/' | b'^' | b'&' | b'|')
            || matches!(outside.spelling(), Some('×' | '÷'));
        if binds { self.push(Kind::Symbol, span) } else { span.end }
    }

    /// Returns whether a word could start here: after a space, an opening bracket or an operator.
    fn starts_word(&self, position: usize) -> bool {
        self.text[..position].chars().next_back().is_none_or(|before| {
            let mark = CharInfo::of(before).punctuation();
            before.is_whitespace() || matches!(mark, b'(' | b'[' | b',') || is_operator(mark)
        })
    }

    #[inline(always)]
    fn char_at(&self, position: usize) -> Char {
        let c = self.text[position..].chars().next().unwrap_or(' ');
        Char { info: CharInfo::of(c), end: position + c.len_utf8() }
    }

    fn class_before(&self, position: usize) -> Class {
        CharInfo::of(self.text[..position].chars().next_back().unwrap_or(' ')).class()
    }

    fn nearest_before(&self, position: usize) -> CharInfo {
        CharInfo::of(self.text[..position].trim_end().chars().next_back().unwrap_or(' '))
    }

    fn nearest_after(&self, position: usize) -> CharInfo {
        CharInfo::of(self.text[position..].trim_start().chars().next().unwrap_or(' '))
    }

    #[inline(always)]
    fn skip_while(&self, mut position: usize, skips: impl Fn(Char) -> bool) -> usize {
        loop {
            let next = self.char_at(position);
            if !skips(next) {
                return position;
            }
            position = next.end;
        }
    }

    /// Appends a token, and returns where it ends.
    fn push(&mut self, kind: Kind, span: Range<usize>) -> usize {
        let source = &self.text.as_bytes()[span.clone()];
        if source.len() <= hash::SHORT && source.is_ascii() {
            let spelling = source.iter().filter(|&&byte| byte != b',').map(u8::to_ascii_lowercase);
            return self.push_hashed(kind, hash::of_short(hash::pack(spelling)), span);
        }
        self.spelling.clear();
        chars::push_spelling(&self.text[span.clone()], self.spelling);
        self.push_hashed(kind, hash::of_spelling(self.spelling.as_bytes()), span)
    }

    #[inline(always)]
    fn push_hashed(&mut self, kind: Kind, hash: u64, span: Range<usize>) -> usize {
        let end = span.end;
        self.tokens.push(Token::new(kind, hash));
        self.spans.push(span);
        end
    }
}
