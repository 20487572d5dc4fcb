//! One module for each command.

pub mod dedup;
pub mod explain;
pub mod filter;
pub mod fingerprint;
mod grouping;
mod matching;
pub mod near;
mod overview;
pub mod uniq;
