//! Writing JSON Lines.

pub use serde_json::{Value, json};

use crate::escape::is_control;

/// Returns a value as one line of JSON, without its ending and without any control character.
pub fn to_line(value: &Value) -> String {
    // JSON needs only the first 32 controls escaped. The others can only be inside its strings.
    let line = value.to_string();
    if !line.contains(is_control) {
        return line;
    }
    let escaped =
        |c: char| if is_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    line.chars().map(escaped).collect()
}
