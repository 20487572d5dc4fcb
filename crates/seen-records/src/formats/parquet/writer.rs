//! Copying the kept rows of Parquet files into one.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use parquet::file::properties::WriterProperties;
use parquet::file::reader::FileReader;
use parquet::file::writer::SerializedFileWriter;

use super::column::{self, BATCH_ROWS};
use super::{ParquetFile, categories};
use crate::Problem;
use crate::output::CellCuts;

/// The library must own its stream. It gets this one, and the bytes are passed on as they come.
struct Relay(Sender<Vec<u8>>);

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map_err(io::Error::other).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn pass_on(written: &Receiver<Vec<u8>>, output: &mut dyn Write) -> Result<(), Problem> {
    written.try_iter().try_for_each(|bytes| output.write_all(&bytes)).map_err(Problem::Output)
}

pub(crate) struct ParquetWriter {
    writer: SerializedFileWriter<Relay>,
    written: Receiver<Vec<u8>>,
}

impl ParquetWriter {
    /// Starts a file with the schema, the metadata and the compression of another.
    pub fn new(like: &ParquetFile) -> Result<Self, Problem> {
        let metadata = like.reopen()?.metadata().clone();
        let mut properties = WriterProperties::builder()
            .set_key_value_metadata(metadata.file_metadata().key_value_metadata().cloned());
        for column in metadata.row_groups().iter().take(1).flat_map(|group| group.columns()) {
            properties = properties
                .set_column_compression(column.column_path().clone(), column.compression());
        }
        let (sender, written) = channel();
        let writer = SerializedFileWriter::new(
            Relay(sender),
            like.schema.clone(),
            properties.build().into(),
        )?;
        Ok(Self { writer, written })
    }

    /// Appends the rows of `file` whose flag is set, with a row group for each of its own.
    pub fn copy(
        &mut self,
        file: &ParquetFile,
        mut is_kept: &[bool],
        cuts: &CellCuts,
        output: &mut dyn Write,
    ) -> Result<(), Problem> {
        file.check_unchanged()?;
        let reader = file.reopen()?;
        let categorical = categories::categorical_leaves(reader.metadata().file_metadata());
        let all_rows = is_kept.len();
        for group in 0..reader.num_row_groups() {
            let group = reader.get_row_group(group)?;
            let rows = usize::try_from(group.metadata().num_rows()).unwrap_or(0);
            let first_row = all_rows - is_kept.len();
            let is_kept = is_kept.split_off(..rows).ok_or(Problem::Changed)?;
            if !is_kept.contains(&true) {
                continue;
            }
            let mut group_writer = self.writer.next_row_group()?;
            for leaf in 0..group.num_columns() {
                if categorical.contains(&leaf)
                    && cuts.range([leaf, 0, 0]..[leaf + 1, 0, 0]).next().is_none()
                    && let Some((chunk, closed)) = categories::copy(&*group, leaf, is_kept)?
                {
                    group_writer.append_column(&chunk, closed)?;
                    continue;
                }
                let mut column_writer = group_writer.next_column()?.ok_or(Problem::Changed)?;
                let mut column = column::open(&*group, leaf)?;
                for (start, is_kept) in
                    (first_row..).step_by(BATCH_ROWS).zip(is_kept.chunks(BATCH_ROWS))
                {
                    let cuts = |row, slot| cuts.get(&[leaf, start + row, slot]).cloned();
                    column.copy(is_kept, &cuts, &mut column_writer)?;
                    pass_on(&self.written, output)?;
                }
                column_writer.close()?;
            }
            group_writer.close()?;
        }
        file.check_unchanged()
    }

    pub fn finish(self, output: &mut dyn Write) -> Result<(), Problem> {
        self.writer.close()?;
        pass_on(&self.written, output)
    }
}
