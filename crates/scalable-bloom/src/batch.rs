//! Many keys at once: their lines in all stages are fetched ahead.

use bloom::batch::{self, Answers, GROUP, refuse_bytes, reset};
use bloom::storage::Storage;
use bloom::{Contains, FixedBitSet, Key, part};

use crate::{GrowthError, ScalableBloomFilter, ScalableFilter, stages};

impl<S: Storage> ScalableFilter<S> {
    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        if let [only] = &self.stages[..] {
            return only.contains_many_into(keys, found);
        }
        reset(found, keys);
        for (start, keys) in (0..).step_by(GROUP).zip(keys.chunks(GROUP)) {
            stages::contains_group(&self.stages, keys, self.wide).record(start, found);
        }
    }

    /// Looks up the keys of an iterator in batches, and gives the answers in order.
    pub fn contains_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Iterator<Item = bool> {
        batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }
}

impl ScalableBloomFilter {
    /// Inserts the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<usize, GrowthError> {
        refuse_bytes::<K>();
        let before = self.estimated_count();
        self.insert_each(keys, |_, _| {})?;
        Ok((self.estimated_count() - before) as usize)
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    ///
    /// # Errors
    /// Fails if the filter cannot grow. `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &mut self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), GrowthError> {
        reset(new, keys);
        self.insert_each(keys, |start, answers: Answers| answers.record(start, new))
    }

    /// Inserts the keys of an iterator in batches, and returns how many were new.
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

    /// Inserts the keys in order. `report` gets a group's first index, and which keys were new.
    fn insert_each<K: Key>(
        &mut self,
        keys: &[K],
        mut report: impl FnMut(usize, Answers),
    ) -> Result<(), GrowthError> {
        if let [only] = &mut self.stages[..]
            && self.room >= keys.len() as u64
        {
            part::insert_each(only, keys, |start, new| {
                self.room -= new.count() as u64;
                report(start, new);
            });
            return Ok(());
        }
        for (start, keys) in (0..).step_by(GROUP).zip(keys.chunks(GROUP)) {
            if self.room >= keys.len() as u64 {
                let new = stages::insert_group(&mut self.stages, keys, self.wide);
                self.room -= new.count() as u64;
                report(start, new);
                continue;
            }
            // The filter may grow within this group, and must do so at the same key as without
            // batches.
            for (index, key) in keys.iter().enumerate() {
                let is_new = self.insert(key).map_err(|error| error.after(start + index))?;
                let mut new = Answers::default();
                new.include(index, is_new);
                report(start, new);
            }
        }
        Ok(())
    }
}
