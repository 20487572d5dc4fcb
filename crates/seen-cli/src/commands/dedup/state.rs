//! `--state`, which is changed only once all output has been written.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use neardup::{Deduplicator, Store};

use crate::commands::stores::is_store;
use crate::files::{Destination, Prepared};

/// A store of up to this many bytes is replaced whole, as other files are. A larger one is appended to.
const MOST_COPIED: u64 = 4 << 20;

/// What is left to do once the store has been committed and closed.
#[derive(Default)]
pub struct Replacement<'a> {
    copy: Option<Prepared<'a>>,
    /// The old file stays locked, so that no program opens it as a store meanwhile.
    _old: Option<File>,
}

impl Replacement<'_> {
    pub fn commit(self) -> Result<()> {
        self.copy.map_or(Ok(()), Prepared::commit)
    }
}

/// Opens the store of a claimed file, or a copy of it under another name.
pub fn open<'a>(
    path: &Path,
    file: &'a Destination,
    deduplicator: Deduplicator,
) -> Result<(Store, Replacement<'a>)> {
    let name = || file.name().to_owned();
    let open_store =
        |path| Store::open(path, deduplicator).map_err(|error| blame(error.into(), file));
    if file.is_filled()
        && is_store(path).with_context(name)?
        && path.metadata()?.len() > MOST_COPIED
    {
        return Ok((open_store(path)?, Replacement::default()));
    }
    let old = file.is_filled().then(|| lock(path)).transpose().with_context(name)?;
    let copy =
        file.prepare(|copy| old.iter().try_for_each(|mut old| io::copy(&mut old, copy).map(drop)))?;
    let store =
        open_store(copy.path().context("a state must be a regular file").with_context(name)?)?;
    Ok((store, Replacement { copy: Some(copy), _old: old }))
}

fn lock(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(neardup::Error::Busy.into()),
        result => Ok(result.map(|()| file)?),
    }
}

/// Names the state in an error that is about it.
pub fn blame(error: anyhow::Error, file: &Destination) -> anyhow::Error {
    match error.downcast_ref() {
        Some(neardup::Error::Io(_)) => error.context(file.failure()),
        Some(neardup::Error::Format(_) | neardup::Error::Busy) => {
            error.context(file.name().to_owned())
        }
        _ => error,
    }
}
