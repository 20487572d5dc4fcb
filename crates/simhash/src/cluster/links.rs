//! Which nodes are neighbours, and how many neighbours they share.
//!
//! With A and B the texts that neighbour a and b, the two have this in common:
//!
//! ```text
//! |A ∩ B| / max(|A|, |B|) = min(the share of A that neighbours b, the share of B that neighbours a)
//! ```
//!
//! Each share is measured on the fingerprints themselves. So it is right on average even where only a
//! sample of a node's neighbours is known.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{Level, dispatch};
use fixedbitset::FixedBitSet;
use seen_core::memory::{self, prefetch};
use seen_core::parallel;

use super::Linkage;
use super::candidates::Candidates;
use super::nodes::{Node, Words};
use crate::index::distance;

/// A share is measured on at most this many of a node's neighbours.
const MOST_WITNESSES: usize = 128;

/// A neighbour of some node, and the share of neighbours that the two have in common.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub to: usize,
    pub similarity: f32,
}

/// A share for each place of the candidates' lists, which threads set apart. It is 0 where there is none.
struct Shares(Vec<AtomicU32>);

impl Shares {
    fn new(len: usize) -> Self {
        let mut shares = memory::with_capacity(len);
        shares.resize_with(len, AtomicU32::default);
        Self(shares)
    }

    #[inline(always)]
    fn get(&self, place: usize) -> f32 {
        f32::from_bits(self.0[place].load(Relaxed))
    }

    #[inline(always)]
    fn set(&self, place: usize, share: f32) {
        self.0[place].store(share.to_bits(), Relaxed);
    }
}

/// The links of all nodes. Late rounds move few fingerprints, so only what those touch is redone.
pub(super) struct Graph<'a> {
    pub nodes: &'a [Node<'a>],
    candidates: Candidates,
    radius: u32,
    /// Two neighbours are linked if they have more than this share in common.
    least_share: f32,
    /// The share of a node's neighbours that each of its neighbours has too.
    one_sided: Shares,
    similarities: Shares,
}

impl<'a> Graph<'a> {
    /// Creates a graph without links.
    pub fn new(
        nodes: &'a [Node<'a>],
        candidates: Candidates,
        radius: u32,
        linkage: Linkage,
    ) -> Self {
        let [one_sided, similarities] = [(); 2].map(|()| Shares::new(candidates.len()));
        let least_share = match linkage {
            Linkage::SharedNeighbours => 0.5,
            Linkage::ConnectedComponents => 0.0,
        };
        Self { nodes, candidates, radius, least_share, one_sided, similarities }
    }

    /// Returns a node's links, in order.
    pub fn links(&self, node: usize) -> impl Iterator<Item = Link> {
        let link = |(place, to)| Link { to, similarity: self.similarities.get(place) };
        self.candidates.of(node).map(link).filter(|link| link.similarity > self.least_share)
    }

    /// Brings the links up to date, after the fingerprints of some nodes have `moved`.
    pub fn update(&mut self, fingerprints: &[Words], moved: &[usize]) {
        let stale = self.with_candidates(moved);
        parallel::map(&stale, Vec::new, |witnesses, &node| {
            self.measure(node, fingerprints, witnesses);
        });
        parallel::map(&self.with_candidates(&stale), || (), |(), &node| self.compare_sides(node));
    }

    /// Returns some nodes and their candidates, in order and once each.
    fn with_candidates(&self, nodes: &[usize]) -> Vec<usize> {
        let mut all = FixedBitSet::with_capacity(self.nodes.len());
        for &node in nodes {
            all.insert(node);
            self.candidates.of(node).for_each(|(_, other)| all.insert(other));
        }
        all.into_ones().collect()
    }

    /// Sets a node's one-sided shares.
    fn measure(&self, node: usize, fingerprints: &[Words], witnesses: &mut Vec<(Words, u32)>) {
        let candidates = self.candidates.of(node);
        for (_, other) in candidates.clone() {
            prefetch(&fingerprints[other]);
            prefetch(&self.nodes[other].copies);
        }
        let is_near = |a: &Words, b: usize| distance(a, &fingerprints[b]) <= self.radius;
        let witness = |node: usize| (fingerprints[node], self.nodes[node].copies);
        dispatch!(Level::new(), _ => {
            // A node is its own neighbour.
            witnesses.clear();
            witnesses.push(witness(node));
            for (_, other) in candidates.clone() {
                if is_near(&fingerprints[node], other) {
                    witnesses.push(witness(other));
                }
            }
            if witnesses.len() > MOST_WITNESSES {
                let step = witnesses.len().div_ceil(MOST_WITNESSES);
                *witnesses = witnesses.iter().copied().step_by(step).collect();
            }
            let all: u32 = witnesses.iter().map(|&(_, copies)| copies).sum();
            for (place, other) in candidates {
                let mut near = 0;
                if is_near(&fingerprints[node], other) {
                    for (witness, copies) in witnesses.iter() {
                        near += copies * u32::from(is_near(witness, other));
                    }
                }
                self.one_sided.set(place, near as f32 / all as f32);
            }
        });
    }

    /// Sets a node's similarities, from the one-sided shares.
    fn compare_sides(&self, node: usize) {
        for (place, other) in self.candidates.of(node) {
            let (ours, theirs) = (self.one_sided.get(place), || {
                self.one_sided.get(self.candidates.place(other, node))
            });
            self.similarities
                .set(place, if ours > self.least_share { ours.min(theirs()) } else { 0.0 });
        }
    }
}
