//! Keys: the bytes of each line.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::source::{self, Source};
use super::{Limit, Paths, lines};
use crate::output::Output;

#[derive(clap::Args)]
#[group(skip)]
pub struct KeyInput {
    #[command(flatten)]
    paths: Paths,
    /// Keys end in NUL, not in a newline
    #[arg(short = 'z', long)]
    null: bool,
    #[command(flatten)]
    limit: Limit,
}

/// The keys that have arrived.
pub struct Keys<'a> {
    pub keys: &'a [&'a [u8]],
    lines: &'a [&'a [u8]],
    terminator: u8,
}

impl Keys<'_> {
    /// Prints the lines at these positions as they came, at once. Returns how many.
    pub fn print(
        &self,
        positions: impl Iterator<Item = usize>,
        output: &mut Output,
    ) -> Result<usize> {
        let mut printed = 0;
        for position in positions {
            output.pass(self.lines[position])?;
            if self.lines[position].len() == self.keys[position].len() {
                output.pass(&[self.terminator])?;
            }
            printed += 1;
        }
        output.flush().map(|()| printed)
    }
}

impl KeyInput {
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths.inputs
    }

    /// Visits all keys, and returns how many there were.
    pub fn read(&self, mut visit: impl FnMut(Keys<'_>) -> Result<()>) -> Result<usize> {
        let (terminator, mut total) = (if self.null { 0 } else { b'\n' }, 0);
        for path in self.paths() {
            let name = source::name(path);
            let source = Source::open(path, None).context(name.clone())?;
            lines::read(source.bytes, &name, terminator, &self.limit, |_, lines| {
                total += lines.len();
                let keys =
                    Vec::from_iter(lines.iter().map(|line| lines::content(line, terminator)));
                visit(Keys { keys: &keys, lines, terminator })
            })?;
        }
        Ok(total)
    }
}
