//! Fingerprints, which are plain ints in Python, with their index and clustering.

mod clustering;
mod hashing;
mod index;
mod integers;
mod scheme;

pub use clustering::cluster;
pub use hashing::{fingerprint, fingerprint_many, fingerprint_tokens};
pub use index::Index;
pub use integers::distance;
pub use scheme::{IdfModel, Scheme};
