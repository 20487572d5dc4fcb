//! JSON Lines and JSON arrays.

mod array;
mod quotes;
mod select;

use std::ops::Range;

use serde_json::value::RawValue;

use super::fields::{Fields, Part, Wanted};
use super::sink::Sink;
use crate::error::Locate;
use crate::record::Place;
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
    let select = |object: Object<'_>| wanted.gather(|field| object.select(field));
    if let Ok(object) = Object::parse(json) {
        return select(object).map(|fields| placed(fields, json, |offset| offset));
    }
    let mended = quotes::without_python_numbers(json);
    let fields =
        select(Object::parse(&mended).map_err(|error| not_json(&error, may_be_other_format))?)?;
    if fields.origins.is_empty() {
        return Ok(fields);
    }
    // Mending moves the quotes, but leaves their number as it is.
    let [before, after] =
        [json, &mended].map(|json| Vec::from_iter(memchr::memchr_iter(b'"', json.as_bytes())));
    Ok(placed(fields, &mended, |start| {
        before[after.partition_point(|&quote| quote < start) - 1] + 1
    }))
}

/// Turns the address of each string in `parsed` into its offset in the record.
fn placed(mut fields: Fields, parsed: &str, unmend: impl Fn(usize) -> usize) -> Fields {
    for origin in &mut fields.origins {
        if let Place::JsonString(string) = &mut origin.place {
            let start = unmend(string.start - parsed.as_ptr().addr());
            *string = start..start + string.len();
        }
    }
    fields
}

/// Returns the text of a JSON string that is a record by itself.
fn fields_of_string(reader: &RecordReader, json: &str) -> Result<Fields, Problem> {
    let string: &RawValue = serde_json::from_str(json).map_err(|error| not_json(&error, false))?;
    let Part(text, place) = select::part_of(string)?;
    let fields = Fields::bare(reader, text, place.expect("the record is a string"));
    Ok(placed(fields, json, |offset| offset))
}

/// Returns where each LF or CRLF stands between the quotes of a JSON string.
pub(crate) fn line_breaks(string: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut carriage_return) = (0, 0..0);
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr(b'\\', &string[at..])?;
            at = start + if string[start + 1] == b'u' { 6 } else { 2 };
            match &string[start + 1..at] {
                b"r" | b"u000d" | b"u000D" => carriage_return = start..at,
                b"n" | b"u000a" | b"u000A" if carriage_return.end == start => {
                    return Some(carriage_return.start..at);
                }
                b"n" | b"u000a" | b"u000A" => return Some(start..at),
                _ => {}
            }
        }
    })
}

fn not_json(error: &serde_json::Error, may_be_other_format: bool) -> Problem {
    // The parser's own position would count lines from the record's start.
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().into();
    Problem::NotJson { cause, column: error.column(), may_be_other_format }
}
