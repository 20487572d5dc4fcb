//! Writing records back as they came.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};

use crate::error::{Locate, require};
use crate::record::Frame;
use crate::source::Storage;
use crate::{Chunk, Error, Problem};

const NAME: &str = "the temporary copy of the input (TMPDIR says where it goes)";
const BUFFER_BYTES: usize = 1 << 18;

/// Holds records in a temporary file until it is known which of them to write.
#[derive(Debug)]
pub struct Spool {
    file: BufWriter<File>,
    lengths: Vec<usize>,
    /// The frame of the first input that had anything in it, which the output gets.
    frame: Option<Frame>,
}

impl Spool {
    /// Creates an empty spool.
    ///
    /// # Errors
    /// Fails if no temporary file can be made.
    pub fn new() -> Result<Self, Error> {
        let file = BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile().in_input(NAME)?);
        Ok(Self { file, lengths: Vec::new(), frame: None })
    }

    /// Appends the records of a chunk.
    ///
    /// # Errors
    /// Fails if the disk is full, or the chunk's format or header is not that of the ones before.
    pub fn push(&mut self, Chunk { name, frame, records }: &Chunk<'_>) -> Result<(), Error> {
        if records.is_empty() && frame.header.is_empty() {
            return Ok(());
        }
        let first = self.frame.get_or_insert_with(|| (*frame).clone());
        let has_same_header = first.header.trim_ascii_end() == frame.header.trim_ascii_end();
        require(first.format == frame.format && has_same_header, Problem::UnlikeInputs)
            .in_input(name)?;
        for record in *records {
            self.file.write_all(&record.raw).in_input(NAME)?;
            self.lengths.push(record.raw.len());
        }
        Ok(())
    }

    /// Leaves out any byte-order mark from what will be written, and turns UTF-16 into UTF-8.
    pub fn forget_storage(&mut self) {
        if let Some(frame) = &mut self.frame {
            frame.storage = Storage::default();
        }
    }

    /// Gives `write` any header and then the records at the positions that are kept, byte for byte.
    ///
    /// # Errors
    /// Fails if the temporary file cannot be read, or if `write` fails.
    pub fn write_kept<E: From<Error>>(
        self,
        is_kept: impl Fn(usize) -> bool,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(Frame { storage, header, .. }) = self.frame else { return Ok(()) };
        let mut file = self.file.into_inner().map_err(|error| error.into_error()).in_input(NAME)?;
        file.rewind().in_input(NAME)?;
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file);

        if storage.has_byte_order_mark {
            write(&storage.restore("\u{feff}".as_bytes()))?;
        }
        let mut line_is_open = false;
        let mut write_lines = |bytes: &[u8]| {
            // An input's last line may lack its ending.
            if line_is_open {
                write(&storage.restore(b"\n"))?;
            }
            line_is_open = bytes.last().is_some_and(|last| !b"\r\n".contains(last));
            write(&storage.restore(bytes))
        };
        write_lines(&header)?;
        let mut record = Vec::new();
        for (position, &len) in self.lengths.iter().enumerate() {
            record.resize(len, 0);
            file.read_exact(&mut record).in_input(NAME)?;
            if is_kept(position) {
                write_lines(&record)?;
            }
        }
        Ok(())
    }
}
