#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
mod compare;
mod deduplicator;
mod error;
mod explain;
mod in_memory;
mod stages;
mod state;
mod verdict;

pub use batch::Batch;
pub use deduplicator::Deduplicator;
pub use error::Error;
pub use explain::{Explainer, Explanation, Passage};
pub use seen_core::envelope::FormatError;
pub use seen_core::parts::PART_SEPARATOR;
pub use stages::rank::Keep;
pub use state::State;
pub use verdict::{Duplicate, Original, Rule, Verdict};
