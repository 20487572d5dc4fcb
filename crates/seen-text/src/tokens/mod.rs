//! Tokens: the pieces of a text that can carry a fact, and where each stands.

mod chars;
mod hash;
mod scan;

use std::ops::{Deref, Range};

use fearless_simd::Level;

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A run of letters, in a script that writes spaces between words.
    Word,
    /// A run with a digit in it, with its sign and decimals: `-5.5`, `8GB` or `web01`.
    Number,
    /// An operator, a currency sign or an emoji.
    Symbol,
    /// One Han character or Hangul syllable.
    Character,
    /// One kana, or one letter of Thai, Lao, Myanmar or Khmer with its marks.
    Letter,
}

impl Kind {
    /// Returns about how many half words a token of this kind stands for.
    #[inline]
    pub const fn half_words(self) -> usize {
        match self {
            Self::Word | Self::Number => 2,
            Self::Character | Self::Letter => 1,
            Self::Symbol => 0,
        }
    }
}

/// A token's kind and a hash of its [spelling](Tokens::spelling), packed in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(u64);

impl Token {
    const KIND_BITS: u64 = 0b111;

    #[inline(always)]
    fn new(kind: Kind, hash: u64) -> Self {
        Self(hash & !Self::KIND_BITS | kind as u64)
    }

    /// Returns what kind of token this is.
    #[inline]
    pub const fn kind(self) -> Kind {
        match self.0 & Self::KIND_BITS {
            0 => Kind::Word,
            1 => Kind::Number,
            2 => Kind::Symbol,
            3 => Kind::Character,
            _ => Kind::Letter,
        }
    }

    /// Returns a hash of the token, well mixed in all but its lowest three bits.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// A text and its tokens, in buffers that can be [used again](Self::read). It derefs to the tokens.
///
/// Tokens are equal whatever their letter case, their Unicode form, their optional vowel marks or
/// their separators of thousands. Punctuation is no token, unless it is an operator.
#[derive(Clone, Debug)]
pub struct Tokens {
    level: Level,
    /// The text, and then [`scan::PADDING`].
    padded: String,
    tokens: Vec<Token>,
    /// Where each token stands in the text.
    spans: Vec<Range<usize>>,
    scratch: String,
}

impl Default for Tokens {
    fn default() -> Self {
        Self {
            level: Level::new(),
            padded: scan::PADDING.into(),
            tokens: Vec::new(),
            spans: Vec::new(),
            scratch: String::new(),
        }
    }
}

impl Tokens {
    /// Cuts a text into tokens.
    pub fn new(text: &str) -> Self {
        let mut tokens = Self::default();
        tokens.read(text);
        tokens
    }

    /// Replaces the text and its tokens, without allocating once the buffers are large enough.
    pub fn read(&mut self, text: &str) {
        self.padded.clear();
        self.padded.extend([text, scan::PADDING]);
        self.tokens.clear();
        self.spans.clear();
        scan::scan(self);
    }

    /// Returns the whole text.
    #[inline]
    pub fn text(&self) -> &str {
        &self.padded[..self.padded.len() - scan::PADDING.len()]
    }

    /// Returns some tokens as the text writes them, with all that stands between them.
    #[inline]
    pub fn source(&self, tokens: Range<usize>) -> &str {
        match &self.spans[tokens] {
            [] => "",
            spans => &self.padded[spans[0].start..spans[spans.len() - 1].end],
        }
    }

    /// Returns the spaces and punctuation before a token or, at `len()`, after the last one.
    #[inline]
    pub fn gap_before(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.spans[before].end);
        let end = self.spans.get(index).map_or(self.text().len(), |span| span.start);
        &self.padded[start..end]
    }

    /// Returns a token's text in the form by which it is compared.
    pub fn spelling(&self, index: usize) -> String {
        let mut spelling = String::new();
        self.push_spelling(index, &mut spelling);
        spelling
    }

    /// Appends a token's [`spelling`](Self::spelling) to a buffer.
    pub fn push_spelling(&self, index: usize, buffer: &mut String) {
        chars::push_spelling(self.source(index..index + 1), buffer);
    }
}

impl Deref for Tokens {
    type Target = [Token];

    #[inline]
    fn deref(&self) -> &[Token] {
        &self.tokens
    }
}

#[cfg(test)]
mod tests;
