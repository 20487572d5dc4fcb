//! Files that are each one record, alone or in a folder.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::sink::{Fields, Sink};
use crate::error::Locate;
use crate::source::extension_of;
use crate::{Error, RecordReader, escape};

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let in_folder = path.is_dir();
    let files = match in_folder {
        true => files_within(path).map_err(io::Error::from).in_input(&sink.name)?,
        false => vec![path.into()],
    };
    for file in files.into_iter().filter(|file| has_one_of(&reader.extensions, file)) {
        let text = reader.file_text(&file).map_err(|mut error| {
            error.in_folder = in_folder;
            error
        })?;
        // A kept file is written back as its path.
        let id = file.display().to_string();
        let row = escape::cell(&id) + "\n";
        sink.push(Fields { id: Some(id), text }, 1, row.as_bytes())?;
    }
    Ok(())
}

/// Returns a folder's files at any depth in order of name, without hidden ones and links.
fn files_within(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible);
    let files =
        entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| entry.map(DirEntry::into_path)).collect()
}

/// Returns whether a file has one of some extensions. Every file has one of none.
fn has_one_of(extensions: &[String], file: &Path) -> bool {
    let is_its_own = |extension: &String| {
        extension.trim_start_matches('.').eq_ignore_ascii_case(&extension_of(file))
    };
    extensions.is_empty() || extensions.iter().any(is_its_own)
}
