//! The vote: each bit of a fingerprint is the weighted majority of that bit of its features' hashes.
//!
//! ```text
//! for each bit b:
//!     tally = Σ over features of (+weight if its hash has bit b, else −weight)
//! ```
//!
//! With equal weights, that is counting the set bits in each column. A vector of eight hashes is
//! masked to every fourth bit and added up, so that each 4-bit field counts one column and one
//! addition serves 128 of them. Fields hold up to 15, so they are emptied after 15 vectors.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i64x8, u64x8};
use hashkit::Hashed;

use crate::fingerprint::truncate;

/// 15 vectors of 8.
const BLOCK: usize = 120;

/// The bit that a tally of exactly zero gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tie {
    Zero,
    One,
}

/// A feature's hash, 64 bits at a time.
pub(crate) trait Ballot: Copy {
    fn word(self, index: u32) -> u64;
}

/// Stretched to any width.
impl Ballot for u64 {
    #[inline(always)]
    fn word(self, index: u32) -> u64 {
        Hashed::narrow(self).word(index)
    }
}

impl Ballot for u128 {
    #[inline(always)]
    fn word(self, index: u32) -> u64 {
        (self >> (64 * index)) as u64
    }
}

/// The weight on the side of 1 for each bit; that of bit 8i + j is at `[j][i]`.
type Ones = [[i64; 8]; 8];

/// The fingerprint's words. Without `weights`, each is 1; their magnitudes must sum within an i64.
pub(crate) fn vote<B: Ballot>(
    level: Level,
    ballots: &[B],
    weights: Option<&[i64]>,
    bits: u32,
    tie: Tie,
) -> [u64; 4] {
    let total = weights.map_or(ballots.len() as i64, |weights| weights.iter().sum());
    // The side of 1 wins with more than half, or with exactly half if ties go to it.
    let most_that_loses = (total - i64::from(tie == Tie::One)).div_euclid(2);
    let mut words = [0; 4];
    dispatch!(level, simd => for index in 0..bits.div_ceil(64) {
        let ones = match weights {
            Some(weights) => weigh(simd, ballots, weights, index),
            None => count(simd, ballots, index),
        };
        let mut bytes = u64x8::splat(simd, 0);
        for row in ones.iter().rev() {
            let wins = i64x8::load_array(simd, *row).simd_gt(most_that_loses);
            bytes = bytes + bytes + wins.select(u64x8::splat(simd, 1), u64x8::splat(simd, 0));
        }
        words[index as usize] = (bytes << u64x8::load_array(simd, BYTE_STARTS)).reduce_sum();
    });
    truncate(words, bits)
}

const BYTE_STARTS: [u64; 8] = [0, 8, 16, 24, 32, 40, 48, 56];

#[inline(always)]
fn count<S: Simd>(simd: S, ballots: &[impl Ballot], index: u32) -> Ones {
    let mut ones = Ones::default();
    let mut words = [0; BLOCK];
    for block in ballots.chunks(BLOCK) {
        let words = &mut words[..block.len().next_multiple_of(8)];
        if let Some(last) = words.last_chunk_mut() {
            *last = [0; 8];
        }
        for (word, ballot) in words.iter_mut().zip(block) {
            *word = ballot.word(index);
        }

        let mut nibbles = [u64x8::splat(simd, 0); 4];
        for &vector in words.as_chunks().0 {
            for (shift, nibbles) in (0u32..).zip(&mut nibbles) {
                *nibbles += (u64x8::load_array(simd, vector) >> shift) & 0x1111_1111_1111_1111;
            }
        }
        for (column, row) in ones.iter_mut().enumerate() {
            // A block is under 256, so the lanes' bytes add up without a carry.
            let bytes =
                ((nibbles[column % 4] >> (column as u32 & 4)) & 0x0f0f_0f0f_0f0f_0f0f).reduce_sum();
            let counts = (u64x8::splat(simd, bytes) >> u64x8::load_array(simd, BYTE_STARTS)) & 0xff;
            *row = (i64x8::load_array(simd, *row) + counts.cast_signed()).to_array();
        }
    }
    ones
}

#[inline(always)]
fn weigh<S: Simd>(simd: S, ballots: &[impl Ballot], weights: &[i64], index: u32) -> Ones {
    let mut ones = [i64x8::splat(simd, 0); 8];
    for (ballot, &weight) in ballots.iter().zip(weights) {
        let bytes = u64x8::splat(simd, ballot.word(index)) >> u64x8::load_array(simd, BYTE_STARTS);
        for (column, row) in ones.iter_mut().enumerate() {
            *row += (bytes & (1u64 << column)).simd_eq(1u64 << column).to_vector() & weight;
        }
    }
    ones.map(|row| row.to_array())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(ballots: &[u64], weights: &[i64], tie: Tie) -> [u64; 4] {
        let mut words = [0; 4];
        for bit in 0..256 {
            let side =
                |ballot: &u64| if ballot.word(bit / 64) >> (bit % 64) & 1 == 1 { 1 } else { -1 };
            let tally: i64 =
                ballots.iter().zip(weights).map(|(ballot, weight)| side(ballot) * weight).sum();
            words[bit as usize / 64] |=
                u64::from(tally > 0 || tally == 0 && tie == Tie::One) << (bit % 64);
        }
        words
    }

    #[test]
    fn every_level_matches_the_reference() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..20).chain([119, 120, 121, 240, 241, 1000]) {
            let mixed = Vec::from_iter((0..len).map(|_| random.u64(..)));
            let weights = Vec::from_iter((0..len).map(|_| random.i64(-3..4)));
            for (ballots, tie) in
                [(&mixed, Tie::Zero), (&mixed, Tie::One), (&vec![u64::MAX; len], Tie::Zero)]
            {
                for level in crate::levels() {
                    assert_eq!(
                        vote(level, ballots, None, 256, tie),
                        reference(ballots, &vec![1; len], tie)
                    );
                    assert_eq!(
                        vote(level, ballots, Some(&weights), 256, tie),
                        reference(ballots, &weights, tie)
                    );
                }
            }
        }
    }
}
