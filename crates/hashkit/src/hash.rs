//! Hash values, and the mixer that stretches them.

use crate::{HasherError, HasherId};

/// The step of SplitMix64, which is 2^64 divided by the golden ratio.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Scrambles a word so that every input bit affects every output bit.
///
/// This is SplitMix64's finaliser. It is a bijection, so distinct words stay distinct.
#[inline(always)]
pub const fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Scrambles a word by two folded multiplications.
///
/// It mixes as well as [`mix`] in two thirds of the instructions, but is no bijection and does not
/// vectorise.
#[inline(always)]
pub(crate) const fn fold_twice(x: u64) -> u64 {
    /// Multiplies to 128 bits and XORs the halves, so that high input bits reach low ones too.
    const fn fold(x: u64, factor: u64) -> u64 {
        let product = x as u128 * factor as u128;
        product as u64 ^ (product >> 64) as u64
    }
    fold(fold(x, 0xbf58_476d_1ce4_e5b9), 0x94d0_49bb_1331_11eb)
}

/// The 128 bits that a [`Sink`](crate::Sink) makes of a key.
///
/// The low half is a good hash alone, and cheaper to compute than the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hashed {
    pub(crate) low: u64,
    pub(crate) high: u64,
}

impl Hashed {
    /// Takes 64 bits as a finished hash, leaving the high half zero. Nothing mixes them, so each
    /// must be as good as random, and no seed or secret applies to them.
    ///
    /// A [`Key`](crate::Key) should never need this. To key a value by an id, or by a hash that it
    /// has, return `id.feed(sink)`. An id that was not mixed would make a filter find every key, so
    /// there is no innocent way to make a hash of one:
    ///
    /// ```compile_fail,E0599
    /// let hash = hashkit::Hashed::narrow(42);
    /// ```
    #[inline(always)]
    pub const fn assume_random(low: u64) -> Self {
        Self { low, high: 0 }
    }

    /// Returns the hash with its high half zero.
    #[inline(always)]
    #[must_use]
    pub const fn low_half(self) -> Self {
        Self::assume_random(self.low)
    }

    /// Returns the low 64 bits of the hash.
    #[inline(always)]
    pub const fn low(self) -> u64 {
        self.low
    }

    /// Returns all 128 bits of the hash as one number.
    pub const fn to_u128(self) -> u128 {
        (self.high as u128) << 64 | self.low as u128
    }

    pub(crate) const fn from_u128(bits: u128) -> Self {
        Self { low: bits as u64, high: (bits >> 64) as u64 }
    }

    /// Returns one of any number of words that behave as independent hashes of the key.
    ///
    /// Each word is mixed anew. Double hashing is cheaper, but puts a floor under the
    /// false-positive rate of a small filter.
    #[inline(always)]
    pub const fn word(self, index: u32) -> u64 {
        match index {
            0 => self.low,
            _ => mix(self.low.wrapping_add(GOLDEN.wrapping_mul(index as u64))) ^ self.high,
        }
    }
}

/// A key's hash, computed once by [`KeyHasher::hash`](crate::KeyHasher::hash) for many filters.
///
/// It is a [`Key`](crate::Key) that stands for the key that it was made of, in batches too. It
/// remembers its hasher, so a filter with another hasher or seed refuses it. A hash that you
/// computed some other way is an integer key like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyHash {
    pub(crate) bits: Hashed,
    pub(crate) hasher: HasherId,
}

impl KeyHash {
    /// Returns the hash's bits, if `hasher` made them.
    ///
    /// # Errors
    /// Fails with [`HasherError::Mismatch`] if another hasher made the hash.
    #[inline]
    pub fn bits_for(self, hasher: HasherId) -> Result<Hashed, HasherError> {
        hasher.require(self.hasher).map(|()| self.bits)
    }

    /// Returns the hash as a number. To a filter that number is another key, so give a filter the
    /// `KeyHash` itself.
    pub const fn to_u128(self) -> u128 {
        self.bits.to_u128()
    }
}
