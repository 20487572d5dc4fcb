//! Saving and opening blocked filters.

use alloc::vec::Vec;

use hashkit::{HasherId, KeyHasher};
use seen_core::envelope::{self, Body, FormatError, Kind, Reader, Save, Source};

use super::line::{self, Line, PlainLine};
use super::part::Load;
use super::storage::{Borrowed, Owned, Storage};
use super::{BlockedFilter, BloomFilter, BloomView, Plan};
use crate::{Error, kinds};

impl<S: Storage> Save for BlockedFilter<S> {
    const KIND: Kind = kinds::BLOCKED.with_relatives(kinds::ALL);

    fn parameters(&self) -> Vec<u64> {
        [&self.hasher.id().to_words()[..], &self.plan.to_words()].concat()
    }

    fn body_len(&self) -> u64 {
        self.plan.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.write_lines(body);
    }
}

impl<S: Storage> BlockedFilter<S> {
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

    /// Returns the filter's bits alone, with no header and no checksum.
    ///
    /// This suits many tiny filters inside a format of your own. Store their [plan](Plan::to_bytes)
    /// once, and know their hasher.
    pub fn to_raw_bytes(&self) -> Vec<u8> {
        self.line_bytes().collect::<Vec<_>>().into_flattened()
    }

    /// Returns a copy with memory of its own, which can be changed.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    pub fn to_filter(&self) -> Result<BloomFilter, Error> {
        Ok(BloomFilter::assemble(Owned::copy_of(self.storage.lines())?, self.plan, self.hasher))
    }

    fn line_bytes(&self) -> impl Iterator<Item = PlainLine> {
        self.storage.lines().iter().map(|line| line::from_lanes(line.load()))
    }

    pub(super) fn write_lines(&self, body: &mut Body<'_>) {
        match self.storage.as_bytes() {
            Some(bytes) => body.write(bytes),
            None => body.write_each(self.line_bytes()),
        }
    }

    fn open(source: Source<'_>) -> Result<Reader<'_>, FormatError> {
        Reader::open(source, Self::KIND)
    }

    /// Reads the rest of an opened file. A `hasher` that is given must be the one that it names.
    fn load<'a>(mut reader: Reader<'a>, hasher: Option<KeyHasher>) -> Result<Self, Error>
    where
        Self: Load<'a>,
    {
        let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
        let filter = Load::load(&mut reader, hasher)?;
        reader.finish()?;
        Ok(filter)
    }
}

impl BloomFilter {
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

    /// Opens what [`to_raw_bytes`](Self::to_raw_bytes) saved.
    ///
    /// # Errors
    /// Fails if the length is not the plan's, or the system refuses the memory.
    pub fn from_raw_bytes(bytes: &[u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        BloomView::from_raw_bytes(bytes, plan, hasher)?.to_filter()
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(BloomFilter);

impl<'a> BloomView<'a> {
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

    /// Views what [`to_raw_bytes`](Self::to_raw_bytes) saved.
    ///
    /// # Errors
    /// Fails if the length is not the plan's.
    pub fn from_raw_bytes(bytes: &'a [u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        FormatError::check(bytes.len() as u64 == plan.size_in_bytes(), "length for this plan")?;
        Ok(Self::assemble(Borrowed(bytes.as_chunks().0), plan, hasher))
    }
}
