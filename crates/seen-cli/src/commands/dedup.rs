//! `seen dedup`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use neardup::{Batch, Original, State, Verdict};
use seen_records::Spool;

use super::matching::{self, Matching};
use crate::files::{self, Destination};
use crate::input::{Paths, RecordInput};
use crate::output::Output;
use crate::{saved, status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen dedup corpus.jsonl --removed removed.tsv > clean.jsonl
  seen dedup today.csv --state archive.seen > new-today.csv
  seen dedup test.txt --state test.seen > /dev/null && seen dedup train.txt --against test.seen

For a folder, it prints the paths of the files to keep. It never changes its input.")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// Write each removed record's id, its kept record's id and their score to this file
    #[arg(long, value_name = "LOG")]
    removed: Option<PathBuf>,
    /// Also remove what earlier runs with this file kept, and add to it; it is saved only if all output was written
    #[arg(long, value_name = "PATH")]
    state: Option<PathBuf>,
    /// Remove only what matches this state, and leave it unchanged
    #[arg(long, value_name = "PATH", conflicts_with = "state")]
    against: Option<PathBuf>,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

/// What is held of the records until their verdicts are known.
struct Records {
    texts: Batch,
    ids: Batch,
    /// The names under which they would enter the state, if there is one.
    names: Batch,
    spool: Spool,
}

fn read(options: &Options) -> Result<Records> {
    let (texts, ids, names) = Default::default();
    let mut records = Records { texts, ids, names, spool: Spool::new()? };
    options.input.reader().read(&options.paths.inputs, |chunk| {
        for record in chunk.records {
            records.texts.push(&record.text);
            records.ids.push(&record.id);
            match (&options.state, record.line) {
                (None, _) => {}
                (Some(_), None) => records.names.push(&record.id),
                (Some(_), Some(line)) => records.names.push(&format!("{}:{line}", chunk.name)),
            }
        }
        records.spool.push(&chunk)
    })?;
    Ok(records)
}

fn print_kept(mut spool: Spool, verdicts: &[Verdict]) -> Result<()> {
    let mut output = Output::new();
    if output.is_terminal() {
        spool.forget_storage();
    }
    spool.write_kept(|position| verdicts[position].is_kept(), |bytes| output.pass(bytes))?;
    output.flush()
}

fn write_log(
    log: &mut dyn Write,
    verdicts: &[Verdict],
    ids: &Batch,
    state: &State,
) -> io::Result<()> {
    for (id, verdict) in ids.iter().zip(verdicts) {
        let Some(duplicate) = verdict.duplicate() else { continue };
        let kept_id = match duplicate.of {
            Original::InBatch(kept) => &ids[kept],
            Original::InState(kept) => {
                state.name(kept).expect("a verdict names a record of the state")
            }
        };
        writeln!(log, "{}", matching::row(id, kept_id, duplicate.score))?;
    }
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let inputs = options.paths.inputs.iter().chain(&options.against);
    files::check_apart(options.state.iter().chain(&options.removed), inputs)?;
    let deduplicator = options.matching.deduplicator()?;
    let state_file = options.state.as_deref().map(Destination::claim).transpose()?;
    let log = options.removed.as_deref().map(Destination::claim).transpose()?;
    let mut state = match (&state_file, &options.against) {
        (Some(file), _) => file.read(|file| State::read_from(file))?.unwrap_or_default(),
        (_, Some(path)) => saved::read(path, |file| State::read_from(file))
            .with_context(|| path.display().to_string())?,
        _ => State::new(),
    };

    let Records { texts, ids, names, spool } = read(options)?;
    status::doing("comparing");
    let verdicts = match (&state_file, &options.against) {
        (Some(_), _) => {
            deduplicator.update(&mut state, texts, |position| names[position].into())?
        }
        (_, Some(_)) => deduplicator.check(&state, &texts)?,
        _ => deduplicator.deduplicate_batch(&texts)?,
    };

    // The state comes last, so that a failed output leaves it unchanged.
    print_kept(spool, &verdicts)?;
    if let Some(log) = log {
        log.replace(|file| write_log(file, &verdicts, &ids, &state))?;
    }
    if let Some(file) = state_file {
        file.replace(|file| state.write_to(file))?;
    }
    let kept = verdicts.iter().filter(|verdict| verdict.is_kept()).count();
    status::summary(&matching::summary(verdicts.len(), kept));
    Ok(())
}
