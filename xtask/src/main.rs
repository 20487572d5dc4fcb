//! The project's tasks: `cargo xtask --help`.

mod bench;
mod fuzz;
mod leaks;
mod packages;
mod quality;
mod targets;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// The project's tasks. They exit with 0 for yes, 1 for no, and 2 if they could not run.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the filters against the false-positive rates that they promise
    Verify(verify::Options),
    /// Measure what deduplication loses and finds on labelled JSON Lines files
    Quality(quality::Options),
    /// Measure how many test items are found once they have been placed in articles
    Leaks(leaks::Options),
    /// Time seen beside its rivals
    Bench(bench::Options),
    /// Check that each crate installs alone, and never resolves to a stranger's namesake
    Packages(packages::Options),
    /// Test on aarch64 and wasm32, and check each feature alone
    Targets,
    /// Fuzz every reader
    Fuzz(fuzz::Options),
}

/// Returns a shell in the repository's root.
fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository"),
    );
    Ok(shell)
}

fn main() -> ExitCode {
    let passed = match Task::parse() {
        Task::Verify(options) => verify::run(&options),
        Task::Quality(options) => quality::run(&options).map(|()| true),
        Task::Leaks(options) => leaks::run(&options).map(|()| true),
        Task::Bench(options) => bench::run(&options).map(|()| true),
        Task::Packages(options) => packages::run(&options).map(|()| true),
        Task::Targets => targets::run().map(|()| true),
        Task::Fuzz(options) => fuzz::run(&options).map(|()| true),
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
