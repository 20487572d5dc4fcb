//! The four filters.

mod answers;
mod common;
mod fixed;
mod growing;
mod removable;

pub use fixed::BloomFilter;
pub use growing::{ExpiringBloomFilter, ScalableBloomFilter};
pub use removable::RemovableFilter;
