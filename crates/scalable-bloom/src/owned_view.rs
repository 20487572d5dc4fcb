//! A view that keeps its bytes alive.

use alloc::sync::Arc;

use bloom::part;
use bloom::storage::Held;

use crate::{Error, ScalableBloomView, ScalableFilter};

/// A [`ScalableBloomView`] that owns its bytes, such as a mapped file.
///
/// It has no lifetime, so it can be a field or go to another thread. Clones share the bytes.
pub type OwnedScalableBloomView<B> = ScalableFilter<Held<B>>;

impl<B: AsRef<[u8]>> OwnedScalableBloomView<B> {
    /// Takes over bytes, and views them as [`ScalableBloomView::from_bytes`] does.
    ///
    /// # Errors
    /// Fails if the bytes are damaged or hold something else.
    pub fn from_bytes(bytes: B) -> Result<Self, Error> {
        Self::new(bytes, |bytes| ScalableBloomView::from_bytes(bytes))
    }

    /// Takes over bytes, and keeps the view that `open` makes of them or of a part of them.
    ///
    /// # Errors
    /// Fails if `open` does, or returns a view of other bytes.
    pub fn new(
        bytes: B,
        open: impl FnOnce(&[u8]) -> Result<ScalableBloomView<'_>, Error>,
    ) -> Result<Self, Error> {
        let owner = Arc::new(bytes);
        let view = open(B::as_ref(&owner))?;
        let stages = view.stages.iter().map(|stage| part::hold(stage, &owner));
        Ok(Self::assemble(view.schedule, stages.collect::<Result<_, _>>()?, view.newest_count()))
    }
}
