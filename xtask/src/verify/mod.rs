//! `cargo xtask verify`: measures the filters against their promises.
//! `docs/verification.md` has the method.

mod broken;
mod case;
mod forgetting;
mod keys;
mod laws;
mod plot;
mod statistics;
mod subjects;
mod suite;
mod trial;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hashkit::Seed;

use case::{Case, Method, Outcome, TESTS_PER_CASE};
use keys::Shape;
use trial::{Hasher, Load};

/// The chance that a whole run fails although every promise is kept.
const FALSE_ALARM: f64 = 1e-6;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the cases whose names contain this; the controls always run
    filter: Option<String>,
    /// Repeat an earlier run [default: a random seed]
    #[arg(long)]
    seed: Option<u64>,
    /// Add filters of more than 2^32 bits and a billion keys: minutes, and 4 GB
    #[arg(long)]
    full: bool,
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
    /// Plot measured against promised rate
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    /// Check this capacity instead of the suite [default: the lines of --keys, or 100000]
    #[arg(long, help_heading = "Your own case")]
    capacity: Option<u64>,
    /// Check this rate instead of the suite [default: 0.01]
    #[arg(long, help_heading = "Your own case")]
    rate: Option<f64>,
    /// Use the lines of this file as keys
    #[arg(long, value_name = "FILE", help_heading = "Your own case")]
    keys: Option<PathBuf>,
}

fn distinct_lines(path: &Path) -> Result<Vec<Vec<u8>>> {
    let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
    let lines = bytes.trim_prefix("\u{feff}".as_bytes()).split(|&byte| byte == b'\n');
    let mut seen = HashSet::new();
    let keys = lines
        .map(|line| line.trim_suffix(b"\r"))
        .filter(|key| !key.is_empty() && seen.insert(*key));
    let keys = Vec::from_iter(keys.map(<[u8]>::to_vec));
    ensure!(!keys.is_empty(), "{} has no keys", path.display());
    Ok(keys)
}

fn cases(options: &Options) -> Result<Vec<Case>> {
    let rate = options.rate.unwrap_or(0.01);
    let mut cases = if let Some(path) = &options.keys {
        let lines = distinct_lines(path)?;
        let capacity = options.capacity.unwrap_or(lines.len() as u64);
        // The keys are fixed, so the trials differ in their seeds.
        suite::own(Load::new(capacity, rate, Shape::Lines(lines.into())).hasher(Hasher::Seeded))?
    } else if options.capacity.is_some() || options.rate.is_some() {
        suite::own(Load::new(options.capacity.unwrap_or(100_000), rate, Shape::Random))?
    } else {
        suite::standard()?
    };
    if options.full {
        cases.extend(suite::huge()?);
    }
    Ok(cases)
}

fn row(case: &Outcome) -> String {
    let method = match case.method {
        Method::Sampled => "sampled",
        Method::Bits => "bits",
        Method::Law => "law",
    };
    let result = match (case.fault, case.passed) {
        (None, true) => "ok".into(),
        (Some(_), true) => "caught".into(),
        (None, false) => "FAILED: the control was not caught".into(),
        (Some(fault), false) => format!("FAILED: {fault}"),
    };
    let Outcome { name, promised, measured, trials, probes, .. } = case;
    let (ratio, detects) = (measured / promised, 100.0 * case.detectable_excess);
    format!(
        "{name:<60} {method:<7} {promised:>9.2e} {measured:>9.2e} {ratio:>6.3} {detects:>6.1}% {trials:>6} {probes:>9}  {result}"
    )
}

pub fn run(options: &Options) -> Result<bool> {
    let mut cases = cases(options)?;
    let controls = suite::controls()?;
    // Before filtering, so that a case is judged the same when it is run alone.
    let false_alarm = FALSE_ALARM / ((cases.len() + controls.len()) * TESTS_PER_CASE) as f64;
    if let Some(filter) = &options.filter {
        cases.retain(|case| case.name.contains(filter));
        ensure!(!cases.is_empty(), "no case has {filter:?} in its name");
    }
    cases.extend(controls);

    // Short enough for any JSON reader.
    let seed = options.seed.unwrap_or_else(|| Seed::random().get() >> 16);
    let mut table: Box<dyn Write> =
        if options.json { Box::new(std::io::sink()) } else { Box::new(std::io::stdout()) };
    writeln!(
        table,
        "seed {seed}; the chance of a false alarm in the whole run is at most {FALSE_ALARM:e}"
    )?;
    writeln!(
        table,
        "sampled: absent keys were probed. bits: the rate was computed from the bits, and that was checked by sampling."
    )?;
    writeln!(
        table,
        "law: a mean must be within 1% of theory. detects: the smallest excess that is caught 99 times in 100.\n"
    )?;
    writeln!(
        table,
        "{:<60} method   promised  measured  ratio detects trials    probes",
        "filter/hasher/keys/capacity/rate"
    )?;
    let mut outcomes = Vec::new();
    for case in cases {
        let outcome = case.run(Seed::new(seed), false_alarm);
        writeln!(table, "{}", row(&outcome))?;
        outcomes.push(outcome);
    }

    let failed = outcomes.iter().filter(|outcome| !outcome.passed).count();
    writeln!(table, "\nverify: {} passed, {failed} failed", outcomes.len() - failed)?;
    if options.json {
        let report = serde_json::json!({ "seed": seed, "false_alarm": FALSE_ALARM, "passed": failed == 0, "cases": outcomes });
        writeln!(std::io::stdout(), "{report:#}")?;
    }
    if let Some(path) = &options.plot {
        plot::draw(&outcomes, path).with_context(|| path.display().to_string())?;
    }
    Ok(failed == 0)
}
