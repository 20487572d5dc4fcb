#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "digests")]
mod digest;
mod hash;
mod hasher;
mod id;
mod key;
mod seed;
mod xxh3;

#[cfg(feature = "digests")]
pub use digest::{Digest, UnknownDigest};
pub use hash::{Hashed, KeyHash, mix};
pub use hasher::KeyHasher;
pub use id::{HasherError, HasherId};
pub use key::{Key, Parts, Sink, Unportable};
pub use seed::Seed;
