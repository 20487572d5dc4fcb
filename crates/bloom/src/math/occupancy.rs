//! What the number of set bits says about the number of keys.

use super::{any_of, none_of};

/// A normal tail beyond this many standard deviations is 4e-11. The fill's upper tail is about as
/// light or lighter, so this leaves room under the promised 1e-9.
const OVERFULL_DEVIATIONS: f64 = 6.5;

/// A filter seen as independent, equal sections whose bits are hit at random.
pub(crate) struct Occupancy {
    pub sections: f64,
    pub section_bits: f64,
    /// Independent throws that one key makes into each section.
    pub throws: f64,
    /// The chance that one throw sets a given bit.
    pub hit: f64,
    /// For each bit: how many others one throw can set with it, and the chance of both.
    pub together: [(f64, f64); 7],
}

impl Occupancy {
    /// The number of distinct keys that is expected to set `ones` bits.
    pub fn estimated_count(&self, ones: u64) -> u64 {
        let bits = self.sections * self.section_bits;
        // Half a clear bit keeps the estimate for a full filter finite.
        let fill = (ones as f64).min(bits - 0.5) / bits;
        let keys = libm::log1p(-fill) / libm::log1p(-self.hit) / self.throws;
        (libm::round(keys) as u64).max(ones.min(1))
    }

    /// Whether `capacity` keys would set `ones` bits with a chance under 1e-9.
    pub fn is_overfull(&self, ones: u64, capacity: u64) -> bool {
        let throws = capacity as f64 * self.throws;
        let (set, clear) = (any_of(throws, self.hit), none_of(throws, self.hit));
        let covariance = |both: f64| {
            let excess = (both - self.hit * self.hit) / ((1.0 - self.hit) * (1.0 - self.hit));
            clear * clear * libm::expm1(throws * libm::log1p(excess.max(-1.0)))
        };
        let apart = self.section_bits - 1.0 - self.together.iter().map(|pair| pair.0).sum::<f64>();
        let pairs = self.together.iter().map(|&(others, both)| others * covariance(both));
        let variance_per_bit = set * clear + apart * covariance(0.0) + pairs.sum::<f64>();
        let bits = self.sections * self.section_bits;
        let deviation = libm::sqrt((bits * variance_per_bit).max(0.0));
        // Whole bits: tiny filters take so few values that the normal curve misses by up to one.
        ones as f64 > bits * set + OVERFULL_DEVIATIONS * deviation + 1.0
    }
}
