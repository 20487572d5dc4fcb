//! From a path to plain bytes: unpacked, and without a byte-order mark.

mod compression;
mod copy;
mod encoding;
pub(crate) mod lines;
mod lookahead;
mod magic;

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Problem;
use crate::error::require;
pub(crate) use compression::Compression;
pub(crate) use copy::StreamCopy;
pub use encoding::Encoding;
pub(crate) use lookahead::Lookahead;
use magic::Binary;

/// The byte-order marks of UTF-32, which start like or before the others.
const UTF_32_MARKS: [&[u8]; 2] = [b"\xff\xfe\0\0", b"\0\0\xfe\xff"];
const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF_16_BE_MARK: &[u8] = b"\xfe\xff";

/// Counts the bytes that a reader has taken from its inputs. Its clones share one count.
#[derive(Clone, Debug, Default)]
pub struct ByteCounter(Arc<AtomicU64>);

impl ByteCounter {
    /// Returns how many bytes have been read so far, before any unpacking.
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn add(&self, len: u64) {
        self.0.fetch_add(len, Relaxed);
    }
}

struct Counted<R>(R, ByteCounter);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| self.1.add(len as u64))
    }
}

/// How an input's text is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Storage {
    pub compression: Option<Compression>,
    pub encoding: Encoding,
    pub has_byte_order_mark: bool,
}

impl Storage {
    pub const PLAIN: Self =
        Self { compression: None, encoding: Encoding::UTF_8, has_byte_order_mark: false };
}

/// An open input.
pub(crate) struct Source {
    pub bytes: Lookahead,
    pub storage: Storage,
    pub is_parquet: bool,
}

impl Source {
    /// Opens text or Parquet. A byte-order mark overrides the `declared` encoding.
    pub fn open(
        path: &Path,
        declared: Option<Encoding>,
        counter: &ByteCounter,
        copy: Option<&StreamCopy>,
    ) -> Result<Self, Problem> {
        let open = || -> io::Result<Box<dyn Read + Send>> {
            Ok(if is_standard_input(path) {
                Box::new(io::stdin())
            } else {
                Box::new(File::open(path)?)
            })
        };
        let stream = copy.map_or_else(open, |copy| copy.open(open))?;
        let mut bytes = Lookahead::new(Counted(stream, counter.clone()));
        let mut compression = None;
        let is_parquet = loop {
            match (magic::recognise(bytes.peek_until(magic::is_enough)?), compression) {
                (Some(Binary::Compressed(kind)), None) => {
                    (bytes, compression) = (kind.unpack(bytes)?, Some(kind));
                }
                (Some(Binary::Compressed(_)), _) => {
                    return Err(Problem::Binary("compressed twice"));
                }
                (Some(Binary::Other(format)), _) => return Err(Problem::Binary(format)),
                (binary, _) => break binary.is_some(),
            }
        };

        let marks = UTF_32_MARKS.into_iter().chain([UTF_8_MARK, UTF_16_BE_MARK]);
        let start = bytes.peek_until(|start| {
            !marks.clone().any(|mark| start.len() < mark.len() && mark.starts_with(start))
        })?;
        require(!UTF_32_MARKS.iter().any(|mark| start.starts_with(mark)), Problem::Utf32)?;
        let (encoding, mark_len) =
            Encoding::of_mark(start).unwrap_or((declared.unwrap_or(Encoding::UTF_8), 0));
        bytes.consume(mark_len);
        let storage = Storage { compression, encoding, has_byte_order_mark: mark_len > 0 };
        Ok(Self { bytes, storage, is_parquet })
    }

    /// Opens an input that has to be text.
    pub fn open_text(
        path: &Path,
        declared: Option<Encoding>,
        counter: &ByteCounter,
        copy: Option<&StreamCopy>,
    ) -> Result<Self, Problem> {
        let source = Self::open(path, declared, counter, copy)?;
        require(!source.is_parquet, Problem::ParquetAsText).map(|()| source)
    }
}

/// Returns an input's length, if it is a regular file or standard input was redirected from one.
pub fn file_len(path: &Path) -> Option<u64> {
    let file = match is_standard_input(path) {
        true => same_file::Handle::stdin().ok()?.as_file().metadata(),
        false => path.metadata(),
    };
    file.ok().filter(|file| file.is_file()).map(|file| file.len())
}

/// Returns what messages call an input.
pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

/// Returns a path's extension in lower case, looking past that of a compressed file.
pub(crate) fn extension_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extensions = name.split('.').skip(1);
    extensions
        .filter(|part| !compression::EXTENSIONS.contains(part))
        .last()
        .unwrap_or_default()
        .into()
}

pub(crate) fn is_named_compressed(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    compression::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(crate) fn is_page(path: &Path) -> bool {
    matches!(extension_of(path).as_str(), "html" | "htm")
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}
