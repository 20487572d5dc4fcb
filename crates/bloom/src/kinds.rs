//! The kinds of file that hold filters.

use seen_core::envelope::Kind;

pub(crate) const BLOCKED: Kind = Kind::new(1, "a fixed Bloom filter");
pub(crate) const CLASSIC: Kind = Kind::new(2, "a classic Bloom filter");

/// The kinds of all filters. People take one filter's file for another's, most of all that of a
/// filter that grows, so an error describes each of these.
pub(crate) const ALL: &[Kind] = &[BLOCKED, CLASSIC, Kind::new(3, "a scalable Bloom filter")];
