//! One leaf column of a row group, whatever its physical type.
//!
//! A column is a list of *slots*. A slot with repetition level 0 starts a row, and one with the
//! highest definition level has the next value; any other is a null or an empty list.

use std::any::Any;
use std::fmt::Write;

use parquet::basic::{ConvertedType, SortOrder};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::RowGroupReader;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::ColumnDescriptor;
use seen_core::lines;

use crate::Problem;
use crate::error::require;

/// This many rows are decoded at a time.
pub(super) const BATCH_ROWS: usize = 1024;

/// The bytes of a value as text. A null has none.
pub(super) type Cell = ByteArray;

pub(super) trait Column {
    /// Reads the next rows, and returns the cells of each with their slots, counted within the row.
    fn read_cells(&mut self, rows: usize) -> Result<Vec<Vec<(Cell, usize)>>, Problem>;

    /// Reads a row for each flag, and writes those whose flag is set. `cuts` gives the lines to leave
    /// out of the string in a row and a slot.
    fn copy(
        &mut self,
        is_kept: &[bool],
        cuts: &dyn Fn(usize, usize) -> Option<Vec<usize>>,
        writer: &mut SerializedColumnWriter<'_>,
    ) -> Result<(), Problem>;
}

pub(super) fn open(group: &dyn RowGroupReader, leaf: usize) -> Result<Box<dyn Column>, Problem> {
    fn shown(value: impl ToString) -> Cell {
        value.to_string().into_bytes().into()
    }
    let column = group.metadata().column(leaf).column_descr();
    let is_unsigned = column.sort_order() == SortOrder::UNSIGNED;
    let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
    Ok(match group.get_column_reader(leaf)? {
        ColumnReader::BoolColumnReader(reader) => {
            Typed::boxed(reader, column, |&value| shown(value))
        }
        ColumnReader::Int32ColumnReader(reader) if is_unsigned => {
            Typed::boxed(reader, column, |value| shown(value.cast_unsigned()))
        }
        ColumnReader::Int64ColumnReader(reader) if is_unsigned => {
            Typed::boxed(reader, column, |value| shown(value.cast_unsigned()))
        }
        ColumnReader::Int32ColumnReader(reader) => {
            Typed::boxed(reader, column, |&value| shown(value))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            Typed::boxed(reader, column, |&value| shown(value))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            Typed::boxed(reader, column, |time| shown(time.to_micros()))
        }
        ColumnReader::FloatColumnReader(reader) => {
            Typed::boxed(reader, column, |&value| shown(value))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            Typed::boxed(reader, column, |&value| shown(value))
        }
        ColumnReader::ByteArrayColumnReader(reader) if is_decimal => {
            Typed::boxed(reader, column, |bytes| shown(unscaled(bytes.data())))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) if is_decimal => {
            Typed::boxed(reader, column, |bytes| shown(unscaled(bytes.data())))
        }
        // Old writers do not mark their strings, so only the bytes tell a hash from a text.
        ColumnReader::ByteArrayColumnReader(reader)
            if column.converted_type() == ConvertedType::NONE =>
        {
            Typed::boxed(reader, column, |bytes| match bytes.as_utf8() {
                Ok(_) => bytes.clone(),
                Err(_) => shown(hexadecimal(bytes.data())),
            })
        }
        ColumnReader::ByteArrayColumnReader(reader) => Typed::boxed(reader, column, Cell::clone),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            Typed::boxed(reader, column, |bytes| shown(hexadecimal(bytes.data())))
        }
    })
}

/// Returns a decimal's digits without their point, which compare as the decimals of a column do.
fn unscaled(big_endian: &[u8]) -> String {
    if big_endian.len() > size_of::<i128>() {
        return hexadecimal(big_endian);
    }
    let sign = if big_endian.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
    big_endian.iter().fold(sign, |number: i128, &byte| number << 8 | i128::from(byte)).to_string()
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().fold("0x".into(), |mut digits: String, byte| {
        _ = write!(digits, "{byte:02x}");
        digits
    })
}

struct Slot<'a, V> {
    slot: usize,
    row: usize,
    slot_in_row: usize,
    value: Option<&'a V>,
}

