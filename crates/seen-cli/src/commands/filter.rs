//! `seen filter`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bloom::{BloomFilter, BloomView, Contains, FixedBitSet, Insert, Statistics};
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView};
use seen_core::envelope::{self, Kind, Save};
use seen_records::json::json;

use crate::files::{self, Destination};
use crate::input::KeyInput;
use crate::output::Output;
use crate::{saved, status};

/// A first stage of this size suits a file of a few keys, and saves three stages over the default.
const FIRST_CAPACITY: u64 = 10_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a filter of the lines
    #[command(after_help = "\
Examples:
  seen filter build -o known.seen urls.txt
  seen filter build -o shard1.seen --capacity 5000000 --rate 0.01 shard1.txt")]
    Build {
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The chance that an absent line passes
        #[arg(long, default_value_t = 0.001, allow_negative_numbers = true)]
        rate: f64,
        /// Make a fixed filter for this many lines, which is smaller and can be merged [default: grow as needed]
        #[arg(long, value_name = "N")]
        capacity: Option<u64>,
        #[command(flatten)]
        input: KeyInput,
    },
    /// Add the lines to a filter
    #[command(after_help = "Example:\n  seen filter add known.seen today.txt")]
    Add {
        /// The filter
        file: PathBuf,
        #[command(flatten)]
        input: KeyInput,
    },
    /// Print the lines that may be in a filter
    #[command(
        after_help = "Example:\n  seen filter check known.seen --absent today.txt\n\nExits with 1 if it prints no line."
    )]
    Check {
        /// The filter
        file: PathBuf,
        /// Print the lines that surely are not
        #[arg(long)]
        absent: bool,
        #[command(flatten)]
        input: KeyInput,
    },
    /// Unite filters that were built with the same --capacity and --rate
    #[command(after_help = "Example:\n  seen filter merge -o all.seen shard1.seen shard2.seen")]
    Merge {
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The filters
        #[arg(required = true, value_name = "FILTER")]
        files: Vec<PathBuf>,
    },
    /// Show a filter's kind, size, fill, count and rates
    #[command(after_help = "Example:\n  seen filter info known.seen --json")]
    Info {
        /// The filter
        file: PathBuf,
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
}

/// What the command can ask of a filter of any kind.
trait Readable: Statistics + for<'k> Contains<&'k [u8]> {}

impl<F: Statistics + for<'k> Contains<&'k [u8]>> Readable for F {}

/// A filter that the command can add lines to and save.
trait Writable: Statistics + Save + for<'k> Insert<&'k [u8]> {
    /// Fails if the filter would no longer keep its promise.
    fn check_promise(&self) -> Result<()> {
        Ok(())
    }
}

impl Writable for ScalableBloomFilter {}

impl Writable for BloomFilter {
    fn check_promise(&self) -> Result<()> {
        ensure!(
            !self.is_overfull(),
            "the filter would be overfull, with about {} keys or more for a capacity of {}, so nothing was written; \
             build it again with a larger --capacity, or with none",
            self.estimated_count(),
            self.plan().capacity(),
        );
        Ok(())
    }
}

/// Runs `work` on the filter in a file, where it lies.
fn with_view<T>(path: &Path, work: impl FnOnce(&dyn Readable) -> Result<T>) -> Result<T> {
    fn view(bytes: &[u8]) -> Result<Box<dyn Readable + '_>> {
        Ok(match saved::kind_of(bytes)? {
            kind if kind == BloomFilter::KIND => Box::new(BloomView::from_bytes(bytes)?),
            kind if kind == ScalableBloomFilter::KIND => {
                Box::new(ScalableBloomView::from_bytes(bytes)?)
            }
            other => return Err(unreadable(other)),
        })
    }
    let name = || path.display().to_string();
    let bytes = saved::map(path).with_context(name)?;
    work(&*view(&bytes).with_context(name)?)
}

fn unreadable(kind: Kind) -> anyhow::Error {
    anyhow!("the file holds {kind}, which `seen filter` does not read")
}

fn add(path: &Path, input: &KeyInput) -> Result<()> {
    let (destination, name) = (Destination::claim(path)?, || path.display().to_string());
    match saved::map(path).and_then(|bytes| saved::kind_of(&bytes)).with_context(name)? {
        kind if kind == BloomFilter::KIND => {
            let filter = saved::read(path, |file| BloomFilter::read_from(file));
            add_and_save(filter.with_context(name)?, input, &destination)
        }
        kind if kind == ScalableBloomFilter::KIND => {
            let filter = saved::read(path, |file| ScalableBloomFilter::read_from(file));
            add_and_save(filter.with_context(name)?, input, &destination)
        }
        other => Err(unreadable(other).context(name())),
    }
}

