//! One round of clustering: from links to clusters.
//!
//! ```text
//! call a text a core if it has at least min_density links
//! put linked cores in one cluster
//! put each other text in the cluster of the best core that it is linked to, if there is one
//! ```

use std::cmp::Reverse;

use super::links::Link;
use super::nodes::{Node, Words};
use crate::index::distance;

/// Disjoint sets of nodes, each named by its smallest member.
struct UnionFind {
    parents: Vec<usize>,
}

impl UnionFind {
    /// Returns the smallest member of the set that has `member`.
    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            // Pointing at the grandparent halves the path for the next search.
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Merges the sets that have `a` and `b`.
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }
}

/// What one round says of each node.
pub(super) struct Partition {
    /// The least node of each node's cluster. The texts of a node without one each stay alone.
    pub clusters: Vec<Option<u32>>,
    pub densities: Vec<u32>,
    pub similarities: Vec<f32>,
}

pub(super) fn partition(
    nodes: &[Node],
    fingerprints: &[Words],
    links: &[Vec<Link>],
    min_density: u32,
) -> Partition {
    // The texts of one node are linked to each other with a similarity of 1.
    let (densities, similarities): (Vec<u32>, Vec<f32>) = (nodes.iter().zip(links))
        .map(|(node, links)| {
            let linked: u32 = links.iter().map(|link| nodes[link.to as usize].copies).sum();
            let best =
                links.iter().map(|link| link.similarity).fold(f32::from(node.copies > 1), f32::max);
            (node.copies - 1 + linked, best)
        })
        .unzip();
    let is_core = |node: usize| densities[node] >= min_density;

    let mut sets = UnionFind { parents: (0..nodes.len()).collect() };
    let mut is_placed = Vec::from_iter((0..nodes.len()).map(is_core));
    for (node, links) in links.iter().enumerate() {
        let to_cores = links.iter().filter(|link| is_core(link.to as usize));
        if is_core(node) {
            to_cores.for_each(|link| sets.join(node, link.to as usize));
            continue;
        }
        // Positive floats sort like their bits.
        let merit = |link: &&Link| {
            let distance = distance(&fingerprints[node], &fingerprints[link.to as usize]);
            (link.similarity.to_bits(), Reverse(distance), Reverse(link.to))
        };
        if let Some(best) = to_cores.max_by_key(merit) {
            sets.join(node, best.to as usize);
            is_placed[node] = true;
        }
    }
    let clusters = (0..nodes.len()).map(|node| is_placed[node].then(|| sets.find(node) as u32));
    Partition { clusters: clusters.collect(), densities, similarities }
}
