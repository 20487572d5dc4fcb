//! Saving and opening indexes. Files hold only the entries; tables are built on loading.

use hashkit::envelope::{Body, Kind, Reader, Save, Source};

use super::{Index, Stores, with_store};
use crate::{Error, Fingerprint, FormatError, Scheme};

impl Index {
    hashkit::saving_methods!();
    hashkit::loading_methods!(Error, Self::load);

    fn load(source: Source<'_>) -> Result<Self, Error> {
        let mut reader = Reader::open(source, Kind::HammingIndex)?;
        let scheme = Scheme::from_words(reader.parameters()?)?;
        let [radius, len] = reader.parameters()?;
        FormatError::check(radius <= scheme.bits().into(), "radius")?;
        let entry_words = entry_words(scheme);
        let words = reader.read_vec(len.saturating_mul(entry_words as u64), u64::from_le)?;
        reader.finish()?;

        let mut index = Self::new(scheme, radius as u32);
        let entries = words.chunks_exact(entry_words).map(|entry| {
            let words = std::array::from_fn(|i| entry.get(1 + i).copied().unwrap_or(0));
            Ok((
                entry[0],
                Fingerprint::from_words(words, scheme.bits())
                    .map_err(|_| FormatError::Invalid("fingerprint"))?,
            ))
        });
        index.try_insert_many(entries)?;
        Ok(index)
    }
}

/// The id, then the fingerprint.
fn entry_words(scheme: Scheme) -> usize {
    1 + scheme.bits().div_ceil(64) as usize
}

impl Save for Index {
    const KIND: Kind = Kind::HammingIndex;

    fn parameters(&self) -> Vec<u64> {
        [&self.scheme.to_words()[..], &[self.radius.into(), self.len() as u64]].concat()
    }

    fn body_len(&self) -> u64 {
        8 * entry_words(self.scheme) as u64 * self.len() as u64
    }

    fn write_body(&self, body: &mut Body<'_>) {
        with_store!(&self.stores, |store| {
            let run = store.compacted();
            let words = run.entries().flat_map(|(print, id)| {
                [id].into_iter()
                    .chain(store.to_fingerprint(print).words)
                    .take(entry_words(self.scheme))
            });
            body.write_each(words.map(u64::to_le_bytes));
        });
    }
}

#[cfg(feature = "serde")]
hashkit::serde_as_bytes!(Index);
