//! Memory that is aligned to cache lines, zeroed lazily by the system, and allocated fallibly.
//!
//! Rust's allocator zeroes and resizes over-aligned memory by hand, touching every page. So this
//! allocates plain bytes with some to spare, and starts at the first aligned one.
#![expect(unsafe_code, reason = "one allocation is seen as plain or as atomic lines")]

use alloc::vec::Vec;
use core::ptr::NonNull;
use core::slice;

/// The processor fetches memory in lines of this many bytes.
pub const CACHE_LINE: usize = 64;

/// The bytes of one cache line.
pub type PlainLine = [u8; CACHE_LINE];

/// One cache line, as words that threads share.
#[cfg(target_has_atomic = "64")]
pub type AtomicLine = [core::sync::atomic::AtomicU64; CACHE_LINE / 8];

/// A growable array of cache lines, each of which starts at a multiple of 64 bytes.
#[derive(Debug)]
pub struct AlignedLines {
    bytes: Vec<u8>,
    /// The first line. Unless `len` is 0, it is aligned, and `len` lines from it lie in `bytes`.
    start: NonNull<PlainLine>,
    len: usize,
}

// SAFETY: `start` points into memory that `bytes` owns, so this is as safe to send as a Vec.
unsafe impl Send for AlignedLines {}
// SAFETY: a shared AlignedLines is only read, except through `AtomicLines`, which uses atomics
// alone.
unsafe impl Sync for AlignedLines {}

impl Default for AlignedLines {
    fn default() -> Self {
        Self { bytes: Vec::new(), start: NonNull::dangling(), len: 0 }
    }
}

impl Clone for AlignedLines {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.grow(self.len).expect("out of memory");
        copy.lines_mut().copy_from_slice(self.lines());
        copy
    }
}

impl AlignedLines {
    /// Appends zeroes until there are `len` lines, or returns `None` if there is no room.
    ///
    /// # Panics
    /// Panics if there are more than `len` lines already.
    pub fn grow(&mut self, len: usize) -> Option<()> {
        assert!(len >= self.len);
        let (old_start, old_len) = (padding_to_line(&self.bytes), self.len * CACHE_LINE);
        let with_spare_line = len.checked_mul(CACHE_LINE)?.checked_add(CACHE_LINE)?;
        super::try_grow(&mut self.bytes, with_spare_line)?;
        let start = padding_to_line(&self.bytes);
        // If the allocation moved, its first aligned byte may now be another.
        if old_len > 0 && start != old_start {
            self.bytes.copy_within(old_start..old_start + old_len, start);
            self.bytes[start + old_len..old_len + CACHE_LINE].fill(0);
        }
        let first = NonNull::new(self.bytes.as_mut_ptr().wrapping_add(start));
        self.start = first.expect("an allocation is not null").cast();
        self.len = len;
        Some(())
    }

    /// Returns the lines.
    #[inline(always)]
    pub fn lines(&self) -> &[PlainLine] {
        // SAFETY: the lines lie in `bytes`, and nothing writes to them while `self` is shared.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// Returns the lines, to be changed.
    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [PlainLine] {
        // SAFETY: the lines lie in `bytes`, `start` came from a mutable pointer, and `self` is
        // exclusive.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// Returns how many bytes lie before the first one that starts a cache line.
///
/// An address plus its negation is 0, so the negation's remainder is the distance to a multiple.
#[inline(always)]
fn padding_to_line(bytes: &[u8]) -> usize {
    bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE
}

/// Aligned lines that threads share. While they are held here, only atomics reach them.
#[cfg(target_has_atomic = "64")]
#[derive(Debug)]
pub struct AtomicLines(AlignedLines);

#[cfg(target_has_atomic = "64")]
impl AtomicLines {
    /// Takes over some lines without copying them.
    ///
    /// # Panics
    /// Panics if there are none.
    pub fn new(buffer: AlignedLines) -> Self {
        assert!(buffer.len > 0, "only a buffer with lines is aligned");
        Self(buffer)
    }

    /// Gives the lines back to one owner.
    pub fn into_inner(self) -> AlignedLines {
        self.0
    }

    /// Returns the lines.
    #[inline(always)]
    pub fn lines(&self) -> &[AtomicLine] {
        // SAFETY: eight AtomicU64 have a line's size and need less than its alignment. `start` may
        // be written through, and no plain reference to the lines can exist while they are here.
        unsafe { slice::from_raw_parts(self.0.start.as_ptr().cast(), self.0.len) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_keeps_the_lines_and_their_alignment() {
        let mut buffer = AlignedLines::default();
        // Neighbours that stay alive make the allocation move.
        let mut neighbours = Vec::new();
        for len in 1..100 {
            buffer.grow(len).unwrap();
            neighbours.push(alloc::vec![1u8; 70 * len]);
            assert_eq!(buffer.lines().as_ptr().addr() % CACHE_LINE, 0);
            assert_eq!(buffer.lines()[len - 1], [0; CACHE_LINE]);
            buffer.lines_mut()[len - 1] = [len as u8; CACHE_LINE];
            assert!(buffer.lines().iter().zip(1..).all(|(line, i)| *line == [i; CACHE_LINE]));
        }
        assert!(buffer.grow(usize::MAX / 64).is_none());
        assert_eq!(buffer.lines().len(), 99);
    }
}
