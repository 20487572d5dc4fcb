//! A view that keeps its bytes alive.

use alloc::sync::Arc;
use core::ops::Range;

use super::line::PlainLine;
use super::storage::Lines;
use super::{BlockedFilter, BloomView};
use crate::{Error, FormatError};

/// A [`BloomView`] that owns its bytes, such as a mapped file or a block from a cache.
///
/// It has no lifetime, so it can be a field or go to another thread. Clones share the bytes.
///
/// ```
/// use bloom::{BloomFilter, BloomView, OwnedBloomView};
///
/// let mut filter = BloomFilter::new(1000, 0.01)?;
/// filter.insert("apple");
/// assert!(OwnedBloomView::from_bytes(filter.to_bytes())?.contains("apple"));
///
/// let table = [filter.to_bytes(), b"the rest of a table".to_vec()].concat();
/// let view = OwnedBloomView::new(table, |table| Ok(BloomView::from_prefix(table, None)?.0))?;
/// assert!(view.contains("apple"));
/// # Ok::<(), bloom::Error>(())
/// ```
pub type OwnedBloomView<B> = BlockedFilter<Held<B>>;

/// Storage in a part of some saved bytes, whose owner the filter keeps alive.
#[expect(missing_debug_implementations, reason = "no value of it is ever handed out")]
pub struct Held<B> {
    owner: Arc<B>,
    lines: Range<usize>,
}

impl<B> Clone for Held<B> {
    fn clone(&self) -> Self {
        Self { owner: Arc::clone(&self.owner), lines: self.lines.clone() }
    }
}

impl<B: AsRef<[u8]>> Lines for Held<B> {
    type Line = PlainLine;

    #[inline(always)]
    fn lines(&self) -> &[Self::Line] {
        B::as_ref(&self.owner)[self.lines.clone()].as_chunks().0
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.lines().as_flattened())
    }
}

impl<B: AsRef<[u8]>> OwnedBloomView<B> {
    /// Takes over bytes, and views them as [`BloomView::from_bytes`] does.
    ///
    /// # Errors
    /// Fails if the bytes are damaged or hold something else.
    pub fn from_bytes(bytes: B) -> Result<Self, Error> {
        Self::new(bytes, |bytes| BloomView::from_bytes(bytes))
    }

    /// Takes over bytes, and keeps the view that `open` makes of them or of a part of them.
    ///
    /// # Errors
    /// Fails if `open` does, or returns a view of other bytes.
    pub fn new(
        bytes: B,
        open: impl FnOnce(&[u8]) -> Result<BloomView<'_>, Error>,
    ) -> Result<Self, Error> {
        let owner = Arc::new(bytes);
        hold(&open(B::as_ref(&owner))?, &owner)
    }
}

/// Makes a part that keeps `owner` alive, from a view of some of its bytes.
///
/// # Errors
/// Fails if the view lies elsewhere.
pub fn hold<B: AsRef<[u8]>>(
    view: &BloomView<'_>,
    owner: &Arc<B>,
) -> Result<OwnedBloomView<B>, Error> {
    let [all, lines] = [B::as_ref(owner), view.storage.0.as_flattened()].map(<[u8]>::as_ptr_range);
    FormatError::check(all.start <= lines.start && lines.end <= all.end, "place of the view")?;
    let lines = lines.start.addr() - all.start.addr()..lines.end.addr() - all.start.addr();
    Ok(BlockedFilter::assemble(Held { owner: Arc::clone(owner), lines }, view.plan, view.hasher))
}
