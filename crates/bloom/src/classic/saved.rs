//! Saving and opening classic filters.

use alloc::vec::Vec;

use hashkit::{HasherError, HasherId};
use seen_core::envelope::{Body, Kind, Save, Source};

use super::bits::Bits;
use super::{ClassicBloomFilter, ClassicPlan, NamedHasher};
use crate::{Error, kinds};

impl<H: NamedHasher> Save for ClassicBloomFilter<H> {
    const KIND: Kind = kinds::CLASSIC;

    fn parameters(&self) -> Vec<u64> {
        [&self.hasher.id().to_words()[..], &self.plan.to_words()].concat()
    }

    fn body_len(&self) -> u64 {
        self.plan.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        if cfg!(target_endian = "little") {
            body.write(&bytemuck::cast_slice(self.bits.0.as_slice())[..self.body_len() as usize]);
        } else {
            body.write_each(self.bits.bytes().map(|byte| [byte]));
        }
    }
}

impl<H: NamedHasher> ClassicBloomFilter<H> {
    seen_core::save_methods!();

    /// Opens bytes whose hasher is keyed or custom, or insists on a certain hasher.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, or were made with another hasher, seed or key.
    pub fn from_bytes_with(bytes: &[u8], hasher: H) -> Result<Self, Error> {
        Self::load(Source::Bytes(bytes), |id| id.require(hasher.id()).map(|()| hasher))
    }

    /// Reads from a stream what [`from_bytes_with`](Self::from_bytes_with) opens.
    ///
    /// # Errors
    /// Fails if the stream does, or its bytes are damaged or were made with another hasher, seed or
    /// key.
    #[cfg(feature = "std")]
    pub fn read_from_with(mut stream: impl std::io::Read, hasher: H) -> Result<Self, Error> {
        Self::load(Source::Stream(&mut stream), |id| id.require(hasher.id()).map(|()| hasher))
    }

    /// Reads a filter. `hasher` turns the name in the file into a hasher, or refuses it.
    fn load(
        source: Source<'_>,
        hasher: impl FnOnce(HasherId) -> Result<H, HasherError>,
    ) -> Result<Self, Error> {
        let mut reader = source.open(Self::KIND)?;
        let hasher = hasher(HasherId::from_words(reader.parameters()?))?;
        let plan = ClassicPlan::from_words(reader.parameters()?)?;
        let bits = Bits::read(plan.bits(), &mut reader)?;
        reader.finish()?;
        Ok(Self { bits, plan, hasher })
    }
}

impl ClassicBloomFilter {
    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::load(Source::Bytes(bytes), |id| id.resolve(None))
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
    ///
    /// # Errors
    /// Fails if the stream does, or its bytes are damaged, hold something else, or do not fit in
    /// memory.
    #[cfg(feature = "std")]
    pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, Error> {
        Self::load(Source::Stream(&mut stream), |id| id.resolve(None))
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed ClassicBloomFilter);
