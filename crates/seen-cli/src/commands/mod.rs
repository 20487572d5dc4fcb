//! One module for each command.

mod column;
mod corpus;
pub mod dedup;
pub mod explain;
pub mod filter;
pub mod fingerprint;
mod grouping;
mod matching;
pub mod memory;
mod names;
pub mod near;
mod overview;
mod ranks;
mod stores;
pub mod uniq;
