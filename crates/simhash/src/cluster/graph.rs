//! Which texts are neighbours, and how many neighbours they share.
//!
//! Texts with equal fingerprints are one node, so a flood of copies costs nothing.

use std::ops::{ControlFlow, Range};

use fearless_simd::{Level, dispatch};

use crate::{Error, Fingerprint, Index, Scheme};

/// Bounds the memory at about a gigabyte.
const MAX_PAIRS: u64 = 50_000_000;

pub(super) struct Graph {
    /// The texts that have features, with each node's together and in order.
    texts: Vec<usize>,
    pub nodes: Vec<Node>,
}

pub(super) struct Node {
    pub fingerprint: Fingerprint,
    /// Its place in `texts`.
    span: Range<usize>,
    /// Itself included, in order.
    pub neighbours: Vec<u32>,
}

impl Node {
    pub fn len(&self) -> usize {
        self.span.len()
    }
}

impl Graph {
    pub fn new(fingerprints: &[Fingerprint], scheme: Scheme, radius: u32) -> Result<Self, Error> {
        let mut texts =
            Vec::from_iter((0..fingerprints.len()).filter(|&text| fingerprints[text].has_features));
        texts.sort_by_key(|&text| fingerprints[text]);
        let mut nodes: Vec<Node> = Vec::new();
        for equal in texts.chunk_by(|&a, &b| fingerprints[a] == fingerprints[b]) {
            let start = nodes.last().map_or(0, |node| node.span.end);
            let (span, neighbours) = (start..start + equal.len(), vec![nodes.len() as u32]);
            nodes.push(Node { fingerprint: fingerprints[equal[0]], span, neighbours });
        }

        let mut index = Index::new(scheme, radius);
        index.insert_many((0..).zip(nodes.iter().map(|node| node.fingerprint)))?;
        let mut pairs = 0;
        index.for_each_pair(radius, |pair| {
            let [a, b] = pair.ids;
            nodes[a as usize].neighbours.push(b as u32);
            nodes[b as usize].neighbours.push(a as u32);
            pairs += 1;
            if pairs > MAX_PAIRS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if pairs > MAX_PAIRS {
            return Err(Error::TooMany {
                what: "pairs of neighbours to cluster",
                limit: MAX_PAIRS,
            });
        }
        nodes.iter_mut().for_each(|node| node.neighbours.sort_unstable());
        Ok(Self { texts, nodes })
    }

    pub fn texts_of(&self, node: usize) -> &[usize] {
        &self.texts[self.nodes[node].span.clone()]
    }

    /// A node's neighbouring texts, as the words of a bit set that are not zero, with their places.
    fn neighbour_set(&self, node: &Node) -> Vec<(usize, u64)> {
        let mut words: Vec<(usize, u64)> = Vec::new();
        for position in
            node.neighbours.iter().flat_map(|&other| self.nodes[other as usize].span.clone())
        {
            match words.last_mut() {
                Some((place, word)) if *place == position / 64 => *word |= 1 << (position % 64),
                _ => words.push((position / 64, 1 << (position % 64))),
            }
        }
        words
    }

    /// Visits each two neighbouring nodes, with the number of neighbouring texts that they share
    /// and the number that the one with more has.
    pub fn for_each_overlap(&self, mut visit: impl FnMut(usize, usize, u32, u32)) {
        let sets = Vec::from_iter(self.nodes.iter().map(|node| self.neighbour_set(node)));
        let sizes = Vec::from_iter(
            sets.iter().map(|set| set.iter().map(|(_, word)| word.count_ones()).sum::<u32>()),
        );
        let mut dense = vec![0; self.texts.len().div_ceil(64)];
        dispatch!(Level::new(), _ => for (a, node) in self.nodes.iter().enumerate() {
            sets[a].iter().for_each(|&(place, word)| dense[place] = word);
            for b in node.neighbours.iter().map(|&b| b as usize).take_while(|&b| b < a) {
                let mut shared = 0;
                for &(place, word) in &sets[b] {
                    shared += (dense[place] & word).count_ones();
                }
                visit(a, b, shared, sizes[a].max(sizes[b]));
            }
            sets[a].iter().for_each(|&(place, _)| dense[place] = 0);
        });
    }
}
