//! A hash table from features to numbers, which can be prefetched and can hold a feature twice.
//!
//! The standard map can do neither, and nearly every access here misses the cache.

use std::sync::LazyLock;

use hashkit::Seed;
use hashkit::memory::{prefetch, zeroed};

/// Random, so that no corpus can be written to pile up in one slot. No answer depends on it.
static SCATTER: LazyLock<u64> = LazyLock::new(|| Seed::random().get() | 1);

/// Open addressing with linear probing. Feature 0 marks an empty slot, and one always is.
pub(crate) struct Table {
    slots: Vec<[u32; 2]>,
    scatter: u64,
}

impl Table {
    /// At most half full with `entries` entries, which must not be exceeded.
    pub fn with_capacity(entries: usize) -> Self {
        Self { slots: zeroed(2 * entries + 1), scatter: *SCATTER }
    }

    pub fn capacity(&self) -> usize {
        self.slots.len() / 2
    }

    #[inline]
    fn home(&self, feature: u32) -> usize {
        let hash = u64::from(feature).wrapping_mul(self.scatter);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline]
    fn after(&self, slot: usize) -> usize {
        if slot + 1 == self.slots.len() { 0 } else { slot + 1 }
    }

    #[inline]
    pub fn prefetch(&self, feature: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(feature)));
    }

    /// The feature's first slot, or the empty one where it would go.
    #[inline]
    fn find(&self, feature: u32) -> usize {
        let mut slot = self.home(feature);
        // One test for "neither empty nor this feature".
        while self.slots[slot][0].min(self.slots[slot][0] ^ feature) != 0 {
            slot = self.after(slot);
        }
        slot
    }

    /// The feature's number, or 0.
    #[inline]
    pub fn get(&self, feature: u32) -> u32 {
        self.slots[self.find(feature)][1]
    }

    /// Adds to the feature's number, and tells whether the feature is new.
    #[inline]
    pub fn add(&mut self, feature: u32, amount: u32) -> bool {
        let slot = self.find(feature);
        let [before, number] = self.slots[slot];
        self.slots[slot] = [feature, number.saturating_add(amount)];
        before == 0
    }

    /// Visits each of the feature's numbers, and returns the empty slot after them.
    #[inline]
    pub fn for_each(&self, feature: u32, mut visit: impl FnMut(u32)) -> usize {
        let mut slot = self.home(feature);
        while let [other @ 1..=u32::MAX, number] = self.slots[slot] {
            if other == feature {
                visit(number);
            }
            slot = self.after(slot);
        }
        slot
    }

    /// Gives the feature one more number, unless it has `most` already.
    #[inline]
    pub fn push(&mut self, feature: u32, number: u32, most: usize) {
        let mut count = 0;
        let slot = self.for_each(feature, |_| count += 1);
        if count < most {
            self.slots[slot] = [feature, number];
        }
    }

    /// Its entries whose number is at least `least`, in a table with room for `room` more.
    pub fn rebuilt(&self, least: u32, room: usize) -> Self {
        let entries = || self.slots.iter().filter(|entry| entry[1] >= least);
        let mut table = Self::with_capacity(entries().count() + room);
        entries().for_each(|&[feature, number]| _ = table.add(feature, number));
        table
    }
}
