//! Gathering one input's records into chunks.

use std::borrow::Cow;

use seen_core::parallel;

use super::fields::Fields;
use crate::error::{Place, require};
use crate::record::Frame;
use crate::source::lines::Lines;
use crate::source::{self, Lookahead};
use crate::{Error, Format, Input, Problem, Record, RecordReader};

/// Records are handed on when they have this many bytes, which is enough to share among threads.
const CHUNK_BYTES: usize = 2 << 20;

/// A chunk of this many records has mostly short ones.
const LEAST_SHORT_RECORDS: usize = 1 << 10;

fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.trim_suffix('\r'))
}

/// What has been read so far, in all inputs.
#[derive(Default)]
pub(crate) struct Tally {
    /// The number of inputs that have been read to their end.
    pub inputs: usize,
    pub records: u64,
    pub bad_records: u64,
    pub first_bad: Option<Error>,
}

impl Tally {
    /// Starts to count in the middle, after this many inputs.
    pub fn after(inputs: usize) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// Returns how many records were bad, unless all were.
    pub fn finish(self) -> Result<u64, Error> {
        match self.first_bad {
            Some(error) if self.bad_records == self.records => Err(error),
            _ => Ok(self.bad_records),
        }
    }

    /// Counts a record as bad if the reader skips such records, and otherwise returns its error.
    fn forgive(&mut self, error: Error, reader: &RecordReader) -> Result<(), Error> {
        if !reader.skip_bad {
            return Err(error);
        }
        self.bad_records += 1;
        self.first_bad.get_or_insert(error);
        Ok(())
    }
}

/// Takes some records and their frame. It may swap them for others, which are then dropped.
pub(super) type Visit<'a, E> = dyn FnMut(&Frame, &mut Vec<Record>) -> Result<(), E> + 'a;

/// Takes one input's records, numbers them, and hands them on in chunks.
pub(super) struct Sink<'a, E> {
    pub name: String,
    pub frame: Frame,
    in_folder: bool,
    reader: &'a RecordReader,
    records: Vec<Record>,
    /// Short records of an earlier chunk. One is dropped for each that is made, since an allocator is
    /// several times quicker when it can hand out what it has just got back.
    stale: Vec<Record>,
    bytes: usize,
    tally: &'a mut Tally,
    visit: &'a mut Visit<'a, E>,
}

impl<'a, E: From<Error>> Sink<'a, E> {
    pub fn new(
        reader: &'a RecordReader,
        input: &Input,
        tally: &'a mut Tally,
        visit: &'a mut Visit<'a, E>,
    ) -> Self {
        let (name, frame) = (source::name_of(&input.path), Frame::new(input.format));
        let in_folder = input.in_folder;
        Self {
            name,
            frame,
            in_folder,
            reader,
            records: Vec::new(),
            stale: Vec::new(),
            bytes: 0,
            tally,
            visit,
        }
    }

    /// Reads an input that has at most one record on each line. `parse` gets a line and its number.
    pub fn read_by_line(
        &mut self,
        stream: Lookahead,
        parse: impl Fn(&str, u64) -> Result<Option<Fields>, Problem>,
    ) -> Result<(), E> {
        let (reader, encoding) = (self.reader, self.frame.storage.encoding);
        let lines = Lines { encoding, terminator: b'\n', limit: reader.max_record_bytes };
        lines.read(stream, &self.name.clone(), |first_number, lines| {
            for (number, line) in (first_number..).zip(lines) {
                let fields = reader
                    .decode(encoding, line)
                    .and_then(|text| parse(without_ending(&text), number));
                if let Some(fields) = fields.transpose() {
                    self.push(fields, number, line)?;
                }
            }
            self.before_waiting()
        })
    }

    /// Says where in this input a problem was met.
    pub fn locate(&self, problem: Problem, line: u64) -> Error {
        let has_lines = !matches!(self.frame.format, Format::Json | Format::Parquet);
        let place = if has_lines { Place::Line(line) } else { Place::Record(line) };
        Error::new(problem, &self.name, Some(place)).in_folder_if(self.in_folder)
    }

    /// Takes a record or what is wrong with it, the line that it starts on, and its bytes.
    pub fn push(
        &mut self,
        fields: Result<Fields, Problem>,
        line: u64,
        raw: &[u8],
    ) -> Result<(), E> {
        match fields.and_then(|fields| self.check(&fields, raw).map(|()| fields)) {
            Ok(fields) => self.append(fields, false, line, raw),
            Err(problem) => {
                let place = format!("{}:{line}", self.name);
                self.push_bad(self.locate(problem, line), place, line, raw)
            }
        }
    }

    /// Takes a record that cannot be read. It is called `place`, unless records are numbered.
    pub fn push_bad(
        &mut self,
        error: Error,
        place: String,
        line: u64,
        raw: &[u8],
    ) -> Result<(), E> {
        self.tally.forgive(error, self.reader)?;
        let has_ids = self.reader.id_field.is_some() || self.frame.format == Format::Files;
        self.append(Fields { id: has_ids.then_some(place), ..Fields::default() }, true, line, raw)
    }

    fn check(&self, fields: &Fields, raw: &[u8]) -> Result<(), Problem> {
        require(fields.id.as_ref().is_none_or(|id| !id.is_empty()), Problem::EmptyId)?;
        // The invalid bytes may be few for the record, and yet be most of its text.
        let encoding = self.frame.storage.encoding;
        match self.reader.lossy && encoding.decode(raw).1 {
            true => self.reader.check_damaged(encoding, &fields.text),
            false => Ok(()),
        }
    }

    fn append(&mut self, fields: Fields, is_bad: bool, line: u64, raw: &[u8]) -> Result<(), E> {
        let Fields { id, text, rank, origins } = fields;
        self.stale.pop();
        self.tally.records += 1;
        self.bytes += size_of::<Record>() + raw.len().max(text.len());
        let is_numbered = id.is_none();
        let id = id.unwrap_or_else(|| self.tally.records.to_string());
        self.records.push(Record {
            id,
            is_numbered,
            line,
            text,
            rank,
            is_bad,
            raw: raw.into(),
            origins,
        });
        if self.bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    /// Says that the next record may be long in coming.
    pub fn before_waiting(&mut self) -> Result<(), E> {
        if self.reader.is_live && !self.records.is_empty() { self.flush() } else { Ok(()) }
    }

    /// Hands on the records that have gathered.
    pub fn flush(&mut self) -> Result<(), E> {
        if self.reader.strip_html {
            self.strip_html()?;
        }
        (self.visit)(&self.frame, &mut self.records)?;
        if self.records.len() >= LEAST_SHORT_RECORDS {
            std::mem::swap(&mut self.records, &mut self.stale);
        }
        self.records.clear();
        self.bytes = 0;
        Ok(())
    }

    fn strip_html(&mut self) -> Result<(), Error> {
        let reader = self.reader;
        let clean = |(): &mut (), record: &Record| reader.clean(&record.text).map(Cow::into_owned);
        for (position, text) in parallel::map(&self.records, || (), clean).into_iter().enumerate() {
            self.records[position].is_bad |= text.is_err();
            self.records[position].text = text.or_else(|problem| {
                let Record { id, line, .. } = &self.records[position];
                let error = match self.frame.format {
                    Format::Files => Error::new(problem, id, None),
                    _ => self.locate(problem, *line),
                };
                self.tally.forgive(error, reader).map(|()| String::new())
            })?;
        }
        Ok(())
    }
}
