//! Reading the same inputs several times, and at last writing the records that are kept.

use std::hash::{BuildHasher, Hasher};
use std::io::Write;
use std::time::SystemTime;

use foldhash::quality::FixedState;

use crate::error::{Locate, require};
use crate::formats::Tally;
use crate::output::{ShardWriter, Spool, write_shard};
use crate::record::Frame;
use crate::source::{self, Compression, StreamCopy};
use crate::{Chunk, Error, Format, Input, Problem, RecordReader, RecordWriter};

/// What a [`Replay`] will write in the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// It writes no records.
    Nothing,
    /// It writes all inputs as one file, so they must have one format and one header.
    OneFile,
    /// It writes a file for each input.
    Shards,
}

/// Some inputs that can be read again and again, in bounded memory.
///
/// Files are opened anew each time, and one that has changed is an error. Only what comes from a pipe is
/// copied, to a temporary file once it outgrows the memory.
#[derive(Debug)]
pub struct Replay {
    inputs: Vec<Replayed>,
    writing: Writing,
    has_been_read: bool,
    /// The records' bytes, for as long as they fit.
    spool: Option<Spool>,
    most_spooled: usize,
}

#[derive(Debug)]
struct Replayed {
    input: Input,
    reader: RecordReader,
    stamp: Option<(u64, Option<SystemTime>)>,
    compression: Option<Compression>,
    /// A checksum of each chunk, so that no record which has changed is ever handed on.
    checksums: Vec<u64>,
}

fn is_stream(input: &Input) -> bool {
    source::is_standard_input(&input.path) || !input.path.is_file() && !input.path.is_dir()
}

/// Returns a file's length and the time of its last change.
fn stamp_of(input: &Input) -> Option<(u64, Option<SystemTime>)> {
    let file = input.path.metadata().ok().filter(|file| file.is_file() && !is_stream(input))?;
    Some((file.len(), file.modified().ok()))
}

fn checksum(chunk: &Chunk<'_>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    // In these formats, a record's bytes do not hold its text.
    let with_texts = matches!(chunk.format(), Format::Files | Format::Parquet);
    hasher.write(&chunk.frame.header);
    for record in chunk.records {
        hasher.write(&record.raw);
        hasher.write(if with_texts { record.text.as_bytes() } else { &[] });
    }
    hasher.finish()
}

impl Replay {
    /// Prepares to read what [`RecordReader::inputs`] returned, with about `memory` bytes to spare work.
    pub fn new(reader: &RecordReader, inputs: &[Input], writing: Writing, memory: usize) -> Self {
        let for_each_stream =
            memory / 2 / inputs.iter().filter(|input| is_stream(input)).count().max(1);
        let replayed = |input: &Input| {
            let copy = is_stream(input).then(|| StreamCopy::new(for_each_stream));
            let reader = RecordReader { copy, is_live: false, ..reader.clone() };
            Replayed {
                input: input.clone(),
                reader,
                stamp: None,
                compression: None,
                checksums: Vec::new(),
            }
        };
        let spool = (writing != Writing::Nothing).then(Spool::default);
        Self {
            inputs: inputs.iter().map(replayed).collect(),
            writing,
            has_been_read: false,
            spool,
            most_spooled: memory / 2,
        }
    }

    /// Returns the bytes that one reading takes from the inputs, if they are all files.
    pub fn size_in_bytes(&self) -> Option<u64> {
        self.inputs.iter().map(|replayed| Some(stamp_of(&replayed.input)?.0)).sum()
    }

