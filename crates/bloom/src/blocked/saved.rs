//! Saving and opening blocked filters.

use alloc::vec::Vec;

use hashkit::envelope::{Body, FormatError, Kind, Reader, Save, Source};
use hashkit::{HasherId, KeyHasher};

use super::buffer::Buffer;
use super::kernel::{self, LINE_BYTES};
use super::storage::{Borrowed, Line, Owned, Storage};
use super::{BlockedFilter, BloomFilter, BloomView, Plan};
use crate::Error;

impl<S: Storage> Save for BlockedFilter<S> {
    const KIND: Kind = Kind::Bloom;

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
    hashkit::saving_methods!(#[cfg(feature = "std")]);

    /// The bits alone, with no header and no checksum: for many tiny filters inside a format of
    /// your own. Store their [plan](Plan::to_bytes) once, and know their hasher.
    pub fn to_raw_bytes(&self) -> Vec<u8> {
        self.line_bytes().collect::<Vec<_>>().into_flattened()
    }

    /// A copy with memory of its own, which can be changed.
    ///
    /// # Errors
    /// If the system refuses the memory.
    pub fn to_filter(&self) -> Result<BloomFilter, Error> {
        Ok(BloomFilter::assemble(Owned::copy_of(self.storage.lines())?, self.plan, self.hasher))
    }

    fn line_bytes(&self) -> impl Iterator<Item = [u8; LINE_BYTES]> {
        self.storage.lines().iter().map(|line| kernel::to_bytes(line.load()))
    }

    pub(super) fn write_lines(&self, body: &mut Body<'_>) {
        match self.storage.as_bytes() {
            Some(bytes) => body.write(bytes),
            None => body.write_each(self.line_bytes()),
        }
    }
}

/// A filter that can be read from the next four parameters and the next lines of a file.
pub trait Load<'a>: Sized {
    /// # Errors
    /// If the file is damaged or there is no room.
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error>;
}

impl Load<'_> for BloomFilter {
    fn load(reader: &mut Reader<'_>, hasher: KeyHasher) -> Result<Self, Error> {
        Self::read_lines(Plan::from_words(reader.parameters()?)?, hasher, reader)
    }
}

impl<'a> Load<'a> for BloomView<'a> {
    fn load(reader: &mut Reader<'a>, hasher: KeyHasher) -> Result<Self, Error> {
        let plan = Plan::from_words(reader.parameters()?)?;
        Self::from_raw_bytes(reader.borrow(plan.size_in_bytes())?, plan, hasher)
    }
}

fn load<'a, F: Load<'a>>(
    source: Source<'a>,
    hasher: Option<KeyHasher>,
    check_body: bool,
) -> Result<F, Error> {
    let mut reader = Reader::open(source, Kind::Bloom)?;
    if !check_body {
        reader.skip_body_checksum();
    }
    let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
    let filter = F::load(&mut reader, hasher)?;
    reader.finish()?;
    Ok(filter)
}

impl BloomFilter {
    hashkit::loading_methods!(
        #[cfg(feature = "std")]
        Error,
        |source| load(source, None, true)
    );
    hashkit::loading_with_hasher_methods!(
        #[cfg(feature = "std")]
        Error,
        KeyHasher,
        |source, hasher| load(source, Some(hasher), true)
    );

    /// Opens what [`to_raw_bytes`](Self::to_raw_bytes) saved.
    ///
    /// # Errors
    /// If the length is not the plan's, or the system refuses the memory.
    pub fn from_raw_bytes(bytes: &[u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        BloomView::from_raw_bytes(bytes, plan, hasher)?.to_filter()
    }

    fn read_lines(plan: Plan, hasher: KeyHasher, reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut buffer = Buffer::new();
        reader.read_growing(plan.size_in_bytes(), &mut buffer, |buffer, len| {
            buffer.grow(len.div_ceil(LINE_BYTES))?;
            Some(buffer.lines_mut().as_flattened_mut())
        })?;
        Ok(Self::assemble(Owned(buffer), plan, hasher))
    }
}

#[cfg(feature = "serde")]
hashkit::serde_as_bytes!(BloomFilter);

impl<'a> BloomView<'a> {
    hashkit::viewing_methods!('a, Error, load);

    /// Views what [`to_raw_bytes`](Self::to_raw_bytes) saved.
    ///
    /// # Errors
    /// If the length is not the plan's.
    pub fn from_raw_bytes(bytes: &'a [u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        FormatError::check(bytes.len() as u64 == plan.size_in_bytes(), "length for this plan")?;
        Ok(Self::assemble(Borrowed(bytes.as_chunks().0), plan, hasher))
    }
}
