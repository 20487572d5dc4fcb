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
use core::convert::Infallible;

use sha1::{Digest, Sha1};

use crate::classic::bits::Bits;
use crate::classic::plan::{MAX_HASHES, plain_rate};
use crate::math::{Promise, any_of};
use crate::{Contains, Error, Insert};

const POSITION_BITS: u32 = 20;
const REACH: u64 = 1 << POSITION_BITS;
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
    /// What the package itself does with these arguments. That does not always keep the rate.
    ///
    /// # Errors
    /// If the capacity is 0, or the rate is not between 0 and 1.
    pub fn python_hashes(capacity: u64, rate: f64) -> Result<Self, Error> {
        let arguments = Promise::new(capacity, rate)?;
        let bits = libm::ceil(capacity as f64 * libm::log(rate) / MINUS_LN_2_SQUARED);
        let hashes = libm::ceil(core::f64::consts::LN_2 * bits / capacity as f64);
        Ok(Self { arguments, bits: bits as u64, hashes: hashes as u32 })
    }

    /// The `capacity` to pass in Python.
    pub fn capacity(&self) -> u64 {
        self.arguments.capacity
    }

    /// The `false_positive_rate` to pass in Python.
    pub fn rate(&self) -> f64 {
        self.arguments.rate
    }

    /// m.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// k.
    pub fn hashes(&self) -> u32 {
        self.hashes
    }

    /// A key's k positions.
    pub fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let bits = self.bits;
        let digests = (0u32..).scan(Sha1::new_with_prefix(key), |message, round| {
            if round > 0 {
                message.update(format!("{}", round - 1));
            }
            Some(message.clone().finalize())
        });
        let numbers = digests.flat_map(|digest| {
            (0..POSITIONS_PER_DIGEST).map(move |i| {
                let at = 5 * i / 2;
                let three_bytes =
                    u32::from_be_bytes([0, digest[at], digest[at + 1], digest[at + 2]]);
                u64::from(three_bytes >> (4 - 4 * (i % 2))) % REACH
            })
        });
        numbers.take(self.hashes as usize).map(move |number| number % bits)
    }

    /// The rate with `keys` keys. Unless m divides 2^20, the low positions are hit more often.
    fn rate_at(&self, keys: u64) -> f64 {
        let (share, favoured) = (REACH / self.bits, REACH % self.bits);
        let passing = |positions: u64, share: u64| {
            let chance = share as f64 / REACH as f64;
            positions as f64 * chance * any_of(keys as f64 * f64::from(self.hashes), chance)
        };
        let fill = passing(favoured, share + 1) + passing(self.bits - favoured, share);
        plain_rate(self.bits, self.hashes, fill)
    }
}

/// A filter with the same bits as the package's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonHashesFilter {
    bits: Bits,
    sizing: Sizing,
}

impl PythonHashesFilter {
    /// An empty filter whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// It raises the package's capacity argument as far as that needs; see [`sizing`](Self::sizing).
    ///
    /// # Errors
    /// If the capacity is 0, the rate is not between 0 and 1, or 2^20 bits are not enough.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let mut sizing = Sizing::python_hashes(capacity, rate)?;
        while sizing.bits <= REACH && sizing.hashes <= MAX_HASHES {
            if sizing.rate_at(capacity) <= rate {
                return Self::with_sizing(sizing);
            }
            let more = sizing.capacity().checked_add(sizing.capacity().div_ceil(256));
            sizing = Sizing::python_hashes(more.ok_or(promise.unattainable())?, rate)?;
        }
        Err(promise.unattainable())
    }

    /// An empty filter of exactly this sizing.
    ///
    /// # Errors
    /// If it has more than 2^20 bits.
    pub fn with_sizing(sizing: Sizing) -> Result<Self, Error> {
        Self::from_bytes(&[], sizing)
    }

    /// The arguments that give this filter's shape in Python.
    pub fn sizing(&self) -> &Sizing {
        &self.sizing
    }

    /// Adds a key. True if it was surely not there yet.
    pub fn insert(&mut self, key: impl AsRef<[u8]>) -> bool {
        self.bits.insert(self.sizing.positions(key.as_ref()))
    }

    /// True for every key that was inserted, and for others at the false-positive rate.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        self.bits.contains(self.sizing.positions(key.as_ref()))
    }

    /// The package's `hash` attribute, an integer, in little-endian bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bits.bytes().collect()
    }

    /// Opens the package's `hash` attribute from little-endian bytes. High zeroes may be left out.
    ///
    /// # Errors
    /// If the sizing has more than 2^20 bits, or the integer is too large for it.
    pub fn from_bytes(bytes: &[u8], sizing: Sizing) -> Result<Self, Error> {
        Error::check(
            sizing.bits <= REACH,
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
    type Error = Infallible;

    fn try_insert(&mut self, key: &K) -> Result<bool, Infallible> {
        Ok(self.insert(key))
    }
}
