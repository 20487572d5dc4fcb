//! `seen dedup`.

mod log;
mod state;

use std::path::PathBuf;

use anyhow::{Context, Result};
use seen_records::{Replay, Writing};

use super::corpus::Corpus;
use super::items::ItemInput;
use super::leaked::{Fate, Leaked};
use super::matching::{self, Matching};
use super::memory::MemoryOption;
use super::names::Names;
use super::shards::Shards;
use super::stores::{Against, Judged, Stores};
use crate::files::{self, Destination, Force};
use crate::input::{Paths, RecordInput};
use crate::output::{self, Output};
use crate::status;
use log::LOG;
use state::Replacement;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen dedup corpus.jsonl --removed removed.tsv > clean.jsonl
  seen dedup shards --format parquet --output-dir clean
  seen dedup today.csv --state archive.seen > new-today.csv
  seen dedup train.jsonl --without test.jsonl --item-field question > clean.jsonl

For a folder with a record in each file, it prints the paths to keep. It never changes its input.")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// Write a cleaned file for each input here, with the same relative path, format and compression
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Write each removed record's id, its kept record's id and their score to this file
    #[arg(long, value_name = "LOG")]
    removed: Option<PathBuf>,
    /// Add to that log the file and the line of both records, and the reason
    #[arg(long, requires = "removed")]
    details: bool,
    /// Also remove what earlier runs with this file kept, and add to it; it is saved only if all output was written
    #[arg(long, value_name = "PATH", conflicts_with = "against")]
    state: Option<PathBuf>,
    /// Also remove each record that holds a test item of this file, as `overlap` finds them; repeat it for several
    #[arg(id = "items", long = "without", value_name = "FILE")]
    without: Vec<PathBuf>,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    memory: MemoryOption,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    item_input: ItemInput,
    #[command(flatten)]
    input: RecordInput,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { paths: Paths { inputs: named }, against, force, matching, without, .. } = options;
    let outputs = || options.state.iter().chain(&options.removed);
    let other_inputs = || against.against.iter().chain(without);
    files::check_apart(outputs(), named.iter().chain(other_inputs()))?;
    let (deduplicator, reader) = (matching.deduplicator()?, matching.reader(&options.input));
    let memory = options.memory.shares()?;
    let inputs = reader.inputs(named)?;
    let plan_shards =
        |folder| Shards::plan(folder, &inputs, named, outputs().chain(other_inputs()), force);
    let shards = options.output_dir.as_deref().map(plan_shards).transpose()?;
    let state_file = options.state.as_deref().map(Destination::claim).transpose()?;
    let log = options.removed.as_deref().map(|path| force.claim(path, &LOG)).transpose()?;

    let writing = if shards.is_some() { Writing::Shards } else { Writing::OneFile };
    let mut corpus =
        Corpus::new(Replay::new(&reader, &inputs, writing, memory.for_inputs()), matching, memory);
    let read_items = || options.item_input.read(without, &options.input, named);
    corpus.leaked = Leaked::new((!without.is_empty()).then(read_items).transpose()?);
    if log.is_some() {
        corpus.keep_ids();
    }
    if options.details {
        corpus.keep_places();
    }

    // The state is written first and committed last. So a full disk stops the run before any output,
    // and a failed output leaves the state unchanged.
    let (stores, replacement, judged, added);
    if let Some((path, file)) = options.state.as_ref().zip(state_file.as_ref()) {
        let (store, prepared) = state::open(path, file, deduplicator)?;
        (stores, replacement) = (Stores(vec![store]), prepared);
        corpus.name_by(Names::new(file.folder()));
        let (store, len_before) = (&stores.0[0], stores.0[0].len());
        let verdicts = store.add_batch(&memory.for_judging(), |feed| corpus.feed(feed, &stores));
        judged = Judged(vec![verdicts.map_err(|error| state::blame(error, file))?]);
        added = Some(store.len() - len_before);
    } else {
        (stores, replacement, added) = (against.open(deduplicator)?, Replacement::default(), None);
        judged = stores.judge(deduplicator, &mut corpus, &memory.for_judging())?;
    }

    let leaked = std::mem::take(&mut corpus.leaked);
    let total = judged.len() + leaked.count().unwrap_or(0);
    write_kept(&corpus.replay, leaked.fates(&judged), total, shards.as_ref())?;
    if let Some(log) = log {
        log.replace(|file| {
            log::write(file, leaked.fates(&judged), &mut corpus, &stores, options.details)
        })?;
    }
    if let Some(file) = &state_file {
        stores.0[0].commit().with_context(|| file.failure())?;
        drop(stores);
        replacement.commit()?;
    }

    let kept = judged.len() - judged.removed()?;
    let summary = match leaked.count() {
        Some(leaks) => format!(
            "{total} records: {kept} kept, {} near-duplicates, {leaks} hold an item",
            judged.len() - kept
        ),
        None => matching::summary(total, kept),
    };
    status::report(&match added.map_or(0, |added| kept - added) {
        0 => summary,
        again => format!(
            "{summary}; {again} kept again, which an earlier run added to the state under the same names"
        ),
    });
    Ok(())
}

fn write_kept<'a>(
    replay: &Replay,
    fates: impl Iterator<Item = Result<Fate<'a>>>,
    total: u64,
    shards: Option<&Shards<'_>>,
) -> Result<()> {
    let mut fates = (0u64..).zip(fates);
    let mut is_kept = || {
        let (position, fate) = fates.next().expect("each record has a fate");
        if position.is_multiple_of(1 << 14) {
            status::advance("writing", position, total);
        }
        Ok(matches!(fate?, Fate::Kept))
    };
    match shards {
        Some(shards) => {
            shards.write_each(|input, file| replay.write_shard(input, &mut is_kept, file))
        }
        None => replay
            .write_kept(is_kept, Output::new().into_record_writer())
            .map_err(output::describe_any_writing),
    }
}
