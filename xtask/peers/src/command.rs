//! The `seen` command beside huniq, runiq and grep.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::keys::Shape;
use crate::report::{Table, figure, seconds};
use crate::{dedup, tools};

pub const SEEN: &str = "target/seen/release/seen";

/// The best seconds of `rounds`, and the peak megabytes, of a command that reads `input`.
pub fn measure(command: &str, input: &str, rounds: usize) -> Result<(f64, f64)> {
    let (peak, output) = (tools::scratch("peak")?, tools::scratch("output")?);
    let mut best = f64::INFINITY;
    for _ in 0..rounds {
        let mut timed = Command::new("/usr/bin/time");
        timed.args(["-f", "%M", "-o", &peak]).args(command.split(' ')).env("LC_ALL", "C");
        // Rivals that write line by line are quickest into /dev/null, but there grep stops at once.
        let output = if command.contains(" -Fxf ") || command.contains(" check ") {
            &output
        } else {
            "/dev/null"
        };
        timed.stdin(File::open(input)?).stdout(File::create(output)?).stderr(Stdio::inherit());
        let (time, status) = seconds(|| timed.status());
        ensure!(status?.success(), "{command} failed");
        best = best.min(time);
    }
    Ok((best, std::fs::read_to_string(peak)?.trim().parse::<f64>()? * 1024.0 / 1e6))
}

pub fn write_lines(name: &str, mut lines: impl Iterator<Item = String>) -> Result<String> {
    let path = tools::scratch(name)?;
    let mut file = BufWriter::new(File::create(&path)?);
    lines.try_for_each(|line| writeln!(file, "{line}"))?;
    file.flush()?;
    Ok(path)
}

pub fn run() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    // A tenth of the lines repeat an earlier one.
    let urls = write_lines(
        "urls",
        (0..10_000_000).map(|i| Shape::Url.text(if i % 10 == 9 { random.u64(..i) } else { i })),
    )?;
    let probes =
        write_lines("probes", (0..10_000_000).map(|_| Shape::Url.text(random.u64(..20_000_000))))?;
    let few = write_lines("few", (0..100).map(|i| Shape::Url.text(i)))?;
    let records = write_lines("records", dedup::records(dedup::RECORDS)?.into_iter())?;
    let (filter, small, merged) =
        (tools::scratch("urls.seen")?, tools::scratch("few.seen")?, tools::scratch("merged.seen")?);

    let table = Table::new(
        "Commands, on ten million URLs, a hundred URLs, and a million records",
        &["command", "seconds", "peak MB", "ratio (goal)"],
    );
    let row =
        |name: &str, command: String, input: &str, versus: Option<(f64, f64)>| -> Result<f64> {
            let (time, peak) = measure(&command, input, if versus.is_some() { 2 } else { 3 })?;
            table.row(&[
                format!("`{name}`"),
                figure(time),
                figure(peak),
                versus.map_or(String::new(), |(ours, goal)| {
                    table.ratio(name, time / ours, Some(goal))
                }),
            ]);
            Ok(time)
        };
    let seen = |arguments: &str, input: &str| {
        let command = format!("{SEEN} {arguments}")
            .replace("LARGE", &filter)
            .replace("SMALL", &small)
            .replace("MILLION", &small)
            .replace("MERGED", &merged);
        row(&format!("seen {arguments}"), command, input, None)
    };

    let uniq = seen("uniq --rate 1e-9", &urls)?;
    for (name, arguments) in [("huniq", ""), ("runiq", " -")] {
        row(
            name,
            format!("{}{arguments}", tools::path(&format!("bin/{name}"))?.display()),
            &urls,
            Some((uniq, 3.0)),
        )?;
    }
    seen("filter build -o LARGE --capacity 10000000", &urls)?;
    seen("filter merge -o MERGED LARGE LARGE", &few)?;
    seen("filter build -o LARGE", &urls)?;
    seen("filter add LARGE", &few)?;
    seen("filter info LARGE", &few)?;
    seen("filter check LARGE", &probes)?;
    // With ten million patterns, grep needs minutes and over 14 GB.
    let million = write_lines("million", (0..1_000_000).map(|i| Shape::Url.text(i)))?;
    seen("filter build -o MILLION", &million)?;
    let check = seen("filter check MILLION", &urls)?;
    row("grep -Fxf MILLION", format!("grep -Fxf {million}"), &urls, Some((check, 5.0)))?;
    seen("filter build -o SMALL", &few)?;
    seen("filter check SMALL", &few)?;
    seen("explain --text one two", &few)?;
    for command in ["fingerprint", "near", "dedup --quiet"] {
        seen(command, &records)?;
    }
    let text = std::fs::metadata(&records)?.len() as f64;
    println!(
        "\nTwice those records' text plus 600 bytes each is {:.0} MB.",
        (2.0 * text + 600.0 * dedup::RECORDS as f64) / 1e6
    );
    Ok(())
}
