//! `seen dedup`.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use neardup::{Batch, Original, State, Verdict};

use super::matching::{self, Matching};
use crate::files::{self, Destination};
use crate::input::Paths;
use crate::input::records::{Chunk, Frame, RecordInput, Stored};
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

const SPOOL: &str = "the temporary copy of the input (TMPDIR says where it goes)";

/// The records as they came, on disk until it is known which to print.
struct Spool {
    file: BufWriter<File>,
    lengths: Vec<usize>,
    /// The first input's that has anything in it.
    frame: Option<Frame>,
}

impl Spool {
    fn new() -> Result<Self> {
        Ok(Self {
            file: BufWriter::with_capacity(1 << 18, tempfile::tempfile().context(SPOOL)?),
            lengths: Vec::new(),
            frame: None,
        })
    }

    fn push(&mut self, Chunk { name, frame, records }: &Chunk<'_>) -> Result<()> {
        if records.is_empty() && frame.header.is_empty() {
            return Ok(());
        }
        let first = self.frame.get_or_insert_with(|| (*frame).clone());
        let alike = first.format == frame.format
            && first.header.trim_ascii_end() == frame.header.trim_ascii_end();
        ensure!(
            alike,
            "{name} has another format or header than the input before it, so they cannot be printed as one"
        );
        for record in *records {
            self.file.write_all(&record.raw).context(SPOOL)?;
            self.lengths.push(record.raw.len());
        }
        Ok(())
    }

    fn print_kept(self, verdicts: &[Verdict]) -> Result<()> {
        let Some(frame) = self.frame else { return Ok(()) };
        let mut file = self.file.into_inner().context(SPOOL)?;
        file.rewind().context(SPOOL)?;
        let (mut file, mut output) = (BufReader::with_capacity(1 << 18, file), Output::new());
        let stored = if output.is_terminal() { Stored::default() } else { frame.stored };
        if stored.byte_order_mark {
            output.pass(&stored.restore("\u{feff}".as_bytes()))?;
        }
        let mut line_is_open = false;
        let mut print = |bytes: &[u8]| {
            // An input's last line may lack its ending.
            if line_is_open {
                output.pass(&stored.restore(b"\n"))?;
            }
            line_is_open = bytes.last().is_some_and(|last| !b"\r\n".contains(last));
            output.pass(&stored.restore(bytes))
        };
        print(&frame.header)?;
        let mut record = Vec::new();
        for (&len, verdict) in self.lengths.iter().zip(verdicts) {
            record.resize(len, 0);
            file.read_exact(&mut record).context(SPOOL)?;
            if verdict.is_kept() {
                print(&record)?;
            }
        }
        output.flush()
    }
}

pub fn run(options: &Options) -> Result<()> {
    let inputs = &options.paths.inputs;
    files::check_apart(
        options.state.iter().chain(&options.removed),
        inputs.iter().chain(&options.against),
    )?;
    let deduplicator = options.matching.deduplicator()?;
    let state_file = options.state.as_deref().map(Destination::claim).transpose()?;
    let log = options.removed.as_deref().map(Destination::claim).transpose()?;
    let mut state = match (&state_file, &options.against) {
        (Some(file), _) => file.read(|file| State::read_from(file))?.unwrap_or_default(),
        (_, Some(path)) => saved::read(path, |file| State::read_from(file))
            .with_context(|| path.display().to_string())?,
        _ => State::new(),
    };

    let (mut batch, mut spool, mut ids, mut names) =
        (Batch::new(), Spool::new()?, Batch::new(), Batch::new());
    options.input.read(inputs, |chunk| {
        batch.push_many(chunk.records);
        for record in chunk.records {
            ids.push(&record.id);
            if state_file.is_some() {
                names.push(
                    &record
                        .line
                        .map_or_else(|| record.id.clone(), |line| format!("{}:{line}", chunk.name)),
                );
            }
        }
        spool.push(&chunk)
    })?;
    status::doing("comparing");
    let verdicts = match (&state_file, &options.against) {
        (Some(_), _) => {
            deduplicator.update(&mut state, batch, |position| names[position].into())?
        }
        (_, Some(_)) => deduplicator.check(&state, &batch)?,
        _ => deduplicator.deduplicate_batch(&batch)?,
    };

    spool.print_kept(&verdicts)?;
    if let Some(log) = log {
        let mut duplicates = verdicts
            .iter()
            .enumerate()
            .filter_map(|(position, verdict)| Some((position, verdict.duplicate()?)));
        log.replace(|file| {
            duplicates.try_for_each(|(position, duplicate)| {
                let kept_id = match duplicate.of {
                    Original::InBatch(kept) => &ids[kept],
                    Original::InState(kept) => {
                        state.name(kept).expect("a verdict names a record of the state")
                    }
                };
                writeln!(file, "{}", matching::row(&ids[position], kept_id, duplicate.score))
            })
        })?;
    }
    if let Some(file) = state_file {
        file.replace(|file| state.write_to(file))?;
    }
    status::summary(&matching::summary(
        verdicts.len(),
        verdicts.iter().filter(|verdict| verdict.is_kept()).count(),
    ));
    Ok(())
}
