//! The distinct texts, and their fingerprints in each round.

use fearless_simd::Level;
use foldhash::HashMap;
use hashkit::mix;
use seen_core::parallel;

use crate::vote::{Tie, vote};
use crate::{Error, Features, IdfModel};

/// The width of the fingerprints. Short texts need the widest: at 64 bits, chance neighbours drown
/// the real ones.
const BITS: u32 = 256;

/// The words of a fingerprint.
pub(super) type Words = [u64; (BITS / u64::BITS) as usize];

/// A set of features. It stands for all the texts that have it, so a flood of copies costs nothing.
pub(super) struct Node {
    pub features: Vec<u64>,
    /// The IDF of each feature.
    pub weights: Vec<u32>,
    pub first_text: usize,
    /// The number of texts that have these features.
    pub copies: u32,
}

/// Returns the nodes in order of their first texts, and each text's node if it has features.
pub(super) fn gather(texts: Vec<Vec<u64>>) -> Result<(Vec<Node>, Vec<Option<u32>>), Error> {
    if u32::try_from(texts.len()).is_err() {
        return Err(Error::TooMany { what: "texts to cluster", limit: u32::MAX.into() });
    }
    let mut model = IdfModel::new(Features::WordsAndPairs)?;
    let (mut nodes, mut by_digest) = (Vec::<Node>::new(), HashMap::default());
    let node_of_text = Vec::from_iter(texts.into_iter().enumerate().map(|(text, features)| {
        model.count(&features);
        // Sums do not depend on the order of the features.
        let add =
            |[a, b]: [u64; 2], &feature| [a.wrapping_add(feature), b.wrapping_add(mix(feature))];
        let digest = (!features.is_empty()).then(|| features.iter().fold([0; 2], add))?;
        let node = *by_digest.entry(digest).or_insert_with(|| {
            nodes.push(Node { features, weights: Vec::new(), first_text: text, copies: 0 });
            nodes.len() - 1
        });
        nodes[node].copies += 1;
        Some(node as u32)
    }));
    let weigh = |(): &mut (), node: &Node| {
        node.features.iter().map(|&feature| model.weight(feature) as u32).collect()
    };
    for (weights, node) in parallel::map(&nodes, || (), weigh).into_iter().zip(&mut nodes) {
        node.weights = weights;
    }
    Ok((nodes, node_of_text))
}

impl Node {
    /// Returns the fingerprint in which each feature weighs its IDF times its `support`.
    fn fingerprint(&self, weights: &mut Vec<i64>, support: impl Fn(u64) -> i64) -> Words {
        let weighted = self.features.iter().zip(&self.weights);
        weights.clear();
        weights.extend(weighted.map(|(&feature, &idf)| i64::from(idf) * support(feature)));
        vote(Level::new(), &self.features, Some(weights), BITS, Tie::Zero)
    }
}

/// Returns each node's fingerprint while it is in no cluster.
pub(super) fn lone_fingerprints(nodes: &[Node]) -> Vec<Words> {
    parallel::map(nodes, Vec::new, |weights, node| node.fingerprint(weights, |_| 1))
}

/// Returns each node's fingerprint, given the clusters so far.
///
/// In a cluster of 9, a feature that all texts have weighs 18 times its IDF, and a unique one 10:
///
/// ```text
/// weight = IDF * (texts in the cluster + texts in the cluster that have the feature)
/// ```
///
/// That draws a text towards what its cluster agrees on. Replacing its features by the majority's
/// scores worse, because a wrong member can then never leave.
pub(super) fn refined_fingerprints(
    nodes: &[Node],
    lone: &[Words],
    clusters: &[Option<u32>],
) -> Vec<Words> {
    let clustered = clusters.iter().zip(0..).filter_map(|(&cluster, node)| Some((cluster?, node)));
    let mut members: Vec<(u32, usize)> = clustered.collect();
    members.sort_unstable();
    let groups =
        Vec::from_iter(members.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1));

    let refined = parallel::map(&groups, Vec::new, |weights, group| {
        let members = || group.iter().map(|&(_, node)| &nodes[node]);
        let (mut size, mut holders) = (0, HashMap::<u64, i64>::default());
        for Node { features, copies, .. } in members() {
            size += i64::from(*copies);
            features
                .iter()
                .for_each(|&feature| *holders.entry(feature).or_default() += i64::from(*copies));
        }
        Vec::from_iter(
            members().map(|node| node.fingerprint(weights, |feature| size + holders[&feature])),
        )
    });
    let mut fingerprints = lone.to_vec();
    for (&(_, node), words) in groups.into_iter().flatten().zip(refined.into_iter().flatten()) {
        fingerprints[node] = words;
    }
    fingerprints
}
