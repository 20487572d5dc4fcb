//! Plugs in the hashing of a well-known Go tutorial: position i is the first byte of the SHA-256 of
//! the key followed by i. One byte reaches only 256 slots, however many there are. Do not use it.

use bloom::{ClassicBloomFilter, ClassicLayout, ClassicPlan, HasherId, NamedHasher, Positions};
use sha2::{Digest, Sha256};

/// A hasher that takes each position from the first byte of a SHA-256 digest.
struct FirstDigestByte;

impl NamedHasher for FirstDigestByte {
    fn id(&self) -> HasherId {
        HasherId::custom("first byte of SHA-256")
    }
}

impl Positions<str> for FirstDigestByte {
    fn positions(&self, key: &str, count: u32, range: u64) -> impl Iterator<Item = u64> {
        (0..count).map(move |i| u64::from(Sha256::digest(format!("{key}{i}"))[0]) % range)
    }
}

fn fruit_filter() -> Result<ClassicBloomFilter<FirstDigestByte>, bloom::Error> {
    let plan = ClassicPlan::with_size(1000, 3, ClassicLayout::Plain)?;
    let mut filter = ClassicBloomFilter::builder(plan).hasher(FirstDigestByte).build()?;
    filter.insert("apple");
    filter.insert("orange");
    Ok(filter)
}

fn main() -> Result<(), bloom::Error> {
    let filter = fruit_filter()?;
    for fruit in ["apple", "orange", "banana"] {
        println!("{fruit}: {}", filter.contains(fruit));
    }
    Ok(())
}

#[test]
fn matches_the_tutorial() {
    let filter = fruit_filter().unwrap();
    assert_eq!(Vec::from_iter(filter.as_bitset().ones()), [59, 87, 111, 166, 168, 194]);
    assert_eq!(Vec::from_iter(FirstDigestByte.positions("banana", 3, 1000)), [122, 66, 98]);
    assert_eq!(
        ["apple", "orange", "banana"].map(|fruit| filter.contains(fruit)),
        [true, true, false]
    );

    let bytes = filter.to_bytes();
    assert!(ClassicBloomFilter::from_bytes(&bytes).is_err());
    assert!(
        ClassicBloomFilter::from_bytes_with(&bytes, FirstDigestByte).unwrap().contains("apple")
    );
}
