//! Where a [`BlockedFilter`](crate::BlockedFilter) keeps its bits.

use seen_core::envelope::{FormatError, Reader};
use seen_core::memory::AlignedLines;
#[cfg(target_has_atomic = "64")]
use seen_core::memory::{AtomicLine, AtomicLines};

use super::line::{self, LINE_BYTES, Line, PlainLine};
#[cfg(target_has_atomic = "ptr")]
pub use super::owned_view::Held;
use crate::Error;
pub(crate) use sealed::Lines;

/// The place where a filter's bits are kept. The types of this module are all such places.
pub trait Storage: Lines {}

impl<S: Lines> Storage for S {}

/// The supertrait of [`Storage`]. Other crates cannot name it, and so cannot add a storage.
mod sealed {
    pub trait Lines {
        type Line: super::Line;

        fn lines(&self) -> &[Self::Line];

        /// Returns the lines as they are saved, if they can be borrowed so.
        fn as_bytes(&self) -> Option<&[u8]>;
    }
}

/// Storage in memory that the filter owns.
#[derive(Clone)]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Owned(pub(super) AlignedLines);

impl Owned {
    pub(super) fn zeroed(lines: u64) -> Result<Self, Error> {
        let mut buffer = AlignedLines::default();
        let grown = usize::try_from(lines).ok().and_then(|lines| buffer.grow(lines));
        grown.map(|()| Self(buffer)).ok_or(Error::OutOfMemory(lines * LINE_BYTES as u64))
    }

    /// Reads the next `len` bytes of a file's body.
    pub(super) fn read(len: u64, reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let mut lines = AlignedLines::default();
        reader.read_growing(len, &mut lines, |lines, len| {
            lines.grow(len.div_ceil(LINE_BYTES))?;
            Some(lines.lines_mut().as_flattened_mut())
        })?;
        Ok(Self(lines))
    }

    pub(super) fn copy_of(lines: &[impl Line]) -> Result<Self, Error> {
        let mut copy = Self::zeroed(lines.len() as u64)?;
        for (copy, line) in copy.0.lines_mut().iter_mut().zip(lines) {
            *copy = line::from_lanes(line.load());
        }
        Ok(copy)
    }
}

impl Lines for Owned {
    type Line = PlainLine;

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0.lines()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.lines().as_flattened())
    }
}

/// Storage in saved bytes that the filter borrows, at any alignment.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Borrowed<'a>(pub(super) &'a [PlainLine]);

impl Lines for Borrowed<'_> {
    type Line = PlainLine;

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.0.as_flattened())
    }
}

/// Storage in atomic words that threads share.
#[cfg(target_has_atomic = "64")]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Shared(pub(super) AtomicLines);

#[cfg(target_has_atomic = "64")]
impl Lines for Shared {
    type Line = AtomicLine;

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0.lines()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        None
    }
}

/// Storage in atomic words that another filter owns, and that threads may go on changing.
#[cfg(target_has_atomic = "64")]
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Live<'a>(pub(super) &'a [AtomicLine]);

#[cfg(target_has_atomic = "64")]
impl Lines for Live<'_> {
    type Line = AtomicLine;

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        None
    }
}
