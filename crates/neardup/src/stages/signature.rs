//! MinHash signatures, which say cheaply how alike two records are likely to be.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

const LANES: usize = 16;
const VECTORS: usize = 4;

/// Multiplying by an odd number permutes the 32-bit integers, so each of these is a hash function.
const MULTIPLIERS: [[u32; LANES]; VECTORS] = {
    let (mut multipliers, mut index) = ([[0; LANES]; VECTORS], 0);
    while index < LANES * VECTORS {
        multipliers[index / LANES][index % LANES] = hashkit::mix(index as u64 + 1) as u32 | 1;
        index += 1;
    }
    multipliers
};

/// A record's number of tokens and one byte of each min-hash of its shingles, in 64 bytes.
///
/// Two signatures agree in about the share of their bytes that the sets share of their union.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signature(pub [u8; Self::BYTES]);

impl Signature {
    pub const BYTES: usize = LANES * VECTORS;
    /// The min-hashes come first, and the number of tokens takes the rest.
    pub const MIN_HASHES: usize = Self::BYTES - size_of::<u32>();

    /// Signs a set of well-mixed hashes.
    pub fn new(level: Level, shingles: &[u32], tokens: usize) -> Self {
        let mut bytes: [u8; Self::BYTES] = dispatch!(level, simd => {
            let multipliers = MULTIPLIERS.map(|lanes| u32x16::load_array(simd, lanes));
            let mut minima = [u32x16::splat(simd, u32::MAX); VECTORS];
            for &shingle in shingles {
                for (minimum, &multipliers) in minima.iter_mut().zip(&multipliers) {
                    *minimum = minimum.min(multipliers * shingle);
                }
            }
            // A minimum's high bits are zeroes, so it is mixed again before one byte is taken.
            let mixed = minima.map(|minimum| ((minimum * 0x9e37_79b1) >> 24).to_array());
            std::array::from_fn(|index| mixed.as_flattened()[index] as u8)
        });
        let tokens = u32::try_from(tokens).unwrap_or(u32::MAX);
        bytes[Self::MIN_HASHES..].copy_from_slice(&tokens.to_le_bytes());
        Self(bytes)
    }

    /// Returns the signature of this record with one more part.
    ///
    /// Two records then agree in a byte if all their parts do. A part that they share drops out,
    /// however long it is.
    pub fn followed_by(&self, part: &Self) -> Self {
        // An odd factor loses nothing of the byte, and makes the order of the parts count.
        let mut bytes: [u8; Self::BYTES] =
            std::array::from_fn(|index| self.0[index].wrapping_mul(29).wrapping_add(part.0[index]));
        let tokens = self.tokens().saturating_add(part.tokens());
        bytes[Self::MIN_HASHES..].copy_from_slice(&tokens.to_le_bytes());
        Self(bytes)
    }

    #[inline]
    pub fn tokens(&self) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.0[Self::MIN_HASHES + index]))
    }

    /// Returns in how many min-hashes two signatures agree.
    #[inline(always)]
    pub fn agreement(&self, other: &Self) -> u8 {
        // Going over the whole line, and masking the end, compiles to a few vector instructions.
        let agrees =
            |index| u8::from(self.0[index] == other.0[index]) & u8::from(index < Self::MIN_HASHES);
        (0..Self::BYTES).map(agrees).fold(0, u8::wrapping_add)
    }

    /// Returns eight min-hashes from `start` on, wrapping round, the first as the most significant.
    #[inline]
    pub fn key_from(&self, start: usize) -> u64 {
        u64::from_be_bytes(match self.0[start..Self::MIN_HASHES].first_chunk() {
            Some(bytes) => *bytes,
            None => std::array::from_fn(|index| self.0[(start + index) % Self::MIN_HASHES]),
        })
    }
}
