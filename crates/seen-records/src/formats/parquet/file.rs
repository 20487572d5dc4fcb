//! A Parquet input, which is opened once to be read and again to be copied.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::TypePtr;

use crate::Problem;
use crate::error::require;
use crate::source::{self, Source};

type Reader = SerializedFileReader<File>;

/// A file's length and the time of its last change.
type Stamp = (u64, Option<SystemTime>);

fn stamp_of(file: &fs::Metadata) -> Stamp {
    (file.len(), file.modified().ok())
}

#[derive(Clone, Debug)]
enum Location {
    /// The file is not held open, because there may be thousands of shards.
    Named(PathBuf, Stamp),
    /// Parquet's index is at its end, so a stream is copied to a file first.
    Copied(Arc<File>),
}

#[derive(Clone, Debug)]
pub(crate) struct ParquetFile {
    location: Location,
    pub(super) schema: TypePtr,
}

impl ParquetFile {
    pub(super) fn open(path: &Path, mut source: Source) -> Result<(Self, Reader), Problem> {
        let is_packed = source.storage.compression.is_some();
        let location = if path.is_file() && !source::is_standard_input(path) && !is_packed {
            Location::Named(path.into(), stamp_of(&path.metadata()?))
        } else {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut source.bytes, &mut copy)?;
            Location::Copied(copy.into())
        };
        let reader = location.open()?;
        let schema = reader.metadata().file_metadata().schema_descr().root_schema_ptr();
        Ok((Self { location, schema }, reader))
    }

    pub(super) fn reopen(&self) -> Result<Reader, Problem> {
        self.location.open()
    }

    /// Checks that the file is still the one that was read.
    pub(super) fn check_unchanged(&self) -> Result<(), Problem> {
        match &self.location {
            Location::Named(path, stamp) => {
                require(stamp_of(&path.metadata()?) == *stamp, Problem::Changed)
            }
            Location::Copied(_) => Ok(()),
        }
    }

    pub fn has_schema_of(&self, other: &Self) -> bool {
        // The root's own name only says which library wrote the file.
        self.schema.get_fields() == other.schema.get_fields()
    }
}

impl Location {
    fn open(&self) -> Result<Reader, Problem> {
        Ok(Reader::new(match self {
            Self::Named(path, _) => File::open(path)?,
            Self::Copied(file) => file.try_clone()?,
        })?)
    }
}
