//! Mapping a store's file.
#![expect(unsafe_code, reason = "mapping a file")]

use std::fs::File;
use std::io;
use std::sync::Arc;

use memmap2::MmapOptions;

use super::run::Bytes;

/// Maps at least the first `len` bytes of a file that has that many.
///
/// On Unix the mapping runs on past the file's end, so that it still serves when the file has grown.
pub(super) fn map(file: &File, len: u64) -> io::Result<Bytes> {
    let len = usize::try_from(len).map_err(io::Error::other)?;
    let len = if cfg!(unix) { len.saturating_add(len / 4 + (16 << 20)) } else { len };
    // SAFETY: only bytes that have been written are ever read through the mapping, and a store never
    // changes or cuts off those while a reader can reach them. It appends, or replaces the whole file
    // by a rename. The lock keeps other writers out, and the docs tell other programs to stay out.
    Ok(Arc::new(unsafe { MmapOptions::new().len(len).map(file) }?))
}
