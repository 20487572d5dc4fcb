//! Appending to a store's file, and committing.
//!
//! The writer shares the contents with readers. It does its slow work under their read lock, and takes
//! the write lock only to put the result in place.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use positioned_io::WriteAt;

use super::contents::Contents;
use super::index::Index;
use super::manifest::{DATA_START, Header, Manifest, ROOT_OFFSETS, Root, Totals};
use super::mapping::map;
use super::run::{self, Bytes, Run};
use crate::Error;

/// A run is merged with the later ones unless it is more than this many times as large as they are.
const RUN_RATIO: u64 = 4;

/// The contents, as the writer and the readers share them.
pub(super) struct Shared(pub RwLock<Contents>);

impl Shared {
    pub fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Writer {
    pub file: File,
    committed: Root,
    /// The latest manifest that has been written, which may be that of the commit.
    prepared: Root,
    /// This is true after a commit that failed, so that the next one writes the roots again.
    is_in_doubt: bool,
}

impl Writer {
    /// Takes over a file that is locked, or that no other process knows.
    pub fn open(file: File) -> Result<(Self, Contents), Error> {
        let (contents, root) = Contents::open(&file)?;
        Ok((Self { file, committed: root, prepared: root, is_in_doubt: false }, contents))
    }

    /// Makes a store without records of an empty file.
    pub fn create(mut file: File) -> Result<(Self, Contents), Error> {
        let manifest = Manifest { totals: Totals::default(), runs: Vec::new() }.to_bytes();
        let root = Root { start: DATA_START, end: DATA_START + manifest.len() as u64 };
        file.write_all(&[Header::bytes(), manifest].concat())?;
        ROOT_OFFSETS
            .into_iter()
            .try_for_each(|offset| file.write_all_at(offset, &root.to_bytes()))?;
        Self::open(file)
    }

    /// Returns a stream that writes from this offset on.
    pub fn stream_at(&self, offset: u64) -> Result<BufWriter<&File>, Error> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        Ok(BufWriter::with_capacity(1 << 18, &self.file))
    }

    /// Returns the present mapping if it reaches this far, since a new one has all its pages to fault in.
    fn mapped_up_to(&self, end: u64, shared: &Shared) -> io::Result<Bytes> {
        let mapped = shared.read().mapped.clone();
        if end <= (*mapped).as_ref().len() as u64 { Ok(mapped) } else { map(&self.file, end) }
    }

    /// Writes the changes that are only in memory, without committing them.
    pub fn flush(&self, shared: &Shared) -> Result<(), Error> {
        let contents = shared.read();
        if contents.unwritten_changes() == 0 {
            return Ok(());
        }
        let mut stream = self.stream_at(contents.written)?;
        stream.write_all(&contents.unwritten).and_then(|()| stream.flush())?;
        let latest = Vec::from_iter(
            contents.index.latest.iter().map(|entries| Vec::from_iter(entries.iter().copied())),
        );
        let (end, totals) = (contents.written + contents.unwritten.len() as u64, contents.totals);
        drop(contents);
        self.append_index(shared, vec![Run::build(&latest)], end, totals)
    }

    /// Writes the entries of new runs behind their records, which end at `start`, and shows both to
    /// readers. If this fails, the contents are as they were.
    pub fn append_index(
        &self,
        shared: &Shared,
        mut new: Vec<Run>,
        start: u64,
        totals: Totals,
    ) -> Result<(), Error> {
        let mut runs = shared.read().index.runs.clone();
        let mut entries: u64 = new.iter().map(|run| run.outline.entries()).sum();
        while let Some(run) = runs.pop_if(|run| run.outline.entries() / RUN_RATIO <= entries) {
            // Damage must not get a new checksum.
            run.verify()?;
            entries += run.outline.entries();
            new.push(run);
        }
        let mut stream = self.stream_at(start)?;
        let outline = run::merge(&new, |_| true, start, &mut stream)?;
        stream.flush()?;

        let written = start + outline.len();
        let mapped = self.mapped_up_to(written, shared)?;
        runs.push(Run { bytes: mapped.clone(), outline });
        let contents =
            Contents { mapped, written, unwritten: Vec::new(), index: Index::new(runs), totals };
        // The old contents are freed once the lock is released.
        let _old = std::mem::replace(&mut *shared.write(), contents);
        Ok(())
    }

    /// Writes all that a commit needs, so that only the roots are left to change.
    pub fn prepare(&mut self, shared: &Shared) -> Result<(), Error> {
        self.flush(shared)?;
        let contents = shared.read();
        if contents.written == self.prepared.end {
            return Ok(());
        }
        let runs = contents.index.runs.iter().map(|run| run.outline).collect();
        let (manifest, start) =
            (Manifest { totals: contents.totals, runs }.to_bytes(), contents.written);
        drop(contents);
        self.file.write_all_at(start, &manifest)?;
        self.file.sync_data()?;

        let end = start + manifest.len() as u64;
        let mapped = self.mapped_up_to(end, shared)?;
        let mut contents = shared.write();
        (contents.mapped, contents.written, self.prepared) = (mapped, end, Root { start, end });
        Ok(())
    }

    pub fn commit(&mut self, shared: &Shared) -> Result<(), Error> {
        self.prepare(shared)?;
        // From here on a root may name the new manifest, even if a write fails.
        let is_new = std::mem::replace(&mut self.committed, self.prepared) != self.prepared;
        if is_new || self.is_in_doubt {
            self.is_in_doubt = true;
            let [first, second] = ROOT_OFFSETS;
            self.file.write_all_at(first, &self.committed.to_bytes())?;
            self.file.sync_data()?;
            self.file.write_all_at(second, &self.committed.to_bytes())?;
            self.is_in_doubt = false;
        }
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // What is not committed does no harm if it stays, since the next writer writes over it.
        if self.file.metadata().is_ok_and(|file| file.len() > self.committed.end) {
            _ = self.file.set_len(self.committed.end);
        }
    }
}
