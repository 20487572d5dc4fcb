//! Keys, which are the bytes of each line.

use std::path::Path;

use crate::ahead::{self, HandOver, Stop};
use crate::error::{Locate, require};
use crate::source::lines::{self, Lines};
use crate::source::{self, Encoding, Source};
use crate::{ByteCounter, DEFAULT_MAX_RECORD_BYTES, Error, Problem};

/// Reads each line as a key: its bytes without their LF or CRLF.
///
/// A byte-order mark is no part of the first key, and UTF-16 that has one is read as UTF-8.
/// Malformed UTF-16 is an error, since it has no such form.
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
        let mut visit_lines = |lines: &[&[u8]]| {
            total += lines.len();
            let keys = Vec::from_iter(lines.iter().map(|line| lines::content(line, terminator)));
            visit(Keys { keys: &keys, lines, terminator })
        };
        for path in paths.iter().map(AsRef::as_ref) {
            if ahead::is_worth_a_thread(path) {
                ahead::read(
                    |hand_over| self.read_blocks(path, hand_over),
                    |block| visit_lines(&block.lines()),
                )?;
            } else {
                self.read_lines(path, &mut visit_lines)?;
            }
        }
        Ok(total)
    }

    /// Visits the lines of one input, in UTF-8 and with their endings.
    fn read_lines<E: From<Error>>(
        &self,
        path: &Path,
        mut visit: impl FnMut(&[&[u8]]) -> Result<(), E>,
    ) -> Result<(), E> {
        let name = source::name_of(path);
        let source = Source::open_text(path, None, &self.bytes_read, None).in_input(&name)?;
        let encoding = source.storage.encoding;
        let lines = Lines { encoding, terminator: self.terminator, limit: self.max_key_bytes };
        lines.read(source.bytes, &name, |first_number, lines| {
            if !encoding.is_utf_16() {
                return visit(lines);
            }
            let decode =
                |(number, line): (u64, &&[u8])| to_utf_8(encoding, line).at_line(&name, number);
            let decoded = (first_number..).zip(lines).map(decode).collect::<Result<Vec<_>, _>>()?;
            visit(&Vec::from_iter(decoded.iter().map(String::as_bytes)))
        })
    }

    fn read_blocks(&self, path: &Path, hand_over: &mut HandOver<'_, Block>) -> Result<(), Stop> {
        let mut block = Block::default();
        self.read_lines(path, |lines| {
            block.bytes.clear();
            lines.iter().for_each(|line| block.bytes.extend_from_slice(line));
            block.lens.clear();
            block.lens.extend(lines.iter().map(|line| line.len()));
            hand_over(&mut block)
        })
    }
}

/// Lines on their way from one thread to another.
#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    lens: Vec<usize>,
}

impl Block {
    fn lines(&self) -> Vec<&[u8]> {
        let mut rest = &self.bytes[..];
        self.lens
            .iter()
            .map(|&len| rest.split_off(..len).expect("the bytes have every line"))
            .collect()
    }
}

fn to_utf_8(encoding: Encoding, line: &[u8]) -> Result<String, Problem> {
    let (text, is_damaged) = encoding.decode(line);
    require(!is_damaged, Problem::BadKey(encoding.name())).map(|()| text.into_owned())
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
