//! One round of clustering: from neighbours to links, and from links to clusters.
//!
//! ```text
//! link each two neighbours that the linkage accepts
//! call a text a core if it has at least min_density links
//! put linked cores in one cluster
//! put each other text in the cluster of the best core that it is linked to, if there is one
//! ```

use std::cmp::Reverse;

use super::graph::Graph;
use super::{Clustering, Linkage};
use crate::index::distance;

/// Disjoint sets of texts, each named by its smallest member.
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

/// A core that a text could join. The best is the greatest, by these fields in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of the link's similarity. Positive floats sort like their bits.
    similarity_bits: u32,
    distance: Reverse<u32>,
    first_text: Reverse<usize>,
}

/// Returns the clusters of one round. Texts that are not in the graph stay alone.
pub(super) fn partition(
    graph: &Graph,
    text_count: usize,
    linkage: Linkage,
    min_density: u32,
) -> Clustering {
    let nodes = &graph.nodes;
    let mut links = Vec::new();
    graph.for_each_overlap(|a, b, shared, larger| {
        if linkage == Linkage::ConnectedComponents || shared > larger / 2 {
            links.push((a as u32, b as u32, shared as f32 / larger as f32));
        }
    });
    let both_ways = || {
        links.iter().flat_map(|&(a, b, similarity)| {
            [(a, b), (b, a)].map(|(a, b)| (a as usize, b as usize, similarity))
        })
    };

    // Texts of one node are linked to each other with a similarity of 1.
    let mut densities = Vec::from_iter(nodes.iter().map(|node| node.len() as u32 - 1));
    let mut similarities = Vec::from_iter(nodes.iter().map(|node| f32::from(node.len() > 1)));
    for (node, other, similarity) in both_ways() {
        densities[node] += nodes[other].len() as u32;
        similarities[node] = similarities[node].max(similarity);
    }
    let is_core = |node: usize| densities[node] >= min_density;

    let mut sets = UnionFind { parents: (0..text_count).collect() };
    let first_text = |node| graph.texts_of(node)[0];
    let mut best_cores = vec![None; nodes.len()];
    for (node, core, similarity) in both_ways().filter(|&(_, other, _)| is_core(other)) {
        if is_core(node) {
            sets.join(first_text(node), first_text(core));
        } else {
            let distance = distance(&nodes[node].fingerprint.words, &nodes[core].fingerprint.words);
            let candidate = Candidate {
                similarity_bits: similarity.to_bits(),
                distance: Reverse(distance),
                first_text: Reverse(first_text(core)),
            };
            best_cores[node] = best_cores[node].max(Some(candidate));
        }
    }

    let mut clustering = Clustering {
        labels: Vec::new(),
        densities: vec![0; text_count],
        similarities: vec![0.0; text_count],
        rounds: 1,
        converged: false,
    };
    for (node, best_core) in best_cores.into_iter().enumerate() {
        let anchor = if is_core(node) {
            Some(first_text(node))
        } else {
            best_core.map(|core| core.first_text.0)
        };
        for &text in graph.texts_of(node) {
            sets.join(text, anchor.unwrap_or(text));
            clustering.densities[text] = densities[node];
            clustering.similarities[text] = similarities[node];
        }
    }
    clustering.labels = (0..text_count).map(|text| sets.find(text)).collect();
    clustering
}
