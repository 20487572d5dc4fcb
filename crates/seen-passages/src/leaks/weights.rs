//! How much each letter of an item says about it.
//!
//! An instruction that many items start with says nothing about any of them. So a letter in a gram that
//! n items have weighs 1 / n². Among five items, 300 shared letters then weigh a fifth of 60 own ones.

use std::ops::Range;

use bloom::FixedBitSet;

use super::grams::{GRAM, MOST_SHARERS};
use super::joined::Joined;

const FULL_WEIGHT: u32 = 1 << 16;
/// An item is judged by at least this many letters, unless more than a few variants share them.
const LEAST_OWN: usize = super::LEAST_LETTERS;
pub(super) const MOST_VARIANTS: u8 = 4;

/// The weight of a letter, by the number of items that share it.
const WEIGHTS: [u32; 256] = {
    let (mut weights, mut sharers) = ([FULL_WEIGHT; 256], 1);
    while sharers < 256 {
        weights[sharers as usize] = FULL_WEIGHT / (sharers * sharers);
        sharers += 1;
    }
    weights
};

pub(super) struct Weights {
    /// For each letter, the most items that have any gram which it is in.
    sharers: Vec<u8>,
}

impl Weights {
    /// Takes, for each letter, how many items have the gram that starts there.
    pub fn new(joined: &Joined, mut sharers: Vec<u8>) -> Self {
        let mut before = Vec::new();
        for item in 0..joined.len() {
            let sharers = &mut sharers[joined.span(item)];
            // Each round doubles the number of earlier letters that a letter has looked at.
            for reach in (0..GRAM.ilog2()).map(|round| 1 << round) {
                sharers.clone_into(&mut before);
                sharers[reach..]
                    .iter_mut()
                    .zip(&before)
                    .for_each(|(own, &earlier)| *own = earlier.max(*own));
            }
            // Among a few variants of one question, each has only a word or two of its own. An edit there
            // must not hide it, so its rarest letters weigh alike until they are enough to judge by.
            let least = enough(sharers).min(MOST_VARIANTS);
            sharers.iter_mut().for_each(|sharers| *sharers = least.max(*sharers));
        }
        Self { sharers }
    }

    /// Returns how many items share the weightiest letters of one, of which there are enough to judge by.
    pub fn fewest_sharers(&self, item: Range<usize>) -> usize {
        enough(&self.sharers[item]).into()
    }

    /// Returns the share of an item's weight that some of its letters have.
    pub fn share(&self, item: Range<usize>, found: &FixedBitSet) -> f32 {
        let (sharers, weigh) =
            (&self.sharers[item], |&sharers: &u8| u64::from(WEIGHTS[usize::from(sharers)]));
        let all: u64 = sharers.iter().map(weigh).sum();
        let missing: u64 = found.zeroes().map(|letter| weigh(&sharers[letter])).sum();
        ((all - missing) as f64 / all as f64) as f32
    }
}

/// Returns the least number of sharers within which an item has enough letters to judge by.
fn enough(sharers: &[u8]) -> u8 {
    let is_enough =
        |&most: &u8| sharers.iter().filter(|&&sharers| sharers <= most).count() >= LEAST_OWN;
    (1..=MOST_SHARERS as u8).find(is_enough).unwrap_or(u8::MAX)
}
