//! The score: the cosine of two texts' sets of features, which are their tokens and pairs of tokens.

use hashkit::Seed;
use seen_text::Token;

use super::Setting;
use crate::Rule;

/// A text of up to three tokens has fewer features than this, and so matches only its copies.
const LEAST_SHARED_FEATURES: usize = 6;
/// A text with fewer tokens than this cannot have that many features.
pub(crate) const LEAST_TOKENS: usize = LEAST_SHARED_FEATURES / 2 + 1;
/// A text with this many times the features of another is no version of it.
const SIZE_GAP: usize = 3;

/// How many distinct features two texts have, and how many of those they share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    pub features: [usize; 2],
    pub shared: usize,
}

impl Overlap {
    pub fn score(self) -> f32 {
        let [a, b] = self.features.map(|count| count as f64);
        (self.shared as f64 / (a * b).sqrt().max(1.0)) as f32
    }

    /// Returns why two texts that are no copies are not worth aligning, if their features show that.
    pub fn refusal(self, setting: Setting) -> Option<Rule> {
        let [a, b] = self.features;
        if matches!(setting, Setting::SameBytes | Setting::SameTokens) {
            Some(Rule::NotCopy)
        } else if self.score() < setting.threshold() {
            Some(Rule::LowScore)
        } else if self.shared < LEAST_SHARED_FEATURES {
            Some(Rule::TooShort)
        } else {
            (a.max(b) >= SIZE_GAP * a.min(b)).then_some(Rule::SizeGap)
        }
    }
}

/// Counts features, in a table that is kept from one pair of texts to the next. The table probes
/// linearly, and is written by hand because that is quicker than `hashbrown` here.
pub(crate) struct Scorer {
    /// Each slot is empty, or holds a feature whose two lowest bits say which texts have it.
    slots: Vec<u64>,
    /// This is random, so that no text can be written to pile up in one slot. No count depends on it.
    scatter: u64,
}

impl Default for Scorer {
    fn default() -> Self {
        Self { slots: Vec::new(), scatter: Seed::random().get() | 1 }
    }
}

impl Scorer {
    pub fn overlap(&mut self, texts: [&[Token]; 2]) -> Overlap {
        const OWNER_BITS: u64 = 0b11;
        /// A sparse table has few collisions, which the processor cannot predict. A large one
        /// misses the cache anyway.
        const SPARSE_UP_TO: usize = 1 << 14;

        let most_features = 2 * (texts[0].len() + texts[1].len());
        let room =
            if most_features <= SPARSE_UP_TO { 4 * most_features } else { most_features * 3 / 2 };
        let len = room.next_power_of_two().max(2);
        self.slots.clear();
        self.slots.resize(len, 0);
        let (slots, shift) = (&mut self.slots[..len], u64::BITS - len.ilog2());

        let mut overlap = Overlap { features: [0; 2], shared: 0 };
        for (side, tokens) in texts.into_iter().enumerate() {
            let owner = 1 << side;
            let mut insert = |feature: u64| {
                // These bits hold a token's kind. Its 61 bits of hash still tell it from others.
                let feature = feature & !OWNER_BITS;
                let mut slot = (feature.wrapping_mul(self.scatter) >> shift) as usize;
                // The minimum is zero if the slot is empty or has this feature, in one test.
                while slots[slot].min((slots[slot] ^ feature) & !OWNER_BITS) != 0 {
                    slot = (slot + 1) & (len - 1);
                }
                let owners = slots[slot] & OWNER_BITS;
                overlap.features[side] += usize::from(owners & owner == 0);
                overlap.shared += usize::from(owners == OWNER_BITS ^ owner);
                slots[slot] = feature | owners | owner;
            };
            tokens.iter().for_each(|token| insert(token.to_bits()));
            tokens.array_windows::<2>().for_each(|pair| insert(hash_run(pair)));
        }
        overlap
    }
}

/// Hashes a run of tokens. They are well mixed already, so it only has to depend on their order.
#[inline]
pub(super) fn hash_run<const LEN: usize>(run: &[Token; LEN]) -> u64 {
    run.iter().fold(0, |hash: u64, token| hash.rotate_left(17).wrapping_add(token.to_bits()))
}
