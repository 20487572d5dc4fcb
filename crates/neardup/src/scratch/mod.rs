//! Room on disk for what does not fit in memory.
//!
//! All of it is one file without a name, so that it vanishes however the process ends. The file is cut
//! into blocks, and a block that has been read is used again. So it grows only to the most that is
//! needed at one time.

mod paged;
mod sorter;
mod tape;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use crate::Error;
pub(crate) use paged::PagedWords;
pub(crate) use sorter::{Sorted, Sorter};
pub(crate) use tape::{Rows, Tape};

/// A row of words. Rows sort word by word.
pub(crate) type Row<const WORDS: usize> = [u64; WORDS];

pub(crate) struct Scratch {
    folder: PathBuf,
    block_len: usize,
    /// The first blocks are kept in memory, so that a small job needs no disk.
    resident: RwLock<Vec<Box<[u8]>>>,
    most_resident: usize,
    file: OnceLock<RandomAccessFile>,
    supply: Mutex<Supply>,
}

#[derive(Default)]
struct Supply {
    free: Vec<usize>,
    made: usize,
}

impl Scratch {
    /// Creates room of which `resident_bytes` are in memory, and the rest in `folder`.
    pub fn new(folder: PathBuf, resident_bytes: usize) -> Self {
        let block_len = (resident_bytes / 128).clamp(4 << 10, 256 << 10).next_power_of_two();
        let (resident, file, supply) = Default::default();
        Self {
            folder,
            block_len,
            resident,
            most_resident: resident_bytes / block_len,
            file,
            supply,
        }
    }

    /// Says of a failure that it was in scratch.
    pub fn blame(&self, source: io::Error) -> Error {
        Error::Scratch { folder: self.folder.clone(), source }
    }

    /// Makes a file without a name.
    pub fn new_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.folder)
    }

    /// Puts a whole block of bytes somewhere, and returns its number.
    fn store(&self, bytes: &[u8]) -> io::Result<usize> {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        let block = supply.free.pop().unwrap_or(supply.made);
        supply.made = supply.made.max(block + 1);
        if block < self.most_resident {
            let mut resident = self.resident.write().unwrap_or_else(PoisonError::into_inner);
            match resident.get_mut(block) {
                Some(used) => used.copy_from_slice(bytes),
                None => resident.push(bytes.into()),
            }
            return Ok(block);
        }
        if self.file.get().is_none() {
            _ = self.file.set(RandomAccessFile::try_new(self.new_file()?)?);
        }
        drop(supply);
        let (mut file, start) = self.place_on_disk(block);
        file.write_all_at(start, bytes).map(|()| block)
    }

    /// Fills `bytes` from one block, from `offset` on.
    fn load(&self, block: usize, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        if block < self.most_resident {
            let resident = self.resident.read().unwrap_or_else(PoisonError::into_inner);
            bytes.copy_from_slice(&resident[block][offset..offset + bytes.len()]);
            return Ok(());
        }
        let (file, start) = self.place_on_disk(block);
        file.read_exact_at(start + offset as u64, bytes)
    }

    fn place_on_disk(&self, block: usize) -> (&RandomAccessFile, u64) {
        let file = self.file.get().expect("the file is made for its first block");
        (file, (block - self.most_resident) as u64 * self.block_len as u64)
    }

    fn release(&self, blocks: &[usize]) {
        self.supply.lock().unwrap_or_else(PoisonError::into_inner).free.extend(blocks);
    }
}
