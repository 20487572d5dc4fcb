//! Picking a field out of a JSON object, through the objects and lists on the way to it.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use super::not_json;
use crate::Problem;
use crate::error::require;
use crate::formats::fields::{Part, Value, find_field};
use crate::record::Place;

/// Each level of a field is parsed again, so one with more levels is refused.
const MOST_DEPTH: usize = 64;

/// An object whose values are not yet parsed, since most are not needed.
pub(super) struct Object<'a> {
    names: Vec<String>,
    values: Vec<&'a RawValue>,
}

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
        let (names, values) = fields.into_iter().unzip();
        Ok(Self { names, values })
    }

    /// Returns what lies at a path such as `text`, `meta.body` or `messages.content`.
    pub fn select(&self, path: &str) -> Result<Value, Problem> {
        let (value, rest) = self.step(path)?;
        if rest.is_none() && !value.get().starts_with(['[', '{']) {
            return part_of(value).map(Value::One);
        }
        let mut found = Found::default();
        found.descend(value, rest, 0)?;
        match found {
            Found { first_lack: Some(problem), has_any: false, .. } => Err(problem),
            Found { is_many: false, mut texts, .. } => {
                Ok(Value::One(texts.pop().unwrap_or_default()))
            }
            Found { texts, .. } => Ok(Value::Many(texts)),
        }
    }

    /// Returns the value that a path starts with, and the rest of the path. A name may have dots too.
    fn step<'p>(&self, path: &'p str) -> Result<(&'a RawValue, Option<&'p str>), Problem> {
        let value =
            |name| find_field(&self.names, name, false).map(|position| self.values[position]);
        value(path).map(|value| (value, None)).or_else(|problem| {
            let nested = |(dot, _)| Some((value(&path[..dot]).ok()?, Some(&path[dot + 1..])));
            path.match_indices('.').find_map(nested).ok_or(problem)
        })
    }
}

/// The texts that a path has led to so far.
#[derive(Default)]
struct Found {
    texts: Vec<Part>,
    /// Whether the path has run over a list, or has ended at an object.
    is_many: bool,
    /// Some items of a list may lack the field, as a message that calls a tool lacks content. That is
    /// an error only if none has it.
    first_lack: Option<Problem>,
    has_any: bool,
}

impl Found {
    fn descend(
        &mut self,
        value: &RawValue,
        path: Option<&str>,
        depth: usize,
    ) -> Result<(), Problem> {
        require(depth < MOST_DEPTH, Problem::JsonTooDeep(MOST_DEPTH))?;
        let (json, invalid) = (value.get(), |error| not_json(&error, false));
        match (json.as_bytes()[0], path) {
            (b'[', _) => {
                let is_inner = std::mem::replace(&mut self.is_many, true);
                for item in serde_json::from_str::<Vec<&RawValue>>(json).map_err(invalid)? {
                    self.descend(item, path, depth + 1)?;
                }
                // An empty part shows where a list within another ends.
                self.texts.extend(is_inner.then(Part::default));
            }
            (b'{', None) => {
                let Object { names, values } = Object::parse(json).map_err(invalid)?;
                self.is_many = true;
                for (name, value) in names.into_iter().zip(values) {
                    self.texts.push(Part(name, None));
                    self.descend(value, None, depth + 1)?;
                }
            }
            (b'{', Some(path)) => match Object::parse(json).map_err(invalid)?.step(path) {
                Ok((value, rest)) => self.descend(value, rest, depth + 1)?,
                Err(problem) => self.lack(problem),
            },
            (first, Some(path)) if first != b'n' && !self.is_many => {
                return Err(Problem::NotNested(path.into()));
            }
            // In a chat, one message's content is a string where another's is a list of objects.
            _ => {
                self.has_any = true;
                self.texts.push(part_of(value)?);
            }
        }
        Ok(())
    }

    fn lack(&mut self, problem: Problem) {
        self.first_lack.get_or_insert(problem);
        self.texts.push(Part::default());
    }
}

/// Returns a value's text. The place of a string is at first its address, since the value does not
/// know where its record starts.
pub(super) fn part_of(value: &RawValue) -> Result<Part, Problem> {
    let (json, address) = (value.get(), value.get().as_ptr().addr());
    let place =
        json.starts_with('"').then(|| Place::JsonString(address + 1..address + json.len() - 1));
    Ok(Part(text_of(value)?, place))
}

/// Returns a string's value, nothing for a null, and anything else as it is written, so that a long
/// number loses no digit.
fn text_of(value: &RawValue) -> Result<String, Problem> {
    match value.get() {
        "null" => Ok(String::new()),
        json if json.starts_with('"') => serde_json::Deserializer::from_str(json)
            .deserialize_bytes(LenientString)
            .map_err(|error| not_json(&error, false)),
        json => Ok(json.into()),
    }
}

/// Reads a string that may have half a surrogate pair, as Python writes when it has cut an emoji.
struct LenientString;

impl Visitor<'_> for LenientString {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(crate::Encoding::UTF_8.decode(bytes).0.into_owned())
    }
}
