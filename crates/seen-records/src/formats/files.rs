//! Files that are each one record, alone or in a folder.

use std::path::Path;

use super::fields::Fields;
use super::sink::Sink;
use crate::error::Locate;
use crate::record::Place;
use crate::source::{Storage, name_of};
use crate::{Error, RecordReader, escape};

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let in_folder = path.is_dir();
    let files = match in_folder {
        true => reader.files_within(path, false).in_input(&sink.name)?,
        false => Vec::from_iter(reader.has_chosen_extension(path).then(|| path.into())),
    };
    for file in files {
        // A kept file is written back as its path.
        let id = file.display().to_string();
        let row = escape::cell(&id) + "\n";
        match reader.file_text(&file).in_input(&name_of(&file)) {
            Ok(text) => {
                sink.push(Ok(Fields { id: Some(id), text, ..Fields::default() }), 1, row.as_bytes())
            }
            Err(error) => sink.push_bad(error.in_folder_if(in_folder), id, 1, row.as_bytes()),
        }?;
    }
    Ok(())
}

/// Reads one file as a record that is written back as its content, and not as its path.
pub(super) fn read_with_bytes<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let (id, name) = (path.display().to_string(), sink.name.clone());
    match reader.document(path).in_input(&name) {
        Ok((text, bytes, storage)) => {
            sink.frame.storage = storage;
            sink.push(
                Ok(Fields { id: Some(id), ..Fields::bare(reader, text, Place::Whole) }),
                1,
                &bytes,
            )
        }
        Err(error) if reader.skip_bad && path.is_file() => {
            sink.frame.storage = Storage::PLAIN;
            sink.push_bad(error, id, 1, &std::fs::read(path).in_input(&name)?)
        }
        Err(error) => Err(error.into()),
    }
}
