//! Shared-nearest-neighbour clustering of short texts, refined by feature iteration.

mod candidates;
mod features;
mod links;
mod nodes;
mod partition;

use std::mem::replace;

use seen_text::Extractor;

use crate::Error;
use features::{Piece, Weights};
use links::Graph;
use nodes::{Node, Words};
use partition::{Partition, partition};

/// The rule for when two neighbours are linked into one cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linkage {
    /// Two neighbours are linked if they have more than half their neighbours in common. This
    /// resists chains.
    #[default]
    SharedNeighbours,
    /// Two neighbours are always linked.
    ConnectedComponents,
}

/// Groups short texts without being told how many groups or neighbours there are.
///
/// Each text gets a 256-bit fingerprint of its IDF-weighted features. Texts closer than
/// `min_distance` are neighbours, and neighbours that share most of their neighbours are linked.
/// Linked texts form the clusters. Then the features that a cluster agrees on gain weight, and the
/// round repeats until nothing changes.
///
/// Neighbours are drawn from an index of the texts' features, so the time grows in step with their
/// number. To remove only the texts that say the same, see the `neardup` crate.
///
/// ```
/// let texts = ["今天的天气非常好，我们去公园散步吧", "股市大跌", "今天的天气非常好，我们去公园散散步吧"];
/// assert_eq!(simhash::Clusterer::new().cluster(&texts)?.labels(), [0, 1, 0]);
/// # Ok::<(), simhash::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Clusterer {
    min_distance: u32,
    min_density: u32,
    max_rounds: u32,
    linkage: Linkage,
}

impl Default for Clusterer {
    fn default() -> Self {
        Self { min_distance: 76, min_density: 1, max_rounds: 10, linkage: Linkage::default() }
    }
}

impl Clusterer {
    /// Creates a clusterer with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the distance that texts must be under to be neighbours, out of 256 bits. The default is
    /// 76.
    pub fn min_distance(self, min_distance: u32) -> Self {
        Self { min_distance, ..self }
    }

    /// Sets the number of links that a text needs to extend a cluster. A text with fewer can only
    /// join one. The default is 1. Links are sampled, so a number over 64 may not be reached.
    pub fn min_density(self, min_density: u32) -> Self {
        Self { min_density, ..self }
    }

    /// Sets the most rounds to run. The default is 10, and with 1 there is no feature iteration.
    pub fn max_rounds(self, max_rounds: u32) -> Self {
        Self { max_rounds, ..self }
    }

    /// Sets the rule for when neighbours are linked. The default is [`Linkage::SharedNeighbours`].
    pub fn linkage(self, linkage: Linkage) -> Self {
        Self { linkage, ..self }
    }

    /// Clusters texts by their words and pairs of words. A text without words stays alone.
    ///
    /// # Errors
    /// Fails if `min_distance` or `max_rounds` is 0, or if there are 2^32 texts or more.
    pub fn cluster(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Clustering, Error> {
        self.iterate(&Piece::from_texts(texts))
    }

    /// Clusters texts that you have cut into tokens.
    ///
    /// # Errors
    /// Fails if `min_distance` or `max_rounds` is 0, or if there are 2^32 texts or more.
    pub fn cluster_tokens(
        &self,
        texts: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    ) -> Result<Clustering, Error> {
        let (mut extractor, mut piece) = (Extractor::default(), Piece::default());
        for tokens in texts {
            extractor.adopt(tokens.into_iter());
            piece.push(&mut extractor);
        }
        self.iterate(&[piece])
    }

    /// Runs rounds until the clusters stop changing or the limit is reached.
    fn iterate(&self, pieces: &[Piece]) -> Result<Clustering, Error> {
        Error::check(self.min_distance > 0, "minimum distance", "at least 1", 0)?;
        Error::check(self.max_rounds > 0, "number of rounds", "at least 1", 0)?;
        let (texts, radius) =
            (Vec::from_iter(pieces.iter().flat_map(Piece::texts)), self.min_distance - 1);
        let ((nodes, node_of_text), idf) = (nodes::gather(&texts)?, Weights::count(&texts));
        let (mut fingerprints, min_hashes) = nodes::sketch(&nodes, &idf);
        let candidates = candidates::find(&min_hashes, &fingerprints, radius, self.min_density);
        let mut graph = Graph::new(&nodes, candidates, radius, self.linkage);
        graph.update(&fingerprints, &Vec::from_iter(0..nodes.len()));
        let mut latest = partition(&graph, &fingerprints, self.min_density);

        // These are the clusters that the fingerprints are drawn towards. At first each node is one.
        let mut applied = Vec::from_iter(0..nodes.len() as u32);
        let (mut rounds, mut converged) = (1, false);
        while !converged && rounds < self.max_rounds {
            let refined = nodes::refined_fingerprints(&nodes, &idf, [&applied, &latest.clusters]);
            let has_moved =
                |&(node, words): &(usize, Words)| replace(&mut fingerprints[node], words) != words;
            let moved = Vec::from_iter(refined.into_iter().filter(has_moved).map(|(node, _)| node));
            graph.update(&fingerprints, &moved);
            let next = partition(&graph, &fingerprints, self.min_density);
            (converged, rounds) = (next.clusters == latest.clusters, rounds + 1);
            applied = replace(&mut latest, next).clusters;
        }
        Ok(Clustering { rounds, converged, ..Clustering::of_texts(&nodes, &node_of_text, &latest) })
    }
}

/// The clusters that a [`Clusterer`] found. Each list has a value for each text.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    labels: Vec<usize>,
    densities: Vec<u32>,
    similarities: Vec<f32>,
    rounds: u32,
    converged: bool,
}

impl Clustering {
    /// Gives each text what a round says of its node.
    fn of_texts(nodes: &[Node<'_>], node_of_text: &[Option<u32>], partition: &Partition) -> Self {
        let own_nodes = || node_of_text.iter().map(|node| node.map(|node| node as usize));
        let label = |(text, node): (usize, Option<usize>)| match node
            .filter(|&node| partition.is_placed[node])
        {
            Some(node) => nodes[partition.clusters[node] as usize].first_text,
            None => text,
        };
        Self {
            labels: own_nodes().enumerate().map(label).collect(),
            densities: own_nodes()
                .map(|node| node.map_or(0, |node| partition.densities[node]))
                .collect(),
            similarities: own_nodes()
                .map(|node| node.map_or(0.0, |node| partition.similarities[node]))
                .collect(),
            rounds: 1,
            converged: false,
        }
    }

    /// Returns, for each text, the position of the first text of its cluster.
    ///
    /// To deduplicate, keep the texts whose label is their own position.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Returns, for each text, the number of other texts that it is linked to. In a large cluster, only
    /// a sample of them is counted.
    pub fn densities(&self) -> &[u32] {
        &self.densities
    }

    /// Returns, for each text, the share of neighbours that it has in common with its best link, or
    /// 0 if it has no link.
    pub fn similarities(&self) -> &[f32] {
        &self.similarities
    }

    /// Returns the number of rounds that ran.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Returns whether the last round changed nothing. If not, the limit on rounds ended the
    /// clustering.
    pub fn converged(&self) -> bool {
        self.converged
    }
}
