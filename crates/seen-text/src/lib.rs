#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod charset;
mod features;
mod tokens;

pub use charset::CharSet;
pub use features::{Extractor, Letters, words};
pub use tokens::{Kind, Token, Tokens};

/// Every SIMD level that this processor has.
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
