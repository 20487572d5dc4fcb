//! From text to hashed features.

mod distinct;
pub(crate) mod fold;
mod hash;
mod letters;
mod swar;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64};

use distinct::Distinct;
use fold::Folded;
use hash::{hash_bytes, hash_pair, hash_short, hash_token};
pub use letters::Letters;

/// Scripts that write no spaces between words are cut into runs of this many characters. Their
/// alphabets are small, so single characters would make all long texts alike.
const UNSPACED_RUN: usize = 3;

/// Returns a text's words, as every SimHash scheme but the Python ones sees them.
///
/// The text is put in NFKC and lower case. A word is a run of letters, marks and numbers, or one
/// Han, kana or Hangul character.
///
/// ```
/// assert_eq!(seen_text::words("Ｒｕｓｔ 2024: 東京, Café!"), ["rust", "2024", "東", "京", "café"]);
/// ```
pub fn words(text: &str) -> Vec<String> {
    let mut folded = Folded::default();
    folded.fold(Level::new(), text);
    String::from_utf8_lossy(&folded.bytes[..folded.len])
        .split_ascii_whitespace()
        .map(String::from)
        .collect()
}

/// Finds the hashed features of SimHash, in buffers that are kept from one text to the next.
///
/// The hashes never change, because fingerprints are stored. `docs/formats.md` specifies them.
#[derive(Clone, Debug)]
pub struct Extractor {
    level: Level,
    features: Vec<u64>,
    folded: Folded,
    distinct: Distinct,
}

impl Default for Extractor {
    fn default() -> Self {
        Self {
            level: Level::new(),
            features: Vec::new(),
            folded: Folded::default(),
            distinct: Distinct::default(),
        }
    }
}

impl Extractor {
    /// Makes the features each of the text's [`words`], and then each two in a row.
    pub fn find_words_and_pairs(&mut self, text: &str) {
        self.fold_text(text);
        self.push_tokens();
        self.push_pairs();
    }

    /// Makes the features each run of `n` words. A text with fewer has one feature.
    pub fn find_word_ngrams(&mut self, text: &str, n: usize) {
        self.fold_text(text);
        self.push_tokens();
        self.join_runs(n);
    }

    /// Makes the features each run of `n` characters, leaving out all that lies between words.
    pub fn find_char_ngrams(&mut self, text: &str, n: usize) {
        self.fold_text(text);
        self.push_char_runs(n);
    }

    /// Makes the features the caller's own tokens, exactly as they are given.
    pub fn adopt(&mut self, tokens: impl Iterator<Item: AsRef<str>>) {
        self.features.clear();
        self.features.extend(tokens.map(|token| hash_token(token.as_ref().as_bytes())));
    }

    /// Keeps only the first of each feature.
    pub fn drop_repeats(&mut self) {
        self.distinct.retain(&mut self.features);
    }

    /// Returns the features that were found last.
    pub fn features(&self) -> &[u64] {
        &self.features
    }

    /// Returns the features that were found last, to be changed in place.
    pub fn features_mut(&mut self) -> &mut Vec<u64> {
        &mut self.features
    }

    /// Forgets the features that were found last, and folds `text`.
    fn fold_text(&mut self, text: &str) {
        self.features.clear();
        self.folded.fold(self.level, text);
    }

    /// Adds the hash of each word of the folded text.
    ///
    /// ```text
    /// for each word between spaces:
    ///     under 8 bytes:          push the hash of its bytes as an integer
    ///     in an unspaced script:  push the hash of each run of 3 characters
    ///     otherwise:              push the hash of its bytes
    /// ```
    ///
    /// The starts of words are found 64 bytes at a time, and the end of a short word in one load.
    fn push_tokens(&mut self) {
        let Self { features, folded: Folded { bytes, len }, .. } = self;
        let bytes = bytes.as_slice();
        // This is 1 if the block before ended within a word.
        let mut carry = 0;
        dispatch!(self.level, simd => for base in (0..*len).step_by(64) {
            let block = u8x64::from_slice(simd, &bytes[base..base + 64]);
            // Bit i of each mask is about byte i of the block.
            let letters = !block.simd_eq(b' ').to_bitmask();
            let after_letters = letters << 1 | carry;
            let mut starts = letters & !after_letters;
            carry = letters >> 63;
            while starts != 0 {
                let start = base + pop_lowest_bit(&mut starts);
                let eight = swar::load(bytes, start);
                if let Some(word) = swar::before_first_space(eight) {
                    features.push(hash_short(word));
                } else {
                    push_long_word(simd, &bytes[start..], features);
                }
            }
        });
    }

