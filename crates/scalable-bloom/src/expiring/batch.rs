//! Many keys at once. Each is hashed once for all generations.

use bloom::batch::{self, Answers, GROUP};
use bloom::{Contains, FixedBitSet, Hashed, Key};

use super::ExpiringBloomFilter;
use crate::{GrowthError, stages};

impl ExpiringBloomFilter {
    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        self.find_in_generations_from(0, keys, found);
    }

    /// Looks up the keys of an iterator in batches, and gives the answers in order.
    pub fn contains_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Iterator<Item = bool> {
        batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }

    fn find_in_generations_from<K: Key>(&self, first: usize, keys: &[K], found: &mut FixedBitSet) {
        batch::reset(found, keys);
        for (start, keys) in (0..).step_by(GROUP).zip(keys.chunks(GROUP)) {
            let mut hashes = [Hashed::default(); GROUP];
            for (hash, key) in hashes.iter_mut().zip(keys) {
                *hash = self.hasher.hash_to_width(key, self.wide);
            }
            let filters = self.generations.range(first..).flatten();
            let stages = filters.flat_map(|filter| &filter.stages);
            let answers: Answers = stages::contains_hashes(stages, &hashes[..keys.len()]);
            answers.record(start, found);
        }
    }

    /// Inserts the keys in order, and returns how many were in no generation.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<usize, GrowthError> {
        let mut new = FixedBitSet::new();
        self.insert_many_into(keys, &mut new).map(|()| new.count_ones(..))
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was in no
    /// generation.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &mut self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), GrowthError> {
        batch::reset(new, keys);
        if keys.is_empty() {
            return Ok(());
        }
        let mut in_older = FixedBitSet::new();
        self.find_in_generations_from(1, keys, &mut in_older);
        let result = self.with_newest(|newest| newest.insert_many_into(keys, new));
        new.difference_with(&in_older);
        result
    }

    /// Inserts the keys of an iterator in batches, and returns how many were in no generation.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. The error says how many keys went in first.
    pub fn insert_iter<K: Key>(
        &mut self,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<usize, GrowthError> {
        batch::try_sum(keys, |before, keys| {
            self.insert_many(keys).map_err(|error| error.after(before))
        })
    }
}
