//! Records, reduced to what comparing them needs.

use std::fmt;

use foldhash::{HashMap, HashMapExt};
use hashkit::{KeyHasher, mix};
use simhash::{Scheme, SimHasher, parallel};

use crate::rule::LEAST_SHARED;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Record {
    /// The high halves of the hashes of its distinct words and pairs of words. Never zero.
    pub features: Box<[u32]>,
    /// Tells copies apart from all other records, by 128 bits.
    pub digest: [u64; 2],
    /// Its 256-bit SimHash.
    pub signature: [u64; 4],
}

impl Record {
    pub fn hasher() -> SimHasher {
        Scheme::DEFAULT
            .with_bits(256)
            .and_then(SimHasher::new)
            .expect("the default scheme has 256 bits")
    }

    pub fn new(hasher: &mut SimHasher, text: &str) -> Self {
        let (signature, features) = hasher.fingerprint_with_features(text);
        let of_text = |text: &str| {
            let hash = KeyHasher::DEFAULT.hash(text).to_u128();
            [hash as u64, (hash >> 64) as u64]
        };
        let digest = match features.len() {
            0 => of_text(text),
            // So few features hide too much: "1,000,000" has those of "1,000,000,000".
            1..LEAST_SHARED => of_text(&simhash::words(text).join(" ")),
            _ => features.iter().zip(0..).fold([0u64; 2], |[a, b], (&feature, place)| {
                [a.wrapping_add(mix(feature ^ place)), b.wrapping_add(feature)]
            }),
        };
        let features = features.iter().map(|&feature| ((feature >> 32) as u32).max(1)).collect();
        Self { features, digest, signature: signature.to_words() }
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.digest == other.digest && self.features == other.features
    }
}

/// Records to deduplicate. It holds their features and not their texts.
#[derive(Clone, Default)]
pub struct Batch {
    pub(crate) records: Vec<Record>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// A batch of these texts.
    pub fn from_texts(texts: &[impl AsRef<str> + Sync]) -> Self {
        Self {
            records: parallel::map(texts, Record::hasher, |hasher, text| {
                Record::new(hasher, text.as_ref())
            }),
        }
    }

    /// Appends texts. Give it a megabyte or more at a time to keep all threads busy.
    pub fn push_many(&mut self, texts: &[impl AsRef<str> + Sync]) {
        self.records.append(&mut Self::from_texts(texts).records);
    }

    /// How many records it has.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("len", &self.len()).finish()
    }
}

/// For each record, the position of its first copy: its own, if it is the first.
pub(crate) fn first_copies(records: &[&Record]) -> Vec<usize> {
    let mut firsts = HashMap::with_capacity(records.len());
    let first_copy = |(position, record): (usize, &&Record)| {
        let first: usize = *firsts.entry(record.digest[0]).or_insert(position);
        if first == position || record.is_copy_of(records[first]) { first } else { position }
    };
    records.iter().enumerate().map(first_copy).collect()
}
