//! The score: the cosine of two texts' sets of features, which are their tokens and pairs of tokens.

use seen_text::{Distinct, Token};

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
}

/// Counts features, in buffers that are kept from one pair of texts to the next.
#[derive(Default)]
pub(crate) struct Scorer {
    distinct: Distinct,
    features: [Vec<u64>; 2],
}

impl Scorer {
    pub fn overlap(&mut self, texts: [&[Token]; 2]) -> Overlap {
        for (tokens, features) in texts.iter().zip(&mut self.features) {
            features.clear();
            features.extend(tokens.iter().map(|token| token.to_bits()));
            features.extend(tokens.windows(2).map(|pair| hash_pair(pair[0], pair[1])));
            self.distinct.retain(features);
        }
        let features = self.features.each_ref().map(Vec::len);
        let [union, second] = &mut self.features;
        union.append(second);
        self.distinct.retain(union);
        Overlap { features, shared: features[0] + features[1] - union.len() }
    }
}

/// Tokens are well mixed already, so a pair only has to depend on their order.
#[inline]
pub(super) fn hash_pair(first: Token, second: Token) -> u64 {
    first.to_bits().rotate_left(17).wrapping_add(second.to_bits())
}
