//! Hashers that are broken on purpose, for the controls that the suite must catch.

use bloom::python_hashes::Sizing;
use bloom::{HasherId, NamedHasher, Positions};
use hashkit::Digest;

/// The hashing of two filters that are known to break their rate.
#[derive(Clone, Copy)]
pub enum BrokenHasher {
    /// Each position is one byte of a SHA-256.
    OneByte,
    /// Each position has 20 bits.
    PythonHashes(Sizing),
}

impl NamedHasher for BrokenHasher {
    fn id(&self) -> HasherId {
        HasherId::custom("broken")
    }
}

impl<K: AsRef<[u8]> + ?Sized> Positions<K> for BrokenHasher {
    fn positions(&self, key: &K, count: u32, range: u64) -> impl Iterator<Item = u64> {
        let one_byte = |i: u32| {
            let mut digest = Digest::new("sha256").expect("SHA-256 is always there");
            digest.update(key);
            digest.update(i.to_string());
            u64::from(digest.to_bytes()[0]) % range
        };
        match self {
            Self::OneByte => Vec::from_iter((0..count).map(one_byte)).into_iter(),
            Self::PythonHashes(sizing) => {
                Vec::from_iter(sizing.positions(key.as_ref())).into_iter()
            }
        }
    }
}
