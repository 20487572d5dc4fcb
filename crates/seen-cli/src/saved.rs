//! Opening the files that the libraries save.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use bloom::{BloomFilter, ClassicBloomFilter, RemovableFilter};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter};
use seen_core::envelope::{self, FormatError, Kind, Save, Source};

/// These are all the kinds that the libraries save, so that an error can describe any of them.
const KINDS: &[Kind] = &[
    BloomFilter::KIND,
    <ClassicBloomFilter>::KIND,
    ScalableBloomFilter::KIND,
    simhash::Index::KIND,
    simhash::IdfModel::KIND,
    neardup::State::KIND,
    RemovableFilter::KIND,
    ExpiringBloomFilter::KIND,
    neardup::Store::KIND,
];

/// Returns the kind of a saved file, from its header.
pub fn kind_of(mut start: &[u8]) -> Result<Kind> {
    Ok(envelope::kind_of(Source::Stream(&mut start), KINDS)?)
}

/// An open file that should hold one saved value and nothing more.
pub struct SavedFile(BufReader<File>);

impl SavedFile {
    pub fn new(path: &Path) -> Result<Self> {
        Ok(Self(BufReader::new(File::open(path)?)))
    }

    pub fn kind(&mut self) -> Result<Kind> {
        kind_of(self.0.fill_buf()?)
    }

    pub fn read<T: Save, E: Into<anyhow::Error>>(
        mut self,
        read_from: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<T> {
        // A library can describe only the kinds near its own. Other faults are left for it to find.
        if let Ok(found) = self.kind() {
            ensure!(found == T::KIND, FormatError::WrongKind { expected: T::KIND, found });
        }
        let value = read_from(&mut self.0).map_err(Into::into)?;
        ensure!(self.0.fill_buf()?.is_empty(), FormatError::TrailingBytes);
        Ok(value)
    }
}
