//! Many keys at once, with their buckets fetched ahead.

use fixedbitset::FixedBitSet;
use hashkit::Key;

use super::{Entry, RemovableFilter};
use crate::batch::{self, Answers, pipeline};
use crate::{Contains, FullError};

impl RemovableFilter {
    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> FixedBitSet {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K: Key>(&self, keys: &[K], found: &mut FixedBitSet) {
        batch::reset(found, keys);
        pipeline(
            &mut (),
            keys,
            #[inline(always)]
            |(), key| self.prefetched(key),
            #[inline(always)]
            |(), entry| self.contains_entry(entry),
            |start, answers| answers.record(start, found),
        );
    }

    /// Looks up the keys of an iterator in batches, and gives the answers in order.
    pub fn contains_iter<K: Key>(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Iterator<Item = bool> {
        batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }

    /// Inserts the keys in order, and returns how many were new.
    ///
    /// # Errors
    /// Fails if the filter fills up. The error says how many keys went in first.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<usize, FullError> {
        let mut count = 0;
        self.insert_each(keys, |_, new| count += new.count()).map(|()| count)
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    ///
    /// # Errors
    /// Fails if the filter fills up. `new` then answers for the keys that were accepted.
    pub fn insert_many_into<K: Key>(
        &mut self,
        keys: &[K],
        new: &mut FixedBitSet,
    ) -> Result<(), FullError> {
        batch::reset(new, keys);
        self.insert_each(keys, |start, answers: Answers| answers.record(start, new))
    }

    /// Inserts the keys of an iterator in batches, and returns how many were new.
    ///
    /// # Errors
    /// Fails if the filter fills up. The error says how many keys went in first.
    pub fn insert_iter<K: Key>(
        &mut self,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<usize, FullError> {
        batch::try_sum(keys, |before, keys| {
            self.insert_many(keys).map_err(|error| error.after(before))
        })
    }

    /// Undoes one insert of each key, and returns how many were found.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) -> usize {
        batch::refuse_bytes::<K>();
        let mut count = 0;
        pipeline(self, keys, Self::prefetched, Self::remove_entry, |_, found| {
            count += found.count();
        });
        count
    }

    fn insert_each<K: Key>(
        &mut self,
        keys: &[K],
        report: impl FnMut(usize, Answers),
    ) -> Result<(), FullError> {
        batch::refuse_bytes::<K>();
        let accepted = self.room().min(keys.len() as u64) as usize;
        pipeline(self, &keys[..accepted], Self::prefetched, Self::insert_entry, report);
        if accepted == keys.len() {
            Ok(())
        } else {
            Err(FullError::new(self.plan.capacity(), accepted))
        }
    }

    #[inline(always)]
    fn prefetched<K: Key>(&self, key: &K) -> Entry {
        let entry = self.entry_of(key);
        entry.buckets.into_iter().for_each(|bucket| self.table.prefetch(bucket));
        entry
    }
}
