//! Plain text with a record on each line.

use super::fields::Fields;
use super::sink::Sink;
use crate::Error;
use crate::source::Lookahead;

pub(super) fn read<E: From<Error>>(stream: Lookahead, sink: &mut Sink<'_, E>) -> Result<(), E> {
    sink.read_by_line(stream, |line, _| Ok(Some(Fields { text: line.into(), ..Fields::default() })))
}
