//! `seen near`.

use anyhow::{Result, ensure};
use neardup::{Batch, Original, Verdict};
use serde_json::json;
use simhash::Clusterer;

use super::matching::{self, Link, Matching, Strings};
use super::overview::{self, Overview};
use crate::input::Paths;
use crate::input::records::RecordInput;
use crate::output::{Output, rounded};
use crate::{files, status};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// Each record is matched with a kept one, as `dedup` does
    Confirmed,
    /// Shared-nearest-neighbour clusters of short texts; the score is the share of common neighbours
    Snn,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen near --summary corpus.jsonl
  seen near --id url pages.csv | awk -F '\\t' '$1 != $2'

A kept record names itself.")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// Show a histogram of scores, the largest groups and the borderline pairs instead
    #[arg(long)]
    summary: bool,
    /// Print JSON: an object for each record, or one for the summary
    #[arg(long)]
    json: bool,
    /// How to group records
    #[arg(long, default_value = "confirmed")]
    method: Method,
    /// For snn: neighbours differ in fewer than this many of 256 bits [default: 76]
    #[arg(long, value_name = "BITS")]
    min_distance: Option<u32>,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

fn link((position, verdict): (usize, Verdict)) -> Link {
    match verdict.duplicate().map(|duplicate| (duplicate.of, duplicate.score)) {
        Some((Original::InBatch(kept), score)) => Link { kept, score },
        _ => Link { kept: position, score: 1.0 },
    }
}

fn cluster(texts: &[String], min_distance: Option<u32>) -> Result<Vec<Link>> {
    let clustering =
        min_distance.into_iter().fold(Clusterer::new(), Clusterer::min_distance).cluster(texts)?;
    let links = clustering.labels().iter().zip(clustering.similarities()).enumerate();
    Ok(links
        .map(|(position, (&kept, &score))| Link {
            kept,
            score: if kept == position { 1.0 } else { score },
        })
        .collect())
}

pub fn run(options: &Options) -> Result<()> {
    let snn = options.method == Method::Snn;
    ensure!(snn || options.min_distance.is_none(), "--min-distance is for --method snn");
    ensure!(
        !snn || options.matching.is_default(),
        "--preset, --threshold and --keep are not for --method snn"
    );
    files::check_apart([], &options.paths.inputs)?;
    let deduplicator = options.matching.deduplicator()?;

    let (mut batch, mut texts, mut ids, mut excerpts) =
        (Batch::new(), Vec::new(), Strings::default(), Strings::default());
    options.input.read(&options.paths.inputs, |chunk| {
        if snn {
            texts.extend(chunk.records.iter().map(|record| record.text.clone()));
        } else {
            batch.push_many(chunk.records);
        }
        for record in chunk.records {
            ids.push(&record.id);
            if options.summary {
                excerpts.push(&overview::excerpt(&record.text));
            }
        }
        Ok(())
    })?;
    status::doing("comparing");
    let links = match snn {
        true => cluster(&texts, options.min_distance)?,
        false => {
            deduplicator.deduplicate_batch(&batch)?.into_iter().enumerate().map(link).collect()
        }
    };

    let mut output = Output::new();
    if options.summary {
        Overview::new(&links, &ids, &excerpts).print(options.json, &mut output)?;
        return output.flush();
    }
    for (position, link) in links.iter().enumerate() {
        let (id, kept_id) = (ids.get(position), ids.get(link.kept));
        if options.json {
            output.json(&json!({ "id": id, "kept": kept_id, "score": rounded(link.score) }))?;
        } else {
            output.line(matching::row(id, kept_id, link.score))?;
        }
    }
    output.flush()?;
    status::summary(&matching::summary(
        links.len(),
        (0..links.len()).filter(|&i| links[i].kept == i).count(),
    ));
    Ok(())
}
