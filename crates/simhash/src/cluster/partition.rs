//! One round of clustering: from links to clusters.
//!
//! ```text
//! call a text a core if it has at least min_density links
//! put linked cores in one cluster
//! put each other text in the cluster of the best core that it is linked to, if there is one
//! ```

use std::cmp::Reverse;

use seen_core::parallel;

use super::links::{Graph, Link};
use super::nodes::Words;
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
    /// The least node of each node's cluster.
    pub clusters: Vec<u32>,
    /// This is false for a node that is no core and joins none. Its texts each stay alone.
    pub is_placed: Vec<bool>,
    pub densities: Vec<u32>,
    pub similarities: Vec<f32>,
}

pub(super) fn partition(graph: &Graph<'_>, fingerprints: &[Words], min_density: u32) -> Partition {
    let nodes = graph.nodes;
    let (densities, similarities) = parallel::unzip_indices(
        nodes.len(),
        || (),
        |(), node| {
            // The texts of one node are linked to each other with a similarity of 1.
            let among_copies = (nodes[node].copies - 1, f32::from(nodes[node].copies > 1));
            graph.links(node).fold(among_copies, |(density, best), link| {
                (density + nodes[link.to].copies, best.max(link.similarity))
            })
        },
    );
    let is_core = |node: usize| densities[node] >= min_density;

    let mut sets = UnionFind { parents: (0..nodes.len()).collect() };
    let mut is_placed = Vec::from_fn(nodes.len(), is_core);
    for (node, is_placed) in is_placed.iter_mut().enumerate() {
        let to_cores = graph.links(node).filter(|link| is_core(link.to));
        if is_core(node) {
            // The other end of each link has it too.
            to_cores.take_while(|link| link.to < node).for_each(|link| sets.join(node, link.to));
            continue;
        }
        // Positive floats sort like their bits.
        let merit = |link: &Link| {
            let distance = distance(&fingerprints[node], &fingerprints[link.to]);
            (link.similarity.to_bits(), Reverse(distance), Reverse(link.to))
        };
        if let Some(best) = to_cores.max_by_key(merit) {
            sets.join(node, best.to);
            *is_placed = true;
        }
    }
    let clusters = (0..nodes.len()).map(|node| sets.find(node) as u32);
    Partition { clusters: clusters.collect(), is_placed, densities, similarities }
}
