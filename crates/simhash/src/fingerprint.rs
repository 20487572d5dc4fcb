//! The fingerprint, and its written forms.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use crate::Error;

/// A SimHash of 1 to 128 bits, or of 256. Similar texts differ in few of them.
///
/// One that comes straight from a [`SimHasher`](crate::SimHasher) remembers its scheme, and refuses
/// to be compared with another's. serde keeps that; its other written forms and `==` know only its
/// bits and width.
///
/// ```
/// use simhash::Fingerprint;
///
/// let fingerprint = Fingerprint::from(15601311244373921150u64);
/// assert_eq!(fingerprint.to_string(), "d882fdeadf370d7e");
/// assert_eq!("d882fdeadf370d7e".parse::<Fingerprint>()?, fingerprint);
/// let column = i64::try_from(fingerprint)?; // for a database's BIGINT
/// assert_eq!(Fingerprint::from(column), fingerprint);
/// # Ok::<(), simhash::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// The fingerprint's words, least significant first. Bits beyond the width are clear.
    pub(crate) words: [u64; 4],
    pub(crate) bits: u16,
    pub(crate) has_features: bool,
    /// The tag of the scheme that made the fingerprint, or zero if that is unknown.
    pub(crate) scheme_tag: u32,
}

impl Fingerprint {
    /// Creates a fingerprint of `bits` bits from its words, least significant first.
    ///
    /// # Errors
    /// Fails if `bits` is neither 256 nor from 1 to 128, or if the value does not fit in that many
    /// bits.
    pub fn from_words(words: [u64; 4], bits: u32) -> Result<Self, Error> {
        Error::check(matches!(bits, 1..=128 | 256), "width", "from 1 to 128, or 256", bits)?;
        if truncate(words, bits) != words {
            return Err(Error::Overflow(bits));
        }
        Ok(Self::unchecked(words, bits))
    }

    /// Creates a fingerprint of an unknown scheme, trusting that `words` fit in a valid width.
    #[inline]
    pub(crate) fn unchecked(words: [u64; 4], bits: u32) -> Self {
        Self { words, bits: bits as u16, has_features: true, scheme_tag: 0 }
    }

    /// Creates a fingerprint of `bits` bits from an integer.
    ///
    /// # Errors
    /// Fails if `bits` is neither 256 nor from 1 to 128, or if the value does not fit in that many
    /// bits.
    pub fn from_u128(value: u128, bits: u32) -> Result<Self, Error> {
        Self::from_words(Self::from(value).words, bits)
    }

    /// Parses a fingerprint of `bits` bits from hexadecimal digits of either case.
    ///
    /// # Errors
    /// Fails if `text` is empty or has anything but digits, if `bits` is neither 256 nor from 1 to
    /// 128, or if the value does not fit in that many bits.
    pub fn from_hex(text: &str, bits: u32) -> Result<Self, Error> {
        Self::from_text(text, 16, bits)
    }

    /// Parses a fingerprint of `bits` bits from decimal digits, as Python prints one.
    ///
    /// # Errors
    /// Fails if `text` is empty or has anything but digits, if `bits` is neither 256 nor from 1 to
    /// 128, or if the value does not fit in that many bits.
    pub fn from_decimal(text: &str, bits: u32) -> Result<Self, Error> {
        Self::from_text(text, 10, bits)
    }

    /// Creates a fingerprint of `bits` bits from big-endian bytes.
    ///
    /// # Errors
    /// Fails if `bits` is neither 256 nor from 1 to 128, or if the value does not fit in that many
    /// bits.
    pub fn from_bytes(bytes: &[u8], bits: u32) -> Result<Self, Error> {
        Self::from_digits(bytes.iter().map(|&byte| byte.into()), 256, bits)
    }

    fn from_text(text: &str, base: u32, bits: u32) -> Result<Self, Error> {
        if text.is_empty() || !text.chars().all(|c| c.is_digit(base)) {
            return Err(Error::Digits(base));
        }
        Self::from_digits(text.chars().filter_map(|c| c.to_digit(base)), base, bits)
    }

    /// Creates a fingerprint from its digits in `base`, most significant first.
    fn from_digits(digits: impl Iterator<Item = u32>, base: u32, bits: u32) -> Result<Self, Error> {
        let mut words = [0; 4];
        for digit in digits {
            let mut carry = u64::from(digit);
            for word in &mut words {
                (*word, carry) = u64::carrying_mul(*word, base.into(), carry);
            }
            if carry != 0 {
                return Err(Error::Overflow(bits));
            }
        }
        Self::from_words(words, bits)
    }

    /// Returns the fingerprint's words, least significant first.
    pub fn to_words(self) -> [u64; 4] {
        self.words
    }

    /// Returns the fingerprint in lower-case hexadecimal, with leading zeroes up to its width.
    pub fn to_hex(self) -> String {
        let nibble = |i: usize| (self.words[i / 16] >> (4 * (i % 16))) as u32 & 15;
        (0..self.bits.div_ceil(4).into())
            .rev()
            .filter_map(|i| char::from_digit(nibble(i), 16))
            .collect()
    }

    /// Returns the fingerprint in decimal, as Python prints one.
    pub fn to_decimal(self) -> String {
        // 10^19 is the largest power of ten in a word. Each long division by it yields 19 digits.
        const GROUP: u128 = 10u128.pow(19);
        let (mut words, mut groups) = (self.words, Vec::new());
        while words[1..] != [0; 3] {
            groups.push(words.iter_mut().rev().fold(0, |remainder, word| {
                let value = remainder << 64 | u128::from(*word);
                *word = (value / GROUP) as u64;
                value % GROUP
            }));
        }
        groups.iter().rev().fold(words[0].to_string(), |mut text, group| {
            write!(text, "{group:019}").expect("a String takes any text");
            text
        })
    }

