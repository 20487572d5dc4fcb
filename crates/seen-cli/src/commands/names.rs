//! The names under which records enter a state.

use std::path::{Component, Path, PathBuf};

use neardup::Batch;
use seen_records::Chunk;

/// Names records by their ids, or else by their files and lines.
///
/// A file is named by its path from the state's folder. So a batch is recognised when it is run again,
/// however its path is spelt and wherever the two have been moved together.
#[derive(Clone)]
pub struct Names {
    state_folder: PathBuf,
}

impl Names {
    pub fn new(state_folder: &Path) -> Self {
        Self { state_folder: state_folder.into() }
    }

    pub fn of(&self, chunk: &Chunk<'_>) -> Batch {
        let mut names = Batch::new();
        chunk.for_each_name(|file| self.name_of_file(file), |name| names.push(name));
        names
    }

    fn name_of_file(&self, given: &str) -> String {
        let real = || {
            let path = std::path::absolute(given).ok().filter(|path| path.is_file())?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        // Standard input and pipes have no place.
        let Some(real) = real() else { return given.into() };
        let shared = real.iter().zip(&self.state_folder).take_while(|(a, b)| a == b).count();
        let up = self.state_folder.components().skip(shared).map(|_| Component::ParentDir);
        PathBuf::from_iter(up.chain(real.components().skip(shared))).display().to_string()
    }
}
