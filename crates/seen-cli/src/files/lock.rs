//! Letting one writer at a time replace a file.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::paths::beside;
use crate::status;

/// A lock on a file beside the real one, because that one is replaced and may not exist yet.
pub(super) struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    pub fn acquire(target: &Path) -> io::Result<Self> {
        let path = target.with_file_name(beside(target, ".lock"));
        loop {
            let file = open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    status::doing("waiting for another writer");
                    file.lock()?;
                    status::doing("");
                }
            }
            // The writer before may have removed the file that was locked here.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    // Windows cannot lock a file that is open only for appending, nor NFS one only for reading.
    let create = || {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false).open(path).inspect(let_all_read)
    };
    let is_denied = |error: &io::Error| error.kind() == ErrorKind::PermissionDenied;
    match create() {
        // Another user's run has made the file, and may have been killed.
        Err(error) if is_denied(&error) && path.exists() => match File::open(path) {
            // A lock that is in use can be read by all, so this one is not.
            Err(error) if is_denied(&error) => std::fs::remove_file(path).and_then(|()| create()),
            Err(error) if error.kind() == ErrorKind::NotFound => create(),
            opened => opened,
        },
        created => created,
    }
}

/// Lets every user open a lock that stays behind. Only its owner can do that.
fn let_all_read(lock: &File) {
    #[cfg(unix)]
    {
        _ = lock.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    }
    #[cfg(not(unix))]
    let _ = lock;
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file that stays behind does no harm. On Windows, one that is being removed would
        // turn the next writer away.
        if cfg!(unix) {
            _ = std::fs::remove_file(&self.path);
        }
    }
}
