//! `seen near --summary`: what would be removed, to look at first.

use std::cmp::Reverse;

use anyhow::Result;
use seen_records::escape::printable;
use seen_records::json::{Value, json};

use super::grouping::{Grouping, Link};
use super::matching;
use crate::output::{Output, rounded};

/// This many groups and pairs are shown, and this many differences of a pair.
const SHOWN: usize = 5;
const BAR_LEN: usize = 40;

pub struct Overview<'a> {
    grouping: &'a Grouping<'a>,
    /// How many more records the loose preset would remove, unless it is in use.
    more_if_loose: Option<usize>,
    /// The removed records, from the lowest score up.
    removed: Vec<usize>,
    /// How many of them score in each tenth, highest first. The first counts only scores of 1.
    histogram: Vec<(f32, usize)>,
    /// The size and the kept record of the largest groups.
    groups: Vec<(usize, usize)>,
}

impl<'a> Overview<'a> {
    pub fn new(grouping: &'a Grouping<'a>, removed_if_loose: Option<usize>) -> Self {
        let (links, mut removed) = (&grouping.links, Vec::from_iter(grouping.removed()));
        removed.sort_by_key(|&i| links[i].score.to_bits());
        let positions = links.iter().map(|link| link.kept + 1).max().unwrap_or(0);
        let (mut tenths, mut sizes) = ([0; 11], vec![1; positions]);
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
        let more_if_loose = removed_if_loose.map(|count| count.saturating_sub(removed.len()));
        Self { grouping, more_if_loose, removed, histogram, groups }
    }

    fn borderline(&self) -> impl Iterator<Item = (usize, Link)> {
        self.removed.iter().take(SHOWN).map(|&i| (i, self.grouping.links[i]))
    }

    pub fn print(&self, as_json: bool, output: &mut Output) -> Result<()> {
        if as_json { output.json(&self.to_json()) } else { self.print_text(output) }
    }

    fn to_json(&self) -> Value {
        let record = |i| json!({ "id": self.grouping.id(i), "excerpt": self.grouping.excerpt(i) });
        let bar = |&(from, count): &_| json!({ "from": rounded(from), "count": count });
        let group = |&(size, kept): &_| json!({ "size": size, "kept": record(kept) });
        let pair = |(i, Link { kept, score })| {
            json!({
                "score": rounded(score),
                "removed": record(i),
                "kept": record(kept),
                "differences": self.grouping.differences_as_json(i),
            })
        };
        json!({
            "records": self.grouping.links.len(),
            "removed": self.removed.len(),
            "more_if_loose": self.more_if_loose,
            "histogram": Vec::from_iter(self.histogram.iter().map(bar)),
            "largest_groups": Vec::from_iter(self.groups.iter().map(group)),
            "borderline": Vec::from_iter(self.borderline().map(pair)),
        })
    }

    fn print_text(&self, output: &mut Output) -> Result<()> {
        output.line(matching::summary(
            self.grouping.links.len(),
            self.grouping.links.len() - self.removed.len(),
        ))?;
        if let Some(more) = self.more_if_loose {
            output.line(format_args!("--preset loose would remove {more} more"))?;
        }
        let Some(most) = self.histogram.iter().map(|&(_, count)| count).max() else {
            return Ok(());
        };
        let record =
            |i| printable(&format!("[{}] {}", self.grouping.id(i), self.grouping.excerpt(i)));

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
            output.line(format_args!("        differ  {}", self.describe_differences(i)))?;
        }
        Ok(())
    }

    fn describe_differences(&self, position: usize) -> String {
        let differences = self.grouping.differences(position);
        let describe = |[removed, kept]: &[String; 2]| format!("[{removed}] → [{kept}]");
        let shown =
            printable(&Vec::from_iter(differences.iter().take(SHOWN).map(describe)).join(", "));
        match differences.len() {
            0 => "in no word".into(),
            1..=SHOWN => shown,
            all => format!("{shown} and {} more", all - SHOWN),
        }
    }
}
