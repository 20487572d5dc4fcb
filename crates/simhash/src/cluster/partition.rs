//! One round of clustering: from neighbours to links, and from links to clusters.

use std::cmp::Reverse;

use super::graph::Graph;
use super::{Clustering, Linkage};
use crate::index::distance;

/// Disjoint sets, each named by its smallest member.
struct Sets(Vec<usize>);

impl Sets {
    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}

pub(super) fn partition(
    graph: &Graph,
    texts: usize,
    linkage: Linkage,
    min_density: u32,
) -> Clustering {
    let nodes = &graph.nodes;
    let mut links = Vec::new();
    graph.for_each_overlap(|a, b, shared, of| {
        if linkage == Linkage::ConnectedComponents || shared > of / 2 {
            links.push((a as u32, b as u32, shared as f32 / of as f32));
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

    let mut sets = Sets((0..texts).collect());
    let first = |node| graph.texts_of(node)[0];
    let mut anchors = vec![None; nodes.len()];
    for (node, core, similarity) in both_ways().filter(|&(_, other, _)| is_core(other)) {
        if is_core(node) {
            sets.join(first(node), first(core));
        } else {
            let distance = distance(&nodes[node].fingerprint.words, &nodes[core].fingerprint.words);
            // Positive floats sort like their bits.
            anchors[node] = anchors[node].max(Some((
                similarity.to_bits(),
                Reverse(distance),
                Reverse(first(core)),
            )));
        }
    }

    let mut clustering = Clustering {
        labels: Vec::new(),
        densities: vec![0; texts],
        similarities: vec![0.0; texts],
        rounds: 1,
        converged: false,
    };
    for (node, anchor) in anchors.into_iter().enumerate() {
        let anchor =
            if is_core(node) { Some(first(node)) } else { anchor.map(|(.., Reverse(text))| text) };
        for &text in graph.texts_of(node) {
            sets.join(text, anchor.unwrap_or(text));
            (clustering.densities[text], clustering.similarities[text]) =
                (densities[node], similarities[node]);
        }
    }
    clustering.labels = (0..texts).map(|text| sets.find(text)).collect();
    clustering
}
