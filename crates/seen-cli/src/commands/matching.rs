//! What `near`, `dedup` and `explain` share: the rule's options, and the rows that they print.

use anyhow::Result;
use neardup::{Deduplicator, Keep};

use crate::output::cell;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// A threshold of 0.8
    Strict,
    /// 0.6
    Default,
    /// 0.5
    Loose,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kept {
    /// The one with the most distinct words and pairs of words
    Fullest,
    /// The earliest
    First,
}

#[derive(clap::Args)]
#[group(id = "matching")]
#[command(next_help_heading = "Matching")]
pub struct Matching {
    /// How alike duplicates must be
    #[arg(long)]
    preset: Option<Preset>,
    /// The least score for a match, above 0 and at most 1 [default: 0.6]
    #[arg(long, value_name = "SCORE", conflicts_with = "preset", allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// Which record of a group to keep [default: fullest]
    #[arg(long, value_name = "WHICH")]
    keep: Option<Kept>,
}

impl Matching {
    pub fn is_default(&self) -> bool {
        self.preset.is_none() && self.threshold.is_none() && self.keep.is_none()
    }

    pub fn deduplicator(&self) -> Result<Deduplicator> {
        let deduplicator = match (self.threshold, self.preset) {
            (Some(threshold), _) => Deduplicator::with_threshold(threshold)?,
            (None, Some(Preset::Strict)) => Deduplicator::strict(),
            (None, Some(Preset::Loose)) => Deduplicator::loose(),
            (None, Some(Preset::Default) | None) => Deduplicator::new(),
        };
        Ok(deduplicator.keep(if matches!(self.keep, Some(Kept::First)) {
            Keep::First
        } else {
            Keep::Fullest
        }))
    }
}

/// The record that stands for a record. A kept one stands for itself, with a score of 1.
#[derive(Clone, Copy)]
pub struct Link {
    pub kept: usize,
    pub score: f32,
}

pub fn row(id: &str, kept_id: &str, score: f32) -> String {
    format!("{}\t{}\t{score:.3}", cell(id), cell(kept_id))
}

pub fn summary(total: usize, kept: usize) -> String {
    format!("{total} records: {kept} kept, {} near-duplicates", total - kept)
}

/// Many short strings in one allocation.
#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, position: usize) -> &str {
        &self.text
            [position.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[position]]
    }
}
