//! A record as the file holds it. `docs/formats.md` specifies that.

use std::borrow::Cow;

use hashkit::KeyHasher;
use seen_core::parts::is_blank;
use twox_hash::XxHash3_64;

use super::run::{Entry, Shelf};
use crate::FormatError;
use crate::stages::parity::Parity;
use crate::stages::signature::Signature;
use crate::stages::sketch::Sketch;
use crate::stages::table::Table;
use crate::state::FeaturedRecord;

/// The checksum, the number, the two lengths, and the sketch.
pub(super) const HEAD_LEN: usize = 136;
const SKETCH_START: usize = 32;
/// This bit of the content's length says that it is features and no text.
const FEATURED: u64 = 1 << 63;
/// A key by id has a hash of the id in these bits, and one of the content in the others.
pub(super) const ID_BITS: u64 = u64::MAX << 24;

#[derive(Clone, PartialEq)]
pub(super) enum Content<'a> {
    Text(&'a str),
    /// A state of version 1 held no texts.
    Featured(Cow<'a, FeaturedRecord>),
}

pub(super) struct Record<'a> {
    /// Records are numbered as they are added, and no number is used again.
    pub number: u64,
    pub id: &'a str,
    pub content: Content<'a>,
    pub sketch: Sketch,
}

pub(super) fn hash(text: &str) -> u64 {
    KeyHasher::DEFAULT.hash_to_width(text, false).low()
}

/// Returns the key under which a record is found by its id, alone or with its content.
pub(super) fn id_key(id: &str, content: &Content<'_>) -> u64 {
    let of_content = match content {
        Content::Text(text) => hash(text),
        Content::Featured(record) => record.digest[0],
    };
    hash(id) & ID_BITS | of_content & !ID_BITS
}

pub(super) fn word_at(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(bytes.as_chunks().0[index])
}

impl<'a> Record<'a> {
    /// Returns the record's length in the file.
    pub fn len(&self) -> u64 {
        let content = match &self.content {
            Content::Text(text) => text.len(),
            Content::Featured(record) => {
                size_of_val(&record.digest) + size_of_val(&*record.features)
            }
        };
        (HEAD_LEN + self.id.len() + content) as u64
    }

    pub fn write(&self, bytes: &mut Vec<u8>) {
        let (start, Sketch { signature, tokens_hash, parity }) = (bytes.len(), self.sketch);
        let kind = if matches!(self.content, Content::Featured(_)) { FEATURED } else { 0 };
        let content_len = self.len() - (HEAD_LEN + self.id.len()) as u64;
        let put = |bytes: &mut Vec<u8>, words: &[u64]| {
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        };
        put(bytes, &[0, self.number, self.id.len() as u64, content_len | kind]);
        bytes.extend(signature.0);
        put(bytes, &[tokens_hash]);
        put(bytes, &parity.map_or([0; 4], |parity| parity.0));
        bytes.extend(self.id.as_bytes());
        match &self.content {
            Content::Text(text) => bytes.extend(text.as_bytes()),
            Content::Featured(record) => {
                put(bytes, &record.digest);
                bytes.extend(record.features.iter().flat_map(|feature| feature.to_le_bytes()));
            }
        }
        let (checksum, summed) = bytes[start..].split_at_mut(8);
        checksum.copy_from_slice(&XxHash3_64::oneshot(summed).to_le_bytes());
    }

    /// Reads and checks the record at the front of some bytes.
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let damaged = || FormatError::Checksum("record");
        let sketch = Self::read_sketch(bytes)?;
        let [checksum, number, id_len, content_len] =
            [0, 1, 2, 3].map(|index| word_at(bytes, index));
        let len = id_len.saturating_add((content_len & !FEATURED) + HEAD_LEN as u64);
        let whole =
            usize::try_from(len).ok().and_then(|len| bytes.get(..len)).ok_or_else(damaged)?;
        if XxHash3_64::oneshot(&whole[8..]) != checksum {
            return Err(damaged());
        }
        let (id, content) = whole[HEAD_LEN..].split_at(id_len as usize);
        let text =
            |bytes| simdutf8::basic::from_utf8(bytes).map_err(|_| FormatError::Invalid("text"));
        let content = if content_len & FEATURED == 0 {
            Content::Text(text(content)?)
        } else {
            let features = content.get(16..).ok_or(FormatError::Invalid("features"))?.as_chunks().0;
            let features = features.iter().copied().map(u32::from_le_bytes).collect();
            Content::Featured(Cow::Owned(FeaturedRecord {
                features,
                digest: [0, 1].map(|index| word_at(content, index)),
            }))
        };
        Ok(Self { number, id: text(id)?, content, sketch })
    }

    /// Reads only the sketch, and takes it on trust. It can put a record forward, but not match it.
    #[inline]
    pub fn read_sketch(bytes: &[u8]) -> Result<Sketch, FormatError> {
        let head: &[u8; HEAD_LEN] = bytes.first_chunk().ok_or(FormatError::Checksum("index"))?;
        let (signature, rest) =
            head[SKETCH_START..].split_first_chunk().expect("the head has a signature");
        let has_text = word_at(head, 3) & FEATURED == 0;
        Ok(Sketch {
            signature: Signature(*signature),
            tokens_hash: word_at(rest, 0),
            parity: has_text.then(|| Parity(std::array::from_fn(|index| word_at(rest, 1 + index)))),
        })
    }

    /// Returns the entries of the index for this record, if it lies at `offset`.
    pub fn entries(&self, offset: u64) -> impl Iterator<Item = (Shelf, Entry)> {
        let (by_text, is_featured) = match self.content {
            Content::Text(text) => ((!is_blank(text)).then(|| (Shelf::BY_TEXT, hash(text))), false),
            Content::Featured(_) => (None, true),
        };
        let by_table = Table::all().filter_map(move |table| {
            Some((
                Shelf::of(table, is_featured),
                table.key(&self.sketch.signature, self.sketch.tokens_hash)?,
            ))
        });
        let always =
            [(Shelf::BY_NUMBER, self.number), (Shelf::BY_ID, id_key(self.id, &self.content))];
        always
            .into_iter()
            .chain(by_text)
            .chain(by_table)
            .map(move |(shelf, key)| (shelf, (key, offset)))
    }
}
