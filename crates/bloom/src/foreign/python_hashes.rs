//! The Bloom filter of the Python package `python-hashes` 0.1.
//!
//! Its positions have 20 bits, so it cannot use more than 2^20 bits however large it is made.
//!
//! ```
//! use bloom::python_hashes::{PythonHashesFilter, Sizing};
//!
//! // bloomfilter("test") in Python, with its default capacity and rate
//! let mut filter = PythonHashesFilter::with_sizing(Sizing::python_hashes(3000, 0.01)?)?;
//! filter.insert("test");
//! assert!(filter.contains("test"));
//! # Ok::<(), bloom::Error>(())
//! ```

use alloc::{format, vec::Vec};

use sha1::{Digest, Sha1};

use crate::classic::bits::Bits;
use crate::classic::plan::{MAX_HASHES, plain_rate};
use crate::math::{Promise, any_of};
use crate::{Contains, Error, Insert};

const POSITION_BITS: u32 = 20;
/// The number of values that a position can take, and so the most bits that a filter can use.
const POSITION_RANGE: u64 = 1 << POSITION_BITS;
const POSITIONS_PER_DIGEST: usize = 8;
/// The package's own value of −(ln 2)², which is off in its last digit.
const MINUS_LN_2_SQUARED: f64 = -0.480_453_013_918_201_5;

/// The package's constructor arguments, and the m and k that it makes of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizing {
    arguments: Promise,
    bits: u64,
    hashes: u32,
}

impl Sizing {
    /// Sizes a filter as the package itself does. That does not always keep the rate.
    ///
    /// # Errors
    /// Fails if the capacity is 0, or the rate is not between 0 and 1.
    pub fn python_hashes(capacity: u64, rate: f64) -> Result<Self, Error> {
        let arguments = Promise::new(capacity, rate)?;
        let bits = libm::ceil(capacity as f64 * libm::log(rate) / MINUS_LN_2_SQUARED);
        let hashes = libm::ceil(core::f64::consts::LN_2 * bits / capacity as f64);
        Ok(Self { arguments, bits: bits as u64, hashes: hashes as u32 })
    }

    /// Returns the `capacity` to pass in Python.
    pub fn capacity(&self) -> u64 {
        self.arguments.capacity
    }

    /// Returns the `false_positive_rate` to pass in Python.
    pub fn rate(&self) -> f64 {
        self.arguments.rate
    }

    /// Returns the number of bits in the filter, which the literature calls m.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// Returns the number of positions for each key, which the literature calls k.
    pub fn hashes(&self) -> u32 {
        self.hashes
    }

    /// Returns a key's k positions.
    pub fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let bits = self.bits;
        // Each digest is of the message before it with a counter appended: key, key0, key01, ...
        let digests = (0u32..).scan(Sha1::new_with_prefix(key), |message, round| {
            if round > 0 {
                message.update(format!("{}", round - 1));
            }
            Some(message.clone().finalize())
        });
        let numbers = digests.flat_map(|digest| {
            (0..POSITIONS_PER_DIGEST).map(move |index| twenty_bits(&digest, index))
        });
        numbers.take(self.hashes as usize).map(move |number| number % bits)
    }

    /// Returns the expected false-positive rate with `keys` keys.
    ///
    /// Unless m divides 2^20, the low positions are hit more often.
    fn rate_at(&self, keys: u64) -> f64 {
        // Each position stands for `share` of the 20-bit numbers, and the first few for one more.
        let (share, favoured) = (POSITION_RANGE / self.bits, POSITION_RANGE % self.bits);
        let passing = |positions: u64, share: u64| {
            let chance = share as f64 / POSITION_RANGE as f64;
            positions as f64 * chance * any_of(keys as f64 * f64::from(self.hashes), chance)
        };
        let fill = passing(favoured, share + 1) + passing(self.bits - favoured, share);
        plain_rate(self.bits, self.hashes, fill)
    }
}

/// Returns one of a digest's 20-bit numbers, which the package reads as five hexadecimal digits.
///
/// Five digits lie within three bytes. The spare digit is the last of the six for an even `index`,
/// and the first for an odd one.
#[inline(always)]
fn twenty_bits(digest: &[u8], index: usize) -> u64 {
    let start = 5 * index / 2;
    let six_digits = u32::from_be_bytes([0, digest[start], digest[start + 1], digest[start + 2]]);
    let spare_low_bits = if index.is_multiple_of(2) { 4 } else { 0 };
    u64::from(six_digits >> spare_low_bits) % POSITION_RANGE
}

/// A filter with the same bits as the package's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonHashesFilter {
    bits: Bits,
    sizing: Sizing,
}

impl PythonHashesFilter {
    /// Creates an empty filter whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// It raises the package's capacity argument as far as that needs; see
    /// [`sizing`](Self::sizing).
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or 2^20 bits are not enough.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let mut sizing = Sizing::python_hashes(capacity, rate)?;
        while sizing.bits <= POSITION_RANGE && sizing.hashes <= MAX_HASHES {
            if sizing.rate_at(capacity) <= rate {
                return Self::with_sizing(sizing);
            }
            let more = sizing.capacity().checked_add(sizing.capacity().div_ceil(256));
            sizing = Sizing::python_hashes(more.ok_or(promise.unattainable())?, rate)?;
        }
        Err(promise.unattainable())
    }

    /// Creates an empty filter of exactly this sizing.
    ///
    /// # Errors
    /// Fails if the sizing has more than 2^20 bits.
    pub fn with_sizing(sizing: Sizing) -> Result<Self, Error> {
        Self::from_bytes(&[], sizing)
    }

    /// Returns the arguments that give this filter's shape in Python.
    pub fn sizing(&self) -> &Sizing {
        &self.sizing
    }

    /// Adds a key, and returns whether it was surely not there yet.
    pub fn insert(&mut self, key: impl AsRef<[u8]>) -> bool {
        self.bits.insert(self.sizing.positions(key.as_ref()))
    }

    /// Returns true for every key that was inserted, and for others at the false-positive rate.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        self.bits.contains(self.sizing.positions(key.as_ref()))
    }

    /// Returns the package's `hash` attribute, an integer, in little-endian bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bits.bytes().collect()
    }

    /// Opens the package's `hash` attribute from little-endian bytes. High zeroes may be left out.
    ///
    /// # Errors
    /// Fails if the sizing has more than 2^20 bits, or the integer is too large for it.
    pub fn from_bytes(bytes: &[u8], sizing: Sizing) -> Result<Self, Error> {
        Error::check(
            sizing.bits <= POSITION_RANGE,
            "number of bits",
            "at most 2^20 for python-hashes",
            sizing.bits,
        )?;
        Ok(Self { bits: Bits::from_bytes(sizing.bits, bytes.iter().copied())?, sizing })
    }
}

impl<K: AsRef<[u8]> + ?Sized> Contains<K> for PythonHashesFilter {
    fn contains(&self, key: &K) -> bool {
        self.contains(key)
    }
}

impl<K: AsRef<[u8]> + ?Sized> Insert<K> for PythonHashesFilter {
    type Error = !;

    fn try_insert(&mut self, key: &K) -> Result<bool, !> {
        Ok(self.insert(key))
    }
}
