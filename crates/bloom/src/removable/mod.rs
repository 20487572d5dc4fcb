//! The removable filter: a cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher, 2014).
//!
//! A key is kept as a short *tag* in one of two buckets. Either bucket follows from the other and the
//! tag, so a tag can move aside without its key. The few tags that find no slot go to an overflow
//! list, so the filter holds exactly its capacity of any keys, and never drops one.

mod batch;
mod plan;
mod saved;
mod table;
mod traits;

use alloc::collections::BTreeMap;
use core::fmt;

use hashkit::{Hashed, Key, KeyHash, KeyHasher, mix};

use crate::blocked::kernel::SPREAD;
use crate::math::multiply_high;
use crate::{Builder, Error, FullError};
pub use plan::RemovablePlan;
use plan::SLOTS;
use table::{EMPTY, Table};

/// An insert moves at most this many tags aside. At capacity it needs a few.
const MOST_MOVES: u32 = 500;

/// A filter whose keys can be removed, such as one in front of a cache.
///
/// It counts: a key that was inserted twice is there until it is removed twice. So insert a key when
/// it enters your set, and remove it when it leaves. **Remove only keys that you inserted.** Any other
/// may be a false positive, and would then take with it the key that it looks like.
///
/// ```
/// let mut cached = bloom::RemovableFilter::new(2, 1e-6)?;
/// cached.insert("apple")?;
/// cached.insert("banana")?;
/// assert!(cached.insert("cherry").is_err());
///
/// assert!(cached.remove("apple"));
/// assert!(!cached.contains("apple") && cached.contains("banana"));
/// # Ok::<(), bloom::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct RemovableFilter {
    table: Table,
    /// The number of copies of each entry that found no slot, by its lesser bucket and its tag.
    overflow: BTreeMap<[u64; 2], u64>,
    len: u64,
    plan: RemovablePlan,
    hasher: KeyHasher,
    /// This is true if the filter has the default hasher and uses 64 bits of it.
    has_fast_path: bool,
}

/// All that the filter knows of a key.
#[derive(Clone, Copy, Default)]
struct Entry {
    buckets: [u64; 2],
    tag: u64,
}

impl Entry {
    /// Returns what is the same for an entry in either of its buckets.
    fn name(self) -> [u64; 2] {
        [self.buckets[0].min(self.buckets[1]), self.tag]
    }
}

impl RemovableFilter {
    /// Makes a filter whose table is taken to be empty.
    fn assemble(table: Table, plan: RemovablePlan, hasher: KeyHasher) -> Self {
        let has_fast_path = hasher == KeyHasher::DEFAULT && !plan.wide;
        Self { table, overflow: BTreeMap::new(), len: 0, plan, hasher, has_fast_path }
    }

