//! Records and the ones that are kept for them, as `near` shows them.

use neardup::{Deduplicator, Original, PART_SEPARATOR, Verdict};
use seen_records::json::{Value, json};

use super::corpus::{Corpus, States};

const EXCERPT_CHARS: usize = 72;

/// The record that stands for a record. A kept one stands for itself, with a score of 1.
#[derive(Clone, Copy)]
pub struct Link {
    pub kept: usize,
    pub score: f32,
}

impl Link {
    pub fn all(verdicts: &[Verdict]) -> Vec<Self> {
        let link = |(position, verdict): (usize, &Verdict)| match verdict
            .duplicate()
            .map(|found| (found.of, found.score))
        {
            Some((Original::InBatch(kept), score)) => Self { kept, score },
            Some((Original::InState(kept), score)) => Self { kept: verdicts.len() + kept, score },
            None => Self { kept: position, score: 1.0 },
        };
        verdicts.iter().enumerate().map(link).collect()
    }
}

/// The records of the states have the positions after those of the corpus.
pub struct Grouping<'a> {
    pub corpus: Corpus,
    pub states: &'a States,
    pub links: Vec<Link>,
    pub deduplicator: Deduplicator,
}

impl Grouping<'_> {
    fn record(&self, position: usize) -> (&str, Option<&str>) {
        match position.checked_sub(self.links.len()) {
            Some(in_states) => self.states.record(in_states),
            None => (&self.corpus.ids[position], Some(&self.corpus.texts[position])),
        }
    }

    pub fn id(&self, position: usize) -> &str {
        self.record(position).0
    }

    pub fn excerpt(&self, position: usize) -> String {
        self.record(position).1.map_or("(the state has only its words)".into(), excerpt)
    }

    /// Returns the positions of the removed records.
    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&position| self.links[position].kept != position)
    }

    /// Returns excerpts of what a record and its kept one say at each place where they differ.
    pub fn differences(&self, position: usize) -> Vec<[String; 2]> {
        let removed = &self.corpus.texts[position];
        let Some(kept) = self.record(self.links[position].kept).1.filter(|&kept| kept != removed)
        else {
            return Vec::new();
        };
        let differences = self.deduplicator.explain(kept, removed).differences;
        differences.iter().map(|[kept, removed]| [excerpt(removed), excerpt(kept)]).collect()
    }

    pub fn differences_as_json(&self, position: usize) -> Value {
        let as_json = |[removed, kept]: [String; 2]| json!({ "removed": removed, "kept": kept });
        self.differences(position).into_iter().map(as_json).collect()
    }
}

/// Returns the start of a text, on one line.
fn excerpt(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c == PART_SEPARATOR)
        .filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let start = String::from_iter(chars.by_ref().take(EXCERPT_CHARS));
    if chars.next().is_some() { start + "…" } else { start }
}
