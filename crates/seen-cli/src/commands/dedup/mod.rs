//! `seen dedup`.

mod log;
mod names;
mod shards;

use std::path::PathBuf;

use anyhow::Result;
use neardup::State;
use seen_records::Spool;

use super::corpus::{Against, Corpus, States};
use super::matching::{self, Matching};
use crate::files::{self, Destination, Force};
use crate::input::{Paths, RecordInput};
use crate::output::{self, Output};
use crate::status;
use log::{LOG, Places};
use names::Names;
use shards::Shards;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen dedup corpus.jsonl --removed removed.tsv > clean.jsonl
  seen dedup shards --format parquet --output-dir clean
  seen dedup today.csv --state archive.seen > new-today.csv
  seen dedup test.txt --state test.seen > /dev/null && seen dedup train.txt --against test.seen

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
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { paths: Paths { inputs: named }, against, force, matching, .. } = options;
    let outputs = || options.state.iter().chain(&options.removed);
    files::check_apart(outputs(), named.iter().chain(&against.against))?;
    let (deduplicator, reader) = (matching.deduplicator()?, matching.reader(&options.input));
    let inputs = reader.inputs(named)?;
    let plan_shards =
        |folder| Shards::plan(folder, &inputs, named, outputs().chain(&against.against), force);
    let shards = options.output_dir.as_deref().map(plan_shards).transpose()?;
    let state_file = options.state.as_deref().map(Destination::claim).transpose()?;
    let log = options.removed.as_deref().map(|path| force.claim(path, &LOG)).transpose()?;
    let mut states = match &state_file {
        Some(file) => States(vec![file.read(|file| State::read_from(file))?.unwrap_or_default()]),
        None => against.open()?,
    };

    let mut spool = if shards.is_some() { Spool::for_shards()? } else { Spool::new()? };
    let mut names = state_file.as_ref().map(|file| Names::new(file.folder()));
    let mut places = options.details.then(Places::default);
    let Corpus { texts, ids } = Corpus::read(&reader, &inputs, matching, |chunk| {
        names.iter_mut().for_each(|names| names.push(chunk));
        places.iter_mut().for_each(|places| places.push(chunk));
        Ok(spool.push(chunk)?)
    })?;

    states.warn_of_other_fields(&texts);
    let (verdicts, added) = match (names, &mut states.0[..]) {
        (Some(Names { names, .. }), [state]) => {
            let len_before = state.len();
            let verdicts = deduplicator.update(state, texts, |position| names[position].into())?;
            (verdicts, Some(state.len() - len_before))
        }
        _ => (states.judge(&deduplicator, &texts)?, None),
    };

    // The state is written first and renamed last. So a full disk stops the run before any output,
    // and a failed output leaves the state unchanged.
    let new_state = state_file
        .as_ref()
        .map(|file| file.prepare(|file| states.0[0].write_to(file)))
        .transpose()?;
    let is_kept = |position: usize| verdicts[position].is_kept();
    match shards {
        Some(shards) => shards.write(spool, is_kept, force)?,
        None => spool
            .write_kept(is_kept, Output::new().into_record_writer())
            .map_err(output::describe_writing)?,
    }
    if let Some(log) = log {
        log.replace(|file| log::write(file, &verdicts, &ids, &states, places.as_ref()))?;
    }
    new_state.map_or(Ok(()), |state| state.commit())?;

    let kept = verdicts.iter().filter(|verdict| verdict.is_kept()).count();
    let summary = matching::summary(verdicts.len(), kept);
    status::report(&match added.map_or(0, |added| kept - added) {
        0 => summary,
        again => format!(
            "{summary}; {again} kept again, which an earlier run added to the state under the same names"
        ),
    });
    Ok(())
}
