//! Keys, which are the bytes of each line.

use std::ops::Range;
use std::path::Path;

use seen_core::parallel;

use crate::error::Locate;
use crate::source::lines::{self, Lines};
use crate::source::{self, Encoding, Source};
use crate::turns::{self, Turn};
use crate::{ByteCounter, DEFAULT_MAX_RECORD_BYTES, Error, Problem, ahead};

/// More threads than this would only wait for their turn to read.
const MOST_THREADS: usize = 4;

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
    pub fn read<E: From<Error> + Send>(
        &self,
        paths: &[impl AsRef<Path>],
        mut visit: impl FnMut(Keys<'_>) -> Result<(), E> + Send,
    ) -> Result<usize, E> {
        self.read_prepared(paths, |_, (): &mut ()| {}, |keys, ()| visit(keys))
    }

    /// Does what [`read`](Self::read) does, but first lets `prepare` work on the keys. For a large
    /// file, that runs on several threads at once, while `visit` gets the keys in order.
    ///
    /// Each thread has one `T`, which `prepare` overwrites.
    ///
    /// # Errors
    /// Fails if an input cannot be read or cut into lines, or if `visit` fails.
    pub fn read_prepared<T: Default, E: From<Error> + Send>(
        &self,
        paths: &[impl AsRef<Path>],
        prepare: impl Fn(&[&[u8]], &mut T) + Sync,
        mut visit: impl FnMut(Keys<'_>, &T) -> Result<(), E> + Send,
    ) -> Result<usize, E> {
        let mut total = 0;
        for path in paths {
            total += self.read_input(path.as_ref(), &prepare, &mut visit)?;
        }
        Ok(total)
    }

    fn read_input<T: Default, E: From<Error> + Send, V>(
        &self,
        path: &Path,
        prepare: impl Fn(&[&[u8]], &mut T) + Sync,
        visit: &mut V,
    ) -> Result<usize, E>
    where
        V: FnMut(Keys<'_>, &T) -> Result<(), E> + Send,
    {
        let name = source::name_of(path);
        let Source { bytes: mut stream, storage, .. } =
            Source::open_text(path, None, &self.bytes_read, None).in_input(&name)?;
        let (encoding, terminator) = (storage.encoding, self.terminator);
        let lines = Lines { encoding, terminator, limit: self.max_key_bytes };
        let threads = match ahead::is_worth_a_thread(path) {
            true => parallel::threads().min(MOST_THREADS),
            false => 1,
        };

        let take = |(block, _): &mut (Block, T)| {
            match lines.wait_for_lines(&mut stream) {
                Ok(0) => return false,
                Ok(len) => block.filled = stream.take_buffer(len, &mut block.buffer),
                Err(problem) => (block.filled, block.problem) = (0..0, Some(problem)),
            }
            true
        };
        let work = |(block, prepared): &mut (Block, T), turn: Turn<(&mut V, &mut usize)>| {
            let (bytes, mut problem) = (&block.buffer[block.filled.clone()], block.problem.take());
            lines.find_ends(bytes, &mut block.ends);
            let decoded;
            let (text, ends) = match encoding.is_utf_16() {
                true => {
                    decoded = to_utf_8(encoding, lines::cut(bytes, &block.ends), &mut problem);
                    (decoded.0.as_bytes(), &decoded.1)
                }
                false => (bytes, &block.ends),
            };
            let keys = lines::cut(text, ends).map(|line| lines::content(line, terminator));
            let keys = Vec::from_iter(keys);
            prepare(&keys, prepared);

            turn.take(|(visit, count)| {
                let first_number = **count as u64 + 1;
                lines.check(bytes, &block.ends, &name, first_number)?;
                problem.map_or(Ok(()), Err).at_line(&name, first_number + keys.len() as u64)?;
                **count += keys.len();
                visit(Keys { keys: &keys, text, ends, terminator }, prepared)
            })
        };
        let mut count = 0;
        turns::run(threads, (visit, &mut count), take, work).map(|()| count)
    }
}

/// The whole lines that one thread has taken.
#[derive(Default)]
struct Block {
    buffer: Vec<u8>,
    filled: Range<usize>,
    ends: Vec<usize>,
    /// What went wrong in reading. It is reported in its turn, when its line's number is known.
    problem: Option<Problem>,
}

/// Returns the lines in UTF-8 and where each ends, up to the first that is malformed.
fn to_utf_8<'a>(
    encoding: Encoding,
    lines: impl Iterator<Item = &'a [u8]>,
    problem: &mut Option<Problem>,
) -> (String, Vec<usize>) {
    let (mut text, mut ends) = (String::new(), Vec::new());
    for line in lines {
        let (line, is_damaged) = encoding.decode(line);
        if is_damaged {
            *problem = Some(Problem::BadKey(encoding.name()));
            break;
        }
        text.push_str(&line);
        ends.push(text.len());
    }
    (text, ends)
}

/// The keys that arrived together.
#[derive(Debug)]
pub struct Keys<'a> {
    /// Each key's bytes, without its ending.
    pub keys: &'a [&'a [u8]],
    /// The keys' lines as they came, and where each ends.
    text: &'a [u8],
    ends: &'a [usize],
    terminator: u8,
}

impl Keys<'_> {
    /// Writes the lines of the keys at these rising positions as they came, and gives the last an
    /// ending if it had none.
    ///
    /// # Errors
    /// Fails if `write` does.
    #[inline]
    pub fn write_lines<E>(
        &self,
        positions: impl Iterator<Item = usize>,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let start_of =
            |position: usize| position.checked_sub(1).map_or(0, |before| self.ends[before]);
        // Neighbours are written together.
        let mut run = 0..0;
        for position in positions {
            if position != run.end {
                write(&self.text[start_of(run.start)..start_of(run.end)])?;
                run.start = position;
            }
            run.end = position + 1;
        }
        let last = &self.text[start_of(run.start)..start_of(run.end)];
        write(last)?;
        match last.last() {
            Some(&byte) if byte != self.terminator => write(&[self.terminator]),
            _ => Ok(()),
        }
    }
}
