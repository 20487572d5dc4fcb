//! Keys, which are the bytes of each line.

use std::path::Path;

use crate::error::Locate;
use crate::source::{self, Source};
use crate::{ByteCounter, DEFAULT_MAX_RECORD_BYTES, Error, lines};

/// Reads each line as a key: its bytes without their LF or CRLF.
///
/// A byte-order mark is no part of the first key, and UTF-16 that has one is read as UTF-8.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeyReader {
    /// The byte that ends a key, which is a line feed by default.
    pub terminator: u8,
    /// A key with more bytes than this is an error.
    pub max_key_bytes: u64,
    /// This counts the bytes that are read.
    pub bytes_read: ByteCounter,
}

impl Default for KeyReader {
    fn default() -> Self {
        Self {
            terminator: b'\n',
            max_key_bytes: DEFAULT_MAX_RECORD_BYTES,
            bytes_read: ByteCounter::default(),
        }
    }
}

impl KeyReader {
    /// Visits the keys of all inputs as soon as they arrive, and returns how many there were.
    ///
    /// # Errors
    /// Fails if an input cannot be read or cut into lines, or if `visit` fails.
    pub fn read<E: From<Error>>(
        &self,
        paths: &[impl AsRef<Path>],
        mut visit: impl FnMut(Keys<'_>) -> Result<(), E>,
    ) -> Result<usize, E> {
        let (terminator, mut total) = (self.terminator, 0);
        for path in paths.iter().map(AsRef::as_ref) {
            let name = source::name_of(path);
            let source = Source::open(path, None, &self.bytes_read).in_input(&name)?;
            lines::read(source.bytes, &name, terminator, self.max_key_bytes, |_, lines| {
                total += lines.len();
                let keys =
                    Vec::from_iter(lines.iter().map(|line| lines::content(line, terminator)));
                visit(Keys { keys: &keys, lines, terminator })
            })?;
        }
        Ok(total)
    }
}

/// The keys that arrived together.
#[derive(Debug)]
pub struct Keys<'a> {
    /// Each key's bytes, without its ending.
    pub keys: &'a [&'a [u8]],
    lines: &'a [&'a [u8]],
    terminator: u8,
}

impl Keys<'_> {
    /// Writes one key's line as it came, and gives it an ending if it had none.
    ///
    /// # Errors
    /// Fails if `write` does.
    #[inline]
    pub fn write_line<E>(
        &self,
        position: usize,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        write(self.lines[position])?;
        let has_ending = self.lines[position].len() > self.keys[position].len();
        if has_ending { Ok(()) } else { write(&[self.terminator]) }
    }
}
