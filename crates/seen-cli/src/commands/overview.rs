//! `seen near --summary`: what would be removed, to look at first.

use std::cmp::Reverse;

use anyhow::Result;
use serde_json::json;

use super::matching::{self, Link, Strings};
use crate::output::{Output, printable, rounded};

const SHOWN: usize = 5;
const EXCERPT_CHARS: usize = 72;
const BAR_LEN: usize = 40;

/// The start of a text, on one line.
pub fn excerpt(text: &str) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let start = String::from_iter(chars.by_ref().take(EXCERPT_CHARS));
    if chars.next().is_some() { start + "…" } else { start }
}

pub struct Overview<'a> {
    links: &'a [Link],
    ids: &'a Strings,
    excerpts: &'a Strings,
    /// The removed records, from the lowest score up.
    removed: Vec<usize>,
    /// How many of them score in each tenth, highest first. The first counts only scores of 1.
    histogram: Vec<(f32, usize)>,
    /// The size and the kept record of the largest groups.
    groups: Vec<(usize, usize)>,
}

impl<'a> Overview<'a> {
    pub fn new(links: &'a [Link], ids: &'a Strings, excerpts: &'a Strings) -> Self {
        let mut removed = Vec::from_iter((0..links.len()).filter(|&i| links[i].kept != i));
        removed.sort_by_key(|&i| links[i].score.to_bits());
        let (mut tenths, mut sizes) = ([0; 11], vec![1; links.len()]);
        for &i in &removed {
            tenths[(links[i].score * 10.0) as usize] += 1;
            sizes[links[i].kept] += 1;
        }
        let lowest = tenths.iter().position(|&count| count > 0).unwrap_or(tenths.len());
        let histogram = (lowest..tenths.len())
            .rev()
            .map(|tenth| (tenth as f32 / 10.0, tenths[tenth]))
            .collect();
        let mut groups = Vec::from_iter(sizes.into_iter().zip(0..).filter(|&(size, _)| size > 1));
        groups.sort_by_key(|&(size, _)| Reverse(size));
        groups.truncate(SHOWN);
        Self { links, ids, excerpts, removed, histogram, groups }
    }

    fn borderline(&self) -> impl Iterator<Item = (usize, Link)> {
        self.removed.iter().take(SHOWN).map(|&i| (i, self.links[i]))
    }

    pub fn print(&self, as_json: bool, output: &mut Output) -> Result<()> {
        if as_json { output.json(&self.to_json()) } else { self.print_text(output) }
    }

    fn to_json(&self) -> serde_json::Value {
        let record = |i| json!({ "id": self.ids.get(i), "excerpt": self.excerpts.get(i) });
        let bar = |&(from, count): &_| json!({ "from": rounded(from), "count": count });
        let group = |&(size, kept): &_| json!({ "size": size, "kept": record(kept) });
        let pair = |(i, Link { kept, score })| json!({ "score": rounded(score), "removed": record(i), "kept": record(kept) });
        json!({
            "records": self.links.len(),
            "removed": self.removed.len(),
            "histogram": Vec::from_iter(self.histogram.iter().map(bar)),
            "largest_groups": Vec::from_iter(self.groups.iter().map(group)),
            "borderline": Vec::from_iter(self.borderline().map(pair)),
        })
    }

    fn print_text(&self, output: &mut Output) -> Result<()> {
        output.line(matching::summary(self.links.len(), self.links.len() - self.removed.len()))?;
        let Some(most) = self.histogram.iter().map(|&(_, count)| count).max() else {
            return Ok(());
        };
        let record = |i| printable(&format!("[{}] {}", self.ids.get(i), self.excerpts.get(i)));

        output.line("\nScores of the near-duplicates")?;
        for &(from, count) in &self.histogram {
            let range =
                if from == 1.0 { "1.0".into() } else { format!("{from:.1} to {:.1}", from + 0.1) };
            output.line(
                format!(
                    "  {range:<10} {count:>8} {}",
                    "#".repeat((count * BAR_LEN).div_ceil(most))
                )
                .trim_end(),
            )?;
        }
        output.line("\nLargest groups")?;
        for &(size, kept) in &self.groups {
            output.line(format_args!("  {size:>7} {}", record(kept)))?;
        }
        output.line("\nBorderline pairs")?;
        for (i, link) in self.borderline() {
            output.line(format_args!(
                "  {:.3} removed {}\n        kept    {}",
                link.score,
                record(i),
                record(link.kept)
            ))?;
        }
        Ok(())
    }
}
