//! The `seen` command beside huniq, runiq, grep and `wc -l`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::keys::Shape;
use crate::report::{Table, figure, seconds};
use crate::{dedup, tools};

pub const SEEN: &str = "target/seen/release/seen";
const NOWHERE: &str = "/dev/null";

/// What a command takes. The times are the best of several rounds.
pub struct Cost {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub peak_megabytes: f64,
}

/// Runs a command that reads `input`, `rounds` times, and discards what it prints.
///
/// Rivals that write line by line are quickest so.
pub fn measure(command: &str, input: &str, rounds: usize) -> Result<Cost> {
    measure_into(NOWHERE, command, input, rounds)
}

fn measure_into(output: &str, command: &str, input: &str, rounds: usize) -> Result<Cost> {
    let usage = tools::scratch("usage")?;
    let mut best =
        Cost { seconds: f64::INFINITY, processor_seconds: f64::INFINITY, peak_megabytes: 0.0 };
    for _ in 0..rounds {
        let mut timed = Command::new("/usr/bin/time");
        timed.args(["-f", "[%U,%S,%M]", "-o", &usage]).args(command.split(' ')).env("LC_ALL", "C");
        timed.stdin(File::open(input)?).stdout(File::create(output)?).stderr(Stdio::inherit());
        let (time, status) = seconds(|| timed.status());
        ensure!(status?.success(), "{command} failed");
        let [user, system, kib]: [f64; 3] = serde_json::from_slice(&std::fs::read(&usage)?)?;
        best = Cost {
            seconds: best.seconds.min(time),
            processor_seconds: best.processor_seconds.min(user + system),
            peak_megabytes: kib * 1024.0 / 1e6,
        };
    }
    Ok(best)
}

pub fn write_lines(name: &str, mut lines: impl Iterator<Item = String>) -> Result<String> {
    let path = tools::scratch(name)?;
    let mut file = BufWriter::new(File::create(&path)?);
    lines.try_for_each(|line| writeln!(file, "{line}"))?;
    file.flush()?;
    Ok(path)
}

/// Times the commands that only read and look up lines, as multiples of counting those.
fn beside_counting_lines(urls: &str, probes: &str) -> Result<()> {
    let (fixed, grown) = (tools::scratch("fixed.seen")?, tools::scratch("grown.seen")?);
    measure(&format!("{SEEN} filter build -o {fixed} --capacity 10000000"), urls, 1)?;
    measure(&format!("{SEEN} filter build -o {grown}"), urls, 1)?;
    // From a pipe, the filter cannot be sized, and so grows through ten stages.
    let piped = tools::scratch("piped.seen")?;
    tools::output(
        Command::new("sh").args(["-c", &format!("cat {urls} | {SEEN} filter build -o {piped}")]),
    )?;
    let table = Table::new(
        "Commands beside `wc -l`, on ten million URLs: seconds",
        &["command", "seen", "`wc -l`", "factor (at most)"],
    );
    for (name, arguments, input, most) in [
        ("`filter check`, fixed", format!("filter check {fixed}"), probes, 3.0),
        ("`filter check`, grown", format!("filter check {grown}"), probes, 4.0),
        ("`filter check`, grown from a pipe", format!("filter check {piped}"), probes, 4.0),
        ("`uniq --rate 1e-9`", "uniq --rate 1e-9".into(), urls, 6.0),
    ] {
        let counting = measure("wc -l", input, 5)?.seconds;
        let ours = measure(&format!("{SEEN} {arguments}"), input, 5)?.seconds;
        let (factor, bold) = (ours / counting, if ours / counting > most { "**" } else { "" });
        table.row(&[
            name.into(),
            figure(ours),
            figure(counting),
            format!("{bold}{factor:.2}{bold} ({most})"),
        ]);
    }
    Ok(())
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
    let of_million = tools::scratch("million.seen")?;
    beside_counting_lines(&urls, &probes)?;

    let table = Table::new(
        "Commands, on ten million URLs, a hundred URLs, and a million records",
        &["command", "seconds", "peak MB", "ratio (goal)"],
    );
    let row = |name: &str, cost: Cost, versus: Option<(f64, f64)>| {
        table.row(&[
            format!("`{name}`"),
            figure(cost.seconds),
            figure(cost.peak_megabytes),
            versus.map_or(String::new(), |(ours, goal)| {
                table.ratio(name, cost.seconds / ours, Some(goal))
            }),
        ]);
        cost.seconds
    };
    let seen_into = |output: &str, arguments: &str, input: &str| -> Result<f64> {
        let command = format!("{SEEN} {arguments}")
            .replace("LARGE", &filter)
            .replace("SMALL", &small)
            .replace("MILLION", &of_million)
            .replace("MERGED", &merged);
        Ok(row(&format!("seen {arguments}"), measure_into(output, &command, input, 3)?, None))
    };
    let seen = |arguments: &str, input: &str| seen_into(NOWHERE, arguments, input);

    let uniq = seen("uniq --rate 1e-9", &urls)?;
    for (name, arguments) in [("huniq", ""), ("runiq", " -")] {
        let command = format!("{}{arguments}", tools::path(&format!("bin/{name}"))?.display());
        row(name, measure(&command, &urls, 2)?, Some((uniq, 3.0)));
    }
    seen("filter build -o LARGE --capacity 10000000", &urls)?;
    seen("filter merge -o MERGED LARGE LARGE", &few)?;
    seen("filter build -o LARGE", &urls)?;
    seen("filter add LARGE", &few)?;
    seen("filter info LARGE", &few)?;
    // With ten million patterns, grep needs minutes and over 14 GB.
    let million = write_lines("million", (0..1_000_000).map(|i| Shape::Url.text(i)))?;
    seen("filter build -o MILLION", &million)?;
    // Both print to a file, since grep stops at its first match when it prints to /dev/null.
    let output = tools::scratch("output")?;
    let check = seen_into(&output, "filter check MILLION", &urls)?;
    let grep = measure_into(&output, &format!("grep -Fxf {million}"), &urls, 2)?;
    row("grep -Fxf MILLION", grep, Some((check, 5.0)));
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
