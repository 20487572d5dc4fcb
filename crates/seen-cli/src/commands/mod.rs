//! One module for each command.

mod column;
mod corpus;
pub mod dedup;
pub mod explain;
pub mod filter;
pub mod fingerprint;
mod grouping;
mod items;
mod leaked;
mod matching;
pub mod memory;
mod names;
pub mod near;
pub mod overlap;
mod overview;
mod ranks;
mod shards;
mod stores;
pub mod trim;
pub mod uniq;
