//! CSV and TSV: an optional title, a header, and a record in each row.

use std::borrow::Cow;
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use super::fields::find_field;
use super::rows::Rows;
use super::sink::{Fields, Sink};
use crate::error::{Locate, require};
use crate::source::Source;
use crate::{Encoding, Error, Format, Problem, RecordReader};

/// The header is sought in this many bytes when the separator is chosen.
const SAMPLE_BYTES: u64 = 1 << 16;

pub(super) fn read<E: From<Error>>(
    reader: &RecordReader,
    path: &Path,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let (Source { mut bytes, encoding, .. }, name) = (sink.open(path)?, sink.name.clone());
    for line in 1..=reader.title_lines {
        let mut limited = bytes.by_ref().take(reader.max_record_bytes);
        let len = limited.read_until(b'\n', &mut sink.frame.header).at_line(&name, line)?;
        require(len > 0, Problem::EndsInTitle).in_input(&name)?;
    }
    let mut sample = Vec::new();
    bytes.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample).in_input(&name)?;
    let separator = choose_separator(reader, sink.frame.format, encoding, &sample);

    let mut rows = Rows::new(Cursor::new(sample).chain(bytes), separator, reader);
    if !rows.advance().at_line(&name, rows.line)? {
        return Ok(());
    }
    let names = decode_fields(reader, encoding, &rows).at_line(&name, rows.line)?;
    let column_of = |field| find_field(&names, field, true).at_line(&name, rows.line);
    let text_column = column_of(reader.text_field())?;
    let id_column = reader.id_field.as_deref().map(column_of).transpose()?;
    sink.frame.header.extend(&rows.raw);

    while rows.advance().at_line(&name, rows.line)? {
        let (found, expected) = (rows.fields().len(), names.len());
        require(found == expected, Problem::RowWidth { found, expected })
            .at_line(&name, rows.line)?;
        let field = |column| {
            let bytes = rows.fields().nth(column).unwrap_or_default();
            reader.decode(encoding, bytes).map(Cow::into_owned).at_line(&name, rows.line)
        };
        let fields = Fields { id: id_column.map(field).transpose()?, text: field(text_column)? };
        sink.push(fields, rows.line, &rows.raw)?;
    }
    Ok(())
}

/// Returns the separator that shows the text's column in the header, and then the most columns.
fn choose_separator(
    reader: &RecordReader,
    format: Format,
    encoding: Encoding,
    sample: &[u8],
) -> u8 {
    let merit = |&separator: &u8| {
        let mut rows = Rows::new(sample, separator, reader);
        let names =
            rows.advance().and_then(|_| decode_fields(reader, encoding, &rows)).unwrap_or_default();
        (find_field(&names, reader.text_field(), true).is_ok(), names.len())
    };
    // Among equals, the last wins.
    let separators = if format == Format::Tsv { b";,\t" } else { b"\t;," };
    separators.iter().copied().max_by_key(merit).expect("there are three")
}

fn decode_fields(
    reader: &RecordReader,
    encoding: Encoding,
    rows: &Rows<impl BufRead>,
) -> Result<Vec<String>, Problem> {
    rows.fields().map(|field| reader.decode(encoding, field).map(Cow::into_owned)).collect()
}
