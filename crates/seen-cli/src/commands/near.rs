//! `seen near`.

use anyhow::{Result, ensure};
use neardup::{Batch, Verdict};
use seen_records::json::json;
use simhash::Clusterer;

use super::corpus::{Against, Corpus};
use super::grouping::{Grouping, Link};
use super::matching::{self, Matching};
use super::overview::Overview;
use crate::input::{Paths, RecordInput};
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
    /// Show a histogram of scores, the largest groups and the borderline pairs with their differing words instead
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
    against: Against,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

fn cluster(texts: &Batch, min_distance: Option<u32>) -> Result<Vec<Link>> {
    let clustering = min_distance
        .into_iter()
        .fold(Clusterer::new(), Clusterer::min_distance)
        .cluster(&Vec::from_iter(texts.iter()))?;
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
        !snn || options.matching.is_default() && options.against.against.is_empty(),
        "--preset, --threshold, --keep and --against are not for --method snn"
    );
    files::check_apart([], options.paths.inputs.iter().chain(&options.against.against))?;
    let deduplicator = options.matching.deduplicator()?;

    let (states, reader) = (options.against.open()?, options.matching.reader(&options.input));
    let inputs = reader.inputs(&options.paths.inputs)?;
    let corpus = Corpus::read(&reader, &inputs, &options.matching, |_| Ok(()))?;
    states.warn_of_other_fields(&corpus.texts);
    let links = match snn {
        true => cluster(&corpus.texts, options.min_distance)?,
        false => Link::all(&states.judge(&deduplicator, &corpus.texts)?),
    };
    let grouping = Grouping { corpus, states: &states, links, deduplicator };

    if options.summary {
        let loose = options.matching.loosened().filter(|_| !snn);
        let verdicts =
            loose.map(|loose| states.judge(&loose, &grouping.corpus.texts)).transpose()?;
        let removed_if_loose =
            verdicts.map(|verdicts| verdicts.iter().filter_map(Verdict::duplicate).count());
        let mut output = Output::new();
        Overview::new(&grouping, removed_if_loose).print(options.json, &mut output)?;
        return output.flush();
    }
    print_rows(&grouping, options.json)?;
    let records = grouping.links.len();
    status::summary(&matching::summary(records, records - grouping.removed().count()));
    Ok(())
}

fn print_rows(grouping: &Grouping<'_>, as_json: bool) -> Result<()> {
    let mut output = Output::new();
    for (position, link) in grouping.links.iter().enumerate() {
        let (id, kept_id) = (grouping.id(position), grouping.id(link.kept));
        if as_json {
            let mut row = json!({ "id": id, "kept": kept_id, "score": rounded(link.score) });
            if link.kept != position {
                row["differences"] = grouping.differences_as_json(position);
            }
            output.json(&row)?;
        } else {
            output.line(matching::row(id, kept_id, link.score))?;
        }
    }
    output.flush()
}
