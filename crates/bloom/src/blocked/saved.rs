//! Saving and opening blocked filters.

use alloc::vec::Vec;

use hashkit::{HasherId, KeyHasher, Seed};
use seen_core::envelope::{Body, FormatError, Kind, Reader, Save};

use super::line::{self, Line, PlainLine};
use super::part::Load;
use super::storage::{Borrowed, Owned, Storage};
use super::{BlockedFilter, BloomFilter, BloomView, Plan};
use crate::{Error, kinds};

impl<S: Storage> Save for BlockedFilter<S> {
    const KIND: Kind = kinds::BLOCKED;

    fn parameters(&self) -> Vec<u64> {
        parameters(self.plan, self.hasher)
    }

    fn body_len(&self) -> u64 {
        self.plan.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.write_lines(body);
    }
}

fn parameters(plan: Plan, hasher: KeyHasher) -> Vec<u64> {
    [&hasher.id().to_words()[..], &plan.to_words()].concat()
}

/// Returns a checksum of raw bytes that also depends on their plan and their hasher.
fn checksum(raw: &[u8], plan: Plan, hasher: KeyHasher) -> [u8; 8] {
    let words = Vec::from_iter(parameters(plan, hasher).into_iter().map(u64::to_le_bytes));
    let seed = KeyHasher::DEFAULT.hash_to_width(words.as_flattened(), false).low();
    KeyHasher::xxh3(Seed::new(seed)).hash_to_width(raw, false).low().to_le_bytes()
}

impl<S: Storage> BlockedFilter<S> {
    seen_core::save_methods!();

    /// Returns the filter's bits, and a checksum of eight bytes that covers its plan and its hasher
    /// too.
    ///
    /// This suits many tiny filters inside a format of your own. Store their [plan](Plan::to_bytes)
    /// once, and know their hasher.
    pub fn to_checked_bytes(&self) -> Vec<u8> {
        let mut bytes = self.to_raw_bytes();
        bytes.extend(checksum(&bytes, self.plan, self.hasher));
        bytes
    }

    /// Returns the filter's bits alone. Nothing notices if they are opened with another plan or
    /// hasher, so prefer [`to_checked_bytes`](Self::to_checked_bytes).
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
    seen_core::open_methods!(Self::KIND, KeyHasher, Error);

    /// Opens what [`to_checked_bytes`](Self::to_checked_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged or were saved with another plan or hasher, or the system
    /// refuses the memory.
    pub fn from_checked_bytes(bytes: &[u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        BloomView::from_checked_bytes(bytes, plan, hasher)?.to_filter()
    }

    /// Opens what [`to_raw_bytes`](Self::to_raw_bytes) saved. With the wrong plan or hasher, the
    /// filter does not find its keys.
    ///
    /// # Errors
    /// Fails if the length is not the plan's, or the system refuses the memory.
    pub fn from_raw_bytes(bytes: &[u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        BloomView::from_raw_bytes(bytes, plan, hasher)?.to_filter()
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed BloomFilter);

#[cfg(target_has_atomic = "64")]
impl super::SharedBloomFilter {
    seen_core::open_methods!(Self::KIND, KeyHasher, Error);
}

#[cfg(all(feature = "serde", target_has_atomic = "64"))]
seen_core::serde_as_bytes!(hashed super::SharedBloomFilter);

impl<'a> BloomView<'a> {
    seen_core::view_methods!('a, Self::KIND, KeyHasher, Error);

    /// Views what [`to_checked_bytes`](Self::to_checked_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, or were saved with another plan or hasher.
    pub fn from_checked_bytes(
        bytes: &'a [u8],
        plan: Plan,
        hasher: KeyHasher,
    ) -> Result<Self, Error> {
        let (raw, stored) = bytes.split_last_chunk().ok_or(FormatError::Truncated)?;
        let view = Self::from_raw_bytes(raw, plan, hasher)?;
        if *stored == checksum(raw, plan, hasher) {
            Ok(view)
        } else {
            Err(Error::OtherPlanOrHasher)
        }
    }

    /// Views what [`to_raw_bytes`](Self::to_raw_bytes) saved. With the wrong plan or hasher, the
    /// view does not find its keys.
    ///
    /// # Errors
    /// Fails if the length is not the plan's.
    pub fn from_raw_bytes(bytes: &'a [u8], plan: Plan, hasher: KeyHasher) -> Result<Self, Error> {
        FormatError::check(bytes.len() as u64 == plan.size_in_bytes(), "length for this plan")?;
        Ok(Self::assemble(Borrowed(bytes.as_chunks().0), plan, hasher))
    }
}
