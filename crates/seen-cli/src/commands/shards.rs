//! `--output-dir`, which gets one cleaned file for each input.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use seen_records::Input;

use crate::files::{Force, OutputKind, resolve};

/// A cleaned shard cannot be told from any other data.
const SHARD: OutputKind = OutputKind { name: "empty", is_held_by: |_| Ok(false) };

/// The path of each input's output.
pub struct Shards<'f> {
    paths: Vec<PathBuf>,
    force: &'f Force,
}

impl<'f> Shards<'f> {
    /// Checks that every shard can be written without harm. `named` has the paths of the inputs as
    /// they were given, and `others` the other files of the run.
    pub fn plan<'a>(
        folder: &Path,
        inputs: &'a [Input],
        named: &[PathBuf],
        others: impl Iterator<Item = &'a PathBuf>,
        force: &'f Force,
    ) -> Result<Self> {
        let real = |path: &Path| resolve(path).with_context(|| path.display().to_string());
        for input in named.iter().filter(|path| path.is_dir()) {
            ensure!(
                !real(folder)?.starts_with(real(input)?),
                "{} lies in the input folder {}; write it elsewhere",
                folder.display(),
                input.display()
            );
        }
        let mut taken = HashMap::new();
        for path in inputs.iter().map(|input| &input.path).chain(others) {
            taken.insert(
                real(path)?,
                format!("is also an input or an output of this run, {}", path.display()),
            );
        }
        let mut paths = Vec::new();
        for Input { path: input, shard_name, .. } in inputs {
            let Some(shard_name) = shard_name else {
                bail!(
                    "--output-dir is for files of records, and {} is none; for a folder, say --format",
                    input.display()
                )
            };
            let path = folder.join(shard_name);
            if let Some(clash) = taken
                .insert(real(&path)?, format!("would also be the output of {}", input.display()))
            {
                bail!("{} {clash}", path.display());
            }
            ensure!(!path.is_dir(), "{} is a folder", path.display());
            force.check(&path, &SHARD)?;
            paths.push(path);
        }
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        Ok(Self { paths, force })
    }

    /// Writes the shards one at a time, since there may be more than can be open at once.
    /// `write` gets the position of each one's input.
    pub fn write_each(
        &self,
        mut write: impl FnMut(usize, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        for (input, path) in self.paths.iter().enumerate() {
            let folder = path.parent().expect("a shard lies in a folder");
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            self.force.claim(path, &SHARD)?.replace(|file| write(input, file))?;
        }
        Ok(())
    }
}