/// Some rows of a column. A list of levels is empty if the column needs none.
struct Slots<V> {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Vec<V>,
}

impl<V> Slots<V> {
    const fn new() -> Self {
        Self { definitions: Vec::new(), repetitions: Vec::new(), values: Vec::new() }
    }

    fn iter(&self, highest_definition: i16) -> impl Iterator<Item = Slot<'_, V>> {
        let (mut values, mut row, mut row_start) = (self.values.iter(), 0, 0);
        (0..self.values.len().max(self.definitions.len())).map(move |slot| {
            if slot > 0 && self.repetitions.get(slot).is_none_or(|&level| level == 0) {
                (row, row_start) = (row + 1, slot);
            }
            let has_value =
                self.definitions.get(slot).is_none_or(|&level| level == highest_definition);
            let value = has_value.then(|| values.next()).flatten();
            Slot { slot, row, slot_in_row: slot - row_start, value }
        })
    }
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    highest_definition: i16,
    highest_repetition: i16,
    to_cell: fn(&T::T) -> Cell,
}

impl<T: DataType> Typed<T> {
    fn boxed(
        reader: ColumnReaderImpl<T>,
        column: &ColumnDescriptor,
        to_cell: fn(&T::T) -> Cell,
    ) -> Box<dyn Column> {
        let (highest_definition, highest_repetition) =
            (column.max_def_level(), column.max_rep_level());
        Box::new(Self { reader, highest_definition, highest_repetition, to_cell })
    }

    fn read(&mut self, rows: usize) -> Result<Slots<T::T>, Problem> {
        let mut slots = Slots::new();
        let Slots { definitions, repetitions, values } = &mut slots;
        self.reader.read_records(rows, Some(definitions), Some(repetitions), values)?;
        let found = slots.iter(self.highest_definition).last().map_or(0, |slot| slot.row + 1);
        require(
            found == rows,
            Problem::Parquet("a column and its row group differ in length".into()),
        )?;
        Ok(slots)
    }
}

impl<T: DataType> Column for Typed<T> {
    fn read_cells(&mut self, rows: usize) -> Result<Vec<Vec<(Cell, usize)>>, Problem> {
        let (mut cells, slots, empty) =
            (vec![Vec::new(); rows], self.read(rows)?, || Cell::from(Vec::new()));
        for Slot { slot, row, slot_in_row, value } in slots.iter(self.highest_definition) {
            // An empty cell shows where a list within another ends.
            if let Some(&level @ 1..) = slots.repetitions.get(slot) {
                cells[row].extend((level..self.highest_repetition).map(|_| (empty(), slot_in_row)));
            }
            cells[row].push((value.map_or_else(empty, self.to_cell), slot_in_row));
        }
        Ok(cells)
    }

    fn copy(
        &mut self,
        is_kept: &[bool],
        cuts: &dyn Fn(usize, usize) -> Option<Vec<usize>>,
        writer: &mut SerializedColumnWriter<'_>,
    ) -> Result<(), Problem> {
        let (all, mut kept) = (self.read(is_kept.len())?, Slots::new());
        for Slot { slot, row, slot_in_row, value } in
            all.iter(self.highest_definition).filter(|slot| is_kept[slot.row])
        {
            kept.definitions.extend(all.definitions.get(slot));
            kept.repetitions.extend(all.repetitions.get(slot));
            let Some(mut value) = value.cloned() else { continue };
            if let Some(cut) = cuts(row, slot_in_row)
                && let Some(string) = (&mut value as &mut dyn Any).downcast_mut::<ByteArray>()
                && string.as_utf8().is_ok()
            {
                let text = string.data();
                *string = lines::without(text, lines::breaks(text), |line| {
                    cut.binary_search(&line).is_ok()
                })
                .into();
            }
            kept.values.push(value);
        }
        if is_kept.contains(&true) {
            let [definitions, repetitions] = [&kept.definitions, &kept.repetitions]
                .map(|levels| (!levels.is_empty()).then_some(&levels[..]));
            writer.typed::<T>().write_batch(&kept.values, definitions, repetitions)?;
        }
        Ok(())
    }
}
