//! Adding many records at once, without judging them and in bounded memory.

use std::fs::File;
use std::io::{BufWriter, Write};

use super::manifest::Totals;
use super::mapping::map;
use super::record::Record;
use super::run::{Entry, Outline, Run, Shelf};
use super::writer::{Shared, Writer};
use crate::Error;
use crate::large::Workshop;

/// A record's entries take this many bytes while they are sorted, at most.
const SORTING_BYTES: usize = 1500;
/// More records than this sort more slowly.
const MOST_SORTED: usize = 1 << 18;

/// Writes records straight to the store's file. Their entries wait in scratch, to be merged only once.
pub(super) struct Loader<'a> {
    writer: &'a Writer,
    shared: &'a Shared,
    workshop: &'a Workshop,
    stream: BufWriter<&'a File>,
    end: u64,
    pub totals: Totals,
    bytes: Vec<u8>,
    shelves: Vec<Vec<Entry>>,
    spilled: Option<(File, Vec<Outline>)>,
}

impl<'a> Loader<'a> {
    pub fn new(
        writer: &'a Writer,
        shared: &'a Shared,
        workshop: &'a Workshop,
    ) -> Result<Self, Error> {
        writer.flush(shared)?;
        let contents = shared.read();
        let (end, totals, shelves) =
            (contents.written, contents.totals, vec![Vec::new(); Shelf::COUNT]);
        Ok(Self {
            writer,
            shared,
            workshop,
            stream: writer.stream_at(end)?,
            end,
            totals,
            bytes: Vec::new(),
            shelves,
            spilled: None,
        })
    }

    /// Adds a record whose number is above all before.
    pub fn push(&mut self, record: &Record<'_>) -> Result<(), Error> {
        if self.shelves[Shelf::BY_NUMBER.0].len()
            >= MOST_SORTED.min(self.workshop.memory / 2 / SORTING_BYTES)
        {
            self.spill().map_err(|error| self.workshop.blame(error))?;
        }
        record.entries(self.end).for_each(|(shelf, entry)| self.shelves[shelf.0].push(entry));
        self.bytes.clear();
        record.write(&mut self.bytes);
        self.stream.write_all(&self.bytes)?;
        self.end += record.len();
        self.totals.add(record);
        Ok(())
    }

    fn spill(&mut self) -> std::io::Result<()> {
        let (file, outlines) = match &mut self.spilled {
            Some(spilled) => spilled,
            none => none.insert((self.workshop.scratch.new_file()?, Vec::new())),
        };
        let (run, start) = (Run::build(&self.shelves), outlines.iter().map(Outline::len).sum());
        self.shelves.iter_mut().for_each(Vec::clear);
        outlines.push(Outline { start, ..run.outline });
        file.write_all(run.as_bytes())
    }

    /// Shows the records to readers. Without this, the store is as it was.
    pub fn finish(mut self) -> Result<(), Error> {
        if self.totals.next_number == self.shared.read().totals.next_number {
            return Ok(());
        }
        self.stream.flush()?;
        let mut runs = vec![Run::build(&self.shelves)];
        if let Some((file, outlines)) = &self.spilled {
            let bytes = map(file, outlines.iter().map(Outline::len).sum())?;
            runs.extend(outlines.iter().map(|&outline| Run { bytes: bytes.clone(), outline }));
        }
        self.writer.append_index(self.shared, runs, self.end, self.totals)
    }
}
