//! An array of bits that is tested and set by position: the classic filter and its foreign kin.

use alloc::vec::Vec;
use core::fmt;

use fixedbitset::FixedBitSet;
use seen_core::envelope::{FormatError, Reader};

use crate::Error;

/// A lookup first tests this many positions. Seven in eight absent keys fail there, which the processor
/// can predict, unlike the outcome of each bit.
pub(super) const SCREENED: usize = 3;

/// An array of bits whose allocation can fail without aborting.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Bits(pub FixedBitSet);

impl Bits {
    pub fn zeroed(len: u64) -> Result<Self, Error> {
        let mut bits = Self(FixedBitSet::new());
        bits.grow(len).map(|()| bits).ok_or(Error::OutOfMemory(len.div_ceil(8)))
    }

    /// Lengthens the array to `len` bits, or returns `None` if the system refuses the memory.
    fn grow(&mut self, len: u64) -> Option<()> {
        let len = usize::try_from(len).ok()?;
        // FixedBitSet aborts when it is refused memory, so ask first in a way that can fail.
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact((len - self.0.len()) / 8).ok()?;
        drop(core::hint::black_box(trial));
        self.0.grow(len);
        Some(())
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    /// Returns whether the bits at all the positions are set.
    #[inline(always)]
    pub fn contains(&self, positions: impl Iterator<Item = u64>) -> bool {
        let mut found = true;
        for (tested, position) in (1..).zip(positions) {
            found &= self.0.contains(position as usize);
            if (tested == SCREENED) & !found {
                break;
            }
        }
        found
    }

    /// Sets the bits at the positions, and returns whether any was clear.
    #[inline(always)]
    pub fn insert(&mut self, positions: impl Iterator<Item = u64>) -> bool {
        positions.fold(false, |new, position| new | !self.0.put(position as usize))
    }

    /// Returns the bits as bytes, each with its first bit lowest.
    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        let bytes = self.0.as_slice().iter().flat_map(|block| block.to_le_bytes());
        bytes.take(self.0.len().div_ceil(8))
    }

    /// Reads `len` bits from a file's body, in the order of [`bytes`](Self::bytes).
    pub fn read(len: u64, reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let mut bits = Self(FixedBitSet::new());
        reader.read_growing(len.div_ceil(8), &mut bits, |bits, bytes| {
            bits.grow(len.min(8 * bytes as u64))?;
            Some(bytemuck::cast_slice_mut(bits.0.as_mut_slice()))
        })?;
        bits.take_as_little_endian()
    }

    /// Makes `len` bits from bytes in the order of [`bytes`](Self::bytes). Zeroes at the end may be
    /// left out.
    #[cfg(any(feature = "guava", feature = "python-hashes"))]
    pub fn from_bytes(len: u64, bytes: impl ExactSizeIterator<Item = u8>) -> Result<Self, Error> {
        FormatError::check(bytes.len() as u64 <= len.div_ceil(8), "length")?;
        let mut bits = Self::zeroed(len)?;
        let target: &mut [u8] = bytemuck::cast_slice_mut(bits.0.as_mut_slice());
        target.iter_mut().zip(bytes).for_each(|(target, byte)| *target = byte);
        Ok(bits.take_as_little_endian()?)
    }

    /// Converts blocks that were filled byte by byte to native order, and checks that no bit past
    /// the end is set.
    fn take_as_little_endian(mut self) -> Result<Self, FormatError> {
        self.0.as_mut_slice().iter_mut().for_each(|block| *block = usize::from_le(*block));
        let used = self.0.len() % usize::BITS as usize;
        let last_block = self.0.as_slice().last();
        let has_stray_bits = used > 0 && last_block.is_some_and(|block| block >> used != 0);
        FormatError::check(!has_stray_bits, "bits past the end").map(|()| self)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.len().fmt(f)
    }
}
