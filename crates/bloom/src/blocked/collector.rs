//! Collecting keys first, and sizing their filter afterwards.

use alloc::vec::Vec;
use core::fmt;

use hashkit::{Hashed, Key, KeyHasher, Sink};

use super::{BloomFilter, Plan};
use crate::Error;
use crate::math::{Promise, needs_wide_hash};

/// Hashes of eight bytes are chosen if they keep the rate for this many keys, which is 128 GiB.
const MOST_NARROW_KEYS: u64 = 1 << 34;

/// Gathers the hashes of keys whose number is not yet known, and then builds their [`BloomFilter`].
///
/// A key takes eight bytes at rates from 1e-7 up, and sixteen below.
///
/// ```
/// let mut keys = bloom::Collector::new(0.01)?;
/// keys.push("apple");
/// keys.extend(["banana", "cherry"]);
/// let filter = keys.build()?;
/// assert!(filter.contains("apple") && filter.plan().capacity() == 3);
/// # Ok::<(), bloom::Error>(())
/// ```
#[derive(Clone)]
pub struct Collector {
    rate: f64,
    hasher: KeyHasher,
    hashes: Hashes,
}

#[derive(Clone)]
enum Hashes {
    Narrow(Vec<Finished<u64>>),
    Wide(Vec<Finished<Hashed>>),
}

/// A hash from the collector's own hasher, which as a key is not hashed again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Finished<T>(T);

impl Key for Finished<u64> {
    #[inline(always)]
    fn feed(&self, _: Sink<'_>) -> Hashed {
        Hashed::assume_random(self.0)
    }
}

impl Key for Finished<Hashed> {
    #[inline(always)]
    fn feed(&self, _: Sink<'_>) -> Hashed {
        self.0
    }
}

impl Collector {
    /// Creates a collector for a filter whose expected false-positive rate is at most `rate`.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1.
    pub fn new(rate: f64) -> Result<Self, Error> {
        Self::with_hasher(rate, KeyHasher::DEFAULT)
    }

    /// Creates a collector for a filter with another hasher or seed.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1.
    pub fn with_hasher(rate: f64, hasher: KeyHasher) -> Result<Self, Error> {
        Promise::new(1, rate)?;
        let hashes = match needs_wide_hash(MOST_NARROW_KEYS, rate) {
            true => Hashes::Wide(Vec::new()),
            false => Hashes::Narrow(Vec::new()),
        };
        Ok(Self { rate, hasher, hashes })
    }

    /// Adds a key.
    #[inline]
    pub fn push<K: Key + ?Sized>(&mut self, key: &K) {
        match &mut self.hashes {
            Hashes::Narrow(hashes) => {
                push_tightly(hashes, self.hasher.hash_to_width(key, false).low());
            }
            Hashes::Wide(hashes) => push_tightly(hashes, self.hasher.hash_to_width(key, true)),
        }
    }

    /// Returns how many keys were added, repeats included.
    pub fn len(&self) -> usize {
        match &self.hashes {
            Hashes::Narrow(hashes) => hashes.len(),
            Hashes::Wide(hashes) => hashes.len(),
        }
    }

    /// Returns whether no key was added.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Builds the filter of the keys. Without keys, it is the smallest filter and finds nothing.
    ///
    /// Its capacity is the number of keys. Repeats are left out of that if they are over a tenth.
    ///
    /// # Errors
    /// Fails if no filter keeps the rate for so many keys, or the system refuses the memory.
    pub fn build(self) -> Result<BloomFilter, Error> {
        match self.hashes {
            Hashes::Narrow(hashes) => build(hashes, self.rate, self.hasher),
            Hashes::Wide(hashes) => build(hashes, self.rate, self.hasher),
        }
    }
}

/// Grows by a sixteenth, where doubling would take up to twice the room that was promised.
#[inline]
fn push_tightly<T>(hashes: &mut Vec<Finished<T>>, hash: T) {
    if hashes.len() == hashes.capacity() {
        hashes.reserve_exact(hashes.len() / 16 + 64);
    }
    hashes.push(Finished(hash));
}

fn build<H: Key + Ord>(
    mut hashes: Vec<H>,
    rate: f64,
    hasher: KeyHasher,
) -> Result<BloomFilter, Error> {
    let fill = |hashes: &[H]| {
        let capacity = hashes.len().max(1) as u64;
        let plan = Plan::new(capacity, rate)?;
        if plan.hash_bits() as usize > 8 * size_of::<H>() {
            return Err(Error::Unattainable { capacity, rate });
        }
        let mut filter = BloomFilter::builder(plan).hasher(hasher).build()?;
        let new = filter.insert_many(hashes);
        Ok((filter, new))
    };
    // Sorting takes several times as long as filling, so the filter itself looks for repeats.
    match fill(&hashes)? {
        (filter, new) if new >= hashes.len() - hashes.len() / 10 => return Ok(filter),
        too_large => drop(too_large),
    }
    hashes.sort_unstable();
    hashes.dedup();
    Ok(fill(&hashes)?.0)
}

impl<K: Key> Extend<K> for Collector {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        keys.into_iter().for_each(|key| self.push(&key));
    }
}

impl fmt::Debug for Collector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collector")
            .field("rate", &self.rate)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
