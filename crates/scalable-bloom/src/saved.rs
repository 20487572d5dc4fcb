//! Saving and opening scalable filters.

use alloc::vec::Vec;

use bloom::part::{self, Load};
use bloom::storage::Storage;
use bloom::{BlockedFilter, FormatError, HasherId, KeyHasher, kinds};
use seen_core::envelope::{Body, Kind, Reader, Save};

use crate::schedule::{MAX_STAGES, Schedule};
use crate::{Error, ScalableBloomFilter, ScalableBloomView, ScalableFilter};

impl<S: Storage> Save for ScalableFilter<S> {
    const KIND: Kind = kinds::SCALABLE;

    fn parameters(&self) -> Vec<u64> {
        [&self.hasher().id().to_words()[..], &self.stage_parameters()].concat()
    }

    fn body_len(&self) -> u64 {
        self.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.stages.iter().for_each(|stage| part::write_lines(stage, body));
    }
}

impl<S: Storage> ScalableFilter<S> {
    seen_core::save_methods!();

    /// Returns the parameters that follow the hasher's.
    pub(crate) fn stage_parameters(&self) -> Vec<u64> {
        let mut words = self.schedule.to_words().to_vec();
        words.extend([self.stages.len() as u64, self.newest_count()]);
        words.extend(self.stages.iter().flat_map(part::parameters));
        words
    }

    /// Takes what [`stage_parameters`](Self::stage_parameters) returned, and the stages' lines.
    pub(crate) fn read_stages<'a>(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error>
    where
        BlockedFilter<S>: Load<'a>,
    {
        let schedule = Schedule::from_words(reader.parameters()?)?;
        let [count, newest_count] = reader.parameters()?;
        let stages_fit = (1..MAX_STAGES as u64).contains(&count)
            && schedule.capacity_before(count as usize) < u64::MAX;
        FormatError::check(stages_fit, "number of stages")?;
        FormatError::check(newest_count <= schedule.capacity(count as usize - 1), "key count")?;
        let stages = (0..count).map(|_| Load::load(reader, hasher)).collect::<Result<_, _>>()?;
        Ok(Self::assemble(schedule, stages, newest_count))
    }

    /// Reads the rest of an opened file. A `hasher` that is given must be the one that it names.
    fn read_all<'a>(mut reader: Reader<'a>, hasher: Option<KeyHasher>) -> Result<Self, Error>
    where
        BlockedFilter<S>: Load<'a>,
    {
        let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
        let filter = Self::read_stages(&mut reader, hasher)?;
        reader.finish()?;
        Ok(filter)
    }
}

impl ScalableBloomFilter {
    seen_core::open_methods!(Self::KIND, KeyHasher, Error);

    pub(crate) fn load(reader: Reader<'_>, hasher: Option<KeyHasher>) -> Result<Self, Error> {
        Self::read_all(reader, hasher).map(Self::recounted)
    }

    /// Raises the count of the last stage if its bits show that it holds more keys.
    ///
    /// A checkpoint of a shared filter writes the count first, while threads go on inserting. With
    /// that count the stage would later be overfilled.
    pub(crate) fn recounted(mut self) -> Self {
        let (index, count) = (self.stages.len() - 1, self.newest_count());
        let newest = &self.stages[index];
        if part::holds_more_than(newest, self.schedule.keys_offered(index, count)) {
            self.room = self.room.saturating_sub(newest.estimated_count().saturating_sub(count));
        }
        self
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed ScalableBloomFilter);

impl<'a> ScalableBloomView<'a> {
    seen_core::view_methods!('a, Self::KIND, KeyHasher, Error);

    fn load(reader: Reader<'a>, hasher: Option<KeyHasher>) -> Result<Self, Error> {
        Self::read_all(reader, hasher)
    }
}
