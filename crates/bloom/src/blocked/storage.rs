//! Where a [`BlockedFilter`](crate::BlockedFilter) keeps its bits.

#[cfg(target_has_atomic = "64")]
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[cfg(target_has_atomic = "64")]
use super::buffer::AtomicBuffer;
use super::buffer::Buffer;
use super::kernel::{self, LINE_BYTES, Lanes};
use crate::Error;
pub(crate) use sealed::{Line, Lines};

/// [`Owned`], [`Borrowed`] or [`Shared`].
pub trait Storage: Lines {}

impl<S: Lines> Storage for S {}

mod sealed {
    pub trait Lines {
        type Line: Line;

        fn lines(&self) -> &[Self::Line];

        /// The lines as they are saved, if they can be borrowed so.
        fn as_bytes(&self) -> Option<&[u8]>;
    }

    pub trait Line {
        fn load(&self) -> super::Lanes;
    }
}

impl Line for [u8; LINE_BYTES] {
    #[inline(always)]
    fn load(&self) -> Lanes {
        kernel::from_bytes(self)
    }
}

/// Memory of the filter's own.
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Owned(pub(super) Buffer);

impl Owned {
    pub(super) fn zeroed(lines: u64) -> Result<Self, Error> {
        let mut buffer = Buffer::new();
        let grown = usize::try_from(lines).ok().and_then(|lines| buffer.grow(lines));
        grown.map(|()| Self(buffer)).ok_or(Error::OutOfMemory(lines * LINE_BYTES as u64))
    }

    pub(super) fn copy_of(lines: &[impl Line]) -> Result<Self, Error> {
        let mut copy = Self::zeroed(lines.len() as u64)?;
        for (copy, line) in copy.0.lines_mut().iter_mut().zip(lines) {
            *copy = kernel::to_bytes(line.load());
        }
        Ok(copy)
    }
}

impl Clone for Owned {
    fn clone(&self) -> Self {
        Self::copy_of(self.lines()).expect("out of memory")
    }
}

impl Lines for Owned {
    type Line = [u8; LINE_BYTES];

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0.lines()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.lines().as_flattened())
    }
}

/// Saved bytes, at any alignment.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Borrowed<'a>(pub(super) &'a [[u8; LINE_BYTES]]);

impl Lines for Borrowed<'_> {
    type Line = [u8; LINE_BYTES];

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.0.as_flattened())
    }
}

/// Atomic words that threads share.
#[cfg(target_has_atomic = "64")]
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Shared(pub(super) AtomicBuffer);

#[cfg(target_has_atomic = "64")]
impl Lines for Shared {
    type Line = [AtomicU64; 8];

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        self.0.lines()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        None
    }
}

#[cfg(target_has_atomic = "64")]
impl Line for [AtomicU64; 8] {
    #[inline(always)]
    fn load(&self) -> Lanes {
        core::array::from_fn(|lane| u64::from_le(self[lane].load(Relaxed)))
    }
}
