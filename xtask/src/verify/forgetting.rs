//! Filters that lose other keys while they are fed. Those keys are pairs, so no case has them.

use bloom::RemovableFilter;
use scalable_bloom::ExpiringBloomFilter;

use super::keys::Chunk;
use super::subjects::{Readable, Subject, Writable};

const HAS_ROOM: &str = "the filter has room";

/// A removable filter that is always full. For each key that it gets, others come and go.
pub struct Churned {
    filter: RemovableFilter,
    /// The numbers of the other keys that it holds.
    others: std::ops::Range<u64>,
}

fn others(numbers: std::ops::Range<u64>) -> Vec<(u8, u64)> {
    numbers.map(|number| (0, number)).collect()
}

impl From<RemovableFilter> for Churned {
    fn from(mut filter: RemovableFilter) -> Self {
        let numbers = 0..filter.plan().capacity();
        filter.insert_many(&others(numbers.clone())).expect(HAS_ROOM);
        Self { filter, others: numbers }
    }
}

impl Churned {
    fn remove_oldest(&mut self, count: u64) {
        let removed =
            self.filter.remove_many(&others(self.others.start..self.others.start + count));
        assert_eq!(removed as u64, count, "a key that was to be removed is lost");
        self.others.start += count;
    }
}

impl Subject for Churned {
    fn insert(&mut self, keys: Chunk<'_>) -> usize {
        let count = keys.len() as u64;
        self.remove_oldest(count);
        self.filter.insert_many(&others(self.others.end..self.others.end + count)).expect(HAS_ROOM);
        self.others.end += count;
        self.remove_oldest(count);
        self.filter.count_new(keys)
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        self.filter.count_found(keys)
    }

    fn rate_from_bits(&self) -> Option<f64> {
        Some(self.filter.false_positive_rate())
    }
}

/// An expiring filter that starts with other keys in all its generations, and rotates until the keys
/// that it gets have just replaced them. It is saved and reopened at each rotation.
pub struct Rotated {
    filter: ExpiringBloomFilter,
    keys_in_a_generation: usize,
    room: usize,
}

impl Rotated {
    /// Starts with generations whose sizes differ, so that some of the later ones have to grow.
    pub fn new(mut filter: ExpiringBloomFilter, keys: u64) -> Self {
        let keys_in_a_generation = keys.div_ceil(filter.generations().into());
        for generation in 0..u64::from(filter.generations()) {
            filter.rotate();
            let start = generation * keys_in_a_generation;
            filter
                .insert_many(&others(start..start + keys_in_a_generation / (1 + generation)))
                .expect(HAS_ROOM);
        }
        Self { filter, keys_in_a_generation: keys_in_a_generation as usize, room: 0 }
    }
}

impl Subject for Rotated {
    fn insert(&mut self, mut keys: Chunk<'_>) -> usize {
        let mut new = 0;
        while keys.len() > 0 {
            if self.room == 0 {
                let (bytes, hasher) = (self.filter.to_bytes(), *self.filter.hasher());
                self.filter =
                    ExpiringBloomFilter::from_bytes_with(&bytes, hasher).expect("saved bytes open");
                self.filter.rotate();
                self.room = self.keys_in_a_generation;
            }
            let [now, later] = keys.split_at(self.room.min(keys.len()));
            new += self.filter.count_new(now);
            (self.room, keys) = (self.room - now.len(), later);
        }
        new
    }

    fn count(&self, keys: Chunk<'_>) -> usize {
        self.filter.count_found(keys)
    }

    fn rate_from_bits(&self) -> Option<f64> {
        Some(self.filter.false_positive_rate())
    }
}
