//! Keys, and all that is computed from one. A key is bytes, an integer, or a sequence of keys.

use alloc::borrow::{Cow, ToOwned};
use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::id::CUSTOM;
use crate::{Hashed, HasherId, KeyHash, KeyHasher, Seed};

/// A value that hashes the same on every platform and in every release.
///
/// [`core::hash::Hash`] promises neither, and tells `str` from `[u8]`. Here text is the same key as
/// its UTF-8 bytes, integers are keyed by value whatever their type, and a tuple is the sequence of
/// its fields. Addresses are their octets.
pub trait Key {
    /// Describes the key to `sink`.
    fn feed(&self, sink: Sink<'_>) -> Hashed;
}

/// The receiver of one key, which hashes it as bytes, an integer or a sequence.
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
        if wide { hashed } else { Hashed::narrow(hashed.low) }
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

/// Implements [`Key`] with one body for many types, each written as `[generics] Type`.
macro_rules! keys {
    (|$key:ident, $sink:ident| $feed:expr; $([$($generics:tt)*] $type:ty),+) => {$(
        impl<$($generics)*> Key for $type {
            #[inline(always)]
            fn feed(&self, $sink: Sink<'_>) -> Hashed {
                let $key = self;
                $feed
            }
        }
    )+};
}

keys!(|key, sink| sink.bytes(key.as_ref());
    [] str, [] String, [] [u8], [] Vec<u8>, [const N: usize] [u8; N]);
keys!(|key, sink| sink.bytes(key.encode_utf8(&mut [0; 4]).as_bytes()); [] char);
keys!(|key, sink| sink.integer(false, *key as u128);
    [] bool, [] u8, [] u16, [] u32, [] u64, [] usize);
keys!(|key, sink| sink.integer(false, *key); [] u128);
keys!(|key, sink| sink.integer(*key < 0, key.unsigned_abs() as u128);
    [] i8, [] i16, [] i32, [] i64, [] isize);
keys!(|key, sink| sink.integer(*key < 0, key.unsigned_abs()); [] i128);
keys!(|key, sink| sink.bytes(&key.octets()); [] Ipv4Addr, [] Ipv6Addr);
keys!(|key, sink| match key {
    IpAddr::V4(address) => address.feed(sink),
    IpAddr::V6(address) => address.feed(sink),
}; [] IpAddr);
keys!(|key, sink| K::feed(key, sink);
    [K: Key + ?Sized] &K, [K: Key + ?Sized] &mut K, [K: Key + ?Sized] Box<K>,
    [K: Key + ?Sized] Rc<K>, [K: Key + ToOwned + ?Sized] Cow<'_, K>);
#[cfg(target_has_atomic = "ptr")]
keys!(|key, sink| K::feed(key, sink); [K: Key + ?Sized] alloc::sync::Arc<K>);

/// Implements [`Key`] for tuples, each written as its fields' indices and type parameters.
macro_rules! tuple_keys {
    ($(($($field:tt $type:ident),+))+) => {$(
        keys!(|key, sink| sink.parts()$(.part(&key.$field))+.finish();
            [$($type: Key),+] ($($type,)+));
    )+};
}

tuple_keys! {
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
}
