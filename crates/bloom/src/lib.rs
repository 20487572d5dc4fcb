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
mod kinds;
mod math;
mod traits;

#[cfg(target_has_atomic = "64")]
pub use blocked::SharedBloomFilter;
pub use blocked::{BlockedFilter, BloomFilter, BloomView, Plan, part, storage};
pub use builder::Builder;
pub use classic::{ClassicBloomFilter, ClassicLayout, ClassicPlan, NamedHasher, Positions};
pub use error::Error;
pub use fixedbitset::FixedBitSet;
#[cfg(feature = "guava")]
pub use foreign::guava;
#[cfg(feature = "parquet")]
pub use foreign::parquet;
#[cfg(feature = "python-hashes")]
pub use foreign::python_hashes;
pub use hashkit::{Hashed, HasherError, HasherId, Key, KeyHash, KeyHasher, Seed, Sink};
pub use math::textbook;
pub use seen_core::envelope::FormatError;
pub use traits::{Contains, Insert, Statistics};