    /// Creates an empty filter that holds `capacity` keys, at an expected false-positive rate of at
    /// most `rate`.
    ///
    /// # Errors
    /// Fails if [`RemovablePlan::new`] refuses the capacity and rate, or the system refuses the memory.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::builder(RemovablePlan::new(capacity, rate)?).build()
    }

    /// Starts a filter with another seed or hasher.
    pub fn builder(plan: RemovablePlan) -> Builder<RemovablePlan> {
        Builder::new(plan)
    }

    /// Returns the filter's plan: its shape, and the rate that it promises.
    pub fn plan(&self) -> &RemovablePlan {
        &self.plan
    }

    /// Returns the filter's hasher, with which to [hash a key once](KeyHasher::hash) for many filters.
    pub fn hasher(&self) -> &KeyHasher {
        &self.hasher
    }

    /// Returns true for every key that was inserted more often than removed, and for others at the
    /// false-positive rate.
    #[inline(always)]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains_entry(self.entry_of(key))
    }

    /// Adds a key, even if it seems to be there. Returns whether it was surely not there yet.
    ///
    /// # Errors
    /// Fails if the filter holds its capacity of keys, and then changes nothing.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> Result<bool, FullError> {
        if self.room() == 0 {
            return Err(FullError::new(self.plan.capacity(), 0));
        }
        Ok(self.insert_entry(self.entry_of(key)))
    }

    /// Undoes one insert of a key, and returns whether it was found.
    #[inline(always)]
    pub fn remove<K: Key + ?Sized>(&mut self, key: &K) -> bool {
        self.remove_entry(self.entry_of(key))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        hash.bits_for(self.hasher.id())?;
        Ok(self.contains(&hash))
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the filter is full, or the hash comes from another hasher or seed.
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        hash.bits_for(self.hasher.id())?;
        Ok(self.insert(&hash)?)
    }

    /// Removes all keys.
    pub fn clear(&mut self) {
        self.table.clear();
        self.overflow.clear();
        self.len = 0;
    }

    /// Returns how many keys the filter holds. A key counts as often as it was inserted.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Returns whether the filter holds no key.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns a bound on the chance that an absent key passes this very filter now.
    pub fn false_positive_rate(&self) -> f64 {
        self.plan.rate_at(self.len)
    }

    fn room(&self) -> u64 {
        self.plan.capacity() - self.len
    }

    #[inline(always)]
    fn entry_of<K: Key + ?Sized>(&self, key: &K) -> Entry {
        match self.has_fast_path {
            true => self.entry_of_hash(KeyHasher::DEFAULT.hash_to_width(key, false), false),
            false => self.entry_by_any_hasher(key),
        }
    }

    /// This is out of line to keep callers' loops small.
    #[inline(never)]
    fn entry_by_any_hasher<K: Key + ?Sized>(&self, key: &K) -> Entry {
        self.entry_of_hash(self.hasher.hash_to_width(key, self.plan.wide), self.plan.wide)
    }

    #[inline(always)]
    fn entry_of_hash(&self, hash: Hashed, wide: bool) -> Entry {
        // Read as a fraction and scaled, the hash's whole part is the bucket and the rest is the tag.
        let (rest, bucket) = hash.low().carrying_mul(self.plan.buckets, 0);
        let rest = if wide { hash.word(1) } else { rest };
        self.entry_in(bucket, (rest >> (u64::BITS - self.plan.tag_bits)).max(1))
    }

    /// Returns the entry that a tag in this bucket stands for. Its two buckets add up to a hash of it.
    #[inline(always)]
    fn entry_in(&self, bucket: u64, tag: u64) -> Entry {
        let other = multiply_high(tag.wrapping_mul(SPREAD), self.plan.buckets).wrapping_sub(bucket);
        // A difference below zero is a huge number, and adding the modulus then makes it smaller.
        Entry { buckets: [bucket, other.min(other.wrapping_add(self.plan.buckets))], tag }
    }

    #[inline(always)]
    fn contains_entry(&self, entry: Entry) -> bool {
        self.table.contains(entry.buckets, entry.tag)
            | (!self.overflow.is_empty() && self.overflows(entry))
    }

    #[cold]
    fn overflows(&self, entry: Entry) -> bool {
        self.overflow.contains_key(&entry.name())
    }

    /// Adds an entry for which there is room, and returns whether it was new.
    #[inline(always)]
    fn insert_entry(&mut self, entry: Entry) -> bool {
        let is_new = !self.contains_entry(entry);
        self.len += 1;
        match self.table.find(entry.buckets, EMPTY) {
            Some(slot) => self.table.exchange(slot, [EMPTY, entry.tag]),
            None => self.make_room_for(entry),
        }
        is_new
    }

    /// Places an entry whose buckets are full, by moving other tags to their other buckets.
    #[inline(never)]
    fn make_room_for(&mut self, mut homeless: Entry) {
        // A key that is inserted again and again would search in vain each time.
        let moves = if self.overflow.contains_key(&homeless.name()) { 0 } else { MOST_MOVES };
        let mut dice = homeless.tag ^ self.len;
        for _ in 0..moves {
            // All four tags are looked at before one is moved, so that their buckets are fetched at once.
            let bucket = homeless.buckets[1];
            let residents: [_; SLOTS as usize] = core::array::from_fn(|index| {
                let slot = self.table.slot(bucket, index as u64);
                let resident = self.entry_in(bucket, self.table.get(slot));
                self.table.prefetch(resident.buckets[1]);
                (slot, resident)
            });
            for (slot, resident) in residents {
                if let Some(free) = self.table.find([resident.buckets[1]; 2], EMPTY) {
                    self.table.exchange(free, [EMPTY, resident.tag]);
                    return self.table.exchange(slot, [resident.tag, homeless.tag]);
                }
            }
            dice = mix(dice.wrapping_add(SPREAD));
            let (slot, resident) = residents[(dice % u64::from(SLOTS)) as usize];
            self.table.exchange(slot, [resident.tag, homeless.tag]);
            homeless = resident;
        }
        *self.overflow.entry(homeless.name()).or_default() += 1;
    }

    #[inline(always)]
    fn remove_entry(&mut self, entry: Entry) -> bool {
        // The overflow list is emptied first, since it slows every lookup.
        let is_found = !self.overflow.is_empty() && self.remove_from_overflow(entry) || {
            let slot = self.table.find(entry.buckets, entry.tag);
            slot.map(|slot| self.table.exchange(slot, [entry.tag, EMPTY])).is_some()
        };
        self.len -= u64::from(is_found);
        is_found
    }

    #[cold]
    fn remove_from_overflow(&mut self, entry: Entry) -> bool {
        match self.overflow.get_mut(&entry.name()) {
            None => return false,
            Some(1) => _ = self.overflow.remove(&entry.name()),
            Some(copies) => *copies -= 1,
        }
        true
    }
}

impl Builder<RemovablePlan> {
    /// Allocates the empty filter.
    ///
    /// # Errors
    /// Fails if the system refuses the memory, or a seed came before the hasher.
    pub fn build(self) -> Result<RemovableFilter, Error> {
        let (plan, hasher) = self.into_parts()?;
        Ok(RemovableFilter::assemble(Table::empty(&plan)?, plan, hasher))
    }
}

impl fmt::Debug for RemovableFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemovableFilter")
            .field("len", &self.len)
            .field("capacity", &self.plan.capacity())
            .field("rate", &self.plan.rate())
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}
