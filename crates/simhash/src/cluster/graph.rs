//! Which texts are neighbours, and how many neighbours they share.
//!
//! Texts with equal fingerprints are one node, so a flood of copies costs nothing.

use std::ops::{ControlFlow, Range};

use fearless_simd::{Level, dispatch};

use crate::{Error, Fingerprint, Index, Scheme};

/// The most pairs of neighbours in a graph, which bounds its memory at about a gigabyte.
const MAX_PAIRS: u64 = 50_000_000;

/// The distinct fingerprints of some texts, with an edge between each two that are neighbours.
pub(super) struct Graph {
    /// The texts that have features, with each node's together and in order.
    texts: Vec<usize>,
    pub nodes: Vec<Node>,
}

/// A fingerprint, which stands for all the texts that have it.
pub(super) struct Node {
    pub fingerprint: Fingerprint,
    /// The place of the node's texts in [`Graph::texts`].
    span: Range<usize>,
    /// The indices of the neighbouring nodes, in order. A node is its own neighbour.
    pub neighbours: Vec<u32>,
}

/// One word of a sparse bit set, which lists only the words that are not zero.
#[derive(Clone, Copy)]
struct SparseWord {
    /// The index that the word would have in a dense bit set.
    index: usize,
    bits: u64,
}

impl Node {
    /// Returns the number of texts that have the node's fingerprint.
    pub fn len(&self) -> usize {
        self.span.len()
    }
}

impl Graph {
    /// Builds the graph in which fingerprints within `radius` are neighbours.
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

    /// Returns the indices of a node's texts, in order.
    pub fn texts_of(&self, node: usize) -> &[usize] {
        &self.texts[self.nodes[node].span.clone()]
    }

    /// Returns a node's neighbouring texts, as a sparse bit set of their places in `self.texts`.
    fn neighbour_set(&self, node: &Node) -> Vec<SparseWord> {
        let mut words: Vec<SparseWord> = Vec::new();
        let span_of = |&other: &u32| self.nodes[other as usize].span.clone();
        for position in node.neighbours.iter().flat_map(span_of) {
            let (index, bit) = (position / 64, 1 << (position % 64));
            match words.last_mut() {
                Some(word) if word.index == index => word.bits |= bit,
                _ => words.push(SparseWord { index, bits: bit }),
            }
        }
        words
    }

    /// Calls `visit` for each two neighbouring nodes, with the overlap of their neighbouring texts.
    ///
    /// ```text
    /// for each node a, and each of its neighbours b < a:
    ///     A, B = the texts that neighbour a, and those that neighbour b
    ///     visit(a, b, |A ∩ B|, max(|A|, |B|))
    /// ```
    pub fn for_each_overlap(&self, mut visit: impl FnMut(usize, usize, u32, u32)) {
        let sets = Vec::from_iter(self.nodes.iter().map(|node| self.neighbour_set(node)));
        let sizes = Vec::from_iter(
            sets.iter().map(|set| set.iter().map(|word| word.bits.count_ones()).sum::<u32>()),
        );
        // Each node's set is spread out here in turn, for its neighbours' sets to be looked up in.
        let mut dense = vec![0; self.texts.len().div_ceil(64)];
        dispatch!(Level::new(), _ => for (a, node) in self.nodes.iter().enumerate() {
            sets[a].iter().for_each(|word| dense[word.index] = word.bits);
            for b in node.neighbours.iter().map(|&b| b as usize).take_while(|&b| b < a) {
                let mut shared = 0;
                for word in &sets[b] {
                    shared += (dense[word.index] & word.bits).count_ones();
                }
                visit(a, b, shared, sizes[a].max(sizes[b]));
            }
            sets[a].iter().for_each(|word| dense[word.index] = 0);
        });
    }
}
