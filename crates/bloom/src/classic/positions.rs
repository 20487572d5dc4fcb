//! How a key becomes positions.

use hashkit::{HasherId, Key, KeyHasher};

use crate::math::multiply_high;

/// A hasher with a name, by which files and set operations tell it from others.
pub trait NamedHasher {
    /// Returns the hasher's name. For a hasher of your own, make one with [`HasherId::custom`].
    fn id(&self) -> HasherId;
}

/// Turns keys of type `K` into the positions of a
/// [`ClassicBloomFilter`](crate::ClassicBloomFilter).
///
/// The rate is kept only if the positions are uniform and independent. Every [`KeyHasher`]'s are.
/// The crate's examples plug in two schemes of their own.
pub trait Positions<K: ?Sized>: NamedHasher {
    /// Returns the key's `count` positions, each below `range`. The filter panics on a larger one.
    fn positions(&self, key: &K, count: u32, range: u64) -> impl Iterator<Item = u64>;
}

impl NamedHasher for KeyHasher {
    fn id(&self) -> HasherId {
        KeyHasher::id(self)
    }
}

impl<K: Key + ?Sized> Positions<K> for KeyHasher {
    #[inline]
    fn positions(&self, key: &K, count: u32, range: u64) -> impl Iterator<Item = u64> {
        of_hash(self.hash_to_width(key, true), count, range)
    }
}

/// Returns `count` independent positions below `range`, one from each word of the hash.
#[inline]
pub(super) fn of_hash(hash: hashkit::Hashed, count: u32, range: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |index| multiply_high(hash.word(index), range))
}
