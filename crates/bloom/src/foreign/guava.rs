//! Guava's `BloomFilter`, in the form that `writeTo` and `readFrom` use.
//!
//! ```
//! use bloom::guava::{GuavaFilter, Value};
//!
//! let mut filter = GuavaFilter::new(1000, 0.01)?;
//! filter.insert("布隆"); // Funnels.stringFunnel(UTF_8)
//! filter.insert(Value::Long(-2)); // Funnels.longFunnel()
//! assert!(GuavaFilter::from_bytes(&filter.to_bytes())?.contains("布隆"));
//! # Ok::<(), bloom::Error>(())
//! ```

use alloc::vec::Vec;

use murmur3::murmur3_x64_128_of_slice;

use crate::classic::bits::Bits;
use crate::classic::plan::{plain_rate, smallest};
use crate::math::{Promise, any_of};
use crate::{Contains, Error, FixedBitSet, FormatError, Insert};

/// The code of `MURMUR128_MITZ_64`, which is Guava's current hashing strategy.
const STRATEGY: u8 = 1;
/// The most 64-bit words that a filter may have, since the header counts them in an i32.
const MAX_WORDS: u64 = i32::MAX as u64;
/// The mask with which Guava keeps a hash from being negative, since Java's `long` is signed.
const WITHOUT_SIGN_BIT: u64 = i64::MAX as u64;

/// A value as one of Guava's funnels writes it. The file does not say which funnel was used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// Bytes as `byteArrayFunnel()` writes them, or text as `stringFunnel(UTF_8)` does.
    Bytes(&'a [u8]),
    /// Text as `unencodedCharsFunnel()` writes it.
    Utf16(&'a str),
    /// A 32-bit integer as `integerFunnel()` writes it.
    Int(i32),
    /// A 64-bit integer as `longFunnel()` writes it.
    Long(i64),
}

super::values_from!(Value: i32 => Int, i64 => Long);

impl Value<'_> {
    /// Returns the value's positions by double hashing: the hash's halves are a start and a stride.
    #[inline]
    fn positions(self, count: u8, bits: u64) -> impl Iterator<Item = u64> + use<> {
        let hash = self.hash();
        let (start, stride) = (hash as u64, (hash >> 64) as u64);
        (0..count.into()).map(move |i| {
            let combined = start.wrapping_add(stride.wrapping_mul(i));
            (combined & WITHOUT_SIGN_BIT) % bits
        })
    }

    #[inline]
    fn hash(self) -> u128 {
        let hash = |bytes: &[u8]| murmur3_x64_128_of_slice(bytes, 0);
        match self {
            Self::Bytes(bytes) => hash(bytes),
            Self::Utf16(text) => {
                hash(&Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))
            }
            Self::Int(value) => hash(&value.to_le_bytes()),
            Self::Long(value) => hash(&value.to_le_bytes()),
        }
    }
}

/// A filter that Java programs can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuavaFilter {
    bits: Bits,
    hashes: u8,
}

