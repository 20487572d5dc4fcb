//! The index from which neighbours are drawn.
//!
//! At a radius of 75 bits in 256, no index of fingerprints beats a scan. But neighbours share much of
//! their features' weight, and so some of their weighted min-hashes. The nodes are sorted by each
//! min-hash in turn, and paired with those next to them that have the same one.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use hashkit::mix;
use seen_core::memory::{self, prefetch};
use seen_core::parallel;

use super::nodes::Words;
use crate::index::distance;

/// Neighbours at the default radius share two min-hashes in five, so one pair in 3,500 shares none.
const TABLES: usize = 16;
/// Feature iteration moves two fingerprints closer by less than this many bits.
const DRIFT: u32 = 32;

/// In a table, all nodes together are paired with about this many later ones, within the bounds.
const REACH_IN_ALL: usize = 1 << 17;
const LEAST_REACH: usize = 2;
const MOST_REACH: usize = 64;

/// This many nodes lie between a prefetch and its use.
const AHEAD: usize = 24;

/// Multiplying by an odd number permutes the 32-bit integers, so each of these is a hash function.
const MULTIPLIERS: [u32; TABLES] = {
    let (mut multipliers, mut table) = ([0; TABLES], 0);
    while table < TABLES {
        multipliers[table] = mix(table as u64 + 1) as u32 | 1;
        table += 1;
    }
    multipliers
};

/// For each table, a number that names one of a node's features.
pub(super) type MinHashes = [u32; TABLES];

/// Returns a node's min-hashes.
///
/// Each feature draws a random number and divides it by its squared weight, which is its share in a
/// cosine. The least wins.
pub(super) fn min_hashes(features: &[u64], weights: &[i64]) -> MinHashes {
    let mut minima = [u32::MAX; TABLES];
    dispatch!(Level::new(), _ => for (&feature, &weight) in features.iter().zip(weights) {
        let scale = (weight as f32 * weight as f32).recip();
        for (minimum, multiplier) in minima.iter_mut().zip(MULTIPLIERS) {
            let random = (feature as u32).wrapping_mul(multiplier) >> 1;
            // Positive floats sort like their bits.
            *minimum = (*minimum).min((random.cast_signed() as f32 * scale).to_bits());
        }
    });
    minima
}

/// Returns, for each node in order, the nodes that may come within `radius` of it in some round.
///
/// In a large group those are a sample, which has at least `wanted` of them if that is 64 or fewer.
pub(super) fn find(
    min_hashes: &[MinHashes],
    fingerprints: &[Words],
    radius: u32,
    wanted: u32,
) -> Candidates {
    let reach = (REACH_IN_ALL / min_hashes.len().max(1))
        .max(wanted as usize)
        .clamp(LEAST_REACH, MOST_REACH);
    let pairs_in = |(): &mut (), &table: &usize| {
        // Among those with one min-hash, the next two put the most similar side by side.
        let key = |hashes: &MinHashes| {
            let later = |step: usize| mix(hashes[(table + step) % TABLES].into()) >> 48;
            u64::from(hashes[table]) << 32 | later(1) << 16 | later(2)
        };
        let mut sorted = Vec::from_iter(min_hashes.iter().map(key).zip(0u32..));
        sorted.sort_unstable();
        let mut pairs = Vec::new();
        dispatch!(Level::new(), _ => for (place, &(key, a)) in sorted.iter().enumerate() {
            if let Some(&(_, coming)) = sorted.get(place + reach + AHEAD) {
                prefetch(&fingerprints[coming as usize]);
            }
            for &(_, b) in sorted[place + 1..].iter().take(reach).take_while(|later| later.0 >> 32 == key >> 32) {
                if distance(&fingerprints[a as usize], &fingerprints[b as usize]) <= radius.saturating_add(DRIFT) {
                    pairs.push([a, b]);
                }
            }
        });
        pairs
    };

    Candidates::from_pairs(
        min_hashes.len(),
        &parallel::map(&Vec::from_iter(0..TABLES), || (), pairs_in),
    )
}

/// A list of other nodes for each node, in order.
pub(super) struct Candidates {
    others: Vec<u32>,
    lists: Vec<Range<usize>>,
}

impl Candidates {
    /// Lists each node of a pair for the other, by a counting sort.
    fn from_pairs(nodes: usize, tables: &[Vec<[u32; 2]>]) -> Self {
        let mut ends: Vec<usize> = memory::zeroed(nodes + 1);
        for pairs in tables {
            pairs.as_flattened().iter().for_each(|&node| ends[node as usize + 1] += 1);
        }
        (1..=nodes).for_each(|node| ends[node] += ends[node - 1]);
        let mut others: Vec<u32> = memory::zeroed(ends[nodes]);
        for pairs in tables {
            for (place, &[a, b]) in pairs.iter().enumerate() {
                for &coming in pairs.get(place + AHEAD).into_iter().flatten() {
                    memory::prefetch_for_writing(
                        others.as_ptr().wrapping_add(ends[coming as usize]),
                    );
                }
                for (node, other) in [(a as usize, b), (b as usize, a)] {
                    others[ends[node]] = other;
                    ends[node] += 1;
                }
            }
        }

        // A pair that several tables found is listed once.
        let (mut start, mut kept, mut lists) = (0, 0, memory::with_capacity(nodes));
        for &end in &ends[..nodes] {
            others[start..end].sort_unstable();
            let first = kept;
            for place in start..end {
                if kept == first || others[kept - 1] != others[place] {
                    others[kept] = others[place];
                    kept += 1;
                }
            }
            lists.push(first..kept);
            start = end;
        }
        others.truncate(kept);
        others.shrink_to_fit();
        Self { others, lists }
    }

    /// Returns the number of places in all lists together.
    pub fn len(&self) -> usize {
        self.others.len()
    }

    /// Returns a node's candidates, each with its place.
    #[inline(always)]
    pub fn of(&self, node: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.lists[node].clone().map(|place| (place, self.others[place] as usize))
    }

    /// Returns the place of one of a node's candidates.
    pub fn place(&self, node: usize, candidate: usize) -> usize {
        let list = self.lists[node].clone();
        list.start + self.others[list].partition_point(|&other| (other as usize) < candidate)
    }
}
