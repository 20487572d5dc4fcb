//! Shared-nearest-neighbour clustering of short texts, refined by feature iteration.

mod graph;
mod partition;

use fearless_simd::Level;
use foldhash::HashMap;
use seen_core::parallel;
use seen_text::Extractor;

use crate::vote::{Tie, vote};
use crate::{Error, Features, Fingerprint, IdfModel, Scheme};
use graph::Graph;
use partition::partition;

/// The width of the fingerprints. Short texts need the widest: at 64 bits, chance neighbours drown
/// the real ones.
const BITS: u32 = 256;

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
/// At useful distances no index helps, so a round compares all pairs: seconds for 100,000 texts.
/// For removing duplicates from a large corpus, see the `neardup` crate.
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
    /// join one. The default is 1.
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
    /// Fails if `min_distance` or `max_rounds` is 0, or if there are over 50 million pairs of
    /// neighbours.
    pub fn cluster(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Clustering, Error> {
        self.iterate(&parallel::map(texts, Extractor::default, |extractor, text| {
            extractor.find_words_and_pairs(text.as_ref());
            extractor.drop_repeats();
            extractor.features().to_vec()
        }))
    }

    /// Clusters texts that you have cut into tokens.
    ///
    /// # Errors
    /// Fails if `min_distance` or `max_rounds` is 0, or if there are over 50 million pairs of
    /// neighbours.
    pub fn cluster_tokens(
        &self,
        texts: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    ) -> Result<Clustering, Error> {
        let mut extractor = Extractor::default();
        self.iterate(&Vec::from_iter(texts.into_iter().map(|tokens| {
            extractor.adopt(tokens.into_iter());
            extractor.drop_repeats();
            extractor.features().to_vec()
        })))
    }

    /// Runs rounds until the labels stop changing or the limit is reached. Each text is given as
    /// the hashes of its distinct features.
    fn iterate(&self, texts: &[Vec<u64>]) -> Result<Clustering, Error> {
        Error::check(self.min_distance > 0, "minimum distance", "at least 1", 0)?;
        Error::check(self.max_rounds > 0, "number of rounds", "at least 1", 0)?;
        let mut model = IdfModel::new(Features::WordsAndPairs)?;
        texts.iter().for_each(|features| model.count(features));
        let scheme = Scheme::DEFAULT.with_bits(BITS)?;
        let round = |labels: &[usize]| {
            let fingerprints = refined_fingerprints(texts, labels, &model);
            let graph = Graph::new(&fingerprints, scheme, self.min_distance - 1)?;
            Ok::<_, Error>(partition(&graph, texts.len(), self.linkage, self.min_density))
        };

        // At first each text is a cluster of its own.
        let mut clustering = round(&Vec::from_iter(0..texts.len()))?;
        while !clustering.converged && clustering.rounds < self.max_rounds {
            let next = round(&clustering.labels)?;
            clustering = Clustering {
                converged: next.labels == clustering.labels,
                rounds: clustering.rounds + 1,
                ..next
            };
        }
        Ok(clustering)
    }
}

/// Returns each text's fingerprint, given the clusters so far.
///
/// In a cluster of 9, a feature that all texts have weighs 18 times its IDF, and a unique one 10:
///
/// ```text
/// weight = IDF * (texts in the cluster + texts in the cluster that have the feature)
/// ```
///
/// That draws a text towards what its cluster agrees on. Replacing its features by the majority's
/// scores worse, because a wrong member can then never leave.
fn refined_fingerprints(
    texts: &[Vec<u64>],
    labels: &[usize],
    model: &IdfModel,
) -> Vec<Fingerprint> {
    let mut sizes = vec![0; texts.len()];
    labels.iter().for_each(|&label| sizes[label] += 1);
    // This counts the texts that have each (label, feature). Clusters of one text are left out.
    let mut holders: HashMap<(usize, u64), i64> = HashMap::default();
    for (features, &label) in texts.iter().zip(labels).filter(|&(_, &label)| sizes[label] > 1) {
        features.iter().for_each(|&feature| *holders.entry((label, feature)).or_default() += 1);
    }
    let labelled = Vec::from_iter(texts.iter().zip(labels));
    parallel::map(&labelled, Vec::new, |weights, &(features, &label)| {
        let support = |feature| sizes[label] + holders.get(&(label, feature)).unwrap_or(&1);
        weights.clear();
        weights.extend(features.iter().map(|&feature| model.weight(feature) * support(feature)));
        let words = vote(Level::new(), features, Some(weights), BITS, Tie::Zero);
        Fingerprint { has_features: !features.is_empty(), ..Fingerprint::unchecked(words, BITS) }
    })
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
    /// Returns, for each text, the position of the first text of its cluster.
    ///
    /// To deduplicate, keep the texts whose label is their own position.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Returns, for each text, the number of other texts that it is linked to.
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
