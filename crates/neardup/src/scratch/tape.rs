//! A sequence of bytes or rows in scratch, which grows at its end.

use std::borrow::Borrow;
use std::io;
use std::sync::Arc;

use super::{Row, Scratch};

pub(crate) struct Tape {
    scratch: Arc<Scratch>,
    blocks: Vec<usize>,
    /// This many blocks from the start have been given back.
    released: usize,
    /// The bytes after the last whole block.
    tail: Vec<u8>,
}

impl Tape {
    pub fn new(scratch: &Arc<Scratch>) -> Self {
        Self { scratch: Arc::clone(scratch), blocks: Vec::new(), released: 0, tail: Vec::new() }
    }

    pub fn len(&self) -> u64 {
        self.blocks.len() as u64 * self.scratch.block_len as u64 + self.tail.len() as u64
    }

    #[inline]
    pub fn push<const WORDS: usize>(&mut self, row: &Row<WORDS>) -> io::Result<()> {
        self.write(bytemuck::cast_slice(row))
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.tail.len() + bytes.len() >= self.scratch.block_len {
            return self.write_past_block(bytes);
        }
        self.tail.extend_from_slice(bytes);
        Ok(())
    }

    #[cold]
    fn write_past_block(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(rest_of_block) = bytes.split_off(..self.scratch.block_len - self.tail.len())
        {
            self.tail.reserve_exact(rest_of_block.len());
            self.tail.extend_from_slice(rest_of_block);
            self.blocks.push(self.scratch.store(&self.tail)?);
            self.tail.clear();
        }
        self.tail.extend_from_slice(bytes);
        Ok(())
    }

    /// Fills `bytes` with those from `start` on.
    pub fn read_at(&self, mut start: u64, mut bytes: &mut [u8]) -> io::Result<()> {
        let block_len = self.scratch.block_len as u64;
        while !bytes.is_empty() {
            let (index, offset) = ((start / block_len) as usize, (start % block_len) as usize);
            let (now, later) = bytes.split_at_mut(bytes.len().min(block_len as usize - offset));
            match self.blocks.get(index) {
                Some(&block) => self.scratch.load(block, offset, now)?,
                None => now.copy_from_slice(&self.tail[offset..offset + now.len()]),
            }
            (start, bytes) = (start + now.len() as u64, later);
        }
        Ok(())
    }

    pub fn row_at<const WORDS: usize>(&self, index: u64) -> io::Result<Row<WORDS>> {
        let mut row = [0; WORDS];
        self.read_at(index * size_of_val(&row) as u64, bytemuck::cast_slice_mut(&mut row))?;
        Ok(row)
    }

    /// Returns the rows, and keeps them.
    pub fn rows<const WORDS: usize>(&self) -> Rows<&Self, WORDS> {
        Rows::new(self, |_, _| {})
    }

    /// Returns the rows, and gives their room back as they are read.
    pub fn into_rows<const WORDS: usize>(self) -> Rows<Self, WORDS> {
        Rows::new(self, Self::release_before)
    }

    fn release_before(&mut self, offset: u64) {
        let end = ((offset / self.scratch.block_len as u64) as usize).min(self.blocks.len());
        self.scratch.release(&self.blocks[self.released..end]);
        self.released = end;
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.release_before(self.len());
    }
}

/// Reads the rows of a tape in order, a block at a time.
pub(crate) struct Rows<T, const WORDS: usize> {
    tape: T,
    /// This is told how much of the tape has been read.
    after_reading: fn(&mut T, u64),
    read: u64,
    buffer: Vec<Row<WORDS>>,
    next: usize,
}

impl<T: Borrow<Tape>, const WORDS: usize> Rows<T, WORDS> {
    fn new(tape: T, after_reading: fn(&mut T, u64)) -> Self {
        Self { tape, after_reading, read: 0, buffer: Vec::new(), next: 0 }
    }

    /// Returns the next row without moving past it.
    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<&Row<WORDS>>> {
        if self.next == self.buffer.len() {
            self.refill()?;
        }
        Ok(self.current())
    }

    /// Returns what [`peek`](Self::peek) last did.
    #[inline]
    pub fn current(&self) -> Option<&Row<WORDS>> {
        self.buffer.get(self.next)
    }

    /// Returns the next row and moves past it, if it passes a test.
    #[inline]
    pub fn next_if(
        &mut self,
        test: impl FnOnce(&Row<WORDS>) -> bool,
    ) -> io::Result<Option<Row<WORDS>>> {
        let row = self.peek()?.filter(|row| test(row)).copied();
        self.next += usize::from(row.is_some());
        Ok(row)
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        let (tape, row_len) = (self.tape.borrow(), size_of::<Row<WORDS>>());
        let len = (tape.len() - self.read).min(tape.scratch.block_len as u64) as usize;
        self.buffer.resize(len / row_len, [0; WORDS]);
        self.next = 0;
        tape.read_at(self.read, bytemuck::cast_slice_mut(&mut self.buffer))?;
        self.read += size_of_val(&self.buffer[..]) as u64;
        (self.after_reading)(&mut self.tape, self.read);
        Ok(())
    }
}

impl<T: Borrow<Tape>, const WORDS: usize> Iterator for Rows<T, WORDS> {
    type Item = io::Result<Row<WORDS>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_if(|_| true).transpose()
    }
}
