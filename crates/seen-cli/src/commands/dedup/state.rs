//! `--state`, which is changed only once all output has been written.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use neardup::{Deduplicator, Store};

use crate::commands::stores::is_store;
use crate::files::{Destination, Prepared};

/// Opens the store of a claimed file. If that is missing or has the earlier form, the store is made under
/// another name, and is returned with what will rename it.
pub fn open<'a>(
    path: &Path,
    file: &'a Destination,
    deduplicator: Deduplicator,
) -> Result<(Store, Option<Prepared<'a>>)> {
    let name = || file.name().to_owned();
    if file.is_filled() && is_store(path).with_context(name)? {
        return Ok((Store::open(path, deduplicator).with_context(name)?, None));
    }
    let copy = file.prepare(|copy| match file.is_filled() {
        true => io::copy(&mut File::open(path)?, copy).map(drop),
        false => Ok(()),
    })?;
    let path = copy.path().context("a state must be a regular file").with_context(name)?;
    Ok((Store::open(path, deduplicator).with_context(name)?, Some(copy)))
}

/// Names the state in an error that is about it.
pub fn blame(error: anyhow::Error, file: &Destination) -> anyhow::Error {
    match error.downcast_ref() {
        Some(neardup::Error::Io(_)) => error.context(file.failure()),
        Some(neardup::Error::Format(_)) => {
            error.context(file.name().to_owned())
        }
        _ => error,
    }
}
