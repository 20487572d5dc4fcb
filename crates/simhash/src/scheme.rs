//! Schemes: everything that decides a text's fingerprint.

use std::str::FromStr;

use hashkit::{KeyHasher, Seed};
use seen_text::Extractor;

use crate::vote::Tie;
use crate::{Error, FormatError};

/// The version that is saved with a scheme. It is raised only if a scheme's fingerprints ever
/// change, so that old indexes say which they hold.
const VERSION: u64 = 1;

/// The kind of features that a text is cut into. All kinds start from its [`words`](crate::words).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Features {
    /// Each word is a feature, and so is each pair of words in a row.
    #[default]
    WordsAndPairs,
    /// Each run of n characters is a feature, with everything between words left out.
    CharNgrams(u8),
    /// Each run of n words is a feature.
    WordNgrams(u8),
}

impl Features {
    /// Leaves the features of this kind in `extractor`, with their repeats.
    pub(crate) fn find(self, text: &str, extractor: &mut Extractor) {
        match self {
            Self::WordsAndPairs => extractor.find_words_and_pairs(text),
            Self::CharNgrams(n) => extractor.find_char_ngrams(text, n.into()),
            Self::WordNgrams(n) => extractor.find_word_ngrams(text, n.into()),
        }
    }

    /// Returns the features unchanged, or fails if they are n-grams with an n of 0.
    pub(crate) fn validate(self) -> Result<Self, Error> {
        let [_, n] = self.to_words();
        Error::check(n > 0, "n of an n-gram", "at least 1", 0).map(|()| self)
    }

    /// Returns the saved form of the features: the code of their kind, and their n.
    pub(crate) fn to_words(self) -> [u64; 2] {
        match self {
            Self::WordsAndPairs => [0, 2],
            Self::CharNgrams(n) => [1, n.into()],
            Self::WordNgrams(n) => [2, n.into()],
        }
    }

    /// Reads what [`to_words`](Self::to_words) returned.
    pub(crate) fn from_words(words: [u64; 2]) -> Result<Self, FormatError> {
        match words {
            [0, 2] => Ok(Self::WordsAndPairs),
            [1, n @ 1..=255] => Ok(Self::CharNgrams(n as u8)),
            [2, n @ 1..=255] => Ok(Self::WordNgrams(n as u8)),
            _ => Err(FormatError::Invalid("kind of features")),
        }
    }
}

/// The rule for how often a repeated feature votes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weights {
    /// A feature votes once, however often it occurs.
    #[default]
    Set,
    /// A feature votes each time that it occurs. Common words then make all long texts alike.
    Count,
}

impl Weights {
    /// Drops the repeats among the extractor's features, if each is to vote once.
    pub(crate) fn apply(self, extractor: &mut Extractor) {
        if self == Self::Set {
            extractor.drop_repeats();
        }
    }
}

/// Names the features, weights, hash, seed, tie rule and width of fingerprints.
///
/// Only fingerprints of one scheme can be compared. A scheme's fingerprints are the same in every
/// release, except for texts with characters that Unicode had not yet assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scheme {
    pub(crate) recipe: Recipe,
    bits: u32,
}

/// The way in which a scheme finds and hashes features: this crate's own, or a Python package's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Recipe {
    Native(Native),
    PythonSimhash { tie: Tie, python_2: bool },
    PythonHashes { code_points: bool },
}

/// The settings of a scheme that uses this crate's own features and hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Native {
    pub features: Features,
    pub weights: Weights,
    pub seed: Seed,
    /// The digest of the IDF model, or zero if there is no model.
    pub model: u64,
}

/// The schemes that have names. A scheme's position here is its code in saved files.
const NAMED: [(&str, Scheme); 6] = [
    ("default", Scheme::DEFAULT),
    ("python-simhash", Scheme::PYTHON_SIMHASH),
    ("python-simhash-legacy", Scheme::PYTHON_SIMHASH_LEGACY),
    ("python-simhash-py2", Scheme::PYTHON_SIMHASH_PY2),
    ("python-hashes", Scheme::PYTHON_HASHES),
    ("python-hashes-unicode", Scheme::PYTHON_HASHES_UNICODE),
];

impl Scheme {
    /// The scheme `default` takes the set of words and pairs of words, at 64 bits. Short texts need
    /// 256.
    pub const DEFAULT: Self = Self::native(Features::WordsAndPairs, Weights::Set);
    /// The scheme `python-simhash` matches PyPI `simhash` 1.8.0 to 2.1.2, on Python 3.13 (Unicode
    /// 15.1).
    pub const PYTHON_SIMHASH: Self = Self::python_simhash(Tie::Zero, false);
    /// The scheme `python-simhash-legacy` matches PyPI `simhash` 1.5.0 to 1.7.1, on Python 3.13.
    pub const PYTHON_SIMHASH_LEGACY: Self = Self::python_simhash(Tie::One, false);
    /// The scheme `python-simhash-py2` matches PyPI `simhash` 1.5.0 to 1.7.1, on Python 2.7.
    pub const PYTHON_SIMHASH_PY2: Self = Self::python_simhash(Tie::One, true);
    /// The scheme `python-hashes` matches version 0.1 of that package on byte strings, at 96 bits.
    /// Its hash is weak.
    pub const PYTHON_HASHES: Self =
        Self { recipe: Recipe::PythonHashes { code_points: false }, bits: 96 };
    /// The scheme `python-hashes-unicode` matches `python-hashes` 0.1 on Python 2 `unicode`
    /// strings, at 96 bits.
    pub const PYTHON_HASHES_UNICODE: Self =
        Self { recipe: Recipe::PythonHashes { code_points: true }, bits: 96 };

