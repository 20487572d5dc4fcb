//! Memory for lines: aligned to a cache line, zeroed lazily by the system, and fallible.
//!
//! Rust's allocator zeroes and resizes over-aligned memory by hand, touching every page. So this
//! allocates plain bytes with some to spare, and starts at the first aligned one.
#![expect(unsafe_code, reason = "one allocation is seen as plain or as atomic lines")]

use alloc::vec::Vec;
use core::ptr::NonNull;
use core::slice;

use hashkit::memory;

use super::kernel::LINE_BYTES;

type Line = [u8; LINE_BYTES];

/// Invariant: `len` lines from `start` lie in `bytes`, aligned, unless `len` is 0.
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    start: NonNull<Line>,
    len: usize,
}

// SAFETY: `start` points into memory that `bytes` owns, so this is as safe to send as a Vec.
unsafe impl Send for Buffer {}
// SAFETY: a shared Buffer is only read, except through `AtomicBuffer`, which uses atomics alone.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), start: NonNull::dangling(), len: 0 }
    }

    /// Appends zeroes until there are `len` lines, or returns `None` if there is no room.
    pub fn grow(&mut self, len: usize) -> Option<()> {
        assert!(len >= self.len);
        let padding = |bytes: &[u8]| bytes.as_ptr().addr().wrapping_neg() % LINE_BYTES;
        let (old_start, old_len) = (padding(&self.bytes), self.len * LINE_BYTES);
        memory::try_grow(&mut self.bytes, len.checked_mul(LINE_BYTES)?.checked_add(LINE_BYTES)?)?;
        let start = padding(&self.bytes);
        if old_len > 0 && start != old_start {
            self.bytes.copy_within(old_start..old_start + old_len, start);
            self.bytes[start + old_len..old_len + LINE_BYTES].fill(0);
        }
        let first = NonNull::new(self.bytes.as_mut_ptr().wrapping_add(start));
        self.start = first.expect("an allocation is not null").cast();
        self.len = len;
        Some(())
    }

    #[inline(always)]
    pub fn lines(&self) -> &[Line] {
        // SAFETY: the invariant; and nothing writes while `self` is shared.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [Line] {
        // SAFETY: the invariant; `start` came from a mutable pointer, and `self` is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// A buffer that, while it is held here, is reached only through atomics.
#[cfg(target_has_atomic = "64")]
pub(crate) struct AtomicBuffer(Buffer);

#[cfg(target_has_atomic = "64")]
impl AtomicBuffer {
    pub fn new(buffer: Buffer) -> Self {
        assert!(buffer.len > 0, "only a buffer with lines is aligned");
        Self(buffer)
    }

    pub fn into_inner(self) -> Buffer {
        self.0
    }

    #[inline(always)]
    pub fn lines(&self) -> &[[core::sync::atomic::AtomicU64; 8]] {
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
        let mut buffer = Buffer::new();
        // Neighbours that stay alive make the allocation move.
        let mut neighbours = Vec::new();
        for len in 1..100 {
            buffer.grow(len).unwrap();
            neighbours.push(alloc::vec![1u8; 70 * len]);
            assert_eq!(buffer.lines().as_ptr().addr() % LINE_BYTES, 0);
            assert_eq!(buffer.lines()[len - 1], [0; LINE_BYTES]);
            buffer.lines_mut()[len - 1] = [len as u8; LINE_BYTES];
            assert!(buffer.lines().iter().zip(1..).all(|(line, i)| *line == [i; LINE_BYTES]));
        }
        assert!(buffer.grow(usize::MAX / 64).is_none());
        assert_eq!(buffer.lines().len(), 99);
    }
}
