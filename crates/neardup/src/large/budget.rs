//! What a run may use, and how it shares that out.

use std::fmt;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Error;
use crate::scratch::{Scratch, Sorter, Tape};

/// The memory and the folder that a run may use, and who hears of its progress.
#[derive(Clone)]
#[must_use]
pub struct Budget {
    memory: u64,
    folder: PathBuf,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

/// How far a run has come in one of its stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The stage's name for people, such as "pairing".
    pub stage: &'static str,
    /// The steps of this stage that are done.
    pub done: u64,
    /// All steps of this stage.
    pub total: u64,
}

impl Budget {
    /// No run can do with fewer bytes of memory than this.
    pub const LEAST_MEMORY: u64 = 4 << 20;

    /// Allows about this many bytes of memory, and the system's folder for temporary files.
    pub fn new(memory: u64) -> Self {
        Self { memory, folder: std::env::temp_dir(), progress: Arc::new(|_| {}) }
    }

    /// Puts the scratch files in this folder. They have no names, so nothing is ever left there.
    pub fn scratch_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Reports progress now and then, in the stages after the first reading.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(report), ..self }
    }

    /// Returns the bytes of memory that are allowed.
    pub fn memory(&self) -> u64 {
        self.memory
    }
}

/// Allows half the memory that the process can really get, within its container and its limits.
impl Default for Budget {
    fn default() -> Self {
        /// This is for a system that does not say what it has.
        const MODEST: u64 = 2 << 30;
        Self::new((super::available::memory().unwrap_or(MODEST) / 2).max(Self::LEAST_MEMORY))
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("memory", &self.memory)
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

/// A budget in use. Scratch takes a sixteenth of the memory, and each stage shares out the rest.
pub(crate) struct Workshop {
    pub memory: usize,
    pub scratch: Arc<Scratch>,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Workshop {
    pub fn new(budget: &Budget) -> Result<Self, Error> {
        if budget.memory < Budget::LEAST_MEMORY {
            return Err(Error::Budget { memory: budget.memory, needed: Budget::LEAST_MEMORY });
        }
        let memory = usize::try_from(budget.memory).unwrap_or(usize::MAX);
        let scratch = Arc::new(Scratch::new(budget.folder.clone(), memory / 16));
        Ok(Self { memory, scratch, progress: Arc::clone(&budget.progress) })
    }

    pub fn tape(&self) -> Tape {
        Tape::new(&self.scratch)
    }

    /// Returns a sorter with a quarter of the memory.
    pub fn sorter<const WORDS: usize>(&self) -> Sorter<WORDS> {
        Sorter::new(&self.scratch, self.memory / 4)
    }

    pub fn report(&self, stage: &'static str, done: u64, total: u64) {
        (self.progress)(Progress { stage, done, total });
    }

    /// Reports progress at every so many steps.
    #[inline]
    pub fn step(&self, stage: &'static str, done: u64, total: u64) {
        if done.is_multiple_of(1 << 16) {
            self.report(stage, done, total);
        }
    }

    /// Says of a failure that it was in scratch.
    pub fn blame(&self, source: io::Error) -> Error {
        self.scratch.blame(source)
    }
}
