//! The values by which `--keep max:FIELD` and `--keep min:FIELD` choose.

use anyhow::{Result, bail, ensure};
use seen_records::Chunk;

/// The ways in which tables say that a value is missing.
const MISSING: [&str; 6] = ["", "nan", "null", "none", "na", "n/a"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Highest,
    Lowest,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    /// A float as an integer of the same order, and then the integer that it may have rounded.
    Number(i64, i128),
    Date(Box<str>),
}

impl Value {
    fn parse(text: &str) -> Option<Self> {
        if let Ok(number) = text.parse::<f64>() {
            // Adding zero makes -0 equal to 0. Negative floats then count backwards in their low bits.
            let bits = (number + 0.0).to_bits().cast_signed();
            let whole = text.parse().unwrap_or(number as i128);
            return Some(Self::Number(if bits < 0 { bits ^ i64::MAX } else { bits }, whole));
        }
        // Only dates that start with the year sort as text. The others are ambiguous too.
        let shape = Vec::from_iter(
            text.bytes().take(7).map(|byte| if byte.is_ascii_digit() { b'9' } else { byte }),
        );
        (shape == b"9999-99").then(|| Self::Date(text.into()))
    }
}

/// Each record's value, if it has one.
pub struct Ranks {
    order: Order,
    values: Vec<Option<Value>>,
    has_dates: Option<bool>,
}

impl Ranks {
    pub fn new(order: Order) -> Self {
        Self { order, values: Vec::new(), has_dates: None }
    }

    pub fn push(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        for record in chunk.records {
            let text = record.rank.trim();
            if MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(text)) {
                self.values.push(None);
                continue;
            }
            let place = || format!("{}: record {}", chunk.name, record.id);
            let Some(value) = Value::parse(text) else {
                bail!(
                    "{}: --keep needs a number such as 1.5 or a date such as 2024-01-31, not {text:?}",
                    place()
                )
            };
            let is_date = matches!(value, Value::Date(_));
            ensure!(
                *self.has_dates.get_or_insert(is_date) == is_date,
                "{}: --keep cannot compare dates with numbers, and found {text:?}",
                place()
            );
            self.values.push(Some(value));
        }
        Ok(())
    }

    /// Returns a key that is least for the record to keep. Records without a value come last.
    pub fn key(&self, position: usize) -> impl Ord {
        let value = self.values[position].as_ref();
        let lowest_first = value.filter(|_| self.order == Order::Lowest);
        (value.is_none(), lowest_first, std::cmp::Reverse(value))
    }
}
