//! Holding records on disk until it is known which of them to write.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use crate::error::{Locate, require};
use crate::record::Frame;
use crate::{Chunk, Error, Problem, RecordWriter};

const NAME: &str = "the temporary copy of the input (TMPDIR says where it goes)";
const BUFFER_BYTES: usize = 1 << 18;

/// Holds records in a temporary file. Their positions run from 0 through all inputs.
#[derive(Debug)]
pub struct Spool {
    file: BufWriter<File>,
    len: u64,
    lengths: Vec<usize>,
    inputs: Vec<Spooled>,
    /// Whether all inputs must be alike, because they will be written as one.
    is_one_file: bool,
    /// The position of the first input that had anything in it.
    first_filled: Option<usize>,
}

/// Where one input's records are.
#[derive(Debug)]
struct Spooled {
    name: String,
    frame: Frame,
    offset: u64,
    records: Range<usize>,
}

impl Spooled {
    fn is_empty(&self) -> bool {
        self.records.is_empty() && self.frame.is_bare()
    }
}

impl Spool {
    /// Creates a spool for [`write_kept`](Self::write_kept), which takes only inputs that are alike.
    ///
    /// # Errors
    /// Fails if no temporary file can be made.
    pub fn new() -> Result<Self, Error> {
        let file = BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile().in_input(NAME)?);
        let (len, lengths, inputs, first_filled) = Default::default();
        Ok(Self { file, len, lengths, inputs, is_one_file: true, first_filled })
    }

    /// Creates a spool for [`write_shard`](Self::write_shard), which takes any inputs.
    ///
    /// # Errors
    /// Fails if no temporary file can be made.
    pub fn for_shards() -> Result<Self, Error> {
        Ok(Self { is_one_file: false, ..Self::new()? })
    }

    /// Appends the records of a chunk. A spool takes all chunks of one reading, in order.
    ///
    /// # Errors
    /// Fails if the disk is full, or the chunk's format or header is not that of the ones before.
    pub fn push(
        &mut self,
        &Chunk { name, input, frame, records }: &Chunk<'_>,
    ) -> Result<(), Error> {
        let start = self.lengths.len();
        if input >= self.inputs.len() {
            let (name, frame) = (name.into(), frame.clone());
            self.inputs.push(Spooled { name, frame, offset: self.len, records: start..start });
        }
        let last = self.inputs.len() - 1;
        self.inputs[last].frame.footer.clone_from(&frame.footer);
        self.inputs[last].records.end += records.len();
        if self.is_one_file && !self.inputs[last].is_empty() {
            let first = &self.inputs[*self.first_filled.get_or_insert(last)];
            require(first.frame.is_like(frame), Problem::UnlikeInputs).in_input(name)?;
        }
        for record in records {
            self.file.write_all(&record.raw).in_input(NAME)?;
            self.lengths.push(record.raw.len());
            self.len += record.raw.len() as u64;
        }
        Ok(())
    }

    /// Writes the records of all inputs whose positions are kept, and finishes the writer.
    ///
    /// # Errors
    /// Fails if the temporary file cannot be read, or if the writer fails.
    pub fn write_kept(
        mut self,
        is_kept: impl Fn(usize) -> bool,
        writer: RecordWriter<impl Write>,
    ) -> Result<(), Error> {
        self.file.flush().in_input(NAME)?;
        self.replay(0..self.inputs.len(), &is_kept, writer)
    }

    /// Writes the kept records of one [input](Chunk::input), compressed as that input was.
    ///
    /// # Errors
    /// Fails if the temporary file cannot be read, or if the output fails.
    ///
    /// # Panics
    /// Panics if the spool has had no chunk of that input.
    pub fn write_shard(
        &mut self,
        input: usize,
        is_kept: impl Fn(usize) -> bool,
        output: &mut dyn Write,
    ) -> Result<(), Error> {
        self.file.flush().in_input(NAME)?;
        let write = |output: &mut dyn Write| {
            let buffered = BufWriter::with_capacity(BUFFER_BYTES, output);
            self.replay(input..input + 1, &is_kept, RecordWriter::new(buffered))
        };
        let Spooled { name, frame, .. } = &self.inputs[input];
        match frame.storage.compression {
            Some(compression) => {
                compression.pack(output, write).map_err(Problem::Output).in_input(name)?
            }
            None => write(output),
        }
    }

    fn replay(
        &self,
        inputs: Range<usize>,
        is_kept: &dyn Fn(usize) -> bool,
        mut writer: RecordWriter<impl Write>,
    ) -> Result<(), Error> {
        let (mut file, mut raw) =
            (BufReader::with_capacity(BUFFER_BYTES, self.file.get_ref()), Vec::new());
        for position in inputs.filter(|&position| !self.inputs[position].is_empty()) {
            let Spooled { name, frame, offset, records } = &self.inputs[position];
            writer.enter(position, name, frame)?;
            file.seek(SeekFrom::Start(*offset)).in_input(NAME)?;
            for record in records.clone() {
                raw.resize(self.lengths[record], 0);
                file.read_exact(&mut raw).in_input(NAME)?;
                writer.record(&raw, is_kept(record)).in_input(name)?;
            }
        }
        writer.finish()
    }
}
