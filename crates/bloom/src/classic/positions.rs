//! How a key becomes positions.

use hashkit::{HasherId, Key, KeyHasher};

use crate::math::reduce;

/// A hasher with a name, by which files and set operations tell it from others.
pub trait NamedHasher {
    /// For your own hasher, [`HasherId::custom`].
    fn id(&self) -> HasherId;
}

/// Turns keys of type `K` into the positions of a [`ClassicBloomFilter`](crate::ClassicBloomFilter).
///
/// The rate is kept only if the positions are uniform and independent. Every [`KeyHasher`]'s are.
/// The crate's examples plug in two schemes of their own.
pub trait Positions<K: ?Sized>: NamedHasher {
    /// The key's `count` positions, each below `range`. The filter panics on a larger one.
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
        spread(self.hash_to_width(key, true), count, range)
    }
}

#[inline]
pub(super) fn spread(hash: hashkit::Hashed, count: u32, range: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |index| reduce(hash.word(index), range))
}
