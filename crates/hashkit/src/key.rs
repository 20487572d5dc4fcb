//! What a key is: bytes, an integer, or a sequence of keys.

use alloc::borrow::{Cow, ToOwned};
use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::{Hashed, KeyHasher};

/// A value that hashes the same on every platform and in every release.
///
/// [`core::hash::Hash`] promises neither, and tells `str` from `[u8]`. Here text is the same key as
/// its UTF-8 bytes, integers are keyed by value whatever their type, and a tuple is the sequence of
/// its fields. Addresses are their octets.
pub trait Key {
    /// Describes the key to `sink`.
    fn feed(&self, sink: Sink<'_>) -> Hashed;
}

/// Takes one key, in one of its three forms, and hashes it.
#[derive(Debug)]
pub struct Sink<'a> {
    pub(crate) hasher: &'a KeyHasher,
    pub(crate) wide: bool,
}

impl<'a> Sink<'a> {
    /// The key is a string of bytes.
    #[inline(always)]
    pub fn bytes(self, bytes: &[u8]) -> Hashed {
        self.hasher.hash_bytes(bytes, self.wide)
    }

    #[inline(always)]
    fn integer(self, negative: bool, magnitude: u128) -> Hashed {
        self.hasher.hash_integer(negative, magnitude, self.wide)
    }

    /// The key is a sequence of keys. Where each one ends is part of the key.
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
    /// Appends a key.
    pub fn part<K: Key + ?Sized>(self, key: &K) -> Self {
        let part = self.hasher.hash_to_width(key, true);
        Self { state: self.hasher.hash_pair(self.state, part), ..self }
    }

    /// Ends the sequence.
    pub fn finish(self) -> Hashed {
        self.state
    }
}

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
