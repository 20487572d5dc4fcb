//! Holding records' bytes in memory, which spares a small corpus its second parsing.

use std::io::Write;
use std::ops::Range;

use crate::error::Locate;
use crate::record::Frame;
use crate::{Chunk, Error, RecordWriter};

#[derive(Debug, Default)]
pub(crate) struct Spool {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    inputs: Vec<Spooled>,
}

/// Where one input's records are.
#[derive(Debug)]
struct Spooled {
    name: String,
    frame: Frame,
    records: Range<usize>,
}

impl Spool {
    pub fn size_in_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..]) + size_of_val(&self.inputs[..])
    }

    /// Appends the records of a chunk. A spool takes all chunks of one reading, in order.
    pub fn push(&mut self, &Chunk { name, input, frame, records }: &Chunk<'_>) {
        let start = self.ends.len();
        if input >= self.inputs.len() {
            self.inputs.push(Spooled {
                name: name.into(),
                frame: frame.clone(),
                records: start..start,
            });
        }
        self.inputs[input].frame.footer.clone_from(&frame.footer);
        self.inputs[input].records.end += records.len();
        self.bytes.reserve(records.iter().map(|record| record.raw.len()).sum());
        seen_core::memory::advise_growth(self.bytes.as_ptr(), self.bytes.capacity());
        for record in records {
            self.bytes.extend_from_slice(&record.raw);
            self.ends.push(self.bytes.len());
        }
    }

    /// Gives a writer the records of one input, and whether each is kept.
    pub fn write<E: From<Error>>(
        &self,
        input: usize,
        mut is_kept: impl FnMut() -> Result<bool, E>,
        writer: &mut RecordWriter<impl Write>,
    ) -> Result<(), E> {
        let Spooled { name, frame, records } = &self.inputs[input];
        if records.is_empty() && frame.is_bare() {
            return Ok(());
        }
        writer.enter(input, name, frame)?;
        for record in records.clone() {
            let start = record.checked_sub(1).map_or(0, |before| self.ends[before]);
            writer.record(&self.bytes[start..self.ends[record]], is_kept()?).in_input(name)?;
        }
        Ok(())
    }
}
