//! Saving and opening scalable filters.

use alloc::vec::Vec;

use bloom::stages::{self, Load};
use bloom::storage::Storage;
use bloom::{BlockedFilter, FormatError, HasherId, KeyHasher};
use hashkit::envelope::{Body, Kind, Reader, Save, Source};

use crate::schedule::{MAX_STAGES, Schedule};
use crate::{Error, ScalableBloomFilter, ScalableBloomView, ScalableFilter};

impl<S: Storage> Save for ScalableFilter<S> {
    const KIND: Kind = Kind::ScalableBloom;

    fn parameters(&self) -> Vec<u64> {
        let mut words = self.hasher().id().to_words().to_vec();
        words.extend(self.schedule.to_words());
        words.extend([self.stages.len() as u64, self.newest_count()]);
        words.extend(self.stages.iter().flat_map(|stage| stages::parameters(stage.plan())));
        words
    }

    fn body_len(&self) -> u64 {
        self.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.stages.iter().for_each(|stage| stages::write(stage, body));
    }
}

impl<S: Storage> ScalableFilter<S> {
    hashkit::saving_methods!(#[cfg(feature = "std")]);

    fn load<'a>(
        source: Source<'a>,
        hasher: Option<KeyHasher>,
        check_body: bool,
    ) -> Result<Self, Error>
    where
        BlockedFilter<S>: Load<'a>,
    {
        let mut reader = Reader::open(source, Kind::ScalableBloom)?;
        if !check_body {
            reader.skip_body_checksum();
        }
        let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
        let schedule = Schedule::from_words(reader.parameters()?)?;
        let [count, newest_count] = reader.parameters()?;
        let stages_fit = (1..MAX_STAGES as u64).contains(&count)
            && schedule.capacity_before(count as usize) < u64::MAX;
        FormatError::check(stages_fit, "number of stages")?;
        FormatError::check(newest_count <= schedule.capacity(count as usize - 1), "key count")?;
        let stages =
            (0..count).map(|_| Load::load(&mut reader, hasher)).collect::<Result<_, _>>()?;
        reader.finish()?;
        Ok(Self::assemble(schedule, stages, newest_count))
    }
}

impl ScalableBloomFilter {
    hashkit::loading_methods!(
        #[cfg(feature = "std")]
        Error,
        |source| Self::load(source, None, true)
    );
    hashkit::loading_with_hasher_methods!(
        #[cfg(feature = "std")]
        Error,
        KeyHasher,
        |source, hasher| Self::load(source, Some(hasher), true)
    );
}

#[cfg(feature = "serde")]
hashkit::serde_as_bytes!(ScalableBloomFilter);

impl<'a> ScalableBloomView<'a> {
    hashkit::viewing_methods!('a, Error, Self::load);
}
