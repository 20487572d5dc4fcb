//! From the paths that were named to the inputs that they stand for.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Locate, require};
use crate::source::{self, extension_of};
use crate::{Error, Format, Problem, RecordReader};

/// A file of records, which may be a shard of a folder, or else a folder with a record in each file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Where the input is.
    pub path: PathBuf,
    /// The path below the folder that was named, or else the file's name. It is `None` for standard
    /// input, and where each file is a record.
    pub shard_name: Option<PathBuf>,
    pub(crate) format: Format,
    pub(crate) in_folder: bool,
}

impl Input {
    /// Returns whether the input's name, or the reader's format, says that its records have fields.
    pub fn has_fields(&self) -> bool {
        !matches!(self.format, Format::Lines | Format::Files)
    }
}

impl RecordReader {
    /// Returns the inputs that [`read`](Self::read) reads for these paths, in order.
    ///
    /// # Errors
    /// Fails if a folder cannot be listed, or if only some of its files are shards.
    pub fn inputs(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Input>, Error> {
        let mut inputs = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            if path.is_dir() {
                inputs.extend(self.inputs_in(path).in_input(&source::name_of(path))?);
                continue;
            }
            let format = self.format_of(path);
            let is_shard = (format != Format::Files || self.is_for_cutting)
                && !source::is_standard_input(path);
            let shard_name = path.file_name().filter(|_| is_shard).map(PathBuf::from);
            inputs.push(Input { path: path.into(), shard_name, format, in_folder: false });
        }
        Ok(inputs)
    }

    fn inputs_in(&self, folder: &Path) -> Result<Vec<Input>, Problem> {
        let mut shards = self.files_within(folder, true)?;
        // Spark and Hadoop leave markers such as `_SUCCESS` beside their shards.
        shards.retain(|file| !starts_with(file.file_name().unwrap_or_default(), b'_'));
        let input = |path: PathBuf| Input {
            shard_name: path.strip_prefix(folder).ok().map(PathBuf::from),
            format: self.format_of(&path),
            path,
            in_folder: true,
        };
        if !self.are_shards(&shards)? {
            if !self.is_for_cutting {
                let (path, format) = (folder.into(), Format::Files);
                return Ok(vec![Input { path, shard_name: None, format, in_folder: false }]);
            }
            // A document that is cut is written back, so each is an input of its own.
            let document = |path| Input { format: Format::Files, ..input(path) };
            return Ok(self.files_within(folder, false)?.into_iter().map(document).collect());
        }
        Ok(shards.into_iter().map(input).collect())
    }

    /// Returns whether a folder's files each hold many records.
    fn are_shards(&self, files: &[PathBuf]) -> Result<bool, Problem> {
        if let Some(format) = self.format {
            return Ok(format != Format::Files);
        }
        let count = |extensions: &[&str]| {
            files.iter().filter(|file| extensions.contains(&&*extension_of(file))).count()
        };
        // A table among documents may be one of them, which these never are.
        let (sure, tables) = (count(&["jsonl", "ndjson", "parquet"]), count(&["csv", "tsv"]));
        if self.names_fields() || sure + tables == files.len() {
            return Ok(true);
        }
        require(sure == 0, Problem::MixedFolder).map(|()| false)
    }

    /// Returns a folder's files at any depth in order of name, without hidden ones.
    pub(crate) fn files_within(&self, folder: &Path, with_links: bool) -> io::Result<Vec<PathBuf>> {
        let is_visible =
            |entry: &DirEntry| entry.depth() == 0 || !starts_with(entry.file_name(), b'.');
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = entry?;
            let is_file = entry.file_type().is_file() || with_links && entry.path().is_file();
            if is_file && self.has_chosen_extension(entry.path()) {
                files.push(entry.into_path());
            }
        }
        Ok(files)
    }

    pub(crate) fn has_chosen_extension(&self, file: &Path) -> bool {
        let is_its_own = |extension: &String| {
            extension.trim_start_matches('.').eq_ignore_ascii_case(&extension_of(file))
        };
        self.extensions.is_empty() || self.extensions.iter().any(is_its_own)
    }

    fn format_of(&self, path: &Path) -> Format {
        match (self.format, extension_of(path).as_str()) {
            (Some(format), _) => format,
            (None, "jsonl" | "ndjson" | "json") => Format::Jsonl,
            (None, "csv") => Format::Csv,
            (None, "tsv" | "tab") => Format::Tsv,
            (None, "parquet") => Format::Parquet,
            (None, "html" | "htm") => Format::Files,
            // A table says what it is by its name or its format, and Parquet by its first bytes.
            (None, _) if self.names_fields() => Format::Jsonl,
            (None, _) => Format::Lines,
        }
    }
}

fn starts_with(name: &std::ffi::OsStr, byte: u8) -> bool {
    name.as_encoded_bytes().first() == Some(&byte)
}
