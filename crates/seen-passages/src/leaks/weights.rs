//! How much each letter of an item says about it.
//!
//! An instruction that many items start with says nothing about any of them. So a letter in a gram that
//! n items have weighs 1 / n². Among five items, 300 shared letters then weigh a fifth of 60 own ones.

use std::ops::Range;

use super::grams::GRAM;
use super::joined::Joined;

const FULL_WEIGHT: u32 = 1 << 16;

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
        }
        Self { sharers }
    }

    pub fn of(&self, letters: Range<usize>) -> u64 {
        self.sharers[letters].iter().map(|&sharers| u64::from(WEIGHTS[usize::from(sharers)])).sum()
    }
}
