//! Progress, summaries and warnings, on standard error.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{
    HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle,
};
use seen_records::ByteCounter;
use seen_records::escape::printable;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

static BYTES_READ: LazyLock<ByteCounter> = LazyLock::new(ByteCounter::default);

/// The stage that the work is in.
struct Stage {
    name: &'static str,
    started: Instant,
    steps: Steps,
    /// The number of all steps, which is 0 if that is not known.
    total: u64,
}

enum Steps {
    Done(u64),
    /// The steps are the bytes that have been read since there were this many.
    ReadSince(u64),
}

static STAGE: Mutex<Option<Stage>> = Mutex::new(None);

fn stage() -> MutexGuard<'static, Option<Stage>> {
    STAGE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns a stage's name and, once that can be judged, the time that it has left.
fn describe(name: &str, done: u64, total: u64, elapsed: Duration) -> String {
    let share = done as f64 / total as f64;
    if !(0.001..=1.0).contains(&share) || elapsed < Duration::from_millis(200) {
        return name.into();
    }
    format!(
        "{name}: {:.0}%, {} left",
        100.0 * share,
        HumanDuration(elapsed.mul_f64((1.0 - share) / share))
    )
}

static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(|| {
    let write_bytes_read = |_: &ProgressState, line: &mut dyn fmt::Write| {
        _ = write!(line, "{}", HumanBytes(BYTES_READ.get()));
    };
    let write_stage = |_: &ProgressState, line: &mut dyn fmt::Write| {
        let Some(Stage { name, started, steps, total }) = &*stage() else { return };
        let done = match *steps {
            Steps::Done(done) => done,
            Steps::ReadSince(before) => BYTES_READ.get() - before,
        };
        _ = line.write_str(&describe(name, done, *total, started.elapsed()));
    };
    let style = ProgressStyle::with_template("{spinner} {read} read, {elapsed} {stage}");
    let style = style
        .expect("the template is valid")
        .with_key("read", write_bytes_read)
        .with_key("stage", write_stage);
    let progress = ProgressBar::no_length().with_style(style);
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(200));
    }
    progress
});

/// Leaves out everything but warnings from now on.
pub fn be_quiet() {
    IS_QUIET.store(true, Relaxed);
    clear();
}

/// Starts to show progress, and returns the counter whose bytes it shows.
pub fn watch_reading() -> ByteCounter {
    LazyLock::force(&PROGRESS);
    BYTES_READ.clone()
}

/// Says what is being done now.
pub fn doing(work: &'static str) {
    advance(work, 0, 0);
}

/// Says how far a stage has come.
pub fn advance(name: &'static str, done: u64, total: u64) {
    LazyLock::force(&PROGRESS);
    let mut stage = stage();
    let started = stage
        .as_ref()
        .filter(|stage| stage.name == name)
        .map_or_else(Instant::now, |stage| stage.started);
    *stage = Some(Stage { name, started, steps: Steps::Done(done), total });
}

/// Says that a stage starts which reads the inputs, and how many bytes they have if that is known.
pub fn start_reading(name: &'static str, bytes: Option<u64>) {
    let steps = Steps::ReadSince(BYTES_READ.get());
    *stage() = Some(Stage { name, started: Instant::now(), steps, total: bytes.unwrap_or(0) });
}

/// Takes the progress off the screen for good.
pub fn clear() {
    PROGRESS.finish_and_clear();
    PROGRESS.set_draw_target(ProgressDrawTarget::hidden());
}

/// Replaces the progress by a line that says what was done, if a person is watching.
pub fn summary(line: &str) {
    clear();
    if io::stderr().is_terminal() {
        report(line);
    }
}

/// Says something that a log should have too, such as how many records were removed.
pub fn report(line: &str) {
    if !IS_QUIET.load(Relaxed) {
        print(line);
    }
}

/// Says that something went wrong.
pub fn warn(line: &str) {
    clear();
    caution(line);
}

/// Warns of something, and goes on showing progress.
pub fn caution(line: &str) {
    print(&format!("seen: {line}"));
}

fn print(line: &str) {
    // If standard error is gone, there is nobody left to tell.
    PROGRESS.suspend(|| _ = writeln!(io::stderr(), "{}", printable(line)));
}

#[test]
fn a_stage_says_the_time_left_once_it_can() {
    let minute = Duration::from_secs(60);
    assert_eq!(describe("pairing", 25, 100, minute), "pairing: 25%, 3 minutes left");
    assert_eq!(
        [describe("pairing", 0, 100, minute), describe("pairing", 7, 0, minute)],
        ["pairing"; 2]
    );
}
