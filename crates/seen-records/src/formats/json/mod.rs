//! JSON Lines and JSON arrays.

mod array;
mod quotes;
mod select;

use serde_json::value::RawValue;

use super::fields::{Fields, Wanted};
use super::sink::Sink;
use crate::error::Locate;
use crate::source::{Lookahead, Source};
use crate::{Error, Problem, RecordReader};
pub(super) use array::read as read_array;
use select::Object;

/// This many bytes at most are looked at to tell how an input opens.
const OPENING_BYTES: usize = 1 << 12;

/// How an input starts, as far as that looks like JSON.
pub(super) enum Opening {
    /// The input starts with `[`. Logs and notes do too, so that alone is not sure.
    Array {
        is_sure: bool,
    },
    Object,
    Other,
}

impl Opening {
    pub fn of(source: &mut Source) -> Result<Self, Problem> {
        let encoding = source.storage.encoding;
        let text_of =
            |start: &[u8]| encoding.decode(&start[..start.len().min(OPENING_BYTES)]).0.into_owned();
        let marks_of =
            |text: &str| String::from_iter(text.chars().filter(|c| !c.is_whitespace()).take(3));
        let text = text_of(source.bytes.peek_until(|start| {
            let text = text_of(start);
            start.len() >= OPENING_BYTES
                || marks_of(&text).len() >= 3 && text.trim_start().contains('\n')
        })?);
        let first_line = text.trim_start().lines().next().unwrap_or_default().trim_end();
        // A long first line has been cut short here.
        let is_object_so_far = || match Object::parse(&quotes::without_python_numbers(first_line)) {
            Ok(_) => true,
            Err(error) => {
                error.is_eof() && (first_line == "{" || !text.trim_start().contains('\n'))
            }
        };
        Ok(match marks_of(&text).as_bytes() {
            [b'[', b'{', b'"'] => Self::Array { is_sure: true },
            [b'[', next, ..] => Self::Array { is_sure: first_line == "[" && b"{\"".contains(next) },
            [b'{', b'"' | b'}', ..] if is_object_so_far() => Self::Object,
            _ => Self::Other,
        })
    }
}

pub(super) fn read_lines<E: From<Error>>(
    reader: &RecordReader,
    stream: Lookahead,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let wanted = Wanted::new(reader, "text", Ok).in_input(&sink.name)?;
    sink.read_by_line(stream, |line, number| {
        let may_be_other_format = number == 1 && reader.format.is_none();
        let is_record = !line.trim().is_empty();
        is_record.then(|| fields_of_object(line, &wanted, may_be_other_format)).transpose()
    })
}

fn fields_of_object(
    json: &str,
    wanted: &Wanted<&str>,
    may_be_other_format: bool,
) -> Result<Fields, Problem> {
    let mended;
    let object = match Object::parse(json) {
        Ok(object) => object,
        Err(_) => {
            mended = quotes::without_python_numbers(json);
            Object::parse(&mended).map_err(|error| not_json(&error, may_be_other_format))?
        }
    };
    wanted.gather(|field| object.select(field))
}

/// Returns the text of a JSON string that is a record by itself.
fn fields_of_string(json: &str) -> Result<Fields, Problem> {
    let string: &RawValue = serde_json::from_str(json).map_err(|error| not_json(&error, false))?;
    Ok(Fields { text: select::text_of(string)?, ..Fields::default() })
}

fn not_json(error: &serde_json::Error, may_be_other_format: bool) -> Problem {
    // The parser's own position would count lines from the record's start.
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().into();
    Problem::NotJson { cause, column: error.column(), may_be_other_format }
}
