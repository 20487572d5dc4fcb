//! The kinds of file that hold filters, in this crate and in `scalable-bloom`.
//!
//! People take one filter's file for another's, so an error describes each of these.

use seen_core::envelope::Kind;

const ALL: [Kind; 5] = [
    Kind::new(1, "a fixed Bloom filter"),
    Kind::new(2, "a classic Bloom filter"),
    Kind::new(3, "a scalable Bloom filter"),
    Kind::new(7, "a removable filter"),
    Kind::new(8, "an expiring Bloom filter"),
];

pub(crate) const BLOCKED: Kind = ALL[0].with_relatives(&ALL);
pub(crate) const CLASSIC: Kind = ALL[1].with_relatives(&ALL);
/// The kind of a saved filter that grows.
pub const SCALABLE: Kind = ALL[2].with_relatives(&ALL);
pub(crate) const REMOVABLE: Kind = ALL[3].with_relatives(&ALL);
/// The kind of a saved filter that expires.
pub const EXPIRING: Kind = ALL[4].with_relatives(&ALL);
