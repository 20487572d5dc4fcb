//! What `near`, `dedup` and `explain` share: the rule's options, and the rows that they print.

use anyhow::Result;
use neardup::{Deduplicator, Keep};
use seen_records::RecordReader;
use seen_records::escape::cell;

use super::ranks::Order;
use crate::input::RecordInput;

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

#[derive(Clone)]
enum Kept {
    Simply(Keep),
    ByField(Order, String),
}

fn parse_kept(text: &str) -> Result<Kept, &'static str> {
    Ok(match text.split_once(':').unwrap_or((text, "")) {
        ("fullest", "") => Kept::Simply(Keep::Fullest),
        ("first", "") => Kept::Simply(Keep::First),
        ("last", "") => Kept::Simply(Keep::Last),
        ("max", field) if !field.is_empty() => Kept::ByField(Order::Highest, field.into()),
        ("min", field) if !field.is_empty() => Kept::ByField(Order::Lowest, field.into()),
        _ => return Err("it must be fullest, first, last, max:FIELD or min:FIELD"),
    })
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
    /// Which record of a group to keep: fullest (the most words), first, last, max:FIELD or min:FIELD [default: fullest]
    #[arg(long, value_name = "WHICH", value_parser = parse_kept)]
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

    /// Returns a reader that also reads the field by which records are kept.
    pub fn reader(&self, input: &RecordInput) -> RecordReader {
        let mut reader = input.reader();
        if let Some(Kept::ByField(_, field)) = &self.keep {
            reader.rank_field = Some(field.clone());
        }
        reader
    }

    pub fn rank_order(&self) -> Option<Order> {
        match self.keep {
            Some(Kept::ByField(order, _)) => Some(order),
            _ => None,
        }
    }

    fn keep(&self) -> Keep {
        match self.keep {
            Some(Kept::Simply(keep)) => keep,
            // The batch is put in the order of the field.
            Some(Kept::ByField(..)) => Keep::First,
            None => Keep::Fullest,
        }
    }
}

pub fn row(id: &str, kept_id: &str, score: f32) -> String {
    format!("{}\t{}\t{score:.3}", cell(id), cell(kept_id))
}

pub fn summary(total: u64, kept: u64) -> String {
    format!("{total} records: {kept} kept, {} near-duplicates", total - kept)
}
