//! Replacing files atomically and durably, one writer at a time, and never an input.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use seen_core::envelope::Save;

use crate::{saved, status};

/// A file that this process alone may replace, for as long as this lives.
pub struct Destination {
    /// The path as the user wrote it, for messages.
    name: String,
    path: PathBuf,
    /// A device or a pipe has no lock, and is written in place.
    lock: Option<Lock>,
}

impl Destination {
    /// Claims a file, after waiting for any other writer to finish.
    pub fn claim(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name} is a folder");
        if path.exists() && !path.is_file() {
            return Ok(Self { name, path: path.into(), lock: None });
        }
        let path = resolve(path).context(name.clone())?;
        let lock = Lock::acquire(&path).context(name.clone())?;
        Ok(Self { name, path, lock: Some(lock) })
    }

    /// Reads the saved value that the file holds, if the file exists.
    pub fn read<T: Save, E: Into<anyhow::Error>>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.path
            .exists()
            .then(|| saved::read(&self.path, read).context(self.name.clone()))
            .transpose()
    }

    /// Replaces the file. Whatever happens, it is then the whole old one or the whole new one.
    pub fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let write_to = |file: &File| {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered).and_then(|()| buffered.flush())
        };
        let replace = || -> Result<()> {
            if self.lock.is_none() {
                return Ok(write_to(&File::create(&self.path)?)?);
            }
            let folder = self.path.parent().expect("a resolved file has a parent");
            let create = |path: &Path| File::create_new(path);
            let new = tempfile::Builder::new()
                .prefix(&beside(&self.path, "."))
                .make_in(folder, create)?;
            if let Ok(old) = fs::metadata(&self.path) {
                ensure!(!old.permissions().readonly(), "it is read-only");
                new.as_file().set_permissions(old.permissions())?;
            }
            write_to(new.as_file())?;
            new.as_file().sync_all()?;
            new.persist(&self.path).map_err(|failure| failure.error)?;
            // The new name is durable only once its folder is.
            #[cfg(unix)]
            File::open(folder)?.sync_all()?;
            Ok(())
        };
        replace().with_context(|| format!("cannot write {}", self.name))
    }
}

/// Returns a hidden name for something that belongs to `path`.
fn beside(path: &Path, suffix: &str) -> OsString {
    [".".as_ref(), path.file_name().unwrap_or_default(), suffix.as_ref()].into_iter().collect()
}

/// Returns the real path of a file that may not exist yet, so that a link's target is replaced.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let absolute = std::path::absolute(path)?;
        let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) else {
            return Err(error);
        };
        match fs::read_link(path) {
            Ok(target) if error.kind() == io::ErrorKind::NotFound => resolve(&folder.join(target)),
            _ => Ok(folder.canonicalize()?.join(name)),
        }
    })
}

/// A lock on a file beside the real one, because that one is replaced and may not exist yet.
struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    fn acquire(target: &Path) -> io::Result<Self> {
        let path = target.with_file_name(beside(target, ".lock"));
        loop {
            let file = File::options().create(true).append(true).open(&path)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                status::doing("waiting for another writer");
            }
            file.lock()?;
            status::doing("");
            // The writer before may have removed the file that was locked here.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file that stays behind does no harm.
        _ = fs::remove_file(&self.path);
    }
}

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
        if let Some(other) = written.iter().find(|other| {
            resolved.is_some() && other.1 == resolved || handle.is_some() && other.2 == handle
        }) {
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
