//! Saving and opening a state. `docs/formats.md` specifies both versions.

use seen_core::envelope::{self, Body, Kind, Reader, Save, Source};

use super::{FeaturedRecord, State};
use crate::{Batch, Error, FormatError};

const VERSION: u64 = 2;

impl State {
    /// Saves the state with a header and checksums. The bytes are the same on every platform.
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
    /// Fails if the stream does, or where [`from_bytes`](Self::from_bytes) would.
    pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, Error> {
        Self::load(Source::Stream(&mut stream))
    }

    fn load(source: Source<'_>) -> Result<Self, Error> {
        let mut reader = source.open(Self::KIND)?;
        let (featured, names, texts) = match reader.parameters()? {
            [1, records, removals, frequencies] => {
                read_version_1(&mut reader, records, removals, frequencies)?
            }
            [VERSION, featured, with_text, 0] => read_version_2(&mut reader, featured, with_text)?,
            _ => return Err(FormatError::Invalid("version of the state").into()),
        };
        // Damage is reported as such before the strings are looked at.
        reader.finish()?;
        Ok(Self { featured, names: names.into_batch("name")?, texts: texts.into_batch("text")? })
    }
}

/// The records without texts, every record's name, and the texts.
type Parts = (Vec<FeaturedRecord>, Strings, Strings);

fn read_version_1(
    reader: &mut Reader<'_>,
    records: u64,
    removals: u64,
    frequencies: u64,
) -> Result<Parts, FormatError> {
    let heads = read_rows::<8>(reader, records)?;
    // Records that were removed are judged again when they come, and no frequency counts.
    read_rows::<4>(reader, removals)?;
    read_rows::<1>(reader, frequencies)?;
    let (mut featured, mut names) = (Vec::new(), Strings::default());
    for [features, name_len, low, high, _fingerprint @ ..] in heads {
        featured.push(read_featured(reader, [features, low, high])?);
        names.bytes.extend(reader.read_vec(name_len, u8::from_le)?);
        names.lens.push(name_len);
    }
    Ok((featured, names, Strings::default()))
}

fn read_version_2(
    reader: &mut Reader<'_>,
    featured: u64,
    with_text: u64,
) -> Result<Parts, FormatError> {
    let heads = read_rows::<3>(reader, featured)?;
    let records =
        heads.into_iter().map(|head| read_featured(reader, head)).collect::<Result<_, _>>()?;
    Ok((
        records,
        Strings::read(reader, featured.saturating_add(with_text))?,
        Strings::read(reader, with_text)?,
    ))
}

fn read_featured(
    reader: &mut Reader<'_>,
    [features, low, high]: [u64; 3],
) -> Result<FeaturedRecord, FormatError> {
    Ok(FeaturedRecord {
        features: reader.read_vec(features, u32::from_le)?.into(),
        digest: [low, high],
    })
}

fn read_rows<const WORDS: usize>(
    reader: &mut Reader<'_>,
    rows: u64,
) -> Result<Vec<[u64; WORDS]>, FormatError> {
    reader.read_vec(rows, |row: [u64; WORDS]| row.map(u64::from_le))
}

/// Strings as a file holds them: the length of each, and then all their bytes.
#[derive(Default)]
struct Strings {
    lens: Vec<u64>,
    bytes: Vec<u8>,
}

impl Strings {
    fn read(reader: &mut Reader<'_>, count: u64) -> Result<Self, FormatError> {
        let lens = reader.read_vec(count, u64::from_le)?;
        let bytes =
            reader.read_vec(lens.iter().copied().fold(0, u64::saturating_add), u8::from_le)?;
        Ok(Self { lens, bytes })
    }

    fn write(strings: &Batch, body: &mut Body<'_>) {
        body.write_each(strings.iter().map(|string| (string.len() as u64).to_le_bytes()));
        body.write(strings.joined().as_bytes());
    }

    fn into_batch(self, field: &'static str) -> Result<Batch, FormatError> {
        let joined = String::from_utf8(self.bytes).ok();
        let lens = self.lens.into_iter().map(|len| len as usize);
        joined
            .and_then(|joined| Batch::from_joined(joined, lens))
            .ok_or(FormatError::Invalid(field))
    }
}

impl Save for State {
    const KIND: Kind = Kind::new(6, "a deduplication state");

    fn parameters(&self) -> Vec<u64> {
        // A reader of version 1 takes four parameters before it looks at the version.
        vec![VERSION, self.featured.len() as u64, self.texts.len() as u64, 0]
    }

    fn body_len(&self) -> u64 {
        let featured = self.featured.iter().map(|record| 3 * 8 + 4 * record.features.len());
        let strings =
            [&self.names, &self.texts].map(|strings| 8 * strings.len() + strings.joined().len());
        featured.chain(strings).map(|len| len as u64).sum()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        let head =
            |FeaturedRecord { features, digest }: &_| [features.len() as u64, digest[0], digest[1]];
        body.write_each(self.featured.iter().flat_map(head).map(u64::to_le_bytes));
        let features = self.featured.iter().flat_map(|record| &record.features);
        body.write_each(features.map(|feature| feature.to_le_bytes()));
        Strings::write(&self.names, body);
        Strings::write(&self.texts, body);
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(State);
