//! The distinct texts, and their fingerprints in each round.

use fearless_simd::Level;
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashMapExt};
use hashkit::mix;
use seen_core::{memory, parallel};

use super::candidates::{MinHashes, min_hashes};
use super::features::Weights;
use crate::Error;
use crate::vote::{Tie, vote};

/// The width of the fingerprints. Short texts need the widest: at 64 bits, chance neighbours drown
/// the real ones.
const BITS: u32 = 256;

/// The words of a fingerprint.
pub(super) type Words = [u64; (BITS / u64::BITS) as usize];

/// A set of features. It stands for all the texts that have it, so a flood of copies costs nothing.
pub(super) struct Node<'a> {
    pub features: &'a [u64],
    pub first_text: usize,
    /// The number of texts that have these features.
    pub copies: u32,
}

/// Returns the nodes in order of their first texts, and each text's node if it has features.
pub(super) fn gather<'a>(texts: &[&'a [u64]]) -> Result<(Vec<Node<'a>>, Vec<Option<u32>>), Error> {
    if u32::try_from(texts.len()).is_err() {
        return Err(Error::TooMany { what: "texts to cluster", limit: u32::MAX.into() });
    }
    // Sums do not depend on the order of the features.
    let add = |[a, b]: [u64; 2], &feature| [a.wrapping_add(feature), b.wrapping_add(mix(feature))];
    let digests = parallel::map(texts, || (), |(), features| features.iter().fold([0; 2], add));

    let (mut nodes, mut by_digest) =
        (memory::with_capacity(texts.len()), HashMap::with_capacity(texts.len()));
    let node_of_text = Vec::from_iter(texts.iter().enumerate().map(|(text, &features)| {
        let digest = (!features.is_empty()).then_some(digests[text])?;
        let node = *by_digest.entry(digest).or_insert_with(|| {
            nodes.push(Node { features, first_text: text, copies: 0 });
            nodes.len() as u32 - 1
        });
        nodes[node as usize].copies += 1;
        Some(node)
    }));
    Ok((nodes, node_of_text))
}

impl Node<'_> {
    /// Returns the fingerprint in which each feature has some weight, and leaves those in `weights`.
    fn fingerprint(&self, weights: &mut Vec<i64>, weight: impl Fn(u64) -> i64) -> Words {
        weights.clear();
        weights.extend(self.features.iter().copied().map(weight));
        vote(Level::new(), self.features, Some(weights), BITS, Tie::Zero)
    }
}

/// Returns each node's fingerprint while it is in no cluster, and its min-hashes.
pub(super) fn sketch(nodes: &[Node<'_>], idf: &Weights) -> (Vec<Words>, Vec<MinHashes>) {
    parallel::unzip_indices(nodes.len(), Vec::new, |weights, index| {
        idf.prefetch(nodes.get(index + 1).map_or(&[], |next| next.features));
        let fingerprint = nodes[index].fingerprint(weights, |feature| idf.of(feature));
        (fingerprint, min_hashes(nodes[index].features, weights))
    })
}

/// Returns the nodes that are or were in a cluster that has changed, each with its fingerprint now.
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
    nodes: &[Node<'_>],
    idf: &Weights,
    [before, now]: [&[u32]; 2],
) -> Vec<(usize, Words)> {
    let mut has_changed = FixedBitSet::with_capacity(nodes.len());
    let moves = before.iter().zip(now).filter(|(before, now)| before != now);
    has_changed.extend(moves.flat_map(|(&before, &now)| [before as usize, now as usize]));
    let mut members: Vec<(u32, usize)> =
        now.iter().copied().zip(0..).filter(|member| has_changed[member.0 as usize]).collect();
    members.sort_unstable();

    let clusters = Vec::from_iter(members.chunk_by(|a, b| a.0 == b.0));
    let refined = parallel::map(&clusters, Vec::new, |weights, cluster| {
        let members = || cluster.iter().map(|&(_, node)| &nodes[node]);
        let (mut size, mut holders) =
            (0, HashMap::<u64, i64>::with_capacity(nodes[cluster[0].1].features.len() * 2));
        for Node { features, copies, .. } in members() {
            idf.prefetch(features);
            size += i64::from(*copies);
            features
                .iter()
                .for_each(|&feature| *holders.entry(feature).or_default() += i64::from(*copies));
        }
        Vec::from_iter(members().map(|node| {
            node.fingerprint(weights, |feature| idf.of(feature) * (size + holders[&feature]))
        }))
    });
    members.iter().map(|member| member.1).zip(refined.into_iter().flatten()).collect()
}
