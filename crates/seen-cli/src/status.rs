//! Progress and a closing summary, on standard error and only if that is a terminal.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{spinner} {bytes} read, {elapsed} {msg}");
    let progress = ProgressBar::no_length().with_style(style.expect("a valid template"));
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(200));
    }
    progress
});

/// Counts the bytes that are read.
pub fn watch(reader: impl Read) -> impl Read {
    PROGRESS.wrap_read(reader)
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

pub fn summary(line: &str) {
    clear();
    if io::stderr().is_terminal() {
        _ = writeln!(io::stderr(), "{}", crate::output::printable(line));
    }
}
