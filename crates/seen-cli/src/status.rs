//! Progress, summaries and warnings, on standard error.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use seen_records::ByteCounter;
use seen_records::escape::printable;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

static BYTES_READ: LazyLock<ByteCounter> = LazyLock::new(ByteCounter::default);

static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(|| {
    let write_bytes_read = |_: &ProgressState, line: &mut dyn fmt::Write| {
        _ = write!(line, "{}", HumanBytes(BYTES_READ.get()));
    };
    let style = ProgressStyle::with_template("{spinner} {read} read, {elapsed} {msg}");
    let style = style.expect("the template is valid").with_key("read", write_bytes_read);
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
    PROGRESS.set_message(work);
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
    print(&format!("seen: {line}"));
}

fn print(line: &str) {
    // If standard error is gone, there is nobody left to tell.
    PROGRESS.suspend(|| _ = writeln!(io::stderr(), "{}", printable(line)));
}
