#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod envelope;
pub mod memory;
pub mod parallel;
#[cfg(feature = "serde")]
pub mod serde_support;
