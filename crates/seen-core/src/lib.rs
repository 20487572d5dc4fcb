#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod envelope;
pub mod lines;
pub mod memory;
pub mod parallel;
pub mod parts;
#[cfg(feature = "serde")]
pub mod serde_support;
