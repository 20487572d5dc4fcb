//! Opening the files that the libraries save.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use bloom::{BloomFilter, ClassicBloomFilter};
use scalable_bloom::ScalableBloomFilter;
use seen_core::envelope::{self, FormatError, Kind, Save, Source};

/// These are all the kinds that the libraries save, so that an error can describe any of them.
const KINDS: &[Kind] = &[
    BloomFilter::KIND,
    <ClassicBloomFilter>::KIND,
    ScalableBloomFilter::KIND,
    simhash::Index::KIND,
    simhash::IdfModel::KIND,
    neardup::State::KIND,
];

/// Returns the kind of a saved file, from its header.
pub fn kind_of(bytes: &[u8]) -> Result<Kind> {
    Ok(envelope::kind_of(Source::Bytes(bytes), KINDS)?)
}

/// Reads a file that holds one saved value and nothing more.
pub fn read<T: Save, E: Into<anyhow::Error>>(
    path: &Path,
    read_from: impl FnOnce(&mut dyn Read) -> Result<T, E>,
) -> Result<T> {
    let mut file = BufReader::new(File::open(path)?);
    // A library can describe only the kinds near its own. Other faults are left for it to find.
    if let Ok(found) = envelope::kind_of(Source::Stream(&mut file.fill_buf()?), KINDS) {
        ensure!(found == T::KIND, FormatError::WrongKind { expected: T::KIND, found });
    }
    let value = read_from(&mut file).map_err(Into::into)?;
    ensure!(file.fill_buf()?.is_empty(), FormatError::TrailingBytes);
    Ok(value)
}

/// Maps a file's bytes into memory.
#[expect(unsafe_code, reason = "mapping a file")]
pub fn map(path: &Path) -> Result<memmap2::Mmap> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.is_file(), "a filter must be a regular file");
    // SAFETY: the mapping is sound while nobody changes the file in place. This program never
    // does: it replaces files by renaming, which leaves a mapped one as it was.
    Ok(unsafe { memmap2::Mmap::map(&file) }?)
}
