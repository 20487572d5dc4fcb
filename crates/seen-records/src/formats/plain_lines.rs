//! Plain text with a record on each line.

use super::fields::Fields;
use super::sink::Sink;
use crate::record::Place;
use crate::source::Lookahead;
use crate::{Error, RecordReader};

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    stream: Lookahead,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    sink.read_by_line(stream, |line, _| Ok(Some(Fields::bare(reader, line.into(), Place::Whole))))
}
