//! `seen filter`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use bloom::{BloomFilter, BloomView, FixedBitSet};
use hashkit::envelope::Kind;
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView};
use serde_json::json;

use crate::files::{self, Destination};
use crate::input::keys::KeyInput;
use crate::output::Output;
use crate::status;

/// Small enough for a file of a few keys, and it saves three stages.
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

enum Either<F, G> {
    Fixed(F),
    Growing(G),
}

type Filter = Either<BloomFilter, ScalableBloomFilter>;
type View<'a> = Either<BloomView<'a>, ScalableBloomView<'a>>;

/// Runs one body on either kind of filter.
macro_rules! either {
    ($filter:expr, |$each:ident| $body:expr) => {
        match $filter {
            Either::Fixed($each) => $body,
            Either::Growing($each) => $body,
        }
    };
}

fn with_view<T>(path: &Path, work: impl FnOnce(View<'_>) -> Result<T>) -> Result<T> {
    fn view(bytes: &[u8]) -> Result<View<'_>> {
        Ok(match Kind::of(bytes)? {
            Kind::Bloom => Either::Fixed(BloomView::from_bytes(bytes)?),
            Kind::ScalableBloom => Either::Growing(ScalableBloomView::from_bytes(bytes)?),
            other => bail!("the file holds {other}, which `seen filter` does not read"),
        })
    }
    let name = || path.display().to_string();
    let bytes = files::map(path).with_context(name)?;
    work(view(&bytes).with_context(name)?)
}

fn insert(filter: &mut Filter, input: &KeyInput) -> Result<usize> {
    input.read(|keys| {
        match filter {
            Either::Fixed(filter) => filter.insert_many(keys.keys),
            Either::Growing(filter) => filter.insert_many(keys.keys)?,
        };
        Ok(())
    })
}

fn save(filter: &Filter, destination: &Destination, done: &str) -> Result<()> {
    if let Either::Fixed(fixed) = filter {
        ensure!(
            !fixed.is_overfull(),
            "the filter would be overfull, with about {} keys or more for a capacity of {}, so nothing was written; \
             build it again with a larger --capacity, or with none",
            fixed.estimated_count(),
            fixed.plan().capacity(),
        );
    }
    destination.replace(|file| either!(filter, |filter| filter.write_to(file)))?;
    status::summary(&format!(
        "{done}; the filter holds about {} keys",
        either!(filter, |filter| filter.estimated_count())
    ));
    Ok(())
}

fn merge(paths: &[PathBuf]) -> Result<BloomFilter> {
    let mut merged: Option<BloomFilter> = None;
    for path in paths {
        with_view(path, |view| {
            let Either::Fixed(view) = view else {
                bail!(
                    "{} is a growing filter; only those built with --capacity can be merged",
                    path.display()
                );
            };
            let hint = || {
                format!(
                    "{} was not built with the same --capacity and --rate as {}",
                    path.display(),
                    paths[0].display()
                )
            };
            match &mut merged {
                Some(merged) => merged.union_with(&view).with_context(hint)?,
                None => merged = Some(view.to_filter()?),
            }
            Ok(())
        })?;
    }
    merged.context("there is nothing to merge")
}

fn check(view: &View<'_>, absent: bool, input: &KeyInput) -> Result<ExitCode> {
    let (mut output, mut wanted, mut printed) = (Output::new(), FixedBitSet::new(), 0);
    let total = input.read(|keys| {
        either!(view, |view| view.contains_many_into(keys.keys, &mut wanted));
        if absent {
            wanted.toggle_range(..);
        }
        printed += keys.print(wanted.ones(), &mut output)?;
        Ok(())
    })?;
    status::summary(&format!(
        "{total} lines: {printed} {}",
        if absent { "are absent" } else { "may be present" }
    ));
    Ok(ExitCode::from(u8::from(printed == 0)))
}

fn info(view: &View<'_>, as_json: bool) -> Result<()> {
    let (kind, bytes, capacity, promised) = match view {
        Either::Fixed(view) => {
            ("fixed", view.plan().size_in_bytes(), Some(view.plan().capacity()), view.plan().rate())
        }
        Either::Growing(view) => ("growing", view.size_in_bytes(), None, view.rate()),
    };
    let (fill, count, present) =
        either!(view, |view| (view.fill(), view.estimated_count(), view.false_positive_rate()));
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
            let mut filter = match *capacity {
                Some(capacity) => Either::Fixed(BloomFilter::new(capacity, *rate)?),
                None => Either::Growing(
                    ScalableBloomFilter::builder(*rate).first_capacity(FIRST_CAPACITY).build()?,
                ),
            };
            let destination = Destination::claim(output)?;
            let lines = insert(&mut filter, input)?;
            save(&filter, &destination, &format!("{lines} lines"))?;
        }
        Command::Add { file, input } => {
            files::check_apart([file], input.paths())?;
            let destination = Destination::claim(file)?;
            let mut filter = with_view(file, |view| {
                Ok(match view {
                    Either::Fixed(view) => Either::Fixed(view.to_filter()?),
                    Either::Growing(view) => Either::Growing(view.to_filter()?),
                })
            })?;
            let lines = insert(&mut filter, input)?;
            save(&filter, &destination, &format!("{lines} lines"))?;
        }
        Command::Merge { output, files } => {
            files::check_apart([output], files)?;
            let destination = Destination::claim(output)?;
            save(&Either::Fixed(merge(files)?), &destination, &format!("{} filters", files.len()))?;
        }
        Command::Check { file, absent, input } => {
            files::check_apart([], input.paths().iter().chain([file]))?;
            return with_view(file, |view| check(&view, *absent, input));
        }
        Command::Info { file, json } => with_view(file, |view| info(&view, *json))?,
    }
    Ok(ExitCode::SUCCESS)
}
