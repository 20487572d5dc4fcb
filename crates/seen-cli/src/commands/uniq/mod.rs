//! `seen uniq`.

mod keeper;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scalable_bloom::{FixedBitSet, ScalableBloomFilter};
use seen_records::{Format, is_blank};

use crate::files::{self, Destination};
use crate::input::{self, Paths, RecordInput};
use crate::output::{self, Output};
use crate::status;
use keeper::Keeper;

/// A first stage of this size takes under a megabyte at any usual rate, and saves seven stages over
/// the default on the way to many millions.
const FIRST_CAPACITY: u64 = 100_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen uniq --rate 1e-9 urls.txt
  seen uniq --rate 1e-9 --field url pages.jsonl
  crawler | seen uniq --rate 1e-9 --state seen-urls.seen --checkpoint 1min | fetcher")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// The chance that a new line is taken for an old one and dropped, such as 1e-9
    #[arg(long, allow_negative_numbers = true)]
    rate: Option<f64>,
    /// Remember the lines in this file from run to run; only lines that were printed are saved
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Save the state this often, such as 30s or 5min, and when interrupted [default: only at the end]
    #[arg(long, value_name = "DURATION", requires = "state", value_parser = parse_duration)]
    checkpoint: Option<Duration>,
    /// Keys end in NUL, not in a newline
    #[arg(short = 'z', long, conflicts_with = "field")]
    null: bool,
    #[command(flatten)]
    input: RecordInput,
}

fn parse_duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

/// Returns how many keys the first stage should hold. A filter of one stage is twice as quick, so it is
/// sized for the files, unless it is saved and must suit later runs too.
fn first_capacity(options: &Options) -> u64 {
    const SHORT_LINE_BYTES: u64 = 32;
    /// This takes about 100 MB, which is all that a large file of few distinct lines can waste.
    const MOST: u64 = 16_000_000;
    let bytes = input::known_bytes(&options.paths.inputs);
    match options.state.is_some() || options.input.has_fields() {
        true => FIRST_CAPACITY,
        false => (bytes / SHORT_LINE_BYTES).clamp(FIRST_CAPACITY, MOST),
    }
}

fn open_filter(state: Option<&Destination>, options: &Options) -> Result<ScalableBloomFilter> {
    let rate = options.rate;
    let read = |state: &Destination| state.read(|file| ScalableBloomFilter::read_from(file));
    if let Some(saved) = state.map(read).transpose()?.flatten() {
        ensure!(
            rate.is_none_or(|rate| rate == saved.rate()),
            "the state was made with --rate {:e}, which cannot change",
            saved.rate()
        );
        return Ok(saved);
    }
    let rate = rate.context(
        "uniq can drop a line that it has not seen, so it needs --rate; \
         --rate 1e-9 loses at most one in a billion",
    )?;
    Ok(ScalableBloomFilter::builder(rate).first_capacity(first_capacity(options)).build()?)
}

/// Prints the new lines, and returns the summary.
fn print_new_lines(options: &Options, keeper: &Keeper) -> Result<String> {
    let (mut output, mut new, mut printed) = (Output::new(), FixedBitSet::new(), 0);
    let total = options.input.key_reader(options.null).read(&options.paths.inputs, |keys| {
        keeper.step(|filter| {
            filter.insert_many_into(keys.keys, &mut new)?;
            printed += output.pass_keys(&keys, &new)?;
            Ok(())
        })
    })?;
    Ok(format!("{total} lines: {printed} new, {} seen before", total - printed))
}

/// Prints the records whose fields are new, and returns the summary.
fn print_new_records(options: &Options, keeper: &Keeper) -> Result<String> {
    let mut reader = options.input.reader();
    reader.is_live = true;
    let (mut writer, mut new) = (Output::new().into_record_writer(), FixedBitSet::new());
    let (mut total, mut printed) = (0, 0);
    let bad = reader.read(&options.paths.inputs, |chunk| {
        ensure!(
            options.checkpoint.is_none() || chunk.format() != Format::Parquet,
            "--checkpoint is not for Parquet, which cannot be read until all of it is written"
        );
        let keys = Vec::from_iter(chunk.records.iter().map(|record| record.text.as_str()));
        keeper.step(|filter| {
            filter.insert_many_into(&keys, &mut new)?;
            // Records that lack a key are not the same record.
            new.extend((0..keys.len()).filter(|&position| is_blank(keys[position])));
            (total, printed) = (total + keys.len(), printed + new.count_ones(..));
            writer.write(&chunk, |position| new[position]).map_err(output::describe_writing)
        })
    })?;
    writer.finish().map_err(output::describe_writing)?;
    input::report_bad(bad);
    Ok(format!("{total} records: {printed} new, {} seen before", total - printed))
}

pub fn run(options: &Options) -> Result<()> {
    let by_field = options.input.has_fields();
    ensure!(
        by_field || options.input.is_default(),
        "uniq compares whole lines as bytes; to read records, name their key with --field"
    );
    files::check_apart(&options.state, &options.paths.inputs)?;
    let state = options.state.as_deref().map(Destination::claim).transpose()?;
    let keeper = Keeper::new(open_filter(state.as_ref(), options)?, state, options.checkpoint);

    let print_new = if by_field { print_new_records } else { print_new_lines };
    status::summary(&keeper.save_after(|| print_new(options, &keeper))?);
    Ok(())
}
