//! Copying a categorical column of pandas with its dictionary.
//!
//! pandas takes the categories and their order from the dictionary page. The library's writer would
//! build a new one from the kept rows, and so turn `low < high` into `high < low`.

use std::collections::HashMap;

use bytes::Bytes;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::reader::get_typed_column_reader;
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::ByteArrayType;
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData};
use parquet::file::reader::RowGroupReader;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use serde_json::Value;

use crate::Problem;

/// Returns the leaves that the metadata of pandas calls categorical, if they hold strings.
pub(super) fn categorical_leaves(file: &FileMetaData) -> Vec<usize> {
    let pandas =
        file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
    let pandas: Value = pandas
        .and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok())
        .unwrap_or_default();
    let columns = pandas["columns"].as_array().map_or(&[][..], Vec::as_slice);
    let is_categorical = |&leaf: &usize| {
        let leaf = file.schema_descr().column(leaf);
        let is_its_own = |column: &Value| {
            column["field_name"] == leaf.name() && column["pandas_type"] == "categorical"
        };
        let is_plain = leaf.path().parts().len() == 1
            && (leaf.max_def_level(), leaf.max_rep_level()) == (1, 0);
        is_plain && leaf.physical_type() == Type::BYTE_ARRAY && columns.iter().any(is_its_own)
    };
    (0..file.schema_descr().num_columns()).filter(is_categorical).collect()
}

/// Returns the kept rows as a column chunk, unless the dictionary does not have all their values.
pub(super) fn copy(
    group: &dyn RowGroupReader,
    leaf: usize,
    is_kept: &[bool],
) -> Result<Option<(Bytes, ColumnCloseResult)>, Problem> {
    let first_page = group.get_column_page_reader(leaf)?.get_next_page()?;
    let Some(dictionary @ Page::DictionaryPage { .. }) = first_page else { return Ok(None) };
    let indices: HashMap<&[u8], u32> = plain_strings(dictionary.buffer()).zip(0..).collect();

    let (mut definitions, mut values) = (Vec::new(), Vec::new());
    let mut reader = get_typed_column_reader::<ByteArrayType>(group.get_column_reader(leaf)?);
    reader.read_records(is_kept.len(), Some(&mut definitions), None, &mut values)?;
    let mut values = values.iter();
    let rows = definitions.iter().map(|&level| (level == 1).then(|| values.next()).flatten());
    let kept =
        Vec::from_iter(rows.zip(is_kept).filter_map(|(value, &is_kept)| is_kept.then_some(value)));
    let kept_indices = kept.iter().flatten().map(|value| indices.get(value.data()).copied());
    let Some(kept_indices) = kept_indices.collect::<Option<Vec<_>>>() else { return Ok(None) };

    // A data page has the length of its definition levels, those, the indices' width, and the indices.
    let levels =
        bit_packed(&Vec::from_iter(kept.iter().map(|value| u32::from(value.is_some()))), 1);
    let width = dictionary.num_values().max(1).ilog2() as u8 + 1;
    let levels_len = (levels.len() as u32).to_le_bytes();
    let data = Page::DataPage {
        buf: [&levels_len[..], &levels, &[width], &bit_packed(&kept_indices, width)]
            .concat()
            .into(),
        num_values: kept.len() as u32,
        encoding: Encoding::RLE_DICTIONARY,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let column = group.metadata().column(leaf);
    chunk_of([dictionary.clone(), data], column, kept.len()).map(Some)
}

/// Returns the strings of a page in which each follows its length.
fn plain_strings(mut page: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = u32::from_le_bytes(*page.split_off(..4)?.as_array()?);
        page.split_off(..len as usize)
    })
}

/// Packs values of `width` bits in the runs of Parquet's hybrid encoding, lowest bit first.
fn bit_packed(values: &[u32], width: u8) -> Vec<u8> {
    /// A run has groups of eight values. With this many at most, its header is one byte.
    const MOST_GROUPS: usize = 63;
    let (mut bytes, width) = (Vec::new(), usize::from(width));
    for run in values.chunks(8 * MOST_GROUPS) {
        let (groups, start) = (run.len().div_ceil(8), bytes.len() + 1);
        bytes.push((groups as u8) << 1 | 1);
        bytes.resize(start + groups * width, 0);
        for bit in 0..run.len() * width {
            bytes[start + bit / 8] |= ((run[bit / width] >> (bit % width) & 1) as u8) << (bit % 8);
        }
    }
    bytes
}

/// Returns an uncompressed column chunk of a dictionary page and a data page.
fn chunk_of(
    pages: [Page; 2],
    like: &ColumnChunkMetaData,
    rows: usize,
) -> Result<(Bytes, ColumnCloseResult), Problem> {
    let (mut chunk, mut last_offset) = (TrackedWrite::new(Vec::new()), 0);
    for page in pages {
        let len = page.buffer().len();
        last_offset = SerializedPageWriter::new(&mut chunk)
            .write_page(CompressedPage::new(page, len))?
            .offset;
    }
    let bytes = Bytes::from(chunk.into_inner()?);
    let metadata = ColumnChunkMetaData::builder(like.column_descr_ptr())
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
        .set_num_values(rows as i64)
        .set_total_compressed_size(bytes.len() as i64)
        .set_total_uncompressed_size(bytes.len() as i64)
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(last_offset as i64)
        .build()?;
    let (bytes_written, rows_written) = (bytes.len() as u64, rows as u64);
    let closed = ColumnCloseResult {
        bytes_written,
        rows_written,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok((bytes, closed))
}
