#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod leaks;
mod paragraphs;

pub use error::Error;
pub use leaks::{Items, Leak};
pub use paragraphs::{Trimmed, Trimmer};
