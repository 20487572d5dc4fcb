//! Keeping outputs apart from inputs and from each other.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use same_file::Handle;

use super::paths::{names_descriptor, resolve};

/// Refuses outputs, standard output among them, that are inputs or each other.
pub fn check_apart<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let regular = |handle: io::Result<Handle>| {
        handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()))
    };
    // Opening a named pipe would wait for its other end.
    let handle_of =
        |path: &Path| path.is_file().then(|| regular(Handle::from_path(path))).flatten();

    let mut written = vec![("standard output".to_owned(), None, regular(Handle::stdout()))];
    for path in outputs.into_iter().filter(|path| path.is_file() || !path.exists()) {
        ensure!(path.as_os_str() != "-", "this output must be a file, not standard output");
        let (name, resolved, handle) =
            (path.display().to_string(), resolve(path).ok(), handle_of(path));
        let is_same = |other: &&(_, _, _)| {
            resolved.is_some() && other.1 == resolved || handle.is_some() && other.2 == handle
        };
        // Writing to `/dev/stderr` or the like adds to what else goes there.
        if let Some(other) = written.iter().find(is_same).filter(|_| !names_descriptor(path)) {
            bail!("{name} would be written twice: it is also {}", other.0);
        }
        written.push((name, resolved, handle));
    }
    for input in inputs {
        let handle =
            if input.as_os_str() == "-" { regular(Handle::stdin()) } else { handle_of(input) };
        let folder = input.canonicalize().ok().filter(|path| path.is_dir());
        for (name, resolved, written) in &written {
            ensure!(
                handle.is_none() || handle != *written,
                "{name} is also an input; write to another file"
            );
            let inside = folder
                .as_ref()
                .zip(resolved.as_ref())
                .is_some_and(|(folder, path)| path.starts_with(folder));
            ensure!(
                !inside,
                "{name} lies in the input folder {}; write it elsewhere",
                input.display()
            );
        }
    }
    Ok(())
}