impl GuavaFilter {
    /// Creates an empty filter whose expected rate with `capacity` values is at most `rate`.
    ///
    /// For few values at a low rate it is larger than Guava's own, which misses the rate there.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or the size passes 16 GiB.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let (words, hashes) =
            smallest(promise, MAX_WORDS, |words, hashes| expected_rate(words, hashes, capacity))?;
        Self::with_size(64 * words, hashes as u8)
    }

    /// Creates an empty filter of a given shape, such as that of one to merge it with in Java.
    ///
    /// # Errors
    /// Fails unless `hashes` is positive, and `bits` a positive multiple of 64 that fits the format
    /// and memory.
    pub fn with_size(bits: u64, hashes: u8) -> Result<Self, Error> {
        Error::check(hashes > 0, "number of hashes", "at least 1", 0)?;
        let valid = bits.is_multiple_of(64) && (1..=MAX_WORDS).contains(&(bits / 64));
        Error::check(valid, "number of bits", "a positive multiple of 64 below 2^37", bits)?;
        Ok(Self { bits: Bits::zeroed(bits)?, hashes })
    }

    /// Returns the number of bits in the filter, which the literature calls m.
    pub fn bits(&self) -> u64 {
        self.bits.len()
    }

    /// Returns the number of positions for each key, which the literature calls k.
    pub fn hashes(&self) -> u8 {
        self.hashes
    }

    /// Adds a value, and returns whether it was surely not there yet.
    #[inline]
    pub fn insert<'a>(&mut self, value: impl Into<Value<'a>>) -> bool {
        self.bits.insert(value.into().positions(self.hashes, self.bits()))
    }

    /// Returns true for every value that was inserted, and for others at the false-positive rate.
    #[inline]
    pub fn contains<'a>(&self, value: impl Into<Value<'a>>) -> bool {
        self.bits.contains(value.into().positions(self.hashes, self.bits()))
    }

    /// Inserts the values in order, and returns how many were new.
    pub fn insert_many<'a>(&mut self, values: &[impl Copy + Into<Value<'a>>]) -> usize {
        let (hashes, bits) = (self.hashes, self.bits());
        self.bits.count_new(values, |&value| value.into().positions(hashes, bits))
    }

    /// Looks up each value, and returns a set in which bit `i` is the answer for `values[i]`.
    pub fn contains_many<'a>(&self, values: &[impl Copy + Into<Value<'a>>]) -> FixedBitSet {
        Contains::contains_many(self, values)
    }

    /// Returns the bytes that Guava's `writeTo` would write for this filter.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = alloc::vec![STRATEGY, self.hashes];
        bytes.extend(((self.bits.len() / 64) as u32).to_be_bytes());
        let header = bytes.len();
        bytes.extend(self.bits.bytes());
        // Java writes each word big-endian.
        bytes[header..].as_chunks_mut::<8>().0.iter_mut().for_each(|word| word.reverse());
        bytes
    }

    /// Opens what `writeTo` wrote. The format has no checksum.
    ///
    /// # Errors
    /// Fails if the strategy is not the current one, or a field or the length is wrong.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (&[strategy, hashes, words @ ..], body) =
            bytes.split_first_chunk::<6>().ok_or(FormatError::Truncated)?;
        FormatError::check(strategy != 0, "Guava strategy: MURMUR128_MITZ_32 is obsolete")?;
        FormatError::check(strategy == STRATEGY, "Guava strategy")?;
        FormatError::check(hashes > 0, "number of hashes")?;
        let words = i64::from(i32::from_be_bytes(words));
        FormatError::check(
            words > 0 && 8 * words == body.len() as i64,
            "length in the Guava header",
        )?;
        let little_endian = (0..body.len()).map(|i| body[mirrored_in_word(i)]);
        Ok(Self { bits: Bits::from_bytes(64 * words as u64, little_endian)?, hashes })
    }
}

/// Returns the expected rate of a filter of `words` 64-bit words that holds `keys` values.
///
/// Guava uses double hashing. A probe whose stride is 0, or that of a key it overlaps, tests few
/// new bits, which puts a floor under the rate. The floor used here leaves room for rarer cases:
///
/// ```text
/// those two cases ≈ n(k + 6)/m²
/// floor           = 4n(k + 2)/m²
/// ```
fn expected_rate(words: u64, hashes: u32, keys: u64) -> f64 {
    let (bits, keys, k) = (64.0 * words as f64, keys as f64, f64::from(hashes));
    let fill = any_of(keys * k, 1.0 / bits);
    let floor = 4.0 * keys * (k + 2.0) / (bits * bits);
    plain_rate(64 * words, hashes, fill) + floor
}

/// Returns where a byte lies once each 8-byte word is reversed, as from big- to little-endian.
///
/// Flipping the low three bits turns offset `i` within a word into `7 - i`, and keeps the word.
#[inline(always)]
fn mirrored_in_word(index: usize) -> usize {
    index ^ 7
}

impl<'a, K: Copy + Into<Value<'a>>> Contains<K> for GuavaFilter {
    fn contains(&self, key: &K) -> bool {
        self.contains(*key)
    }

    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet) {
        let positions = |&value: &K| value.into().positions(self.hashes, self.bits());
        self.bits.contains_each(keys, positions, found);
    }
}

impl<'a, K: Copy + Into<Value<'a>>> Insert<K> for GuavaFilter {
    type Error = !;

    fn try_insert(&mut self, key: &K) -> Result<bool, !> {
        Ok(self.insert(*key))
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, !> {
        Ok(self.insert_many(keys))
    }
}
