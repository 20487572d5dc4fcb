//! Plain text with a record on each line.

use std::path::Path;

use super::json_lines;
use super::sink::{Fields, Sink};
use crate::error::require;
use crate::{Error, Problem, RecordReader};

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    sink.read_by_line(path, |line, number| {
        // Read as plain lines, JSON would be compared with all its keys and other fields.
        let is_guess = number == 1 && reader.format.is_none();
        require(!(is_guess && json_lines::is_object(line)), Problem::LooksLikeJson)?;
        Ok(Some(Fields { id: None, text: line.into() }))
    })
}
