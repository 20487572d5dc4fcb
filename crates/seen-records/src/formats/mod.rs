//! Cutting inputs into records. Each format has a module that pushes its records into a [`Sink`].

mod fields;
mod files;
mod json_lines;
mod plain_lines;
mod rows;
mod sink;
mod table;

use std::path::Path;

use crate::error::{Locate, require};
use crate::source::extension_of;
use crate::{Chunk, Error, Format, Problem, RecordReader};
use sink::Sink;

impl RecordReader {
    /// Visits all records in order, a few megabytes at a time. Every input gives at least one chunk.
    ///
    /// # Errors
    /// Fails at the first input or record that cannot be read, or if `visit` fails.
    pub fn read<E: From<Error>>(
        &self,
        paths: &[impl AsRef<Path>],
        mut visit: impl FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut records_so_far = 0;
        for path in paths.iter().map(AsRef::as_ref) {
            let format = self.format_of(path);
            let mut sink = Sink::new(self, path, format, &mut records_so_far, &mut visit);
            self.check_settings_for(format).in_input(&sink.name)?;
            match format {
                Format::Lines => plain_lines::read(self, path, &mut sink)?,
                Format::Jsonl => json_lines::read(self, path, &mut sink)?,
                Format::Csv | Format::Tsv => table::read(self, path, &mut sink)?,
                Format::Files => files::read(self, path, &mut sink)?,
            }
            sink.flush()?;
        }
        Ok(())
    }

    fn format_of(&self, path: &Path) -> Format {
        match (self.format, extension_of(path).as_str()) {
            _ if path.is_dir() => Format::Files,
            (Some(format), _) => format,
            (None, "jsonl" | "ndjson" | "json") => Format::Jsonl,
            (None, "csv") => Format::Csv,
            (None, "tsv" | "tab") => Format::Tsv,
            (None, "html" | "htm") => Format::Files,
            // Only JSON and tables have fields, and a table says so by its name or its format.
            (None, _) if self.names_fields() => Format::Jsonl,
            (None, _) => Format::Lines,
        }
    }

    /// Refuses settings that a format would silently ignore.
    fn check_settings_for(&self, format: Format) -> Result<(), Problem> {
        let is_table = matches!(format, Format::Csv | Format::Tsv);
        require(
            is_table || format == Format::Jsonl || !self.names_fields(),
            Problem::FormatHasNoFields,
        )?;
        require(is_table || self.title_lines == 0, Problem::FormatHasNoTitle)
    }
}
