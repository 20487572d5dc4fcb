#![doc = include_str!("../README.md")]

mod batch;
mod compare;
mod deduplicator;
pub mod distributed;
mod error;
mod explain;
mod in_memory;
#[cfg(not(target_family = "wasm"))]
mod large;
#[cfg(not(target_family = "wasm"))]
mod scratch;
mod stages;
mod state;
#[cfg(not(target_family = "wasm"))]
mod store;
mod verdict;

pub use batch::Batch;
pub use deduplicator::Deduplicator;
pub use error::Error;
pub use explain::{Explanation, Passage};
#[cfg(not(target_family = "wasm"))]
pub use large::{Budget, Feed, Piece, Preference, Progress, Verdicts};
pub use seen_core::envelope::FormatError;
pub use seen_core::parts::PART_SEPARATOR;
pub use stages::rank::Keep;
pub use state::State;
#[cfg(not(target_family = "wasm"))]
pub use store::{Found, Store, Stored};
pub use verdict::{Duplicate, Original, Rule, Verdict};
