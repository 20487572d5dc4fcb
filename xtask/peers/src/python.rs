//! The Python package, on one machine and on Spark.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::command::write_lines;
use crate::larger::Corpora;
use crate::report::{Table, VERSUS, figure};
use crate::{dedup, tools};

const CORES: f64 = 2.0;

/// Builds the package's wheel, and installs it beside the rivals.
pub fn install() -> Result<()> {
    let folder = tools::scratch("wheel")?;
    _ = fs::remove_dir_all(&folder);
    tools::output(
        Command::new(tools::path("python/bin/maturin")?)
            .args(["build", "--quiet", "--release", "--out", &folder])
            .args(["--manifest-path", "../../crates/seen-py/Cargo.toml"]),
    )?;
    let wheel = fs::read_dir(folder)?.next().context("maturin built no wheel")??.path();
    let install = ["install", "--quiet", "--disable-pip-version-check", "--force-reinstall"];
    tools::output(Command::new(tools::path("python/bin/pip")?).args(install).arg(wheel)).map(drop)
}

fn versus(title: &str, arguments: &[&str]) -> Result<()> {
    let rows: Vec<(String, f64, String, f64, Option<f64>)> =
        tools::script("python_package", arguments)?;
    let table = Table::new(title, VERSUS);
    for (case, ours, rival, theirs, goal) in rows {
        table.versus(&case, ours, &rival, theirs, goal);
    }
    Ok(())
}

pub fn run() -> Result<()> {
    install()?;
    for keys in ["50000", "3000000"] {
        versus(&format!("Python, {keys} keys at 1%: ns a key"), &["filters", keys])?;
    }
    let records = write_lines("records", dedup::records(dedup::RECORDS)?.into_iter())?;
    versus("Python, a million records: seconds", &["texts", &records])
}

pub fn spark() -> Result<()> {
    install()?;
    let corpora = Corpora::new()?;
    type Maker = fn(&Corpora, usize) -> String;
    let cases: [(&str, usize, Maker, Option<f64>); 6] = [
        ("long records", 40_000, Corpora::long, None),
        ("long records", 400_000, Corpora::long, Some(3.0)),
        ("short records", 100_000, Corpora::short, None),
        ("short records", 1_000_000, Corpora::short, None),
        ("one flood", 1_000_000, Corpora::flood, None),
        ("one template", 1_000_000, Corpora::framed, None),
    ];
    let write = |(case, &(_, len, make, _)): (usize, &(_, usize, Maker, _))| {
        write_lines(&format!("spark-{case}"), (0..len).map(|index| make(&corpora, index)))
    };
    let paths = cases.iter().enumerate().map(write).collect::<Result<Vec<_>>>()?;
    let arguments = Vec::from_iter(["seen"].into_iter().chain(paths.iter().map(String::as_str)));
    let ours: Vec<[f64; 3]> = tools::script("spark", &arguments)?;

    let columns = ["corpus", "MB", "seconds", "MB/s a core (goal)", "shuffled ÷ input", "removed"];
    let table = Table::new("Spark, on two executors of one core and 1 GB", &columns);
    for (((name, len, _, goal), path), [seconds, shuffled, removed]) in
        cases.iter().zip(&paths).zip(&ours)
    {
        let bytes = fs::metadata(path)?.len() as f64;
        let speed = bytes / 1e6 / seconds / CORES;
        table.row(&[
            format!("{name}, {len}"),
            figure(bytes / 1e6),
            figure(*seconds),
            table.figure_with_goal(speed, *goal),
            figure(shuffled / bytes),
            removed.to_string(),
        ]);
    }

    let theirs: Vec<[f64; 3]> = tools::script("spark", &["minhash", &paths[0], &paths[2]])?;
    let table = Table::new("Spark, beside its own MinHashLSH: seconds", VERSUS);
    for (case, [seconds, _, removed]) in [0, 2].into_iter().zip(theirs) {
        let (name, rival) = (
            format!("{}, {}", cases[case].0, cases[case].1),
            format!("MinHashLSH, removes {removed}"),
        );
        table.versus(&name, ours[case][0], &rival, seconds, Some(3.0));
    }
    Ok(paths.iter().try_for_each(fs::remove_file)?)
}
