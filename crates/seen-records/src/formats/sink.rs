//! Gathering one input's records into chunks.

use std::path::Path;

use seen_core::parallel;

use crate::error::{Locate, require};
use crate::record::Frame;
use crate::source::{self, Source, Storage};
use crate::{Chunk, Error, Format, Problem, Record, RecordReader, html, lines};

/// Records are handed on when they have this many bytes, which is enough to share among threads.
const CHUNK_BYTES: usize = 2 << 20;

/// What a format finds in a record.
pub(super) struct Fields {
    pub id: Option<String>,
    pub text: String,
}

/// Takes one input's records, numbers them, and hands them on in chunks.
pub(super) struct Sink<'a, E> {
    pub name: String,
    pub frame: Frame,
    reader: &'a RecordReader,
    records: Vec<Record>,
    bytes: usize,
    /// The number of records so far, in this input and those before it.
    records_so_far: &'a mut u64,
    visit: &'a mut dyn FnMut(Chunk<'_>) -> Result<(), E>,
}

impl<'a, E: From<Error>> Sink<'a, E> {
    pub fn new(
        reader: &'a RecordReader,
        path: &Path,
        format: Format,
        records_so_far: &'a mut u64,
        visit: &'a mut dyn FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Self {
        let frame = Frame { format, storage: Storage::default(), header: Vec::new() };
        Self {
            name: source::name_of(path),
            frame,
            reader,
            records: Vec::new(),
            bytes: 0,
            records_so_far,
            visit,
        }
    }

    /// Opens the input, and notes how it is stored.
    pub fn open(&mut self, path: &Path) -> Result<Source, Error> {
        let source = Source::open(path, self.reader.encoding, &self.reader.bytes_read)
            .in_input(&self.name)?;
        self.frame.storage = source.storage;
        Ok(source)
    }

    /// Reads an input that has at most one record on each line. `parse` gets a line and its number.
    pub fn read_by_line(
        &mut self,
        path: &Path,
        parse: impl Fn(&str, u64) -> Result<Option<Fields>, Problem>,
    ) -> Result<(), E> {
        let (source, name, reader) = (self.open(path)?, self.name.clone(), self.reader);
        lines::read(source.bytes, &name, b'\n', reader.max_record_bytes, |first_number, lines| {
            for (number, line) in (first_number..).zip(lines) {
                let text = reader.decode(source.encoding, lines::content(line, b'\n'));
                if let Some(fields) =
                    text.and_then(|text| parse(&text, number)).at_line(&name, number)?
                {
                    self.push(fields, number, line)?;
                }
            }
            Ok(())
        })
    }

    /// Takes a record, with the line that it starts on and the bytes that it came from.
    pub fn push(&mut self, Fields { id, text }: Fields, line: u64, raw: &[u8]) -> Result<(), E> {
        require(id.as_ref().is_none_or(|id| !id.is_empty()), Problem::EmptyId)
            .at_line(&self.name, line)?;
        *self.records_so_far += 1;
        self.bytes += size_of::<Record>() + raw.len().max(text.len());
        self.records.push(Record {
            line: id.is_none().then_some(line),
            id: id.unwrap_or_else(|| self.records_so_far.to_string()),
            text,
            raw: raw.into(),
        });
        if self.bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    /// Hands on the records that have gathered.
    pub fn flush(&mut self) -> Result<(), E> {
        if self.reader.strip_html {
            let texts = parallel::map(&self.records, || (), |(), record| html::strip(&record.text));
            self.records.iter_mut().zip(texts).for_each(|(record, text)| record.text = text);
        }
        (self.visit)(Chunk { name: &self.name, frame: &self.frame, records: &self.records })?;
        self.records.clear();
        self.bytes = 0;
        Ok(())
    }
}
