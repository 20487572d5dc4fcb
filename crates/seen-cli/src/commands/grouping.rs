//! Records and the ones that are kept for them, as `near` shows them.

use neardup::{Batch, Deduplicator};
use seen_records::json::{Value, json};

const EXCERPT_CHARS: usize = 72;

/// The record that stands for a record. A kept one stands for itself, with a score of 1.
#[derive(Clone, Copy)]
pub struct Link {
    pub kept: usize,
    pub score: f32,
}

pub struct Grouping {
    pub ids: Batch,
    pub texts: Batch,
    pub links: Vec<Link>,
    pub deduplicator: Deduplicator,
}

impl Grouping {
    /// Returns the positions of the removed records.
    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&position| self.links[position].kept != position)
    }

    /// Returns excerpts of what a record and its kept one say at each place where they differ.
    pub fn differences(&self, position: usize) -> Vec<[String; 2]> {
        let (removed, kept) = (&self.texts[position], &self.texts[self.links[position].kept]);
        if removed == kept {
            return Vec::new();
        }
        let differences = self.deduplicator.explain(kept, removed).differences;
        differences.iter().map(|[kept, removed]| [excerpt(removed), excerpt(kept)]).collect()
    }

    pub fn differences_as_json(&self, position: usize) -> Value {
        let as_json = |[removed, kept]: [String; 2]| json!({ "removed": removed, "kept": kept });
        self.differences(position).into_iter().map(as_json).collect()
    }
}

/// Returns the start of a text, on one line.
pub fn excerpt(text: &str) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let start = String::from_iter(chars.by_ref().take(EXCERPT_CHARS));
    if chars.next().is_some() { start + "…" } else { start }
}
