//! `seen near`.

use anyhow::{Result, ensure};
use bloom::FixedBitSet;
use neardup::Batch;
use seen_records::json::json;
use seen_records::{Replay, Writing};
use simhash::Clusterer;

use super::corpus::Corpus;
use super::grouping::{Link, Links, Records, differences_as_json};
use super::matching::{self, Matching};
use super::memory::{Memory, MemoryOption};
use super::overview::Overview;
use super::stores::Against;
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
    memory: MemoryOption,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

fn cluster(corpus: &mut Corpus, min_distance: Option<u32>) -> Result<Vec<Link>> {
    let mut texts = Batch::new();
    corpus.read(|chunk| {
        texts.push_many(chunk.records);
        Ok(())
    })?;
    status::doing("clustering");
    let clusterer = min_distance.into_iter().fold(Clusterer::new(), Clusterer::min_distance);
    let clustering = clusterer.cluster(&Vec::from_iter(texts.iter()))?;
    let link = |(position, (&label, &score)): (u64, (&usize, &f32))| Link {
        position,
        kept: label as u64,
        score: if label as u64 == position { 1.0 } else { score },
    };
    Ok((0..).zip(clustering.labels().iter().zip(clustering.similarities())).map(link).collect())
}

pub fn run(options: &Options) -> Result<()> {
    let Options { against, matching, .. } = options;
    let snn = options.method == Method::Snn;
    ensure!(snn || options.min_distance.is_none(), "--min-distance is for --method snn");
    ensure!(
        !snn || matching.is_default() && against.against.is_empty() && options.memory.is_default(),
        "--preset, --threshold, --keep, --against and --memory are not for --method snn"
    );
    files::check_apart([], options.paths.inputs.iter().chain(&against.against))?;
    let (deduplicator, memory) = (matching.deduplicator()?, options.memory.shares()?);

    let (stores, reader) = (against.open(deduplicator)?, matching.reader(&options.input));
    let replay = Replay::new(
        &reader,
        &reader.inputs(&options.paths.inputs)?,
        Writing::Nothing,
        memory.for_inputs(),
    );
    let mut corpus = Corpus::new(replay, matching, memory);
    corpus.keep_ids();
    let links = match snn {
        true => Links::Clustered(cluster(&mut corpus, options.min_distance)?),
        false => Links::Judged(stores.judge(deduplicator, &mut corpus, &memory.for_judging())?),
    };
    let mut records = Records { corpus, corpus_len: links.len(), stores, deduplicator };

    if options.summary {
        let count_removed = |loose| {
            against.open(loose)?.judge(loose, &mut records.corpus, &memory.for_judging())?.removed()
        };
        let removed_if_loose =
            matching.loosened().filter(|_| !snn).map(count_removed).transpose()?;
        let overview = Overview::new(&links, &mut records, removed_if_loose, memory)?;
        let mut output = Output::new();
        overview.print(options.json, &mut output)?;
        return output.flush();
    }
    if options.json {
        keep_linked_texts(&links, &mut records.corpus, memory)?;
    }
    let removed = print_rows(&links, &mut records, options.json)?;
    status::summary(&matching::summary(links.len(), links.len() - removed));
    Ok(())
}

/// Keeps the texts at both ends of each removal. If the records are too many for a bit each, it keeps
/// some others too.
fn keep_linked_texts(links: &Links, corpus: &mut Corpus, memory: Memory) -> Result<()> {
    let bits = links.len().min(memory.for_a_table() as u64 * 8).max(1);
    let (mut linked, bit) =
        (FixedBitSet::with_capacity(bits as usize), |position: u64| (position % bits) as usize);
    for link in links.removals() {
        let Link { position, kept, .. } = link?;
        linked.extend([position, kept].map(bit));
    }
    corpus.keep_texts(|position| linked[bit(position)])
}

/// Prints a row for each record, and returns how many are removed.
fn print_rows(links: &Links, records: &mut Records, as_json: bool) -> Result<u64> {
    let (mut output, mut removed) = (Output::new(), 0);
    for link in links.iter() {
        let link = link?;
        let id = records.id(link.position)?;
        let kept_id = link.is_removal().then(|| records.id(link.kept)).transpose()?;
        let kept_id = kept_id.as_ref().unwrap_or(&id);
        if as_json {
            let mut row = json!({ "id": id, "kept": kept_id, "score": rounded(link.score) });
            if link.is_removal() {
                row["differences"] = differences_as_json(&records.differences(link)?);
            }
            output.json(&row)?;
        } else {
            output.line(matching::row(&id, kept_id, link.score))?;
        }
        removed += u64::from(link.is_removal());
    }
    output.flush().map(|()| removed)
}
