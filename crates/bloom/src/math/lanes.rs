//! The false-positive rate of blocks of eight lanes.
//!
//! A key picks one of B blocks, then `used` lanes in a row from a random start, then one bit in
//! each. Take any subset S of a probe's bits, and let a(S) be the chance that a key in the same
//! block sets none of them. Each of n keys spares S with chance 1 − (1 − a(S))/B, so by inclusion
//! and exclusion the probe passes with chance
//!
//! ```text
//! Σ over S of (−1)^|S| · (1 − (1 − a(S))/B)^n
//! ```
//!
//! That is exact for every n and B, uneven block loads included.

use super::{hash_floor, none_of};

pub(crate) const LANES: usize = 8;

/// More than the sum's terms, which reach 70 and cancel, can lose to rounding.
const ROUNDING: f64 = 1e-13;

/// The lanes that a key uses, a bit for each.
pub(crate) const fn window(used: u32, start: u32) -> u8 {
    (u8::MAX >> (LANES as u32 - used)).rotate_left(start)
}

/// The expected rate of `blocks` blocks that hold `keys` keys, each placed by a 64-bit hash.
pub(crate) fn rate(keys: u64, blocks: u64, lane_bits: u32, used: u32) -> f64 {
    let mut spares = [1.0; LANES + 1];
    for lanes in 1..=LANES {
        spares[lanes] = spares[lanes - 1] * (1.0 - 1.0 / f64::from(lane_bits));
    }
    let term = |size: u32, spared: f64| {
        let sign = if size.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * none_of(keys as f64, (1.0 - spared) / blocks as f64)
    };
    let sum: f64 = if used == LANES as u32 {
        // Every key meets all of S, so only the size of S matters.
        const SUBSETS: [f64; LANES + 1] = [1., 8., 28., 56., 70., 56., 28., 8., 1.];
        (0..=LANES).map(|size| SUBSETS[size] * term(size as u32, spares[size])).sum()
    } else {
        let spared = |subset: u8| {
            let met = (0..LANES as u32).map(|start| (subset & window(used, start)).count_ones());
            met.map(|lanes| spares[lanes as usize]).sum::<f64>() / LANES as f64
        };
        (0..=window(used, 0)).map(|subset| term(subset.count_ones(), spared(subset))).sum()
    };
    if keys == 0 { 0.0 } else { (sum + ROUNDING + hash_floor(keys, 64)).min(1.0) }
}
