//! Comparing two records. [`rule`] decides, and the other modules measure what it asks about.

mod align;
mod differences;
mod facts;
mod lexicon;
mod numbers;
mod parts;
mod rule;
mod score;

pub(crate) use align::{Aligner, Change};
pub(crate) use lexicon::NEGATION_WORDS;
pub(crate) use numbers::is_number_word;
pub(crate) use parts::{are_equal_parts, firmness, pair_parts};
pub(crate) use rule::{Reason, Setting, Workspace, judge};
pub(crate) use score::{LEAST_TOKENS, Overlap, Scorer};
