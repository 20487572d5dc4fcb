//! `seen near --summary`: what would be removed, to look at first.

use std::cmp::Reverse;

use anyhow::Result;
use seen_records::escape::printable;
use seen_records::json::{Value, json};

use super::grouping::{Link, Links, Records, differences_as_json};
use super::matching;
use super::memory::Memory;
use crate::output::{Output, rounded};

/// This many groups and pairs are shown, and this many differences of a pair.
const SHOWN: usize = 5;
const BAR_LEN: u64 = 40;

pub struct Overview {
    records: u64,
    removed: u64,
    /// How many more records the loose preset would remove, unless it is in use.
    more_if_loose: Option<u64>,
    /// How many removed records score in each tenth, highest first. The first counts only scores of 1.
    histogram: Vec<(f32, u64)>,
    /// The size and the kept record of the largest groups.
    groups: Vec<(u64, Shown)>,
    /// The removals with the lowest scores.
    borderline: Vec<Pair>,
}

struct Shown {
    id: String,
    excerpt: String,
}

struct Pair {
    score: f32,
    removed: Shown,
    kept: Shown,
    differences: Vec<[String; 2]>,
}

/// Adds an item to a list of the least few. Among equals, the earlier ones stay.
fn keep_least<T, K: Ord>(least: &mut Vec<T>, item: T, key: impl Fn(&T) -> K) {
    least.insert(least.partition_point(|other| key(other) <= key(&item)), item);
    least.truncate(SHOWN);
}

/// Returns the size and the kept record of the largest groups, counting as many at a time as fit.
fn largest_groups(links: &Links, memory: Memory) -> Result<Vec<(u64, u64)>> {
    let (window, mut largest, mut next) = (memory.for_inputs() as u64 / 8, Vec::new(), Some(0));
    while let Some(start) = next.take() {
        let mut sizes = Vec::new();
        for link in links.removals() {
            let kept = link?.kept;
            match kept.checked_sub(start) {
                Some(index) if index < window => {
                    sizes.resize(sizes.len().max(index as usize + 1), 1);
                    sizes[index as usize] += 1;
                }
                Some(_) => next = Some(next.map_or(kept, |next| kept.min(next))),
                None => {}
            }
        }
        for group in sizes.into_iter().zip(start..).filter(|&(size, _)| size > 1) {
            keep_least(&mut largest, group, |&(size, _)| Reverse(size));
        }
    }
    Ok(largest)
}

impl Overview {
    pub fn new(
        links: &Links,
        records: &mut Records,
        removed_if_loose: Option<u64>,
        memory: Memory,
    ) -> Result<Self> {
        let (mut tenths, mut borderline) = ([0; 11], Vec::new());
        for link in links.removals() {
            let link = link?;
            tenths[(link.score * 10.0) as usize] += 1;
            keep_least(&mut borderline, link, |link| link.score.to_bits());
        }
        let lowest = tenths.iter().position(|&count| count > 0).unwrap_or(tenths.len());
        let histogram = (lowest..tenths.len())
            .rev()
            .map(|tenth| (tenth as f32 / 10.0, tenths[tenth]))
            .collect();
        let (groups, removed) = (largest_groups(links, memory)?, tenths.iter().sum());

        let in_pairs = borderline.iter().flat_map(|link| [link.position, link.kept]);
        let wanted = Vec::from_iter(in_pairs.chain(groups.iter().map(|&(_, kept)| kept)));
        records.corpus.keep_texts(|position| wanted.contains(&position))?;
        let show = |records: &mut Records, position| {
            anyhow::Ok(Shown { id: records.id(position)?, excerpt: records.excerpt(position)? })
        };
        let groups = groups
            .into_iter()
            .map(|(size, kept)| Ok((size, show(records, kept)?)))
            .collect::<Result<_>>()?;
        let pair = |link: Link| {
            let (removed, kept) = (show(records, link.position)?, show(records, link.kept)?);
            Ok(Pair { score: link.score, removed, kept, differences: records.differences(link)? })
        };
        let borderline = borderline.into_iter().map(pair).collect::<Result<_>>()?;
        let more_if_loose = removed_if_loose.map(|count| count.saturating_sub(removed));
        Ok(Self { records: links.len(), removed, more_if_loose, histogram, groups, borderline })
    }

    pub fn print(&self, as_json: bool, output: &mut Output) -> Result<()> {
        if as_json { output.json(&self.to_json()) } else { self.print_text(output) }
    }

    fn to_json(&self) -> Value {
        let record = |shown: &Shown| json!({ "id": shown.id, "excerpt": shown.excerpt });
        let bar = |&(from, count): &_| json!({ "from": rounded(from), "count": count });
        let group = |(size, kept): &_| json!({ "size": size, "kept": record(kept) });
        let pair = |pair: &Pair| {
            json!({
                "score": rounded(pair.score),
                "removed": record(&pair.removed),
                "kept": record(&pair.kept),
                "differences": differences_as_json(&pair.differences),
            })
        };
        json!({
            "records": self.records,
            "removed": self.removed,
            "more_if_loose": self.more_if_loose,
            "histogram": Vec::from_iter(self.histogram.iter().map(bar)),
            "largest_groups": Vec::from_iter(self.groups.iter().map(group)),
            "borderline": Vec::from_iter(self.borderline.iter().map(pair)),
        })
    }

    fn print_text(&self, output: &mut Output) -> Result<()> {
        output.line(matching::summary(self.records, self.records - self.removed))?;
        if let Some(more) = self.more_if_loose {
            output.line(format_args!("--preset loose would remove {more} more"))?;
        }
        let Some(most) = self.histogram.iter().map(|&(_, count)| count).max() else {
            return Ok(());
        };
        let record = |Shown { id, excerpt }: &Shown| printable(&format!("[{id}] {excerpt}"));

        output.line("\nScores of the near-duplicates")?;
        for &(from, count) in &self.histogram {
            let range =
                if from == 1.0 { "1.0".into() } else { format!("{from:.1} to {:.1}", from + 0.1) };
            output.line(
                format!(
                    "  {range:<10} {count:>8} {}",
                    "#".repeat((count * BAR_LEN).div_ceil(most) as usize)
                )
                .trim_end(),
            )?;
        }
        output.line("\nLargest groups")?;
        for (size, kept) in &self.groups {
            output.line(format_args!("  {size:>7} {}", record(kept)))?;
        }
        output.line("\nBorderline pairs")?;
        for Pair { score, removed, kept, differences } in &self.borderline {
            output.line(format_args!(
                "  {score:.3} removed {}\n        kept    {}",
                record(removed),
                record(kept)
            ))?;
            output.line(format_args!("        differ  {}", describe_differences(differences)))?;
        }
        Ok(())
    }
}

fn describe_differences(differences: &[[String; 2]]) -> String {
    let describe = |[removed, kept]: &[String; 2]| format!("[{removed}] → [{kept}]");
    let shown = printable(&Vec::from_iter(differences.iter().take(SHOWN).map(describe)).join(", "));
    match differences.len() {
        0 => "in no word".into(),
        1..=SHOWN => shown,
        all => format!("{shown} and {} more", all - SHOWN),
    }
}
