//! All that a store holds at one moment.

use std::fs::File;

use seen_core::parts::PART_SEPARATOR;

use super::index::Index;
use super::manifest::{Manifest, Root, Totals};
use super::mapping::map;
use super::record::{Content, Record};
use super::run::{Bytes, Run, Shelf};
use crate::{Error, FormatError};

/// A file of up to this many bytes is checked whole when it is opened, which takes a millisecond or two.
const CHECKED_WHOLE: u64 = 4 << 20;

pub(super) struct Contents {
    pub mapped: Bytes,
    /// The file has been written up to here.
    pub written: u64,
    /// The records that will follow there.
    pub unwritten: Vec<u8>,
    pub index: Index,
    pub totals: Totals,
}

/// Returns the bit of [`Totals::part_counts`] for a text.
pub(super) fn part_count_bit(text: &str) -> u64 {
    1 << text.split(PART_SEPARATOR).take(63).count()
}

impl Totals {
    pub fn add(&mut self, record: &Record<'_>) {
        self.next_number = record.number + 1;
        self.records += 1;
        self.bytes += record.len();
        self.part_counts |=
            part_count_bit(if let Content::Text(text) = record.content { text } else { "" });
    }
}

impl Contents {
    /// Opens what has been committed to a file.
    pub fn open(file: &File) -> Result<(Self, Root), Error> {
        let (Manifest { totals, runs }, root) = Manifest::read(file)?;
        let mapped = map(file, root.end)?;
        let index = Index::new(
            runs.into_iter().map(|outline| Run { bytes: mapped.clone(), outline }).collect(),
        );
        let contents = Self { mapped, written: root.end, unwritten: Vec::new(), index, totals };
        if root.end <= CHECKED_WHOLE {
            contents.verify()?;
        }
        Ok((contents, root))
    }

    pub fn verify(&self) -> Result<(), FormatError> {
        self.index.runs.iter().try_for_each(Run::verify)?;
        self.records_from(0).try_for_each(|record| record.map(drop))
    }

    /// Returns the bytes from an offset on. There are none if the offset comes from a damaged index.
    #[inline]
    pub fn bytes_at(&self, offset: u64) -> &[u8] {
        match offset.checked_sub(self.written) {
            None => &(*self.mapped).as_ref()[offset as usize..self.written as usize],
            Some(beyond) => self.unwritten.get(beyond as usize..).unwrap_or_default(),
        }
    }

    pub fn record_at(&self, offset: u64) -> Result<Record<'_>, FormatError> {
        Record::read(self.bytes_at(offset))
    }

    /// Returns the records from this number on, in order.
    pub fn records_from(
        &self,
        number: u64,
    ) -> impl Iterator<Item = Result<Record<'_>, FormatError>> {
        self.index
            .find(Shelf::BY_NUMBER, number..=u64::MAX)
            .map(|(_, offset)| self.record_at(offset))
    }

    /// Adds a record that has the next number.
    pub fn add(&mut self, record: &Record<'_>) {
        for (shelf, entry) in record.entries(self.written + self.unwritten.len() as u64) {
            self.index.latest[shelf.0].insert(entry);
        }
        record.write(&mut self.unwritten);
        self.totals.add(record);
    }

    /// Removes the record of `len` bytes at an offset.
    pub fn remove(&mut self, offset: u64, len: u64) {
        self.index.latest[Shelf::REMOVED.0].insert((offset, offset));
        self.totals.records = self.totals.records.saturating_sub(1);
        self.totals.bytes = self.totals.bytes.saturating_sub(len);
    }

    /// Returns how many changes are only in memory.
    pub fn unwritten_changes(&self) -> usize {
        self.index.latest[Shelf::BY_NUMBER.0].len() + self.index.latest[Shelf::REMOVED.0].len()
    }

    /// Returns about how many of the file's bytes a compaction would keep.
    pub fn useful_bytes(&self) -> u64 {
        let indexed: u64 =
            self.index.runs.iter().map(|run| run.shelf(Shelf::BY_NUMBER).len() as u64).sum();
        let index_bytes: u64 = self.index.runs.iter().map(|run| run.outline.len()).sum();
        self.totals
            .bytes
            .saturating_add((index_bytes / indexed.max(1)).saturating_mul(self.totals.records))
    }
}
