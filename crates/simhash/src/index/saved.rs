//! Saving and opening indexes. Files hold only the entries; tables are built on loading.

use seen_core::envelope::{self, Body, Kind, Save, Source};

use super::{Index, Stores, with_store};
use crate::{Error, Fingerprint, FormatError, IdfModel, Scheme};

impl Index {
    /// Saves the index with a header and checksums. The bytes are the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        envelope::to_bytes(self)
    }

    /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and flushes.
    ///
    /// # Errors
    /// Fails if the stream does.
    pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
        envelope::write_to(self, stream)
    }

    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::load(Source::Bytes(bytes))
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
    ///
    /// # Errors
    /// Fails if the stream does, or if its bytes are damaged, hold something else, or do not fit in
    /// memory.
    pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, Error> {
        Self::load(Source::Stream(&mut stream))
    }

    fn load(source: Source<'_>) -> Result<Self, Error> {
        let mut reader = source.open(Self::KIND)?;
        let scheme = Scheme::from_words(reader.parameters()?)?;
        let [radius, len] = reader.parameters()?;
        FormatError::check(radius <= scheme.bits().into(), "radius")?;
        let entry_words = entry_words(scheme);
        let words = reader.read_vec(len.saturating_mul(entry_words as u64), u64::from_le)?;
        reader.finish()?;

        let mut index = Self::new(scheme, radius as u32);
        let entries = words.chunks_exact(entry_words).map(|entry| {
            let words = std::array::from_fn(|i| entry.get(1 + i).copied().unwrap_or(0));
            let fingerprint = Fingerprint::from_words(words, scheme.bits())
                .map_err(|_| FormatError::Invalid("fingerprint"))?;
            Ok((entry[0], fingerprint))
        });
        index.try_insert_many(entries)?;
        Ok(index)
    }
}

/// Returns the number of words in a saved entry: one for the id, then those of the fingerprint.
fn entry_words(scheme: Scheme) -> usize {
    1 + scheme.bits().div_ceil(64) as usize
}

impl Save for Index {
    const KIND: Kind = Kind::new(4, "a Hamming index").with_relatives(&[IdfModel::KIND]);

    fn parameters(&self) -> Vec<u64> {
        [&self.scheme.to_words()[..], &[self.radius.into(), self.len() as u64]].concat()
    }

    fn body_len(&self) -> u64 {
        8 * entry_words(self.scheme) as u64 * self.len() as u64
    }

    fn write_body(&self, body: &mut Body<'_>) {
        with_store!(&self.stores, |store| {
            let run = store.compacted();
            let words = run.entries().flat_map(|(signature, id)| {
                [id].into_iter()
                    .chain(store.to_fingerprint(signature).words)
                    .take(entry_words(self.scheme))
            });
            body.write_each(words.map(u64::to_le_bytes));
        });
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(Index);
