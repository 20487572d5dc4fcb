//! Why two texts match or do not.

use std::fmt;

use foldhash::HashSet;

use crate::Rule;
use crate::batch::Record;
use crate::frequencies::Frequencies;
use crate::rule::Judge;

/// Judges pairs of texts within a corpus. From [`Deduplicator::explainer`](crate::Deduplicator::explainer).
pub struct Explainer {
    pub(crate) frequencies: Frequencies,
    pub(crate) threshold: f32,
}

/// How two texts were judged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The cosine of their sets of features.
    pub score: f32,
    /// The part of the rule that decided, and with that whether they match.
    pub rule: Rule,
    /// How many features each has.
    pub features: [usize; 2],
    /// How many they share.
    pub shared_features: usize,
    /// The first text, cut into shared and differing passages.
    pub first: Vec<Passage>,
    /// The second.
    pub second: Vec<Passage>,
}

/// A stretch of a text's [words](simhash::words): in lower case, and without punctuation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The words.
    pub text: String,
    /// Whether the other text has each of them, next to one of the same neighbours.
    pub shared: bool,
}

impl Explainer {
    /// Judges two texts, which need not be in the corpus.
    pub fn explain(&self, first: &str, second: &str) -> Explanation {
        let mut hasher = Record::hasher();
        let [a, b] = [first, second].map(|text| Record::new(&mut hasher, text));
        let mut judge = Judge::new(&self.frequencies, self.threshold);
        judge.take_up(&a.features);
        let mut comparison =
            judge.compare(&b.features, judge.weigh(&a.features).min(judge.weigh(&b.features)));
        if a.is_copy_of(&b) {
            (comparison.score, comparison.rule) = (1.0, Rule::Copy);
        }
        let [first, second] = [first, second].map(simhash::words);
        Explanation {
            score: comparison.score,
            rule: comparison.rule,
            features: [a.features.len(), b.features.len()],
            shared_features: comparison.shared,
            first: passages(&first, &second),
            second: passages(&second, &first),
        }
    }
}

fn passages(words: &[String], other: &[String]) -> Vec<Passage> {
    let pairs = HashSet::from_iter(other.windows(2));
    let pair_at =
        |start: usize| words.get(start..start + 2).is_some_and(|pair| pairs.contains(pair));
    let last = words.len().saturating_sub(1);
    let mut passages: Vec<Passage> = Vec::new();
    for (i, word) in words.iter().enumerate() {
        // The start or the end of both texts counts as a neighbour.
        let at_edge =
            i == 0 && other.first() == Some(word) || i == last && other.last() == Some(word);
        let shared = at_edge || pair_at(i) || i > 0 && pair_at(i - 1);
        match passages.last_mut() {
            Some(passage) if passage.shared == shared => {
                let unspaced = [&words[i - 1], word]
                    .iter()
                    .all(|word| word.len() >= 3 && word.chars().count() == 1);
                passage.text.extend([if unspaced { "" } else { " " }, word]);
            }
            _ => passages.push(Passage { text: word.clone(), shared }),
        }
    }
    passages
}

impl fmt::Debug for Explainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("threshold", &self.threshold).finish_non_exhaustive()
    }
}
