#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod batch;
mod builder;
mod error;
mod expiring;
mod filter;
#[cfg(target_has_atomic = "ptr")]
mod owned_view;
mod saved;
mod schedule;
#[cfg(all(feature = "std", target_has_atomic = "64"))]
mod shared;
mod stages;
mod traits;

pub use bloom::{
    Contains, FixedBitSet, FormatError, Hashed, HasherError, Insert, Key, KeyHash, KeyHasher, Seed,
    Sink, Statistics, Unportable, storage,
};
pub use builder::{Builder, Generations};
pub use error::{Error, GrowthError, GrowthLimit};
pub use expiring::ExpiringBloomFilter;
pub use filter::{ScalableBloomFilter, ScalableBloomView, ScalableFilter, Stage};
#[cfg(target_has_atomic = "ptr")]
pub use owned_view::OwnedScalableBloomView;
#[cfg(all(feature = "std", target_has_atomic = "64"))]
pub use shared::SharedScalableBloomFilter;
