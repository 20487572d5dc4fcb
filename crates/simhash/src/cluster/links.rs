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

use fearless_simd::{Level, dispatch};
use seen_core::parallel;

use super::Linkage;
use super::nodes::{Node, Words};
use crate::index::distance;

/// A share is measured on at most this many of a node's neighbours.
const MOST_WITNESSES: usize = 128;

/// A neighbour of some node, and the share of neighbours that the two have in common.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub to: u32,
    pub similarity: f32,
}

/// Returns each node's links, in order.
pub(super) fn find(
    nodes: &[Node],
    fingerprints: &[Words],
    candidates: &[Vec<u32>],
    radius: u32,
    linkage: Linkage,
) -> Vec<Vec<Link>> {
    let level = Level::new();
    let (one_sided, _) = parallel::unzip_indices(nodes.len(), Vec::new, |witnesses, node| {
        let is_near = |a: &Words, b: u32| distance(a, &fingerprints[b as usize]) <= radius;
        let mut neighbours = Vec::new();
        dispatch!(level, _ => for &to in &candidates[node] {
            if is_near(&fingerprints[node], to) {
                neighbours.push(Link { to, similarity: 0.0 });
            }
        });
        // A node is its own neighbour.
        let sample = neighbours.iter().step_by(neighbours.len() / MOST_WITNESSES + 1);
        let sample = sample.map(|link| link.to as usize).chain([node]);
        witnesses.clear();
        witnesses.extend(sample.map(|witness| (fingerprints[witness], nodes[witness].copies)));
        let all: u32 = witnesses.iter().map(|&(_, copies)| copies).sum();
        dispatch!(level, _ => for link in &mut neighbours {
            let mut near = 0;
            for (witness, copies) in witnesses.iter() {
                near += copies * u32::from(is_near(witness, link.to));
            }
            link.similarity = near as f32 / all as f32;
        });
        (neighbours, ())
    });

    let both_sides = |(): &mut (), node: usize| {
        let links = one_sided[node].iter().map(|&Link { to, similarity }| {
            let theirs: &[Link] = &one_sided[to as usize];
            let back = theirs[theirs.partition_point(|link| (link.to as usize) < node)];
            Link { to, similarity: similarity.min(back.similarity) }
        });
        let is_linked =
            |link: &Link| linkage == Linkage::ConnectedComponents || link.similarity > 0.5;
        (links.filter(is_linked).collect(), ())
    };
    parallel::unzip_indices(nodes.len(), || (), both_sides).0
}
