#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod cluster;
mod error;
mod fingerprint;
mod hasher;
mod idf;
mod index;
mod python;
mod scheme;
#[cfg(feature = "serde")]
mod serde_form;
mod vote;

pub use cluster::{Clusterer, Clustering, Linkage};
pub use error::Error;
pub use fingerprint::Fingerprint;
pub use hasher::SimHasher;
pub use hashkit::Seed;
pub use idf::IdfModel;
pub use index::{Index, Match, Pair};
pub use scheme::{Features, Scheme, Weights};
pub use seen_core::envelope::FormatError;
pub use seen_text::words;

/// Returns every SIMD level that this processor has.
#[cfg(test)]
fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2),
        ]
        .into_iter()
        .flatten(),
    );
    levels.push(Level::fallback());
    levels
}
