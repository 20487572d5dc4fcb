//! Who owns a file that is replaced. Only Unix has such owners.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};

/// Gives a new file the owner and the group of an old one, as far as this user may.
#[cfg(unix)]
pub(super) fn copy(old: &Metadata, new: &File) {
    // Anyone may keep a group that they are in, but only the superuser another's ownership.
    _ = fchown(new, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(new, None, Some(old.gid())));
}

/// Returns whether the user who has just made `new` may rename it over `old`.
#[cfg(unix)]
pub(super) fn may_replace(old: &Metadata, new: &File, folder: &Metadata) -> io::Result<bool> {
    /// In a folder with this mode, such as `/tmp`, only owners may replace a file.
    const STICKY: u32 = 0o1000;
    Ok(folder.mode() & STICKY == 0 || [0, old.uid(), folder.uid()].contains(&new.metadata()?.uid()))
}

#[cfg(not(unix))]
pub(super) fn copy(_: &Metadata, _: &File) {}

#[cfg(not(unix))]
pub(super) fn may_replace(_: &Metadata, _: &File, _: &Metadata) -> io::Result<bool> {
    Ok(true)
}
