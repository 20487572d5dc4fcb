//! Parity sketches, which say how much two very similar records differ.
//!
//! Among pages of one template, a signature spends most of its bytes on what all of them share, and
//! its noise hides which page a copy was made from. Here all that two records share cancels out.
//! The idea is from Mitzenmacher, Pagh and Pham, *Efficient Estimation for High Similarities using
//! Odd Sketches* (2014).

use std::ops::BitXor;

const BITS: u32 = 256;
/// Unrelated records differ in half the bits, so a count near that says nothing.
const MOST_TELLING_FLIPS: u32 = BITS * 3 / 8;

/// For each of 256 classes of shingles, whether a record has an odd number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parity(pub [u64; (BITS / u64::BITS) as usize]);

impl Parity {
    pub fn new(shingles: &[u32]) -> Self {
        let mut words = [0; _];
        for class in shingles.iter().map(|shingle| shingle >> (u32::BITS - BITS.ilog2())) {
            words[(class / u64::BITS) as usize] ^= 1 << (class % u64::BITS);
        }
        Self(words)
    }

    /// Returns about how many shingles only one of two records has, if they are few enough to tell.
    #[inline]
    pub fn difference(self, other: Self) -> Option<u32> {
        let flips: u32 = (self ^ other).0.iter().map(|word| word.count_ones()).sum();
        // The divisor makes up for the shingles that fell into one class and cancelled.
        (flips <= MOST_TELLING_FLIPS).then(|| flips * BITS / (BITS - flips))
    }
}

impl BitXor for Parity {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] ^ other.0[index]))
    }
}
