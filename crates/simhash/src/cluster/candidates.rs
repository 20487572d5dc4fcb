//! The index from which neighbours are drawn.
//!
//! At a radius of 75 bits in 256, no index of fingerprints beats a scan. But neighbours share much of
//! their features' weight, and so some of their weighted min-hashes. The nodes are sorted by each
//! min-hash in turn, and paired with those next to them that have the same one.

use hashkit::mix;
use seen_core::parallel;

use super::nodes::{Node, Words};
use crate::index::distance;

/// Neighbours at the default radius share two min-hashes in five, so one pair in 3,500 shares none.
const TABLES: usize = 16;
/// Feature iteration moves two fingerprints closer by less than this many bits.
const DRIFT: u32 = 32;

/// In a table, all nodes together are paired with about this many later ones, within the bounds.
const REACH_IN_ALL: usize = 1 << 17;
const LEAST_REACH: usize = 2;
const MOST_REACH: usize = 64;

/// Multiplying by an odd number permutes the 32-bit integers, so each of these is a hash function.
const MULTIPLIERS: [u32; TABLES] = {
    let (mut multipliers, mut table) = ([0; TABLES], 0);
    while table < TABLES {
        multipliers[table] = mix(table as u64 + 1) as u32 | 1;
        table += 1;
    }
    multipliers
};

/// Returns for each table a number that names one of the node's features.
///
/// Each feature draws a random number and divides it by its squared weight, which is its share in a
/// cosine. The least wins.
fn min_hashes(node: &Node) -> [u32; TABLES] {
    let mut minima = [u32::MAX; TABLES];
    for (&feature, &weight) in node.features.iter().zip(&node.weights) {
        let scale = (weight as f32 * weight as f32).recip();
        for (minimum, multiplier) in minima.iter_mut().zip(MULTIPLIERS) {
            let random = ((feature >> 32) as u32).wrapping_mul(multiplier) >> 1;
            // Positive floats sort like their bits.
            *minimum = (*minimum).min((random.cast_signed() as f32 * scale).to_bits());
        }
    }
    minima
}

/// Returns, for each node in order, the nodes that may come within `radius` of it in some round.
///
/// In a large group those are a sample, which has at least `wanted` of them if that is 64 or fewer.
pub(super) fn find(
    nodes: &[Node],
    fingerprints: &[Words],
    radius: u32,
    wanted: u32,
) -> Vec<Vec<u32>> {
    let reach =
        (REACH_IN_ALL / nodes.len().max(1)).max(wanted as usize).clamp(LEAST_REACH, MOST_REACH);
    let min_hashes = parallel::map(nodes, || (), |(), node| min_hashes(node));
    let pairs_in = |(): &mut (), &table: &usize| {
        // Among those with one min-hash, the next two put the most similar side by side.
        let key = |hashes: &[u32; TABLES]| {
            let later = |step: usize| mix(hashes[(table + step) % TABLES].into()) >> 48;
            u64::from(hashes[table]) << 32 | later(1) << 16 | later(2)
        };
        let mut sorted = Vec::from_iter(min_hashes.iter().map(key).zip(0u32..));
        sorted.sort_unstable();
        let mut pairs = Vec::new();
        for bucket in sorted.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            for (place, &(_, a)) in bucket.iter().enumerate() {
                let later = bucket[place + 1..].iter().take(reach).map(|&(_, b)| [a, b]);
                pairs.extend(later.filter(|&[a, b]| {
                    distance(&fingerprints[a as usize], &fingerprints[b as usize])
                        <= radius.saturating_add(DRIFT)
                }));
            }
        }
        pairs
    };

    let mut candidates = vec![Vec::new(); nodes.len()];
    let tables = Vec::from_iter(0..TABLES);
    for [a, b] in parallel::map(&tables, || (), pairs_in).into_iter().flatten() {
        candidates[a as usize].push(b);
        candidates[b as usize].push(a);
    }
    for others in &mut candidates {
        others.sort_unstable();
        others.dedup();
        others.shrink_to_fit();
    }
    candidates
}