    /// Adds the hash of each two tokens in a row, after the tokens themselves.
    fn push_pairs(&mut self) {
        let tokens = self.features.len();
        self.features.resize((2 * tokens).saturating_sub(1), 0);
        let (tokens, pairs) = self.features.split_at_mut(tokens);
        let neighbours = tokens.iter().zip(tokens.iter().skip(1));
        dispatch!(self.level, _ => for (pair, (first, second)) in pairs.iter_mut().zip(neighbours) {
            *pair = hash_pair(*first, *second);
        });
    }

    /// Replaces the tokens by the hashes of their runs of `n`. Fewer than `n` tokens make one run.
    fn join_runs(&mut self, n: usize) {
        let n = n.min(self.features.len());
        if n > 1 {
            let runs = self.features.len() - n + 1;
            for start in 0..runs {
                let (first, rest) = (self.features[start], &self.features[start + 1..start + n]);
                self.features[start] = rest.iter().copied().fold(first, hash_pair);
            }
            self.features.truncate(runs);
        }
    }

    /// Adds the hash of each run of `n` characters of the folded text, leaving out its spaces.
    fn push_char_runs(&mut self, n: usize) {
        self.folded.squeeze(self.level);
        let Self { features, folded: Folded { bytes, len: kept }, .. } = self;
        let kept = *kept;
        dispatch!(self.level, _ => {
            let short = |at, len| hash_short(swar::first_bytes(swar::load(bytes, at), len));
            // In ASCII a character is a byte, so the characters' starts need no listing.
            if n < 8 && kept >= n && bytes[..kept].is_ascii() {
                features.resize(kept - n + 1, 0);
                for (at, feature) in features.iter_mut().enumerate() {
                    *feature = short(at, n);
                }
            } else {
                push_runs(&bytes[..kept], n, features, |at, len| match len {
                    ..8 => short(at, len),
                    _ => hash_bytes(&bytes[at..at + len]),
                });
            }
        });
    }
}

/// Clears the lowest set bit of `mask`, which must have one, and returns its position.
#[inline(always)]
fn pop_lowest_bit(mask: &mut u64) -> usize {
    let position = mask.trailing_zeros() as usize;
    *mask &= *mask - 1;
    position
}

/// Returns whether a byte of UTF-8 starts a character. All other bytes look like `10xxxxxx`.
#[inline(always)]
fn starts_char(byte: u8) -> bool {
    byte & 0b1100_0000 != 0b1000_0000
}

/// Adds `hash(start, length)` for each run of `n` characters of `text`, with both arguments in
/// bytes. Fewer than `n` characters make one run.
#[inline(always)]
fn push_runs(text: &[u8], n: usize, features: &mut Vec<u64>, hash: impl Fn(usize, usize) -> u64) {
    // The characters' starts are listed where their hashes will go.
    let first = features.len();
    features.resize(first + text.len() + 1, 0);
    let starts = &mut features[first..];
    let mut chars = 0;
    for (at, &byte) in text.iter().enumerate() {
        starts[chars] = at as u64;
        chars += usize::from(starts_char(byte));
    }
    starts[chars] = text.len() as u64;
    let n = n.min(chars).max(1);
    let runs = chars + 1 - n;
    for i in 0..runs {
        let (start, end) = (starts[i], starts[i + n]);
        starts[i] = hash(start as usize, (end - start) as usize);
    }
    features.truncate(first + runs);
}

