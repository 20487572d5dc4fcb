//! PyPI `simhash`: the MD5 of every four characters, after lower case and without punctuation.

use std::sync::LazyLock;

use md5::{Digest, Md5};
use seen_text::CharSet;

/// The number of characters in a shingle, which is the package's kind of feature.
const SHINGLE_LEN: usize = 4;
const CACHE_BITS: u32 = 17;

// The package follows its interpreter's Unicode version. These pin that of Python 3.13, 15.1.
static ASSIGNED: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"\p{Age=15.1}"));
static WORD: LazyLock<CharSet> = LazyLock::new(|| CharSet::new(r"[[\p{L}\p{N}_]&&\p{Age=15.1}]"));
// Later versions took one character out of each of these.
static CASED: LazyLock<CharSet> =
    LazyLock::new(|| CharSet::new(r"[[\p{Cased}\u{295}]&&\p{Age=15.1}]"));
static CASE_IGNORABLE: LazyLock<CharSet> =
    LazyLock::new(|| CharSet::new(r"[[\p{Case_Ignorable}\u{1171E}]&&\p{Age=15.1}]"));

/// Returns a token's MD5, as a big-endian integer.
pub(crate) fn hash_token(token: &[u8]) -> u128 {
    u128::from_be_bytes(Md5::digest(token).into())
}

/// Cuts texts into shingles and hashes them, in buffers that are kept from one text to the next.
#[derive(Clone, Default)]
pub(crate) struct Shingler {
    /// The text in lower case, without the characters that the package drops.
    cleaned: Vec<char>,
    /// The `[key, hash]` of recent shingles. MD5 is nearly all the work, and a language has few
    /// common shingles.
    cache: Vec<[u128; 2]>,
}

/// Returns a shingle's four characters packed into one integer.
///
/// It is never zero, as the key of an empty slot is, because cleaning drops U+0000.
#[inline(always)]
fn cache_key(shingle: &[char]) -> u128 {
    shingle.iter().fold(0, |key, &c| key << 32 | u128::from(c))
}

/// Returns the only slot of the cache that may hold `key`.
#[inline(always)]
fn cache_slot(key: u128) -> usize {
    // Most characters fit in 16 bits, so the rotation puts two into the gaps of the other two.
    let folded = key as u64 ^ ((key >> 64) as u64).rotate_left(16);
    (hashkit::mix(folded) >> (64 - CACHE_BITS)) as usize
}

impl Shingler {
    /// Adds the hash of each shingle of `text`, or one hash if it is too short for a shingle.
    ///
    /// Returns whether cleaning left anything of the text.
    pub fn push_text(&mut self, text: &str, python_2: bool, hashes: &mut Vec<u128>) -> bool {
        self.cleaned.clear();
        for (at, c) in text.char_indices() {
            match c {
                'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '\u{4E00}'..='\u{9FCC}' => {
                    self.cleaned.push(c.to_ascii_lowercase());
                }
                // Only this letter and the Kelvin sign have ASCII in their lower case.
                'İ' => self.cleaned.push('i'),
                '\u{212A}' => self.cleaned.push('k'),
                _ if c.is_ascii() || python_2 || !ASSIGNED.contains(c) => {}
                'Σ' if is_final_sigma(text, at) => self.cleaned.push('ς'),
                _ => self.cleaned.extend(c.to_lowercase().filter(|&c| WORD.contains(c))),
            }
        }
        if self.cleaned.len() < SHINGLE_LEN {
            hashes.push(hash_chars(&self.cleaned));
            return !self.cleaned.is_empty();
        }
        if self.cache.is_empty() {
            self.cache = vec![[0; 2]; 1 << CACHE_BITS];
        }
        hashes.extend(self.cleaned.windows(SHINGLE_LEN).map(|shingle| {
            let key = cache_key(shingle);
            let [cached, hash] = &mut self.cache[cache_slot(key)];
            if *cached != key {
                (*cached, *hash) = (key, hash_chars(shingle));
            }
            *hash
        }));
        true
    }
}

fn hash_chars(chars: &[char]) -> u128 {
    let mut bytes = [0; 4 * SHINGLE_LEN];
    let len = chars.iter().fold(0, |len, c| len + c.encode_utf8(&mut bytes[len..]).len());
    hash_token(&bytes[..len])
}

/// Returns whether the capital sigma at offset `at` ends a word, by Unicode's rule.
fn is_final_sigma(text: &str, at: usize) -> bool {
    fn meets_cased(mut chars: impl Iterator<Item = char>) -> bool {
        chars.find(|&c| !CASE_IGNORABLE.contains(c)).is_some_and(|c| CASED.contains(c))
    }
    meets_cased(text[..at].chars().rev()) && !meets_cased(text[at..].chars().skip(1))
}

#[test]
fn keeps_as_many_characters_as_python_3_13() {
    assert_eq!(('\0'..=char::MAX).filter(|&c| WORD.contains(c)).count(), 138_558);
}
