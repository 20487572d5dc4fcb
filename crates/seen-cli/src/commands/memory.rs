//! `--memory`, and how `near` and `dedup` share it out.

use anyhow::{Result, ensure};
use indicatif::HumanBytes;
use neardup::{Budget, Progress};

use crate::status;

/// The program and its reading of records take about this much, whatever the corpus.
const FIXED: u64 = 12 << 20;
const LEAST: u64 = FIXED + Budget::LEAST_MEMORY;

/// This follows the library's error, whose figures are those of [`Memory::for_judging`].
pub const ADVICE: &str = "; raise --memory, of which they get three quarters of all above 12 MiB";

#[derive(clap::Args)]
#[group(skip)]
pub struct MemoryOption {
    /// Use about this much memory, and sort the rest through files in TMPDIR [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = |size: &str| parse_size::parse_size(size))]
    memory: Option<u64>,
}

impl MemoryOption {
    pub fn is_default(&self) -> bool {
        self.memory.is_none()
    }

    pub fn shares(&self) -> Result<Memory> {
        let bytes = self.memory.unwrap_or_else(|| Budget::default().memory().max(LEAST));
        ensure!(
            bytes >= LEAST,
            "--memory of {} is too small; the least is {}",
            HumanBytes(bytes),
            HumanBytes(LEAST)
        );
        Ok(Memory(bytes - FIXED))
    }
}

/// The bytes that can be shared out.
#[derive(Clone, Copy)]
pub struct Memory(u64);

impl Memory {
    pub fn for_judging(self) -> Budget {
        let show = |Progress { stage, done, total, .. }| status::advance(stage, done, total);
        Budget::new((self.0 / 4 * 3).max(Budget::LEAST_MEMORY)).on_progress(show)
    }

    pub fn for_inputs(self) -> usize {
        usize::try_from(self.0 / 8).unwrap_or(usize::MAX)
    }

    /// Returns the share of each table that the command keeps for its output, of which there are few.
    pub fn for_a_table(self) -> usize {
        self.for_inputs() / 4
    }
}
