//! Replacing files atomically and durably, one writer at a time, and never a user's data.

mod apart;
mod lock;
mod owner;
mod paths;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use seen_core::envelope::Save;
use tempfile::NamedTempFile;

use crate::output::ClosedPipe;
use crate::saved::SavedFile;
pub use apart::check_apart;
use lock::Lock;
pub use paths::resolve;

/// A kind of output, by which an earlier one is told from a user's data.
pub struct OutputKind {
    /// What a file of this kind is, as in "it is not a filter".
    pub name: &'static str,
    pub is_held_by: fn(&mut dyn BufRead) -> io::Result<bool>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Force {
    /// Replace an output file even if it holds something else
    #[arg(long)]
    force: bool,
}

impl Force {
    /// Checks that an output of this kind may replace whatever is at `path`.
    pub fn check(&self, path: &Path, kind: &OutputKind) -> Result<()> {
        if self.force || is_stream(path) || !is_filled(path) {
            return Ok(());
        }
        let is_own = File::open(path).and_then(|file| (kind.is_held_by)(&mut BufReader::new(file)));
        let name = path.display();
        ensure!(
            is_own.with_context(|| name.to_string())?,
            "{name} exists and is not {}, so nothing was written; to replace it, pass --force",
            kind.name
        );
        Ok(())
    }

    /// Claims a file that an output of this kind may replace.
    pub fn claim(&self, path: &Path, kind: &OutputKind) -> Result<Destination> {
        let destination = Destination::claim(path)?;
        self.check(path, kind).map(|()| destination)
    }
}

fn is_filled(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| !file.is_file() || file.len() > 0)
}

/// Returns whether a path is a device, a pipe or an open descriptor, which is never replaced.
fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_dir() && (!path.is_file() || paths::names_descriptor(path))
}

fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    // A second opening of our own stream would have its own offset, and the two would overwrite
    // each other.
    let is = |standard: io::Result<Handle>| {
        path.is_file()
            && standard
                .is_ok_and(|standard| Handle::from_path(path).is_ok_and(|own| own == standard))
    };
    Ok(if is(Handle::stderr()) {
        Box::new(io::stderr())
    } else if is(Handle::stdout()) {
        Box::new(io::stdout())
    } else {
        Box::new(File::options().append(true).open(path)?)
    })
}

/// A file that this process alone may replace, for as long as this lives.
pub struct Destination {
    /// The path as the user wrote it, for messages.
    name: String,
    path: PathBuf,
    /// A stream has no lock, and is written in place.
    lock: Option<Lock>,
}

impl Destination {
    /// Claims a file, after waiting for any other writer to finish. It fails now, and not after the
    /// work, if the file cannot be replaced.
    ///
    /// The caller must read the file first or go through [`Force`], so that no data is lost.
    pub fn claim(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name} is a folder");
        if is_stream(path) {
            return Ok(Self { name, path: path.into(), lock: None });
        }
        let path = resolve(path).context(name.clone())?;
        let lock = Lock::acquire(&path).context(name.clone())?;
        let destination = Self { name, path, lock: Some(lock) };
        destination.create_new().with_context(|| destination.failure())?;
        Ok(destination)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns whether the file is there and has something in it.
    pub fn is_filled(&self) -> bool {
        is_filled(&self.path)
    }

    /// Reads the saved value that the file holds, unless the file is missing or empty.
    pub fn read<T: Save, E: Into<anyhow::Error>>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.is_filled()
            .then(|| {
                SavedFile::new(&self.path)
                    .and_then(|file| file.read(read))
                    .context(self.name.clone())
            })
            .transpose()
    }

    /// Replaces the file. Whatever happens, it is then the whole old one or the whole new one.
    pub fn replace<E: Into<anyhow::Error>>(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<()> {
        self.prepare(write)?.commit()
    }

    /// Writes the new file under another name, which leaves the old one as it is.
    pub fn prepare<E: Into<anyhow::Error>>(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<Prepared<'_>> {
        let write_to = |file: &mut dyn Write| -> Result<()> {
            let mut buffered = BufWriter::new(file);
            write(&mut buffered).map_err(Into::into)?;
            Ok(buffered.flush()?)
        };
        let prepare = || -> Result<Option<NamedTempFile>> {
            if self.lock.is_none() {
                return write_to(&mut open_stream(&self.path)?).map(|()| None);
            }
            let mut new = self.create_new()?;
            write_to(new.as_file_mut())?;
            new.as_file().sync_all()?;
            Ok(Some(new))
        };
        Ok(Prepared { destination: self, new: prepare().map_err(|error| self.blame(error))? })
    }

    /// Names this file in an error, unless that is about an input or a closed pipe.
    fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        let is_about_input = error.downcast_ref().is_some_and(|error: &seen_records::Error| {
            !matches!(error.problem(), seen_records::Problem::Output(_))
        });
        if is_about_input || error.is::<ClosedPipe>() {
            error
        } else {
            error.context(self.failure())
        }
    }

    /// Creates an empty file beside the old one, with its owner and its permissions.
    fn create_new(&self) -> Result<NamedTempFile> {
        let create = |path: &Path| File::create_new(path);
        let new = tempfile::Builder::new()
            .prefix(&paths::beside(&self.path, "."))
            .make_in(self.folder(), create)?;
        if let Ok(old) = fs::metadata(&self.path) {
            ensure!(!old.permissions().readonly(), "it is read-only");
            let may_replace = owner::may_replace(&old, new.as_file(), &self.folder().metadata()?)?;
            ensure!(may_replace, "it belongs to another user");
            owner::copy(&old, new.as_file());
            new.as_file().set_permissions(old.permissions())?;
        }
        Ok(new)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn failure(&self) -> String {
        format!("cannot write {}", self.name)
    }
}

/// A new file that is whole on disk. Unless it is committed, it is removed.
pub struct Prepared<'a> {
    destination: &'a Destination,
    /// A stream has been written already.
    new: Option<NamedTempFile>,
}

impl Prepared<'_> {
    /// Returns the new file's present name, unless it was a stream.
    pub fn path(&self) -> Option<&Path> {
        self.new.as_ref().map(NamedTempFile::path)
    }

    /// Gives the new file the old one's name. An error means that the old one is still there.
    pub fn commit(self) -> Result<()> {
        let Self { destination, new: Some(new) } = self else { return Ok(()) };
        new.persist(&destination.path)
            .map_err(|failure| failure.error)
            .with_context(|| destination.failure())?;
        // The new name is durable only once its folder is.
        #[cfg(unix)]
        if let Err(error) = File::open(destination.folder()).and_then(|folder| folder.sync_all()) {
            let name = &destination.name;
            crate::status::warn(&format!(
                "{name} was written, but a power cut could undo that: its folder: {error}"
            ));
        }
        Ok(())
    }
}
