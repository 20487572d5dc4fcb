//! Keys, and all that is computed from one. A key is bytes, a number, or a sequence of keys.

mod types;
mod unportable;

use crate::id::CUSTOM;
use crate::{Hashed, HasherId, KeyHash, KeyHasher, Seed};
pub use unportable::Unportable;

/// A value that hashes the same on every platform and in every release.
///
/// [`core::hash::Hash`] promises neither, and tells `str` from `[u8]`. Here text is the same key as
/// its UTF-8 bytes, and numbers are keyed by value whatever their type. A tuple, a slice and an
/// `Option` are the sequence of what they hold, but a slice of integers from 0 to 255 is bytes.
/// Addresses and UUIDs are their octets, and a `Duration` is its nanoseconds.
pub trait Key {
    /// Describes the key to `sink`, and returns what the sink makes of it.
    ///
    /// A key that is one number or text passes the sink on, as in `self.id.feed(sink)`.
    fn feed(&self, sink: Sink<'_>) -> Hashed;

    /// Describes a slice of such keys, as one key. Only the integers have reason to replace this.
    fn feed_slice(keys: &[Self], sink: Sink<'_>) -> Hashed
    where
        Self: Sized,
    {
        sink.sequence(keys)
    }
}

/// The receiver of one key, which hashes it as bytes, a number or a sequence.
#[derive(Debug)]
pub struct Sink<'a> {
    hasher: &'a KeyHasher,
    wide: bool,
}

impl<'a> Sink<'a> {
    /// Hashes the key as a string of bytes.
    #[inline(always)]
    pub fn bytes(self, bytes: &[u8]) -> Hashed {
        self.hasher.hash_bytes(bytes, self.wide)
    }

    /// Hashes the key as an integer with this sign and magnitude.
    #[inline(always)]
    fn integer(self, negative: bool, magnitude: u128) -> Hashed {
        self.hasher.hash_integer(negative, magnitude, self.wide)
    }

    /// Hashes a whole number as that integer, and any other by its bits.
    #[inline]
    fn float(self, number: f64) -> Hashed {
        // A cast saturates, and the largest integer is no float.
        let magnitude = number.abs() as u128;
        match magnitude as f64 == number.abs() && magnitude < u128::MAX {
            true => self.integer(number < 0.0, magnitude),
            false => self.hasher.hash_float(number),
        }
    }

    fn sequence<'k, K: Key + 'k>(self, keys: impl IntoIterator<Item = &'k K>) -> Hashed {
        keys.into_iter().fold(self.parts(), Parts::part).finish()
    }

    /// Starts to hash the key as a sequence of keys. Where each one ends is part of the key.
    pub fn parts(self) -> Parts<'a> {
        Parts { hasher: self.hasher, state: Hashed::default() }
    }
}

/// A sequence of keys on its way into a [`Sink`].
#[derive(Debug)]
#[must_use]
pub struct Parts<'a> {
    hasher: &'a KeyHasher,
    state: Hashed,
}

impl Parts<'_> {
    /// Appends a key to the sequence.
    pub fn part<K: Key + ?Sized>(self, key: &K) -> Self {
        let part = self.hasher.hash_to_width(key, true);
        Self { state: self.hasher.hash_pair(self.state, part), ..self }
    }

    /// Ends the sequence, and returns its hash.
    pub fn finish(self) -> Hashed {
        self.state
    }
}

impl KeyHasher {
    /// Hashes a key once, for any number of filters with this hasher.
    #[inline]
    pub fn hash<K: Key + ?Sized>(&self, key: &K) -> KeyHash {
        KeyHash { bits: self.hash_to_width(key, true), hasher: self.id() }
    }

    /// Returns all 128 bits of a key's hash if `wide` is true, or else only the cheaper low half.
    #[inline(always)]
    pub fn hash_to_width<K: Key + ?Sized>(&self, key: &K, wide: bool) -> Hashed {
        let hashed = key.feed(Sink { hasher: self, wide });
        if wide { hashed } else { hashed.low_half() }
    }
}

impl HasherId {
    /// Names a hasher of your own. Put in `name` all that changes its results.
    pub fn custom<K: Key + ?Sized>(name: &K) -> Self {
        Self::from_words([CUSTOM, KeyHasher::DEFAULT.hash_to_width(name, false).low])
    }
}

impl Seed {
    /// Returns an unrelated seed that depends only on this one and on `label`.
    #[must_use]
    pub fn derive<K: Key + ?Sized>(self, label: &K) -> Self {
        Self::new(KeyHasher::xxh3(self).hash_to_width(&("seed", label), false).low())
    }
}

/// A hash stands for the key that it was made of, in batches too.
///
/// # Panics
/// Panics if it is hashed by another hasher than its own, where it would never be found. A filter's
/// `contains_hash` and `insert_hash` return an error instead.
impl Key for KeyHash {
    #[inline(always)]
    fn feed(&self, sink: Sink<'_>) -> Hashed {
        self.bits_for(sink.hasher.id())
            .unwrap_or_else(|error| panic!("a `KeyHash` does not fit: {error}"))
    }
}
