//! What `near`, `dedup` and `explain` share: the rule's options, and the rows that they print.

use anyhow::Result;
use neardup::{Deduplicator, Keep};
use seen_records::escape::cell;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Preset {
    /// Equal bytes
    Exact,
    /// As the default, at a score of 0.8
    Strict,
    /// Texts that say the same, at a score of 0.6
    Default,
    /// Similar texts at 0.5, even if their facts differ: for spam, logs, rewordings and web crawls
    Loose,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kept {
    /// The one with the most words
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
    /// The least score for a match, above 0; at 1, duplicates have the same words in the same order [default: 0.6]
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
            (None, Some(Preset::Exact)) => Deduplicator::exact(),
            (None, Some(Preset::Strict)) => Deduplicator::strict(),
            (None, Some(Preset::Loose)) => Deduplicator::loose(),
            (None, Some(Preset::Default) | None) => Deduplicator::new(),
        };
        Ok(deduplicator.keep(self.keep()))
    }

    /// Returns these settings under the loose preset, unless that is what they are.
    pub fn loosened(&self) -> Option<Deduplicator> {
        (self.preset != Some(Preset::Loose)).then(|| Deduplicator::loose().keep(self.keep()))
    }

    fn keep(&self) -> Keep {
        match self.keep {
            Some(Kept::First) => Keep::First,
            Some(Kept::Fullest) | None => Keep::Fullest,
        }
    }
}

pub fn row(id: &str, kept_id: &str, score: f32) -> String {
    format!("{}\t{}\t{score:.3}", cell(id), cell(kept_id))
}

pub fn summary(total: usize, kept: usize) -> String {
    format!("{total} records: {kept} kept, {} near-duplicates", total - kept)
}
