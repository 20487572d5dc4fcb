//! Many keys at once: each chunk is hashed once and goes through the stages together.

use bloom::stages::{self, CHUNK, every, record, reset};
use bloom::storage::Storage;
use bloom::{FixedBitSet, Hashed, Key};

use crate::{GrowthError, ScalableBloomFilter, ScalableFilter};

impl<S: Storage> ScalableFilter<S> {
    /// [`contains`](Self::contains) for each key: bit `i` answers for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        let mut found = FixedBitSet::new();
        self.contains_many_into(keys, &mut found);
        found
    }

    /// [`contains_many`](Self::contains_many), reusing the memory of `found`.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys.len());
        let mut hashes = [Hashed::default(); CHUNK];
        for (index, keys) in keys.chunks(CHUNK).enumerate() {
            stages::hash_chunk(self.newest(), keys, self.wide, &mut hashes);
            record(found, index, stages::contains_chunk(&self.stages, &hashes, every(keys.len())));
        }
    }
}

impl ScalableBloomFilter {
    /// Inserts the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// If the filter cannot grow. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<usize, GrowthError> {
        let before = self.estimated_count();
        self.insert_chunks(keys, |_, _| {})?;
        Ok((self.estimated_count() - before) as usize)
    }

    /// [`insert_many`](Self::insert_many), setting bit `i` of `new` if `keys[i]` was new.
    ///
    /// # Errors
    /// The same; `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &mut self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), GrowthError> {
        reset(new, keys.len());
        self.insert_chunks(keys, |index, bits| record(new, index, bits))
    }

    fn insert_chunks<K: Key>(
        &mut self,
        keys: &[K],
        mut report: impl FnMut(usize, u64),
    ) -> Result<(), GrowthError> {
        let mut hashes = [Hashed::default(); CHUNK];
        for (index, keys) in keys.chunks(CHUNK).enumerate() {
            if self.room < keys.len() as u64 {
                // It may grow within this chunk, and must do so at the same key as without batches.
                let mut new = 0;
                for (i, key) in keys.iter().enumerate() {
                    new |= u64::from(
                        self.insert(key).map_err(|error| error.after(index * CHUNK + i))?,
                    ) << i;
                    report(index, new);
                }
                continue;
            }
            let (newest, full) = self.stages.split_last_mut().expect("there is a first stage");
            stages::hash_chunk(newest, keys, self.wide, &mut hashes);
            let unseen =
                every(keys.len()) & !stages::contains_chunk(full, &hashes, every(keys.len()));
            let new = stages::insert_chunk(newest, &hashes, unseen);
            self.room -= u64::from(new.count_ones());
            report(index, new);
        }
        Ok(())
    }
}
