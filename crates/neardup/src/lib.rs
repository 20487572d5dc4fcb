#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
mod candidates;
mod deduplicator;
mod error;
mod explain;
mod frequencies;
mod rule;
mod search;
mod state;
mod table;
mod verdict;

pub use batch::Batch;
pub use deduplicator::{Deduplicator, Keep};
pub use error::Error;
pub use explain::{Explainer, Explanation, Passage};
pub use hashkit::envelope::FormatError;
pub use rule::Rule;
pub use state::State;
pub use verdict::{Duplicate, Original, Verdict};
