//! The features and hashes of two Python packages, bit for bit.

pub(crate) mod hashes;
pub(crate) mod simhash;
