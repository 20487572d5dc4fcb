//! When two records are duplicates.
//!
//! They must share enough features, and what they share must not be mere boilerplate. A feature
//! weighs 1/df, so a template weighs little and a subject much. Between true copies, the shared
//! features carry about their fair share of the weight; between pages of one template, far less.

use std::fmt;

use foldhash::HashSet;

use crate::frequencies::Frequencies;

/// Records of up to three words have fewer features than this, and so match only their copies.
pub(crate) const LEAST_SHARED: usize = 6;
/// A record with this many times the features of another says too much of its own.
const SIZE_GAP: usize = 3;
/// Two changed words change at most this many features.
const FEW_CHANGES: usize = 6;
const FEW_CHANGES_SCORE: f32 = 0.8;
/// The shared features must carry this much of their fair share of the weight…
const FAIR_SHARE: f64 = 7.0 / 8.0;
/// …not counting this many of them, since in a short text one edit moves much weight…
const SLACK: usize = 30;
/// …and at least this much of it.
const LEAST_SHARE: f64 = 0.25;

/// The part of the rule that decided whether two records match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A match: the same words or, without words, the same bytes.
    Copy,
    /// A match: the score is at least 0.8, and about two words at most differ.
    FewChanges,
    /// A match: the score reaches the threshold, and the rare features are shared too.
    SharedSubject,
    /// No match: the score is under the threshold.
    LowScore,
    /// No match: under six shared features are too few to judge by.
    TooShort,
    /// No match: one has at least three times the features of the other.
    SizeGap,
    /// No match: what they share is common in the corpus, and each has rare features of its own.
    Template,
}

impl Rule {
    /// Whether the records are duplicates.
    pub fn is_match(self) -> bool {
        matches!(self, Self::Copy | Self::FewChanges | Self::SharedSubject)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Copy => "they have the same words in the same order, apart from repeated phrases",
            Self::FewChanges => "they differ in about two words at most",
            Self::SharedSubject => {
                "the score reaches the threshold, and they share their rare features too"
            }
            Self::LowScore => "the score is under the threshold",
            Self::TooShort => "they share under six features, too few to judge by",
            Self::SizeGap => "one has at least three times the features of the other",
            Self::Template => {
                "what they share is common in the corpus, and each has a subject of its own"
            }
        })
    }
}

/// A whole number, so that sums do not depend on their order.
#[inline]
pub(crate) fn weight(frequency: u32) -> u64 {
    (u32::MAX / frequency.max(2)).into()
}

#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    pub score: f32,
    pub rule: Rule,
    pub shared: usize,
}

/// Compares one record with others, in buffers that are kept from one record to the next.
pub(crate) struct Judge<'a> {
    frequencies: &'a Frequencies,
    threshold: f32,
    /// The features of the record under test.
    set: HashSet<u32>,
    len: usize,
    shared: Vec<u32>,
}

impl<'a> Judge<'a> {
    pub fn new(frequencies: &'a Frequencies, threshold: f32) -> Self {
        Self { frequencies, threshold, set: HashSet::default(), len: 0, shared: Vec::new() }
    }

    /// Whether records of these sizes can match at all.
    pub fn sizes_allow(&self, a: usize, b: usize) -> bool {
        let (smaller, larger) = (a.min(b), a.max(b));
        larger < SIZE_GAP * smaller && cosine(smaller, a, b) >= self.threshold
    }

    pub fn take_up(&mut self, features: &[u32]) {
        self.set.clear();
        // Clearing costs as much as the largest record so far.
        self.set.shrink_to(4 * features.len().max(256));
        self.set.extend(features);
        self.len = features.len();
    }

    pub fn weigh(&self, features: &[u32]) -> u64 {
        let mut total = 0;
        self.frequencies.for_each(features, |_, frequency| total += weight(frequency));
        total
    }

    fn weigh_shared(&mut self, other: &[u32]) -> u64 {
        self.shared.clear();
        self.shared.extend(other.iter().filter(|&feature| self.set.contains(feature)));
        self.weigh(&self.shared)
    }

    /// Compares the record that was taken up with one that is no copy. `lighter` is the lesser of their weights.
    pub fn compare(&mut self, other: &[u32], lighter: u64) -> Comparison {
        let (a, b) = (self.len, other.len());
        let (smaller, larger) = (a.min(b), a.max(b));
        // Two features of one record may have the same 32 bits.
        let shared =
            other.iter().filter(|&feature| self.set.contains(feature)).count().min(smaller);
        let score = cosine(shared, a, b);
        let needed_share =
            || (FAIR_SHARE * shared.saturating_sub(SLACK) as f64 / smaller as f64).max(LEAST_SHARE);
        let rule = if score < self.threshold {
            Rule::LowScore
        } else if shared < LEAST_SHARED {
            Rule::TooShort
        } else if larger >= SIZE_GAP * smaller {
            Rule::SizeGap
        } else if score >= FEW_CHANGES_SCORE && larger - shared <= FEW_CHANGES {
            Rule::FewChanges
        } else if self.weigh_shared(other) as f64 >= needed_share() * lighter as f64 {
            Rule::SharedSubject
        } else {
            Rule::Template
        };
        Comparison { score, rule, shared }
    }
}

fn cosine(shared: usize, a: usize, b: usize) -> f32 {
    (shared as f64 / (a as f64 * b as f64).sqrt().max(1.0)) as f32
}
