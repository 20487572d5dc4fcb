//! The vote: each bit of a fingerprint is the weighted majority of that bit in the feature hashes.
//!
//! ```text
//! for each bit b:
//!     tally = Σ over features of (+weight if its hash has bit b, else −weight)
//!     bit b of the fingerprint = tally > 0, or tally ≥ 0 if ties give 1
//! ```
//!
//! Only the weight on the side of 1 is added up, and then compared with half the total. With equal
//! weights, that is counting the set bits in each column, which [`NibbleCounters`] does for 128
//! bits in one addition.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i64x8, u64x8};
use hashkit::Hashed;

use crate::fingerprint::truncate;

/// The number of hashes that [`NibbleCounters`] can take: a 4-bit counter holds up to 15, and each
/// of a vector's 8 lanes has its own.
const BLOCK: usize = 15 * 8;

/// The position of the lowest bit of each byte of a word.
const BYTE_STARTS: [u64; 8] = [0, 8, 16, 24, 32, 40, 48, 56];

/// The bit that a tally of exactly zero gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tie {
    Zero,
    One,
}

/// A feature's hash, which is read 64 bits at a time.
pub(crate) trait FeatureHash: Copy {
    /// Returns one word of the hash. Word 0 is the least significant.
    fn word(self, index: u32) -> u64;
}

/// A 64-bit hash is stretched to any width.
impl FeatureHash for u64 {
    #[inline(always)]
    fn word(self, index: u32) -> u64 {
        Hashed::assume_random(self).word(index)
    }
}

/// A 128-bit hash has only words 0 and 1.
impl FeatureHash for u128 {
    #[inline(always)]
    fn word(self, index: u32) -> u64 {
        (self >> (64 * index)) as u64
    }
}

/// The weight on the side of 1, for each bit of one word. That of bit 8i + j is at `[j][i]`, so
/// that a row is a vector with a lane for each byte.
type Accumulators = [[i64; 8]; 8];

/// Returns the words of the fingerprint of `hashes`, least significant first.
///
/// `bits` is at most 256, or 128 for 128-bit hashes. Without `weights`, each hash weighs 1. With
/// them, there is one for each hash, and their magnitudes must sum to at most `i64::MAX`.
pub(crate) fn vote<H: FeatureHash>(
    level: Level,
    hashes: &[H],
    weights: Option<&[i64]>,
    bits: u32,
    tie: Tie,
) -> [u64; 4] {
    let total = weights.map_or(hashes.len() as i64, |weights| weights.iter().sum());
    // The side of 1 wins with more than half, or with exactly half if ties go to it.
    let most_that_loses = (total - i64::from(tie == Tie::One)).div_euclid(2);
    let mut words = [0; 4];
    dispatch!(level, simd => for index in 0..bits.div_ceil(64) {
        let ones = match weights {
            Some(weights) => weigh_ones(simd, hashes, weights, index),
            None => count_ones(simd, hashes, index),
        };
        words[index as usize] = bits_above(simd, &ones, most_that_loses);
    });
    truncate(words, bits)
}

/// Returns the word that has each bit set whose accumulator is above `threshold`.
#[inline(always)]
fn bits_above<S: Simd>(simd: S, ones: &Accumulators, threshold: i64) -> u64 {
    // Lane i builds byte i, from its top bit down. Doubling shifts the bits so far up by one.
    let mut bytes = u64x8::splat(simd, 0);
    for row in ones.iter().rev() {
        let wins = i64x8::load_array(simd, *row).simd_gt(threshold);
        bytes = bytes + bytes + wins.select(u64x8::splat(simd, 1), u64x8::splat(simd, 0));
    }
    (bytes << u64x8::load_array(simd, BYTE_STARTS)).reduce_sum()
}

/// Returns a vector whose lane i has byte i of `word` as its lowest byte.
#[inline(always)]
fn spread_bytes<S: Simd>(simd: S, word: u64) -> u64x8<S> {
    u64x8::splat(simd, word) >> u64x8::load_array(simd, BYTE_STARTS)
}

/// A 4-bit counter for each bit of each of eight words.
///
/// A word that is masked to every fourth bit is sixteen 4-bit numbers, each 0 or 1, so one addition
/// counts sixteen bits. Four vectors cover all bits: nibble n of vector k counts bit 4n + k.
struct NibbleCounters<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> NibbleCounters<S> {
    const LOW_BIT_OF_EACH_NIBBLE: u64 = 0x1111_1111_1111_1111;
    const LOW_NIBBLE_OF_EACH_BYTE: u64 = 0x0f0f_0f0f_0f0f_0f0f;

