//! The standard types as keys. `docs/formats.md` lists them.

use alloc::borrow::{Cow, ToOwned};
use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::num::NonZero;
use core::time::Duration;

use super::{Key, Sink};
use crate::Hashed;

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

keys!(|key, sink| sink.bytes(key.as_bytes()); [] str, [] String);
keys!(|key, sink| sink.bytes(key.encode_utf8(&mut [0; 4]).as_bytes()); [] char);
keys!(|key, sink| K::feed_slice(key, sink);
    [K: Key] [K], [K: Key] Vec<K>, [K: Key, const N: usize] [K; N]);
keys!(|key, sink| sink.sequence(key); [K: Key] Option<K>);
keys!(|key, sink| u8::from(*key).feed(sink); [] bool);
keys!(|key, sink| sink.float(*key); [] f64);
keys!(|key, sink| f64::from(*key).feed(sink); [] f32);
keys!(|key, sink| key.as_nanos().feed(sink); [] Duration);
keys!(|key, sink| K::feed(key, sink);
    [K: Key + ?Sized] &K, [K: Key + ?Sized] &mut K, [K: Key + ?Sized] Box<K>,
    [K: Key + ?Sized] Rc<K>, [K: Key + ToOwned + ?Sized] Cow<'_, K>);
#[cfg(target_has_atomic = "ptr")]
keys!(|key, sink| K::feed(key, sink); [K: Key + ?Sized] alloc::sync::Arc<K>);

keys!(|key, sink| sink.bytes(&key.octets()); [] Ipv4Addr, [] Ipv6Addr);
keys!(|key, sink| match key {
    IpAddr::V4(address) => address.feed(sink),
    IpAddr::V6(address) => address.feed(sink),
}; [] IpAddr);
keys!(|key, sink| (key.ip(), key.port()).feed(sink); [] SocketAddrV4);
// The scope tells apart link-local addresses on two interfaces. The flow label names no peer.
keys!(|key, sink| match key.scope_id() {
    0 => (key.ip(), key.port()).feed(sink),
    scope => (key.ip(), key.port(), scope).feed(sink),
}; [] SocketAddrV6);
keys!(|key, sink| match key {
    SocketAddr::V4(address) => address.feed(sink),
    SocketAddr::V6(address) => address.feed(sink),
}; [] SocketAddr);

#[cfg(feature = "bytes")]
keys!(|key, sink| sink.bytes(key); [] bytes::Bytes, [] bytes::BytesMut);
#[cfg(feature = "uuid")]
keys!(|key, sink| sink.bytes(key.as_bytes()); [] uuid::Uuid);

impl Key for u8 {
    #[inline(always)]
    fn feed(&self, sink: Sink<'_>) -> Hashed {
        sink.integer(false, u128::from(*self))
    }

    #[inline(always)]
    fn feed_slice(keys: &[Self], sink: Sink<'_>) -> Hashed {
        sink.bytes(keys)
    }
}

keys!(|key, sink| key.get().feed(sink); [] NonZero<u8>);

/// Implements [`Key`] for integers and their non-zero forms, given their sign and magnitude.
macro_rules! integer_keys {
    (|$key:ident| $negative:expr, $magnitude:expr; $($type:ty),+) => {$(
        impl Key for $type {
            #[inline(always)]
            fn feed(&self, sink: Sink<'_>) -> Hashed {
                let $key = *self;
                sink.integer($negative, $magnitude as u128)
            }

            // The type of an integer makes no difference, so `[1, 2]` must be the key of `[1u8, 2]`.
            fn feed_slice(keys: &[Self], sink: Sink<'_>) -> Hashed {
                match keys.iter().map(|&key| u8::try_from(key)).collect::<Result<Vec<u8>, _>>() {
                    Ok(bytes) => sink.bytes(&bytes),
                    Err(_) => sink.sequence(keys),
                }
            }
        }

        keys!(|key, sink| key.get().feed(sink); [] NonZero<$type>);
    )+};
}

integer_keys!(|key| false, key; u16, u32, u64, u128, usize);
integer_keys!(|key| key < 0, key.unsigned_abs(); i8, i16, i32, i64, i128, isize);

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
