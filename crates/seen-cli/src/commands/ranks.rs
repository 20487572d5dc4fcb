//! The values by which `--keep max:FIELD` and `--keep min:FIELD` choose.

use anyhow::{Result, bail, ensure};
use neardup::Preference;
use seen_records::Chunk;

/// The ways in which tables say that a value is missing.
const MISSING: [&str; 6] = ["", "nan", "null", "none", "na", "n/a"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Highest,
    Lowest,
}

/// A value as bytes that sort as it does.
struct Value {
    bytes: [u8; size_of::<Preference>() - 1],
    is_date: bool,
}

impl Value {
    fn parse(text: &str) -> Option<Self> {
        let new = |start: &[u8], is_date| Self {
            bytes: std::array::from_fn(|index| start.get(index).copied().unwrap_or(0)),
            is_date,
        };
        if let Ok(number) = text.parse::<f64>() {
            // Adding zero makes -0 equal to 0. Negative floats then count backwards.
            let bits = (number + 0.0).to_bits();
            let float = if number < 0.0 { !bits } else { bits | 1 << 63 };
            // The float may have rounded an integer, which so decides among equals.
            let whole = text.parse().unwrap_or(number as i128) ^ i128::MIN;
            return Some(new(&[&float.to_be_bytes()[..], &whole.to_be_bytes()].concat(), false));
        }
        // Only dates that start with the year sort as text. The others are ambiguous too.
        let shape = Vec::from_iter(
            text.bytes().take(7).map(|byte| if byte.is_ascii_digit() { b'9' } else { byte }),
        );
        (shape == b"9999-99").then(|| new(text.as_bytes(), true))
    }
}

/// Turns the records' values into preferences.
#[derive(Clone)]
pub struct Ranks {
    order: Order,
    has_dates: Option<bool>,
}

impl Ranks {
    pub fn new(order: Order) -> Self {
        Self { order, has_dates: None }
    }

    /// Returns keys that are least for the record to keep. Records without a value come last.
    pub fn preferences(&mut self, chunk: &Chunk<'_>) -> Result<Vec<Preference>> {
        let mut preferences: Vec<Preference> = vec![[u8::MAX; _]; chunk.records.len()];
        for (record, preference) in chunk.records.iter().zip(&mut preferences) {
            let text = record.rank.trim();
            if MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(text)) {
                continue;
            }
            let place = || format!("{}: record {}", chunk.name, record.id);
            let Some(Value { bytes, is_date }) = Value::parse(text) else {
                bail!(
                    "{}: --keep needs a number such as 1.5 or a date such as 2024-01-31, not {text:?}",
                    place()
                )
            };
            ensure!(
                *self.has_dates.get_or_insert(is_date) == is_date,
                "{}: --keep cannot compare dates with numbers, and found {text:?}",
                place()
            );
            let [is_missing, key @ ..] = preference;
            *is_missing = 0;
            *key = if self.order == Order::Lowest { bytes } else { bytes.map(|byte| !byte) };
        }
        Ok(preferences)
    }
}