    #[inline(always)]
    fn new(simd: S) -> Self {
        Self([u64x8::splat(simd, 0); 4])
    }

    /// Counts the set bits of eight words. The counters overflow after 15 calls.
    #[inline(always)]
    fn add(&mut self, words: u64x8<S>) {
        for (shift, counters) in (0u32..).zip(&mut self.0) {
            *counters += (words >> shift) & Self::LOW_BIT_OF_EACH_NIBBLE;
        }
    }

    /// Returns a word whose byte i is the count of bit `8 * i + bit`, over all eight lanes.
    #[inline(always)]
    fn totals(&self, bit: usize) -> u64 {
        // Bits 0 to 3 of a byte are counted in its low nibble, and bits 4 to 7 in its high one.
        let nibble_start = bit as u32 & 4;
        let bytes = (self.0[bit % 4] >> nibble_start) & Self::LOW_NIBBLE_OF_EACH_BYTE;
        // Each byte sums to at most `BLOCK`, which is 120, so the lanes add up without a carry.
        bytes.reduce_sum()
    }
}

/// Returns, for each bit of word `index`, the number of hashes that have it set.
#[inline(always)]
fn count_ones<S: Simd>(simd: S, hashes: &[impl FeatureHash], index: u32) -> Accumulators {
    let mut ones = Accumulators::default();
    let mut words = [0; BLOCK];
    for block in hashes.chunks(BLOCK) {
        let words = &mut words[..block.len().next_multiple_of(8)];
        // Zeroes, which count for nothing, fill up the last vector.
        if let Some(last) = words.last_chunk_mut() {
            *last = [0; 8];
        }
        for (word, hash) in words.iter_mut().zip(block) {
            *word = hash.word(index);
        }

        let mut counters = NibbleCounters::new(simd);
        for &vector in words.as_chunks().0 {
            counters.add(u64x8::load_array(simd, vector));
        }
        for (bit, row) in ones.iter_mut().enumerate() {
            let counts = spread_bytes(simd, counters.totals(bit)) & 0xff;
            *row = (i64x8::load_array(simd, *row) + counts.cast_signed()).to_array();
        }
    }
    ones
}

/// Returns, for each bit of word `index`, the total weight of the hashes that have it set.
#[inline(always)]
fn weigh_ones<S: Simd>(
    simd: S,
    hashes: &[impl FeatureHash],
    weights: &[i64],
    index: u32,
) -> Accumulators {
    let mut ones = [i64x8::splat(simd, 0); 8];
    for (hash, &weight) in hashes.iter().zip(weights) {
        let bytes = spread_bytes(simd, hash.word(index));
        for (bit, row) in ones.iter_mut().enumerate() {
            // A lane is all ones where the bit is set, so `&` picks the weight or zero.
            let is_set = (bytes & (1u64 << bit)).simd_eq(1u64 << bit).to_vector();
            *row += is_set & weight;
        }
    }
    ones.map(|row| row.to_array())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(hashes: &[u64], weights: &[i64], tie: Tie) -> [u64; 4] {
        let mut words = [0; 4];
        for bit in 0..256 {
            let side = |hash: &u64| if hash.word(bit / 64) >> (bit % 64) & 1 == 1 { 1 } else { -1 };
            let tally: i64 =
                hashes.iter().zip(weights).map(|(hash, weight)| side(hash) * weight).sum();
            words[bit as usize / 64] |=
                u64::from(tally > 0 || tally == 0 && tie == Tie::One) << (bit % 64);
        }
        words
    }

    #[test]
    fn every_level_matches_the_reference() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..20).chain([119, 120, 121, 240, 241, 1000]) {
            let mixed = Vec::from_fn(len, |_| random.u64(..));
            let weights = Vec::from_fn(len, |_| random.i64(-3..4));
            for (hashes, tie) in
                [(&mixed, Tie::Zero), (&mixed, Tie::One), (&vec![u64::MAX; len], Tie::Zero)]
            {
                for level in crate::levels() {
                    assert_eq!(
                        vote(level, hashes, None, 256, tie),
                        reference(hashes, &vec![1; len], tie)
                    );
                    assert_eq!(
                        vote(level, hashes, Some(&weights), 256, tie),
                        reference(hashes, &weights, tie)
                    );
                }
            }
        }
    }
}
