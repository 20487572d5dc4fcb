//! What is decided about a record.

use crate::Rule;

/// What became of one record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// It duplicates no kept record.
    Kept,
    /// It duplicates one.
    Removed(Duplicate),
}

impl Verdict {
    /// Whether it is kept.
    pub fn is_kept(&self) -> bool {
        *self == Self::Kept
    }

    /// What it duplicates, if it is removed.
    pub fn duplicate(&self) -> Option<Duplicate> {
        match *self {
            Self::Kept => None,
            Self::Removed(duplicate) => Some(duplicate),
        }
    }
}

/// Why a record is removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duplicate {
    /// The kept record that it matches best.
    pub of: Original,
    /// The cosine of the two records' sets of features, up to 1.
    pub score: f32,
    /// The part of the rule that decided.
    pub rule: Rule,
}

/// Where a kept record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Original {
    /// At this position of the [`State`](crate::State).
    InState(usize),
    /// At this position of the same batch.
    InBatch(usize),
}