fn add_and_save(
    mut filter: impl Writable,
    input: &KeyInput,
    destination: &Destination,
) -> Result<()> {
    let lines = input.read(|keys| Ok(filter.try_insert_many(keys.keys).map(drop)?))?;
    save(&filter, destination, &format!("{lines} lines"))
}

fn save(filter: &impl Writable, destination: &Destination, done: &str) -> Result<()> {
    filter.check_promise()?;
    destination.replace(|file| envelope::write_to(filter, file))?;
    status::summary(&format!("{done}; the filter holds about {} keys", filter.estimated_count()));
    Ok(())
}

fn merge(paths: &[PathBuf]) -> Result<BloomFilter> {
    let mut merged: Option<BloomFilter> = None;
    for path in paths {
        let name = || path.display().to_string();
        let bytes = saved::map(path).with_context(name)?;
        let view = match saved::kind_of(&bytes).with_context(name)? {
            kind if kind == BloomFilter::KIND => {
                BloomView::from_bytes(&bytes).with_context(name)?
            }
            kind if kind == ScalableBloomFilter::KIND => {
                bail!(
                    "{} is a growing filter; only those built with --capacity can be merged",
                    name()
                )
            }
            other => return Err(unreadable(other).context(name())),
        };
        let hint = || {
            format!(
                "{} was not built with the same --capacity and --rate as {}",
                name(),
                paths[0].display()
            )
        };
        match &mut merged {
            Some(merged) => merged.union_with(&view).with_context(hint)?,
            None => merged = Some(view.to_filter()?),
        }
    }
    merged.context("there is nothing to merge")
}

fn check(filter: &dyn Readable, absent: bool, input: &KeyInput) -> Result<ExitCode> {
    let (mut output, mut wanted, mut printed) = (Output::new(), FixedBitSet::new(), 0);
    let total = input.read(|keys| {
        filter.contains_many_into(keys.keys, &mut wanted);
        if absent {
            wanted.toggle_range(..);
        }
        printed += output.pass_keys(&keys, wanted.ones())?;
        Ok(())
    })?;
    status::summary(&format!(
        "{total} lines: {printed} {}",
        if absent { "are absent" } else { "may be present" }
    ));
    Ok(ExitCode::from(u8::from(printed == 0)))
}

fn info(filter: &dyn Readable, as_json: bool) -> Result<()> {
    let (bytes, capacity, promised) =
        (filter.size_in_bytes(), filter.promised_capacity(), filter.promised_rate());
    let kind = if capacity.is_some() { "fixed" } else { "growing" };
    let (fill, count, present) =
        (filter.fill(), filter.estimated_count(), filter.false_positive_rate());
    let mut output = Output::new();
    if as_json {
        output.json(&json!({
            "kind": kind, "size_in_bytes": bytes, "capacity": capacity, "fill": fill,
            "estimated_count": count, "promised_rate": promised, "present_rate": present,
        }))?;
    } else {
        output.line(format_args!("kind             {kind}"))?;
        output.line(format_args!("size             {bytes} bytes"))?;
        output.line(format_args!(
            "capacity         {}",
            capacity.map_or("unlimited".into(), |keys| keys.to_string())
        ))?;
        output.line(format_args!("fill             {:.1}%", 100.0 * fill))?;
        output.line(format_args!("estimated count  {count}"))?;
        output.line(format_args!("promised rate    {promised:e}"))?;
        output.line(format_args!("present rate     {present:.2e}"))?;
    }
    output.flush()
}

pub fn run(command: &Command) -> Result<ExitCode> {
    match command {
        Command::Build { output, rate, capacity, input } => {
            files::check_apart([output], input.paths())?;
            let growing = ScalableBloomFilter::builder(*rate).first_capacity(FIRST_CAPACITY);
            match *capacity {
                Some(capacity) => add_and_save(
                    BloomFilter::new(capacity, *rate)?,
                    input,
                    &Destination::claim(output)?,
                )?,
                None => add_and_save(growing.build()?, input, &Destination::claim(output)?)?,
            }
        }
        Command::Add { file, input } => {
            files::check_apart([file], input.paths())?;
            add(file, input)?;
        }
        Command::Merge { output, files } => {
            files::check_apart([output], files)?;
            let destination = Destination::claim(output)?;
            save(&merge(files)?, &destination, &format!("{} filters", files.len()))?;
        }
        Command::Check { file, absent, input } => {
            files::check_apart([], input.paths().iter().chain([file]))?;
            return with_view(file, |filter| check(filter, *absent, input));
        }
        Command::Info { file, json } => with_view(file, |filter| info(filter, *json))?,
    }
    Ok(ExitCode::SUCCESS)
}
