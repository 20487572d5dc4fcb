//! Writing a store anew: to compact it, or from a state.

use std::borrow::Cow;
use std::fs::{File, TryLockError};
use std::io::BufReader;
use std::path::Path;
use std::sync::RwLock;

use seen_core::parallel;

use super::contents::Contents;
use super::loader::Loader;
use super::record::{Content, Record};
use super::writer::{Shared, Writer};
use crate::large::Workshop;
use crate::stages::effort::Effort;
use crate::stages::sketch::Sketcher;
use crate::{Budget, Error, State};

/// Writing a store takes at most about this much memory.
const MEMORY: u64 = 128 << 20;

type Fill<'a> = &'a dyn Fn(&mut Loader<'_>) -> Result<(), Error>;

pub(super) fn lock(file: &File) -> Result<(), Error> {
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Error::Busy,
        TryLockError::Error(error) => error.into(),
    })
}

/// Makes a store of an empty file, with scratch in `folder`.
pub(super) fn build(
    file: File,
    folder: &Path,
    fill: Fill<'_>,
) -> Result<(Writer, Contents), Error> {
    let workshop = Workshop::new(&Budget::new(MEMORY).scratch_in(folder))?;
    let (mut writer, contents) = Writer::create(file)?;
    let shared = Shared(RwLock::new(contents));
    let mut loader = Loader::new(&writer, &shared, &workshop)?;
    fill(&mut loader)?;
    loader.finish()?;
    writer.commit(&shared)?;
    Ok((writer, shared.0.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)))
}

/// Replaces a file by a new store. Whatever happens, it is then the whole old one or the whole new one.
pub(super) fn replace(path: &Path, fill: Fill<'_>) -> Result<(Writer, Contents), Error> {
    let (folder, old) = (path.parent().unwrap_or(path), path.metadata()?);
    let (file, name) = tempfile::Builder::new().prefix(".seen-").tempfile_in(folder)?.into_parts();
    lock(&file)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away, and the others may still set its group.
        _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())?;
    let (writer, contents) = build(file, folder, fill)?;
    writer.file.sync_all()?;
    name.persist(path).map_err(|failure| failure.error)?;
    // The new name is durable only once its folder is. If that fails, the new file is still the store.
    #[cfg(unix)]
    {
        _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok((writer, contents))
}

/// Loads the records of a store that have not been removed.
pub(super) fn copy_live(contents: &Contents, loader: &mut Loader<'_>) -> Result<(), Error> {
    // Damage to the index could hide records, which would then be lost for good.
    contents.index.runs.iter().try_for_each(|run| run.verify())?;
    contents.records_from(0).try_for_each(|record| loader.push(&record?))?;
    loader.totals.next_number = contents.totals.next_number;
    Ok(())
}

/// Reads a file that holds a state, or nothing.
pub(super) fn read_state(file: &File) -> Result<State, Error> {
    if file.metadata()?.len() == 0 {
        return Ok(State::new());
    }
    let mut stream = BufReader::new(positioned_io::Cursor::new(file));
    let state = State::read_from(&mut stream)?;
    match std::io::BufRead::fill_buf(&mut stream)? {
        [] => Ok(state),
        _ => Err(crate::FormatError::TrailingBytes.into()),
    }
}

/// Loads the records of a state.
pub(super) fn copy_state(state: &State, loader: &mut Loader<'_>) -> Result<(), Error> {
    const AT_A_TIME: usize = 1 << 14;
    for start in (0..state.len()).step_by(AT_A_TIME) {
        let record = |sketcher: &mut Sketcher, &position: &usize| {
            let (content, sketch) = match state.text(position) {
                Some(text) => (Content::Text(text), sketcher.sketch(text)),
                None => (
                    Content::Featured(Cow::Borrowed(&state.featured[position])),
                    state.featured[position].sketch(),
                ),
            };
            Record {
                number: position as u64,
                id: state.name(position).unwrap_or_default(),
                content,
                sketch,
            }
        };
        let positions = Vec::from_iter(start..state.len().min(start + AT_A_TIME));
        parallel::map(&positions, || Sketcher::new(Effort::for_corpus(0)), record)
            .iter()
            .try_for_each(|record| loader.push(record))?;
    }
    Ok(())
}
