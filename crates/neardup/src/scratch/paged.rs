//! An array of words that may be larger than memory.

use std::fs::File;
use std::io;

use positioned_io::{ReadAt, WriteAt};
use seen_core::memory;

use super::Scratch;

const PAGE_WORDS: usize = 128;

type Page = [u64; PAGE_WORDS];

/// Words that start as zero. Each page has one place in memory, and is on disk while another has that.
pub(crate) struct PagedWords<'a> {
    scratch: &'a Scratch,
    pages: Vec<Page>,
    /// The number of the page that each place holds.
    held: Vec<u64>,
    file: Option<File>,
}

impl<'a> PagedWords<'a> {
    /// Creates `len` words, of which at most `memory` bytes are in memory.
    pub fn new(scratch: &'a Scratch, len: u64, memory: usize) -> Self {
        let places =
            len.div_ceil(PAGE_WORDS as u64).min((memory / size_of::<Page>()) as u64).max(1);
        Self {
            scratch,
            pages: memory::zeroed(places as usize),
            held: (0..places).collect(),
            file: None,
        }
    }

    #[inline]
    pub fn word(&mut self, index: u64) -> io::Result<&mut u64> {
        let page = index / PAGE_WORDS as u64;
        let place = (page % self.pages.len() as u64) as usize;
        if self.held[place] != page {
            self.swap_in(place, page)?;
        }
        Ok(&mut self.pages[place][index as usize % PAGE_WORDS])
    }

    #[cold]
    fn swap_in(&mut self, place: usize, page: u64) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(self.scratch.new_file()?),
        };
        let (bytes, start) = (bytemuck::bytes_of_mut(&mut self.pages[place]), |page| {
            page * size_of::<Page>() as u64
        });
        file.write_all_at(start(self.held[place]), bytes)?;
        self.held[place] = page;
        match file.read_exact_at(start(page), bytes) {
            // A page that was never written lies in a hole, or past the end.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => bytes.fill(0),
            result => result?,
        }
        Ok(())
    }
}
