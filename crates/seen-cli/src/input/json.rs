//! One line of JSON Lines.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::value::RawValue;

use super::find_field;

pub struct Object<'a> {
    names: Vec<String>,
    values: Vec<&'a RawValue>,
}

impl<'a> Object<'a> {
    pub fn parse(line: &'a str) -> Result<Self> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(line).map_err(|error| {
            // Its own position would say "line 1".
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            anyhow!("not one JSON object on one line: {cause}, at column {}", error.column())
        })?;
        let (names, values) = fields.into_iter().unzip();
        Ok(Self { names, values })
    }

    /// A string's value, or a number as it is written if `or_number`.
    pub fn field(&self, name: &str, or_number: bool) -> Result<String> {
        let json = self.values[find_field(&self.names, name)?].get();
        match json.as_bytes() {
            [b'"', ..] => serde_json::from_str(json).with_context(|| format!("the field {name:?}")),
            [b'-' | b'0'..=b'9', ..] if or_number => Ok(json.into()),
            _ => bail!("the field {name:?} is not a string but {json:.40}"),
        }
    }
}
