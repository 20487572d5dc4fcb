//! `seen uniq`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scalable_bloom::{FixedBitSet, ScalableBloomFilter};

use crate::files::{self, Destination};
use crate::input::KeyInput;
use crate::output::Output;
use crate::status;

/// A first stage of this size takes under a megabyte at any usual rate, and saves seven stages over
/// the default on the way to many millions.
const FIRST_CAPACITY: u64 = 100_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen uniq --rate 1e-9 urls.txt
  crawler | seen uniq --rate 1e-9 --state seen-urls.seen | fetcher")]
pub struct Options {
    /// The chance that a new line is taken for an old one and dropped, such as 1e-9
    #[arg(long, allow_negative_numbers = true)]
    rate: Option<f64>,
    /// Remember the lines in this file from run to run; it is saved only if all output was written
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    input: KeyInput,
}

pub fn run(options: &Options) -> Result<()> {
    files::check_apart(&options.state, options.input.paths())?;
    let state = options.state.as_deref().map(Destination::claim).transpose()?;
    let saved = state
        .as_ref()
        .map(|state| state.read(|file| ScalableBloomFilter::read_from(file)))
        .transpose()?
        .flatten();
    let mut filter = match (saved, options.rate) {
        (Some(saved), rate) => {
            ensure!(
                rate.is_none_or(|rate| rate == saved.rate()),
                "the state was made with --rate {:e}, which cannot change",
                saved.rate()
            );
            saved
        }
        (None, rate) => {
            let rate = rate.context(
                "uniq can drop a line that it has not seen, so it needs --rate; \
                 --rate 1e-9 loses at most one in a billion",
            )?;
            ScalableBloomFilter::builder(rate).first_capacity(FIRST_CAPACITY).build()?
        }
    };

    let (mut output, mut new, mut printed) = (Output::new(), FixedBitSet::new(), 0);
    let total = options.input.read(|keys| {
        filter.insert_many_into(keys.keys, &mut new)?;
        printed += output.pass_keys(&keys, new.ones())?;
        Ok(())
    })?;
    if let Some(state) = state {
        state.replace(|file| filter.write_to(file))?;
    }
    status::summary(&format!("{total} lines: {printed} new, {} seen before", total - printed));
    Ok(())
}
