//! `seen dedup` on corpora that are far larger than its memory.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::command::{SEEN, write_lines};
use crate::dedup;
use crate::report::{Table, figure};

const BUDGET_MIB: u64 = 512;

/// Returns a text in one of many made-up languages, which are alike in all but their letters.
pub fn translated(text: &str, language: u32) -> String {
    let shift = |c: char, first: char, count: u32, step: u32| {
        char::from_u32(u32::from(first) + (u32::from(c) - u32::from(first) + step) % count)
            .unwrap_or(c)
    };
    let swap = |c: char| match c {
        'a'..='m' => shift(c, 'a', 13, language % 13),
        'n'..='z' => shift(c, 'n', 13, language / 13 + language),
        '\u{4e00}'..='\u{9fff}' => shift(c, '\u{4e00}', 0x5200, 97 * language),
        _ => c,
    };
    text.chars().map(swap).collect()
}

/// The seconds, the peak memory and the peak scratch of one run.
struct Cost {
    seconds: f64,
    memory: u64,
    scratch: u64,
}

fn measure(input: &str, options: &[&str]) -> Result<Cost> {
    let start = Instant::now();
    let mut run = Command::new(SEEN)
        .args(["dedup", "--quiet", input])
        .args(options)
        .stdout(Stdio::null())
        .spawn()?;
    let (process, mut cost) =
        (format!("/proc/{}", run.id()), Cost { seconds: 0.0, memory: 0, scratch: 0 });
    loop {
        if let Some(status) = run.try_wait()? {
            ensure!(status.success(), "seen dedup failed");
            return Ok(Cost { seconds: start.elapsed().as_secs_f64(), ..cost });
        }
        // Both peaks only ever rise, and the last stage adds to neither.
        let status = fs::read_to_string(format!("{process}/status")).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
        });
        let open = fs::read_dir(format!("{process}/fd"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path());
        let unnamed = open.filter(|file| {
            fs::read_link(file).is_ok_and(|name| name.to_string_lossy().ends_with("(deleted)"))
        });
        cost.memory = cost.memory.max(peak.map_or(0, |kib: u64| 1024 * kib));
        cost.scratch =
            cost.scratch.max(unnamed.filter_map(|file| Some(file.metadata().ok()?.len())).sum());
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Makes any number of records of several kinds, each from its index.
pub struct Corpora {
    real: Vec<String>,
    template: String,
}

impl Corpora {
    pub fn new() -> Result<Self> {
        let real = dedup::records(dedup::RECORDS)?;
        Ok(Self { template: dedup::template(&real), real })
    }

    pub fn short(&self, index: usize) -> String {
        translated(&self.real[index % self.real.len()], (index / self.real.len()) as u32)
    }

    /// Three in ten are another page with a sentence less.
    pub fn long(&self, index: usize) -> String {
        let (page, skipped) = if index % 10 < 3 { (index + 3, 1) } else { (index, 0) };
        let sentences = (35 * page..35 * page + 35).skip(skipped);
        Vec::from_iter(sentences.map(|index| self.short(index))).join(" ")
    }

    pub fn flood(&self, index: usize) -> String {
        let page = Vec::from_iter(self.template.split(' ').cycle().take(100));
        dedup::edited_page(&page, &mut Rng::with_seed(index as u64))
    }

    pub fn framed(&self, index: usize) -> String {
        dedup::framed(&self.template, &self.short(index))
    }
}

pub fn run() -> Result<()> {
    let maker = Corpora::new()?;
    type Maker = fn(&Corpora, usize) -> String;
    let corpora: [(&str, usize, Maker); 4] = [
        ("short records", 30_000_000, Corpora::short),
        ("long records", 1_000_000, Corpora::long),
        ("one flood", 3_000_000, Corpora::flood),
        ("one template", 3_000_000, Corpora::framed),
    ];

    let table = Table::new(
        &format!("Larger than memory, under `--memory {BUDGET_MIB}MiB`"),
        &[
            "corpus",
            "GB",
            "seconds",
            "peak ÷ budget (1.2)",
            "scratch ÷ input (2)",
            "ns a byte",
            "in memory",
            "factor (1.5)",
        ],
    );
    for (name, len, make) in corpora {
        // The run in memory gets the first tenth, since the whole would not fit.
        let [(in_memory, small_bytes), (on_disk, bytes)] =
            [(len / 10, "1TiB".into()), (len, format!("{BUDGET_MIB}MiB"))].map(
                |(len, memory): (_, String)| {
                    let path = write_lines("larger", (0..len).map(|index| make(&maker, index)))
                        .expect("there is room for the corpus");
                    let file = fs::File::open(&path).expect("it was just written");
                    file.sync_all().expect("it was just written");
                    let (cost, bytes) = (
                        measure(&path, &["--memory", &memory]),
                        file.metadata().map(|file| file.len() as f64),
                    );
                    _ = fs::remove_file(path);
                    (cost, bytes)
                },
            );
        let (on_disk, bytes) = (on_disk?, bytes?);
        let [ours, theirs] = [on_disk.seconds / bytes, in_memory?.seconds / small_bytes?]
            .map(|seconds| seconds * 1e9);
        let shares =
            [on_disk.memory as f64 / (BUDGET_MIB << 20) as f64, on_disk.scratch as f64 / bytes];
        let figures =
            [bytes / 1e9, on_disk.seconds, shares[0], shares[1], ours, theirs, ours / theirs];
        table.row(&Vec::from_iter(
            [format!("{name}, {} million", len / 1_000_000)].into_iter().chain(figures.map(figure)),
        ));
    }
    Ok(())
}