/// Adds the features of the word that `rest` starts with, which has eight bytes or more.
#[inline(always)]
fn push_long_word(simd: impl Simd, rest: &[u8], features: &mut Vec<u64>) {
    let mut len = 0;
    let word = loop {
        match u8x32::from_slice(simd, &rest[len..len + 32]).simd_eq(b' ').to_bitmask() {
            0 => len += 32,
            spaces => break &rest[..len + spaces.trailing_zeros() as usize],
        }
    };
    // One vector rules out most words, and spares them the search for an unspaced script.
    let maybe_unspaced = len > 0 || u8x32::from_slice(simd, &rest[..32]).simd_gt(0x7f).any_true();
    if maybe_unspaced && has_unspaced_script(word) {
        push_runs(word, UNSPACED_RUN, features, |at, len| hash_token(&word[at..at + len]));
    } else {
        features.push(hash_bytes(word));
    }
}

/// Returns whether `word` has a character of a script that writes no spaces between words.
///
/// Those are Thai and Lao (U+0E00 to U+0EFF), Myanmar (U+1000 to U+10BF, less the Georgian at its
/// end, which lower case has moved away) and Khmer (U+1780 to U+17FF). The first two bytes of a
/// character's UTF-8 tell which.
fn has_unspaced_script(word: &[u8]) -> bool {
    word.windows(2)
        .any(|start| matches!(start, [0xe0, 0xb8..=0xbb] | [0xe1, 0x80..=0x82 | 0x9e..=0x9f]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug)]
    enum Features {
        WordsAndPairs,
        CharNgrams(usize),
        WordNgrams(usize),
    }

    /// Returns a text's features as `docs/formats.md` describes them.
    fn reference(text: &str, kind: Features) -> Vec<u64> {
        fn runs<T>(items: &[T], n: usize) -> std::slice::Windows<'_, T> {
            items.windows(n.min(items.len()).max(1))
        }
        let char_runs = |text: &str, n| {
            Vec::from_iter(
                runs(&Vec::from_iter(text.chars()), n)
                    .map(|run| hash_token(String::from_iter(run).as_bytes())),
            )
        };
        let blocks = ['\u{E00}'..='\u{EFF}', '\u{1000}'..='\u{109F}', '\u{1780}'..='\u{17FF}'];
        let unspaced = |c| blocks.iter().any(|block| block.contains(&c));
        let tokens = Vec::from_iter(words(text).iter().flat_map(|word| {
            match word.len() > 7 && word.contains(unspaced) {
                true => char_runs(word, 3),
                false => vec![hash_token(word.as_bytes())],
            }
        }));
        let joined = |run: &[u64]| run.iter().copied().reduce(hash_pair).unwrap();
        match kind {
            Features::WordsAndPairs => {
                tokens.iter().copied().chain(tokens.windows(2).map(joined)).collect()
            }
            Features::WordNgrams(n) => runs(&tokens, n).map(joined).collect(),
            Features::CharNgrams(n) => char_runs(&words(text).concat(), n),
        }
    }

    #[test]
    fn every_level_matches_the_reference() {
        let pieces = [
            "a",
            "bc",
            "Seven77",
            "eight888",
            " ",
            " ",
            ", ",
            "é",
            "漢",
            "ก",
            "ภาษาไทย",
            "မြန်မာ",
            "ខ្មែរ",
            "Ⴀ",
            &"x".repeat(70),
        ];
        let kinds = [1, 2, 4, 7, 8, 9]
            .map(|n| [Features::CharNgrams(n), Features::WordNgrams(n), Features::WordsAndPairs]);
        let mut random = fastrand::Rng::with_seed(1);
        for level in crate::levels() {
            let mut extractor = Extractor { level, ..Extractor::default() };
            for &kind in kinds.as_flattened().iter().cycle().take(1500) {
                let choices = random.usize(1..=pieces.len());
                let text = String::from_iter(
                    (0..random.usize(..40)).map(|_| pieces[random.usize(..choices)]),
                );
                let mut expected = reference(&text, kind);
                match kind {
                    Features::WordsAndPairs => extractor.find_words_and_pairs(&text),
                    Features::CharNgrams(n) => extractor.find_char_ngrams(&text, n),
                    Features::WordNgrams(n) => extractor.find_word_ngrams(&text, n),
                }
                assert_eq!(extractor.features, expected, "{kind:?} of {text:?} at {level:?}");

                let mut seen = std::collections::HashSet::new();
                expected.retain(|&feature| seen.insert(feature));
                extractor.drop_repeats();
                assert_eq!(extractor.features, expected);
            }
        }
    }
}
