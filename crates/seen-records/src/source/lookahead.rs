//! A buffer that shows all that has arrived of a stream, and waits for more only when asked.

use std::io::{self, BufRead, ErrorKind, Read};
use std::ops::Range;

const MOST_READ_AT_ONCE: usize = 1 << 18;

/// A buffered stream whose buffer grows until its bytes are consumed.
pub(crate) struct Lookahead {
    stream: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The bytes from `start` to `end` of the buffer have arrived and are not yet consumed.
    start: usize,
    end: usize,
    has_ended: bool,
}

impl Lookahead {
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        Self { stream: Box::new(stream), buffer: Vec::new(), start: 0, end: 0, has_ended: false }
    }

    #[inline]
    pub fn arrived(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Waits for more bytes, and returns whether any came.
    pub fn read_more(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        // The buffer starts small, because a short input should not wait for a large one's zeroes.
        let limit = self.end + MOST_READ_AT_ONCE.min(4096 + 4 * self.buffer.len());
        self.buffer.resize(self.buffer.len().max(limit), 0);
        while !self.has_ended {
            match self.stream.read(&mut self.buffer[self.end..limit]) {
                Ok(0) => self.has_ended = true,
                Ok(len) => {
                    self.end += len;
                    return Ok(true);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    /// Consumes `len` bytes by trading buffers with the caller, and returns where they lie in `taken`.
    pub fn take_buffer(&mut self, len: usize, taken: &mut Vec<u8>) -> Range<usize> {
        std::mem::swap(&mut self.buffer, taken);
        let (consumed, rest) = (self.start..self.start + len, &taken[self.start + len..self.end]);
        self.buffer.resize(self.buffer.len().max(rest.len()), 0);
        self.buffer[..rest.len()].copy_from_slice(rest);
        (self.start, self.end) = (0, rest.len());
        consumed
    }

    /// Reads on until the stream ends or what has arrived is enough, and returns that.
    pub fn peek_until(&mut self, is_enough: impl Fn(&[u8]) -> bool) -> io::Result<&[u8]> {
        while !is_enough(self.arrived()) && self.read_more()? {}
        Ok(self.arrived())
    }
}

impl Read for Lookahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Lookahead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek_until(|arrived| !arrived.is_empty())
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.start += len;
    }
}
