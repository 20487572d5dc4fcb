//! The false-positive rate of blocks of eight lanes.
//!
//! A key picks one of B blocks, then `used` lanes in a row from a random start, then one bit in
//! each. Take any subset S of a probe's bits, and let a(S) be the chance that a key in the same
//! block sets none of them. A key in another block leaves S clear too, and the n keys are
//! independent, so by inclusion and exclusion the probe passes with chance
//!
//! ```text
//! Σ over S of (−1)^|S| · (1 − (1 − a(S))/B)^n
//! ```
//!
//! That is exact for every n and B, uneven block loads included.

use super::{collision_chance, none_of};

/// The number of lanes in a block. A key sets at most one bit in each.
pub(crate) const LANES: usize = 8;

/// A margin above what rounding can take from the sum, whose terms reach 70 and cancel.
const ROUNDING: f64 = 1e-13;

/// Returns a bit for each of `used` lanes in a row from `start`, wrapping round the block.
///
/// For example, three lanes from lane 6 are `0b1100_0001`.
pub(crate) const fn window(used: u32, start: u32) -> u8 {
    (u8::MAX >> (LANES as u32 - used)).rotate_left(start)
}

/// Returns the expected rate of `blocks` blocks that hold `keys` keys, each placed by a 64-bit
/// hash.
pub(crate) fn rate(keys: u64, blocks: u64, lane_bits: u32, used: u32) -> f64 {
    // Entry i is the chance that a key misses one given bit in each of i lanes that it uses.
    let mut misses_all = [1.0; LANES + 1];
    for lanes in 1..=LANES {
        misses_all[lanes] = misses_all[lanes - 1] * (1.0 - 1.0 / f64::from(lane_bits));
    }
    let term = |size: u32, left_clear: f64| {
        let sign = if size.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * none_of(keys as f64, (1.0 - left_clear) / blocks as f64)
    };
    let sum: f64 = if used == LANES as u32 {
        // Every key meets all of S, so only the size of S matters.
        const BINOMIALS: [f64; LANES + 1] = [1., 8., 28., 56., 70., 56., 28., 8., 1.];
        (0..=LANES).map(|size| BINOMIALS[size] * term(size as u32, misses_all[size])).sum()
    } else {
        // This is a(S), averaged over the lanes at which a key's window may start.
        let left_clear = |subset: u8| {
            let shared_lanes =
                (0..LANES as u32).map(|start| (subset & window(used, start)).count_ones());
            shared_lanes.map(|lanes| misses_all[lanes as usize]).sum::<f64>() / LANES as f64
        };
        (0..=window(used, 0)).map(|subset| term(subset.count_ones(), left_clear(subset))).sum()
    };
    if keys == 0 { 0.0 } else { (sum + ROUNDING + collision_chance(keys, 64)).min(1.0) }
}