    /// Does what [`RecordReader::read`] does, with the same records each time.
    ///
    /// # Errors
    /// Fails where that does, if an input has changed, or if inputs that will be one file are not alike.
    pub fn read<E: From<Error>>(
        &mut self,
        mut visit: impl FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<u64, E> {
        let mut tally = Tally::default();
        if std::mem::replace(&mut self.has_been_read, true) {
            self.check_stamps()?;
            self.inputs.iter().try_for_each(|input| input.read_again(&mut tally, &mut visit))?;
            return Ok(tally.finish()?);
        }
        let mut first_filled: Option<Frame> = None;
        for Replayed { input, reader, stamp, compression, checksums } in &mut self.inputs {
            *stamp = stamp_of(input);
            reader.read_one(input, &mut tally, &mut |chunk| {
                if self.writing == Writing::OneFile
                    && !(chunk.records.is_empty() && chunk.frame.is_bare())
                {
                    let first = first_filled.get_or_insert_with(|| chunk.frame.clone());
                    require(first.is_like(chunk.frame), Problem::UnlikeInputs)
                        .in_input(chunk.name)?;
                }
                *compression = chunk.frame.storage.compression;
                checksums.push(checksum(&chunk));
                self.spool.iter_mut().for_each(|spool| spool.push(&chunk));
                self.spool.take_if(|spool| spool.size_in_bytes() > self.most_spooled);
                visit(chunk)
            })?;
        }
        Ok(tally.finish()?)
    }

    /// Finds most changes before anything is handed on.
    fn check_stamps(&self) -> Result<(), Error> {
        self.inputs.iter().try_for_each(Replayed::check_stamp)
    }

    /// Writes the kept records of all inputs, and finishes the writer. `is_kept` answers for each record
    /// in turn.
    ///
    /// # Errors
    /// Fails if an input has changed since it was [read](Self::read), or if `is_kept` or the writer fails.
    pub fn write_kept<E: From<Error>>(
        &self,
        mut is_kept: impl FnMut() -> Result<bool, E>,
        mut writer: RecordWriter<impl Write>,
    ) -> Result<(), E> {
        self.check_stamps()?;
        (0..self.inputs.len())
            .try_for_each(|input| self.write_input(input, &mut is_kept, &mut writer))?;
        Ok(writer.finish()?)
    }

    /// Writes the kept records of one [input](Chunk::input), compressed as that input was.
    ///
    /// # Errors
    /// Fails where [`write_kept`](Self::write_kept) does.
    ///
    /// # Panics
    /// Panics if there is no such input.
    pub fn write_shard<E: From<Error>>(
        &self,
        input: usize,
        mut is_kept: impl FnMut() -> Result<bool, E>,
        output: &mut dyn Write,
    ) -> Result<(), E> {
        let replayed = &self.inputs[input];
        replayed.check_stamp()?;
        let write = |writer: &mut ShardWriter<'_>| self.write_input(input, &mut is_kept, writer);
        write_shard(&replayed.name(), replayed.compression, output, write)
    }

    fn write_input<E: From<Error>>(
        &self,
        input: usize,
        mut is_kept: impl FnMut() -> Result<bool, E>,
        writer: &mut RecordWriter<impl Write>,
    ) -> Result<(), E> {
        if let Some(spool) = &self.spool {
            return spool.write(input, is_kept, writer);
        }
        self.inputs[input].read_again(&mut Tally::after(input), &mut |chunk| {
            let kept = chunk.records.iter().map(|_| is_kept()).collect::<Result<Vec<_>, _>>()?;
            Ok(writer.write(&chunk, |position| kept[position])?)
        })
    }
}

impl Replayed {
    fn name(&self) -> String {
        source::name_of(&self.input.path)
    }

    fn check_stamp(&self) -> Result<(), Error> {
        require(stamp_of(&self.input) == self.stamp, Problem::Changed).in_input(&self.name())
    }

    fn read_again<E: From<Error>>(
        &self,
        tally: &mut Tally,
        visit: &mut dyn FnMut(Chunk<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut checksums = self.checksums.iter();
        self.reader.read_one(&self.input, tally, &mut |chunk| {
            require(checksums.next() == Some(&checksum(&chunk)), Problem::Changed)
                .in_input(chunk.name)?;
            visit(chunk)
        })?;
        Ok(require(checksums.next().is_none(), Problem::Changed).in_input(&self.name())?)
    }
}
