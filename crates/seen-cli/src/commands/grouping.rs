//! Records and the ones that are kept for them, as `near` shows them.

use anyhow::Result;
use neardup::{Deduplicator, Original, PART_SEPARATOR};
use seen_records::json::{Value, json};

use super::corpus::Corpus;
use super::stores::{Judged, Stores};

const EXCERPT_CHARS: usize = 72;

/// A record, and the one that stands for it. A kept one stands for itself, with a score of 1.
///
/// The records of the stores have the positions after those of the corpus.
#[derive(Clone, Copy)]
pub struct Link {
    pub position: u64,
    pub kept: u64,
    pub score: f32,
}

impl Link {
    pub fn is_removal(&self) -> bool {
        self.kept != self.position
    }
}

/// A link for each record.
pub enum Links {
    Judged(Judged),
    Clustered(Vec<Link>),
}

impl Links {
    pub fn len(&self) -> u64 {
        match self {
            Self::Judged(judged) => judged.len(),
            Self::Clustered(links) => links.len() as u64,
        }
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = Result<Link>> + '_> {
        match self {
            Self::Clustered(links) => Box::new(links.iter().copied().map(Ok)),
            Self::Judged(judged) => {
                Box::new((0..).zip(judged.duplicates()).map(|(position, found)| {
                    let (kept, score) = match found?.map(|found| (found.of, found.score)) {
                        Some((Original::InBatch(kept), score)) => (kept as u64, score),
                        Some((Original::InState(kept), score)) => {
                            (judged.len() + kept as u64, score)
                        }
                        None => (position, 1.0),
                    };
                    Ok(Link { position, kept, score })
                }))
            }
        }
    }

    pub fn removals(&self) -> impl Iterator<Item = Result<Link>> {
        self.iter().filter(|link| link.as_ref().map_or(true, Link::is_removal))
    }
}

/// The records that links lead to.
pub struct Records {
    pub corpus: Corpus,
    pub corpus_len: u64,
    pub stores: Stores,
    pub deduplicator: Deduplicator,
}

impl Records {
    pub fn id(&mut self, position: u64) -> Result<String> {
        match position.checked_sub(self.corpus_len) {
            Some(number) => Ok(self.stores.record(number as usize)?.id),
            None => self.corpus.id(position),
        }
    }

    fn text(&mut self, position: u64) -> Result<Option<String>> {
        match position.checked_sub(self.corpus_len) {
            Some(number) => Ok(self.stores.record(number as usize)?.text),
            None => self.corpus.text(position).map(Some),
        }
    }

    pub fn excerpt(&mut self, position: u64) -> Result<String> {
        Ok(self
            .text(position)?
            .map_or("(the state has only its words)".into(), |text| excerpt(&text)))
    }

    /// Returns excerpts of what a record and its kept one say at each place where they differ.
    pub fn differences(&mut self, link: Link) -> Result<Vec<[String; 2]>> {
        let removed = self.corpus.text(link.position)?;
        let Some(kept) = self.text(link.kept)?.filter(|kept| *kept != removed) else {
            return Ok(Vec::new());
        };
        let differences = self.deduplicator.explain(&kept, &removed).differences;
        Ok(differences.iter().map(|[kept, removed]| [excerpt(removed), excerpt(kept)]).collect())
    }
}

pub fn differences_as_json(differences: &[[String; 2]]) -> Value {
    differences.iter().map(|[removed, kept]| json!({ "removed": removed, "kept": kept })).collect()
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
