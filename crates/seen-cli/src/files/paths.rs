//! What a path stands for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

/// Systems follow about this many links before they give up.
const MOST_LINKS: usize = 40;

/// Returns a hidden name for something that belongs to `path`.
pub(super) fn beside(path: &Path, suffix: &str) -> OsString {
    [".".as_ref(), path.file_name().unwrap_or_default(), suffix.as_ref()].into_iter().collect()
}

/// Returns the real path of a file that may not exist yet, so that a link's target is replaced.
/// Its folders need not exist either.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let absolute = std::path::absolute(path)?;
        let (Some(folder), Some(name), io::ErrorKind::NotFound) =
            (absolute.parent(), absolute.file_name(), error.kind())
        else {
            return Err(error);
        };
        match fs::read_link(path) {
            Ok(target) => resolve(&folder.join(target)),
            Err(_) => Ok(resolve(folder)?.join(name)),
        }
    })
}

/// Returns whether a path leads to an open file descriptor, as `/dev/stderr` and `/dev/fd/3` do.
pub(super) fn names_descriptor(path: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let lists_descriptors = |folder: PathBuf| {
        folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
    };
    iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS).any(|path| {
        path.parent().and_then(|folder| folder.canonicalize().ok()).is_some_and(lists_descriptors)
    })
}