    /// Returns the fingerprint as big-endian bytes, as many as its width needs.
    pub fn to_bytes(self) -> Vec<u8> {
        (0..usize::from(self.bits.div_ceil(8)))
            .rev()
            .map(|i| (self.words[i / 8] >> (8 * (i % 8))) as u8)
            .collect()
    }

    /// Returns the fingerprint's width, in bits.
    pub fn bits(self) -> u32 {
        self.bits.into()
    }

    /// Returns false if the fingerprint was made from nothing: a text without words, or an empty
    /// list of features.
    pub fn has_features(self) -> bool {
        self.has_features
    }

    /// Returns the Hamming distance: the number of bits in which the two fingerprints differ.
    ///
    /// # Errors
    /// Fails if the fingerprints differ in width or scheme.
    #[inline]
    pub fn distance(self, other: Self) -> Result<u32, Error> {
        self.check_comparable(other.bits(), other.scheme_tag)?;
        Ok(crate::index::distance(&self.words, &other.words))
    }

    /// Returns the share of bits in which the two fingerprints agree: 1 for equal texts, and near
    /// 0.5 for unrelated ones.
    ///
    /// The cosine of the texts' feature vectors is about `cos(π * (1 - similarity))`.
    ///
    /// # Errors
    /// Fails if the fingerprints differ in width or scheme.
    pub fn similarity(self, other: Self) -> Result<f64, Error> {
        Ok(f64::from(self.bits() - self.distance(other)?) / f64::from(self.bits))
    }

    /// Fails unless the fingerprint has this width and scheme. An unknown scheme matches any.
    #[inline]
    pub(crate) fn check_comparable(self, bits: u32, scheme_tag: u32) -> Result<(), Error> {
        if self.bits() != bits {
            Err(Error::WidthMismatch(self.bits(), bits))
        } else if self.scheme_tag != scheme_tag && self.scheme_tag != 0 && scheme_tag != 0 {
            Err(Error::SchemeMismatch)
        } else {
            Ok(())
        }
    }
}

/// Clears all but the low `bits` bits.
pub(crate) fn truncate(words: [u64; 4], bits: u32) -> [u64; 4] {
    std::array::from_fn(|i| {
        let kept_bits = bits.saturating_sub(64 * i as u32);
        words[i] & !u64::MAX.unbounded_shl(kept_bits)
    })
}

impl From<u64> for Fingerprint {
    #[inline]
    fn from(value: u64) -> Self {
        Self::unchecked([value, 0, 0, 0], 64)
    }
}

/// Takes the 64 bits of a fingerprint as a database's signed column holds them.
impl From<i64> for Fingerprint {
    fn from(value: i64) -> Self {
        value.cast_unsigned().into()
    }
}

impl From<u128> for Fingerprint {
    fn from(value: u128) -> Self {
        Self::unchecked([value as u64, (value >> 64) as u64, 0, 0], 128)
    }
}

/// Fails for fingerprints wider than 128 bits.
impl TryFrom<Fingerprint> for u128 {
    type Error = Error;

    fn try_from(Fingerprint { words, bits, .. }: Fingerprint) -> Result<Self, Error> {
        if bits <= 128 {
            Ok(Self::from(words[1]) << 64 | Self::from(words[0]))
        } else {
            Err(Error::Overflow(128))
        }
    }
}

/// Fails for fingerprints wider than 64 bits.
impl TryFrom<Fingerprint> for u64 {
    type Error = Error;

    fn try_from(Fingerprint { words, bits, .. }: Fingerprint) -> Result<Self, Error> {
        if bits <= 64 { Ok(words[0]) } else { Err(Error::Overflow(64)) }
    }
}

/// Keeps the fingerprint's bits as they are, for a database's signed column. Fails for fingerprints
/// wider than 64 bits.
impl TryFrom<Fingerprint> for i64 {
    type Error = Error;

    fn try_from(fingerprint: Fingerprint) -> Result<Self, Error> {
        u64::try_from(fingerprint).map(u64::cast_signed)
    }
}

/// Writes the fingerprint in hexadecimal. A width that is no multiple of 4 follows after a slash,
/// as in `1f/5`.
impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bits % 4 {
            0 => f.pad(&self.to_hex()),
            _ => f.pad(&format!("{}/{}", self.to_hex(), self.bits)),
        }
    }
}

/// Parses what `Display` writes. Without a slash, the width is four bits for each digit.
impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/') {
            Some((hex, bits)) => Self::from_hex(hex, bits.parse().map_err(|_| Error::Digits(10))?),
            None => {
                let digits = u32::try_from(text.len()).unwrap_or(u32::MAX);
                Self::from_hex(text, digits.saturating_mul(4))
            }
        }
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl PartialEq for Fingerprint {
    fn eq(&self, other: &Self) -> bool {
        (self.words, self.bits) == (other.words, other.bits)
    }
}

impl Eq for Fingerprint {}

/// Orders fingerprints by width, and then by value.
impl Ord for Fingerprint {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.bits
            .cmp(&other.bits)
            .then_with(|| self.words.iter().rev().cmp(other.words.iter().rev()))
    }
}

impl PartialOrd for Fingerprint {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.words, self.bits).hash(state);
    }
}