    const fn native(features: Features, weights: Weights) -> Self {
        Self {
            recipe: Recipe::Native(Native { features, weights, seed: Seed::DEFAULT, model: 0 }),
            bits: 64,
        }
    }

    const fn python_simhash(tie: Tie, python_2: bool) -> Self {
        Self { recipe: Recipe::PythonSimhash { tie, python_2 }, bits: 64 }
    }

    /// Creates a 64-bit scheme with your own choice of features and weights.
    ///
    /// # Errors
    /// Fails if `features` asks for n-grams with an n of 0.
    pub fn new(features: Features, weights: Weights) -> Result<Self, Error> {
        Ok(Self::native(features.validate()?, weights))
    }

    /// Returns the names of schemes that [`str::parse`] accepts.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|&(name, _)| name)
    }

    /// Returns this scheme at another width. A narrow fingerprint is the low part of a wider one.
    ///
    /// # Errors
    /// Fails unless `bits` is 64, 128 or 256 or, for the Python schemes, from 1 to 128.
    pub fn with_bits(self, bits: u32) -> Result<Self, Error> {
        let (valid, allowed) = match self.recipe {
            Recipe::Native(_) => (matches!(bits, 64 | 128 | 256), "64, 128 or 256"),
            _ => (matches!(bits, 1..=128), "from 1 to 128"),
        };
        Error::check(valid, "width", allowed, bits).map(|()| Self { bits, ..self })
    }

    /// Returns this scheme with another seed, which gives unrelated fingerprints.
    ///
    /// # Errors
    /// Fails if the scheme is a Python one, since those take no seed.
    pub fn with_seed(self, seed: impl Into<Seed>) -> Result<Self, Error> {
        let native = self.as_native().ok_or(Error::FixedScheme("seed"))?;
        Ok(self.with_native(Native { seed: seed.into(), ..native }))
    }

    /// Returns the width of the scheme's fingerprints, in bits.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Saves the scheme, to be stored beside fingerprints that are kept elsewhere.
    pub fn to_bytes(self) -> [u8; 64] {
        bytemuck::cast(self.to_words().map(u64::to_le))
    }

    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if there are not exactly 64 bytes, or if a field is invalid.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let words = bytemuck::try_pod_read_unaligned::<[u64; 8]>(bytes)
            .map_err(|_| FormatError::Invalid("scheme length"))?;
        Ok(Self::from_words(words.map(u64::from_le))?)
    }

    /// Returns the scheme's settings, or `None` for a Python scheme, which has none.
    pub(crate) fn as_native(self) -> Option<Native> {
        match self.recipe {
            Recipe::Native(native) => Some(native),
            _ => None,
        }
    }

    pub(crate) fn with_native(self, native: Native) -> Self {
        Self { recipe: Recipe::Native(native), ..self }
    }

    pub(crate) fn tie(self) -> Tie {
        match self.recipe {
            Recipe::Native(_) => Tie::Zero,
            Recipe::PythonSimhash { tie, .. } => tie,
            Recipe::PythonHashes { .. } => Tie::One,
        }
    }

    /// Returns a short hash of the scheme, which its fingerprints carry in memory.
    ///
    /// It is never zero, which marks a fingerprint whose scheme is unknown.
    pub(crate) fn tag(self) -> u32 {
        KeyHasher::DEFAULT.hash_to_width(&self.to_bytes(), false).low() as u32 | 1
    }

    /// Returns the saved form of the scheme. All schemes but the Python ones have code 0.
    pub(crate) fn to_words(self) -> [u64; 8] {
        let code = NAMED.iter().position(|(_, named)| named.recipe == self.recipe).unwrap_or(0);
        let mut words = [code as u64, VERSION, self.bits.into(), 0, 0, 0, 0, 0];
        if let Recipe::Native(Native { features, weights, seed, model }) = self.recipe {
            let [kind, n] = features.to_words();
            words[3..].copy_from_slice(&[kind, n, weights as u64, seed.get(), model]);
        }
        words
    }

    /// Reads what [`to_words`](Self::to_words) returned, and refuses any other words.
    pub(crate) fn from_words(words: [u64; 8]) -> Result<Self, FormatError> {
        let [code, _, bits, kind, n, weights, seed, model] = words;
        let scheme = match NAMED.get(code as usize) {
            Some(&(_, named)) if code > 0 => named,
            _ => {
                let weights = if weights == 0 { Weights::Set } else { Weights::Count };
                let features = Features::from_words([kind, n])?;
                Self::DEFAULT.with_native(Native { features, weights, seed: seed.into(), model })
            }
        };
        // Whatever was misread above fails to come back the same.
        let scheme = scheme.with_bits(bits as u32).ok().filter(|scheme| scheme.to_words() == words);
        scheme.ok_or(FormatError::Invalid("scheme or scheme version"))
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(Scheme);

impl Default for Scheme {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, scheme)| scheme).ok_or_else(|| Error::UnknownScheme(name.into()))
    }
}
