//! What the number of set bits says about the number of keys.

use super::lanes::LANES;
use super::{any_of, none_of};

/// The number of standard deviations above its mean at which a fill counts as overfull.
///
/// A normal tail beyond it is 4e-11. The fill's upper tail is about as light or lighter, so this
/// leaves room under the promised 1e-9.
const OVERFULL_DEVIATIONS: f64 = 6.5;

/// A model of a filter as equal, independent sections whose bits are set by random draws.
///
/// In a classic filter a draw sets one bit. In a blocked one it sets several bits of one line.
pub(crate) struct Occupancy {
    pub sections: f64,
    pub section_bits: f64,
    /// The number of independent draws that one key makes in each section.
    pub draws_per_key: f64,
    /// The chance that one draw sets a given bit.
    pub bit_chance: f64,
    /// The bits that one draw can set along with a given bit, grouped by the other lane they are
    /// in.
    pub correlated: [CorrelatedBits; LANES - 1],
}

/// A group of bits, each of which one draw may set together with a given bit.
#[derive(Clone, Copy, Default)]
pub(crate) struct CorrelatedBits {
    /// The number of bits in the group.
    pub count: f64,
    /// The chance that one draw sets both the given bit and a particular bit of the group.
    pub joint_chance: f64,
}

impl Occupancy {
    /// Returns the number of distinct keys that is expected to set `ones` bits.
    ///
    /// Each draw leaves a bit clear with the same chance, so the share of clear bits tells how many
    /// draws there were:
    ///
    /// ```text
    /// 1 − fill = (1 − bit_chance)^(keys · draws_per_key)
    /// ```
    pub fn estimated_count(&self, ones: u64) -> u64 {
        let bits = self.sections * self.section_bits;
        // Half a clear bit keeps the estimate for a full filter finite.
        let fill = (ones as f64).min(bits - 0.5) / bits;
        let keys = libm::log1p(-fill) / libm::log1p(-self.bit_chance) / self.draws_per_key;
        (libm::round(keys) as u64).max(ones.min(1))
    }

    /// Returns whether `capacity` keys would set `ones` bits with a chance under 1e-9.
    ///
    /// The number of set bits is nearly normal, so its mean and variance decide. Take t draws,
    /// each of which sets a given bit with chance p, and a given pair of bits with chance q:
    ///
    /// ```text
    /// clear         = (1 − p)^t
    /// covariance(q) = clear² · ((1 + (q − p²)/(1 − p)²)^t − 1)
    /// mean          = bits · (1 − clear)
    /// variance      = bits · (clear · (1 − clear) + Σ over other bits of covariance(q))
    /// ```
    pub fn is_overfull(&self, ones: u64, capacity: u64) -> bool {
        let (draws, p) = (capacity as f64 * self.draws_per_key, self.bit_chance);
        let (set, clear) = (any_of(draws, p), none_of(draws, p));
        let covariance = |joint_chance: f64| {
            let excess = (joint_chance - p * p) / ((1.0 - p) * (1.0 - p));
            clear * clear * libm::expm1(draws * libm::log1p(excess.max(-1.0)))
        };

        let groups = || self.correlated.iter();
        let correlated_bits: f64 = groups().map(|group| group.count).sum();
        let correlated_covariance: f64 =
            groups().map(|group| group.count * covariance(group.joint_chance)).sum();
        // No draw sets one of the remaining bits together with the given one.
        let exclusive_bits = self.section_bits - 1.0 - correlated_bits;
        let variance_per_bit =
            set * clear + exclusive_bits * covariance(0.0) + correlated_covariance;

        let bits = self.sections * self.section_bits;
        let deviation = libm::sqrt((bits * variance_per_bit).max(0.0));
        // One bit is added because tiny filters take so few values that the normal curve misses by
        // up to one.
        ones as f64 > bits * set + OVERFULL_DEVIATIONS * deviation + 1.0
    }
}
