#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod batch;
mod blocked;
mod builder;
mod classic;
mod error;
mod foreign;
pub mod kinds;
mod math;
mod removable;
mod traits;

#[cfg(target_has_atomic = "ptr")]
pub use blocked::OwnedBloomView;
#[cfg(target_has_atomic = "64")]
pub use blocked::SharedBloomFilter;
pub use blocked::{BlockedFilter, BloomFilter, BloomView, Collector, Plan, part, storage};
pub use builder::Builder;
pub use classic::{ClassicBloomFilter, ClassicLayout, ClassicPlan, NamedHasher, Positions};
pub use error::{Error, FullError};
pub use fixedbitset::FixedBitSet;
#[cfg(feature = "guava")]
pub use foreign::guava;
#[cfg(feature = "parquet")]
pub use foreign::parquet;
#[cfg(feature = "python-hashes")]
pub use foreign::python_hashes;
pub use hashkit::{Hashed, HasherError, HasherId, Key, KeyHash, KeyHasher, Seed, Sink, Unportable};
pub use math::textbook;
pub use removable::{RemovableFilter, RemovablePlan};
pub use seen_core::envelope::FormatError;
pub use traits::{Contains, Insert, Statistics};
