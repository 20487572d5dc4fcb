//! JSON Lines, which has an object on each line.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::fields::find_field;
use super::sink::{Fields, Sink};
use crate::{Error, Problem, RecordReader};

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    sink.read_by_line(path, |line, number| {
        if line.trim().is_empty() {
            return Ok(None);
        }
        let object = Object::parse(line)
            .map_err(|error| not_json(&error, number == 1 && reader.format.is_none()))?;
        let id =
            reader.id_field.as_deref().map(|field| object.string_or_number(field)).transpose()?;
        Ok(Some(Fields { id, text: object.string(reader.text_field())? }))
    })
}

pub(super) fn is_object(line: &str) -> bool {
    Object::parse(line).is_ok()
}

fn not_json(error: &serde_json::Error, may_be_other_format: bool) -> Problem {
    // The parser's own position would always say "line 1".
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().into();
    Problem::NotJson { cause, column: error.column(), may_be_other_format }
}

/// An object whose values are not yet parsed, since most are not needed.
struct Object<'a> {
    names: Vec<String>,
    values: Vec<&'a RawValue>,
}

impl<'a> Object<'a> {
    fn parse(line: &'a str) -> serde_json::Result<Self> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(line)?;
        let (names, values) = fields.into_iter().unzip();
        Ok(Self { names, values })
    }

    /// Returns a field's value as the line writes it.
    fn json(&self, field: &str) -> Result<&'a str, Problem> {
        Ok(self.values[find_field(&self.names, field, false)?].get())
    }

    fn string(&self, field: &str) -> Result<String, Problem> {
        let json = self.json(field)?;
        if !json.starts_with('"') {
            return Err(Problem::NotText { field: field.into(), json: json.into() });
        }
        serde_json::from_str(json)
            .map_err(|error| Problem::BadString { field: field.into(), cause: error.to_string() })
    }

    /// Returns a string's value, or a number as it is written, so that a long id loses no digit.
    fn string_or_number(&self, field: &str) -> Result<String, Problem> {
        let json = self.json(field)?;
        match json.as_bytes() {
            [b'-' | b'0'..=b'9', ..] => Ok(json.into()),
            _ => self.string(field),
        }
    }
}
