//! The `seen` command: arguments, reading and printing. The algorithms are in the libraries.

#![forbid(unsafe_code)]

mod commands;
mod files;
mod input;
mod output;
mod saved;
mod status;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use commands::{dedup, explain, filter, fingerprint, near, overlap, trim, uniq};

/// Have I seen this before? For lines, in little memory; for texts, even if they differ a little.
#[derive(Parser)]
#[command(
    name = "seen",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  seen uniq --rate 1e-9 urls.txt              drop repeated lines
  seen filter build -o known.seen urls.txt    remember lines in a file
  seen near --summary corpus.jsonl            look at the near-duplicates
  seen dedup corpus.jsonl > clean.jsonl       remove them
  seen overlap --with test.txt corpus.jsonl   find leaked test items
  seen trim corpus.jsonl > trimmed.jsonl      cut repeated paragraphs

Exit status: 0 on success, 1 if `filter check` printed no line, 2 on error."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads work on texts [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
    /// Print no progress and no summary
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Print the first occurrence of each line, or with --field of each key
    Uniq(uniq::Options),
    /// Build, extend, query, merge and inspect Bloom filters of lines
    #[command(subcommand)]
    Filter(filter::Command),
    /// Print each record's id and SimHash
    Fingerprint(fingerprint::Options),
    /// Print each record's id, the id of the record that is kept for it, and their score
    Near(near::Options),
    /// Print the records that are not near-duplicates, byte for byte
    Dedup(dedup::Options),
    /// Say why two texts match or do not
    Explain(explain::Options),
    /// Print each record that holds a test item, the item's id, and the share of it that was found
    Overlap(overlap::Options),
    /// Print the records without the paragraphs that an earlier record had
    Trim(trim::Options),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(seen completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.quiet {
        status::be_quiet();
    }
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    match arguments.command {
        Command::Uniq(options) => uniq::run(&options)?,
        Command::Filter(command) => return filter::run(&command),
        Command::Fingerprint(options) => fingerprint::run(&options)?,
        Command::Near(options) => near::run(&options)?,
        Command::Dedup(options) => dedup::run(&options)?,
        Command::Explain(options) => explain::run(&options)?,
        Command::Overlap(options) => overlap::run(&options)?,
        Command::Trim(options) => trim::run(&options)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "seen", &mut script);
            output::print(&String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns an error's message and those of its causes, less the ones that it has already quoted.
fn with_causes(error: &anyhow::Error) -> String {
    error.chain().skip(1).fold(error.to_string(), |message, cause| match cause.to_string() {
        cause if message.ends_with(&cause) => message,
        cause => format!("{message}: {cause}"),
    })
}

fn main() -> ExitCode {
    let result = run(Arguments::parse());
    status::clear();
    result.unwrap_or_else(|error| {
        if error.is::<output::ClosedPipe>() {
            return ExitCode::SUCCESS;
        }
        let outermost = error.chain().next().and_then(|error| error.downcast_ref());
        let message = outermost.map_or_else(|| with_causes(&error), input::describe);
        let message = message
            + match error.downcast_ref() {
                Some(neardup::Error::Budget { .. }) => commands::memory::ADVICE,
                Some(neardup::Error::Scratch { .. }) => "; TMPDIR says where scratch files go",
                _ => "",
            };
        status::warn(&message);
        ExitCode::from(2)
    })
}

#[test]
fn arguments_are_consistent() {
    Arguments::command().debug_assert();
}
