//! `seen trim`.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use seen_passages::Trimmer;
use seen_records::escape::cell;
use seen_records::{Chunk, Cutter, Input};

use super::names::Names;
use super::shards::Shards;
use crate::files::{self, Destination, Force, OutputKind};
use crate::input::{self, Paths, RecordInput};
use crate::output::{self, Output};
use crate::status;

const LOG_HEADER: &str = "id\tparagraph that was cut\n";
const LOG: OutputKind = OutputKind { name: "a log of cut paragraphs", is_held_by: is_log };

fn is_log(file: &mut dyn BufRead) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(LOG_HEADER.len() as u64).read_to_end(&mut start)?;
    Ok(start == LOG_HEADER.as_bytes())
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen trim pages.jsonl --removed cut.tsv > trimmed.jsonl
  seen trim shards --output-dir trimmed --state paragraphs.seen

A paragraph is a line of a record's text. It never changes its input.")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// Write a trimmed file for each input here, with the same relative path, format and compression
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Write each paragraph that is cut to this file, after the id of its record
    #[arg(long, value_name = "LOG")]
    removed: Option<PathBuf>,
    /// Also cut the paragraphs of earlier runs with this file, and add to it; it is saved only if all output was written
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// A line with fewer letters and digits stays; a Chinese or Japanese character counts as three
    #[arg(long, value_name = "N", default_value_t = Trimmer::DEFAULT_MIN_LETTERS)]
    min_letters: usize,
    /// The chance that a new paragraph is taken for an old one and cut [default: 1e-9]
    #[arg(long, allow_negative_numbers = true)]
    rate: Option<f64>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: RecordInput,
}

#[derive(Default)]
struct Counts {
    records: u64,
    trimmed: u64,
    emptied: u64,
    paragraphs: usize,
    bytes: usize,
}

struct Trimming {
    trimmer: Trimmer,
    /// With a state, records have names, so that a batch can be run again.
    names: Option<Names>,
    counts: Counts,
}

impl Trimming {
    /// Returns the lines to cut from each record.
    fn cut(
        &mut self,
        chunk: &Chunk<'_>,
        log: &mut Option<&mut dyn Write>,
    ) -> Result<Vec<Vec<usize>>> {
        let trimmed = match self.names.as_ref().map(|names| names.of(chunk)) {
            Some(names) => self.trimmer.trim_named(&Vec::from_iter(names.iter()), chunk.records)?,
            None => self.trimmer.trim_many(chunk.records)?,
        };
        self.counts.records += trimmed.len() as u64;
        for (record, trimmed) in chunk.records.iter().zip(&trimmed) {
            let paragraphs = trimmed.paragraphs();
            self.counts.trimmed += u64::from(!paragraphs.is_empty());
            self.counts.emptied += u64::from(trimmed.is_emptied());
            self.counts.paragraphs += paragraphs.len();
            self.counts.bytes += paragraphs.iter().map(|paragraph| paragraph.len()).sum::<usize>();
            if let Some(log) = log {
                paragraphs
                    .iter()
                    .try_for_each(|cut| writeln!(log, "{}\t{}", cell(&record.id), cell(cut)))?;
            }
        }
        Ok(trimmed.iter().map(|trimmed| trimmed.lines().into()).collect())
    }

    fn write(
        &mut self,
        cutter: &mut Cutter,
        inputs: &[Input],
        shards: Option<&Shards<'_>>,
        mut log: Option<&mut dyn Write>,
    ) -> Result<()> {
        let mut cut = |chunk: &Chunk<'_>| self.cut(chunk, &mut log);
        if let Some(shards) = shards {
            return shards
                .write_each(|input, file| cutter.write_shard(&inputs[input], file, &mut cut));
        }
        let mut writer = Output::new().into_record_writer();
        let writing =
            inputs.iter().try_for_each(|input| cutter.write(input, &mut writer, &mut cut));
        writing.and_then(|()| Ok(writer.finish()?)).map_err(output::describe_any_writing)
    }
}

fn open_trimmer(state: Option<&Destination>, rate: Option<f64>) -> Result<Trimmer> {
    let read = |state: &Destination| state.read(|file| Trimmer::read_from(file));
    let Some(saved) = state.map(read).transpose()?.flatten() else {
        return Ok(Trimmer::with_rate(rate.unwrap_or(Trimmer::DEFAULT_RATE))?);
    };
    ensure!(
        rate.is_none_or(|rate| rate == saved.rate()),
        "the state was made with --rate {:e}, which cannot change",
        saved.rate()
    );
    Ok(saved)
}

pub fn run(options: &Options) -> Result<()> {
    let Options { paths: Paths { inputs: named }, force, .. } = options;
    let outputs = || options.state.iter().chain(&options.removed);
    files::check_apart(outputs(), named)?;
    let mut cutter = Cutter::new(&options.input.reader())?;
    let inputs = cutter.inputs(named)?;
    let plan_shards = |folder| Shards::plan(folder, &inputs, named, outputs(), force);
    let shards = options.output_dir.as_deref().map(plan_shards).transpose()?;
    let state = options.state.as_deref().map(Destination::claim).transpose()?;
    let log = options.removed.as_deref().map(|path| force.claim(path, &LOG)).transpose()?;
    let mut trimming = Trimming {
        trimmer: open_trimmer(state.as_ref(), options.rate)?.min_letters(options.min_letters),
        names: state.as_ref().map(|state| Names::new(state.folder())),
        counts: Counts::default(),
    };

    let mut write =
        |log: Option<&mut dyn Write>| trimming.write(&mut cutter, &inputs, shards.as_ref(), log);
    match log {
        Some(log) => log.replace(|log| {
            log.write_all(LOG_HEADER.as_bytes())?;
            write(Some(log))
        })?,
        None => write(None)?,
    }
    input::report_bad(cutter.finish()?);
    if let Some(state) = state {
        state.replace(|file| trimming.trimmer.write_to(file))?;
    }
    let Counts { records, trimmed, emptied, paragraphs, bytes } = trimming.counts;
    status::clear();
    status::report(&format!(
        "{records} records: {paragraphs} paragraphs of {bytes} bytes cut from {trimmed}, of which {emptied} have no text left"
    ));
    Ok(())
}
