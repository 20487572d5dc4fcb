//! Parquet. It is read and copied one column at a time in its own types, so the schema stays exactly
//! as it was.

mod categories;
mod column;
mod file;
mod names;
mod writer;

use std::iter::repeat;
use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::FileReader;

use super::fields::{Part, Value, Wanted};
use super::sink::Sink;
use crate::error::{Locate, require};
use crate::record::Place;
use crate::source::{Source, Storage};
use crate::{Error, Problem, RecordReader};
use column::BATCH_ROWS;
pub(crate) use file::ParquetFile;
use names::Names;
pub(crate) use writer::ParquetWriter;

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        Self::Parquet(error.to_string())
    }
}

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    source: Source,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let name = sink.name.clone();
    let (file, parquet) = ParquetFile::open(path, source).in_input(&name)?;
    sink.frame.parquet = Some(file);
    let Storage { encoding, .. } = sink.frame.storage;

    // Each wanted field is a range of the leaves that are read.
    let schema = parquet.metadata().file_metadata().schema_descr();
    let (names, mut leaves) = (Names::of(schema), Vec::new());
    let wanted = Wanted::new(reader, "text", |field| {
        let start = leaves.len();
        leaves.extend(names.leaves_of(field)?);
        let is_list = leaves[start..].iter().any(|&leaf| schema.column(leaf).max_rep_level() > 0);
        Ok((start..leaves.len(), is_list))
    });
    let wanted = wanted.in_input(&name)?;

    let mut number = 0;
    for group in 0..parquet.num_row_groups() {
        let group = parquet.get_row_group(group).in_input(&name)?;
        let columns = leaves.iter().map(|&leaf| column::open(&*group, leaf));
        let mut columns = columns.collect::<Result<Vec<_>, _>>().in_input(&name)?;
        let mut rows_left = usize::try_from(group.metadata().num_rows()).unwrap_or(0);
        while rows_left > 0 {
            let rows = rows_left.min(BATCH_ROWS);
            let batches = columns.iter_mut().map(|column| column.read_cells(rows));
            let batches: Vec<_> = batches.collect::<Result<_, _>>().in_input(&name)?;
            let cells_at =
                |column: usize, row: usize| batches[column][row].iter().zip(repeat(leaves[column]));
            for row in 0..rows {
                let fields = wanted.gather(|(columns, is_list)| {
                    let cells = columns.clone().flat_map(|column| cells_at(column, row));
                    let (limit, len) = (
                        reader.max_record_bytes,
                        cells.clone().map(|((cell, _), _)| cell.len()).sum::<usize>(),
                    );
                    require(len as u64 <= limit, Problem::TooLong { limit, in_table: false })?;
                    let mut parts = cells.map(|(&(ref cell, slot), leaf)| {
                        let text = reader.decode(encoding, cell.data())?.into_owned();
                        Ok(Part(text, Some(Place::Cell { leaf, slot })))
                    });
                    match *is_list || columns.len() > 1 {
                        true => parts.collect::<Result<_, _>>().map(Value::Many),
                        false => parts.next().unwrap_or(Ok(Part::default())).map(Value::One),
                    }
                });
                number += 1;
                sink.push(fields, number, &[])?;
            }
            rows_left -= rows;
        }
        reader.bytes_read.add(group.metadata().compressed_size().unsigned_abs());
    }
    Ok(())
}
