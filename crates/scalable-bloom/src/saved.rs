//! Saving and opening scalable filters.

use alloc::vec::Vec;

use bloom::part::{self, Load};
use bloom::storage::Storage;
use bloom::{BlockedFilter, BloomFilter, ClassicBloomFilter, FormatError, HasherId, KeyHasher};
use seen_core::envelope::{self, Body, Kind, Reader, Save, Source};

use crate::schedule::{MAX_STAGES, Schedule};
use crate::{Error, ScalableBloomFilter, ScalableBloomView, ScalableFilter};

impl<S: Storage> Save for ScalableFilter<S> {
    const KIND: Kind = Kind::new(3, "a scalable Bloom filter")
        .with_relatives(&[BloomFilter::KIND, <ClassicBloomFilter>::KIND]);

    fn parameters(&self) -> Vec<u64> {
        let mut words = self.hasher().id().to_words().to_vec();
        words.extend(self.schedule.to_words());
        words.extend([self.stages.len() as u64, self.newest_count()]);
        words.extend(self.stages.iter().flat_map(part::parameters));
        words
    }

    fn body_len(&self) -> u64 {
        self.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.stages.iter().for_each(|stage| part::write_lines(stage, body));
    }
}

impl<S: Storage> ScalableFilter<S> {
    /// Saves the filter with a header and checksums. The bytes are the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        envelope::to_bytes(self)
    }

    /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and flushes.
    ///
    /// # Errors
    /// Fails if the stream does.
    #[cfg(feature = "std")]
    pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
        envelope::write_to(self, stream)
    }

    fn open(source: Source<'_>) -> Result<Reader<'_>, FormatError> {
        Reader::open(source, Self::KIND)
    }

    /// Reads the rest of an opened file. A `hasher` that is given must be the one that it names.
    fn load<'a>(mut reader: Reader<'a>, hasher: Option<KeyHasher>) -> Result<Self, Error>
    where
        BlockedFilter<S>: Load<'a>,
    {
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
    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::load(Self::open(Source::Bytes(bytes))?, None)
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
    ///
    /// # Errors
    /// Fails if the stream does, or its bytes are damaged, hold something else, or do not fit in
    /// memory.
    #[cfg(feature = "std")]
    pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, Error> {
        Self::load(Self::open(Source::Stream(&mut stream))?, None)
    }

    /// Opens bytes whose hasher is keyed or custom, or insists on a certain hasher.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, or were made with another hasher, seed or key.
    pub fn from_bytes_with(bytes: &[u8], hasher: KeyHasher) -> Result<Self, Error> {
        Self::load(Self::open(Source::Bytes(bytes))?, Some(hasher))
    }

    /// Reads from a stream what [`from_bytes_with`](Self::from_bytes_with) opens.
    ///
    /// # Errors
    /// Fails if the stream does, or its bytes are damaged or were made with another hasher, seed or
    /// key.
    #[cfg(feature = "std")]
    pub fn read_from_with(
        mut stream: impl std::io::Read,
        hasher: KeyHasher,
    ) -> Result<Self, Error> {
        Self::load(Self::open(Source::Stream(&mut stream))?, Some(hasher))
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(ScalableBloomFilter);

impl<'a> ScalableBloomView<'a> {
    /// Views what [`to_bytes`](Self::to_bytes) saved, after checking both checksums.
    ///
    /// Any alignment works. At a multiple of 64, as in a mapped file, lookups are quickest.
    ///
    /// # Errors
    /// Fails if the bytes are damaged or hold something else.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::load(Self::open(Source::Bytes(bytes))?, None)
    }

    /// Views the saved bytes of a filter whose hasher is keyed, or insists on a certain hasher.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, or were made with another hasher, seed or key.
    pub fn from_bytes_with(bytes: &'a [u8], hasher: KeyHasher) -> Result<Self, Error> {
        Self::load(Self::open(Source::Bytes(bytes))?, Some(hasher))
    }

    /// Views saved bytes after checking only the header, so a file of any size opens at once.
    /// Damage to the body then gives wrong answers. `hasher` is needed if it is keyed.
    ///
    /// # Errors
    /// Fails if the header is damaged, the length is wrong, or the hasher is.
    pub fn from_bytes_skipping_body_checksum(
        bytes: &'a [u8],
        hasher: Option<KeyHasher>,
    ) -> Result<Self, Error> {
        Self::load(Self::open(Source::Bytes(bytes))?.skipping_body_checksum(), hasher)
    }
}
