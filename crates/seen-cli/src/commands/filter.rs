//! `seen filter`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use bloom::{BloomFilter, Contains, FixedBitSet, Insert, RemovableFilter, Statistics};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter};
use seen_core::envelope::{self, Save};
use seen_records::json::json;

use crate::files::{self, Destination, Force, OutputKind};
use crate::input::{self, KeyInput};
use crate::output::Output;
use crate::saved::{self, SavedFile};
use crate::status;

/// A first stage of this size suits a file of a few keys, and saves three stages over the default.
const FIRST_CAPACITY: u64 = 10_000;

const FILTER: OutputKind = OutputKind {
    name: "a filter",
    is_held_by: |file| {
        let kind = saved::kind_of(file.fill_buf()?);
        Ok(kind.is_ok_and(|kind| [BloomFilter::KIND, ScalableBloomFilter::KIND].contains(&kind)))
    },
};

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
        force: Force,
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
        #[command(flatten)]
        force: Force,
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
trait Readable: Statistics + Sync + for<'k> Contains<&'k [u8]> {}

impl<F: Statistics + Sync + for<'k> Contains<&'k [u8]>> Readable for F {}

/// A filter that the command can add lines to and save.
trait Writable: Statistics + Save + Send + for<'k> Insert<&'k [u8]> {
    /// Fails if the filter would no longer keep its promise.
    fn check_promise(&self) -> Result<()> {
        Ok(())
    }
}

impl Writable for ScalableBloomFilter {}

impl Writable for RemovableFilter {}

impl Writable for ExpiringBloomFilter {}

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

/// A filter that was read from a file.
///
/// It is a copy and no mapping, so nothing that happens to the file can change its answers.
enum AnyFilter {
    Fixed(BloomFilter),
    Growing(ScalableBloomFilter),
    Removable(RemovableFilter),
    Expiring(ExpiringBloomFilter),
}

impl AnyFilter {
    fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut file = SavedFile::new(path)?;
            Ok(match file.kind()? {
                kind if kind == BloomFilter::KIND => {
                    Self::Fixed(file.read(|file| BloomFilter::read_from(file))?)
                }
                kind if kind == ScalableBloomFilter::KIND => {
                    Self::Growing(file.read(|file| ScalableBloomFilter::read_from(file))?)
                }
                kind if kind == RemovableFilter::KIND => {
                    Self::Removable(file.read(|file| RemovableFilter::read_from(file))?)
                }
                kind if kind == ExpiringBloomFilter::KIND => {
                    Self::Expiring(file.read(|file| ExpiringBloomFilter::read_from(file))?)
                }
                other => bail!("the file holds {other}, which `seen filter` does not read"),
            })
        };
        read().with_context(|| path.display().to_string())
    }

    fn as_readable(&self) -> &dyn Readable {
        match self {
            Self::Fixed(filter) => filter,
            Self::Growing(filter) => filter,
            Self::Removable(filter) => filter,
            Self::Expiring(filter) => filter,
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Fixed(_) => "fixed",
            Self::Growing(_) => "growing",
            Self::Removable(_) => "removable",
            Self::Expiring(_) => "expiring",
        }
    }
}

/// Returns how many keys the first stage of a growing filter should hold. Fewer stages are quicker, so
/// it is sized for the files, as if their lines were long: the filter is saved, and should not be mostly empty.
fn first_capacity(input: &KeyInput) -> u64 {
    const LONG_LINE_BYTES: u64 = 128;
    /// This takes about 20 MB, which is all that a large file of few distinct lines can waste.
    const MOST: u64 = 8_000_000;
    (input::known_bytes(input.paths()) / LONG_LINE_BYTES).clamp(FIRST_CAPACITY, MOST)
}

fn add(path: &Path, input: &KeyInput) -> Result<()> {
    let destination = Destination::claim(path)?;
    match AnyFilter::read(path)? {
        AnyFilter::Fixed(filter) => add_and_save(filter, input, &destination),
        AnyFilter::Growing(filter) => add_and_save(filter, input, &destination),
        AnyFilter::Removable(filter) => add_and_save(filter, input, &destination),
        AnyFilter::Expiring(filter) => add_and_save(filter, input, &destination),
    }
}

fn add_and_save(
    mut filter: impl Writable,
    input: &KeyInput,
    destination: &Destination,
) -> Result<()> {
    let lines = input
        .reader()
        .read(input.paths(), |keys| anyhow::Ok(filter.try_insert_many(keys.keys).map(drop)?))?;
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
        let filter = match AnyFilter::read(path)? {
            AnyFilter::Fixed(filter) => filter,
            other => bail!(
                "{}: a filter of the kind \"{}\" cannot be merged; only those built with --capacity can",
                name(),
                other.kind()
            ),
        };
        let hint = || {
            format!(
                "{} was not built with the same --capacity and --rate as {}",
                name(),
                paths[0].display()
            )
        };
        match &mut merged {
            Some(merged) => merged.union_with(&filter).with_context(hint)?,
            None => merged = Some(filter),
        }
    }
    merged.context("there is nothing to merge")
}

fn check(filter: &dyn Readable, absent: bool, input: &KeyInput) -> Result<ExitCode> {
    let look_up = |keys: &[&[u8]], wanted: &mut FixedBitSet| {
        filter.contains_many_into(keys, wanted);
        if absent {
            wanted.toggle_range(..);
        }
    };
    let (mut output, mut printed) = (Output::new(), 0);
    let total = input.reader().read_prepared(input.paths(), look_up, |keys, wanted| {
        output.pass_keys(&keys, wanted).map(|lines| printed += lines)
    })?;
    status::summary(&format!(
        "{total} lines: {printed} {}",
        if absent { "are absent" } else { "may be present" }
    ));
    Ok(ExitCode::from(u8::from(printed == 0)))
}

fn info(filter: &AnyFilter, as_json: bool) -> Result<()> {
    let (kind, filter) = (filter.kind(), filter.as_readable());
    let (bytes, capacity, promised) =
        (filter.size_in_bytes(), filter.promised_capacity(), filter.promised_rate());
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
        Command::Build { output, rate, capacity, force, input } => {
            files::check_apart([output], input.paths())?;
            let growing = ScalableBloomFilter::builder(*rate).first_capacity(first_capacity(input));
            match *capacity {
                Some(capacity) => add_and_save(
                    BloomFilter::new(capacity, *rate)?,
                    input,
                    &force.claim(output, &FILTER)?,
                )?,
                None => add_and_save(growing.build()?, input, &force.claim(output, &FILTER)?)?,
            }
        }
        Command::Add { file, input } => {
            files::check_apart([file], input.paths())?;
            add(file, input)?;
        }
        Command::Merge { output, files, force } => {
            files::check_apart([output], files)?;
            let destination = force.claim(output, &FILTER)?;
            save(&merge(files)?, &destination, &format!("{} filters", files.len()))?;
        }
        Command::Check { file, absent, input } => {
            files::check_apart([], input.paths().iter().chain([file]))?;
            return check(AnyFilter::read(file)?.as_readable(), *absent, input);
        }
        Command::Info { file, json } => info(&AnyFilter::read(file)?, *json)?,
    }
    Ok(ExitCode::SUCCESS)
}
