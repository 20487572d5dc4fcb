//! One module for each command.

mod corpus;
pub mod dedup;
pub mod explain;
pub mod filter;
pub mod fingerprint;
mod grouping;
mod matching;
pub mod near;
mod overview;
mod ranks;
pub mod uniq;
