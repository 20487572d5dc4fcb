//! From a path to plain bytes: unpacked, without a byte-order mark, and not in UTF-16.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Problem;
use crate::error::require;

/// One of the text encodings of the web, such as GBK or Shift JIS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Encoding {
    /// Returns the encoding that has this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self)
    }
}

/// Counts the bytes that a reader has taken from its inputs. Its clones share one count.
#[derive(Clone, Debug, Default)]
pub struct ByteCounter(Arc<AtomicU64>);

impl ByteCounter {
    /// Returns how many bytes have been read so far, before any unpacking.
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

struct Counted<R>(R, ByteCounter);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.0.fetch_add(len as u64, Relaxed))
    }
}

/// How an input's text was stored, as far as a [`Source`] no longer shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Storage {
    pub has_byte_order_mark: bool,
    pub utf_16: Option<Encoding>,
}

impl Storage {
    /// Returns bytes of a source as they were stored.
    pub fn restore(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let Some(Encoding(encoding)) = self.utf_16 else { return bytes.into() };
        let unit_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        String::from_utf8_lossy(bytes).encode_utf16().flat_map(unit_bytes).collect()
    }
}

/// An open input.
pub(crate) struct Source {
    pub bytes: Box<dyn BufRead>,
    /// The encoding that `bytes` are in.
    pub encoding: Encoding,
    pub storage: Storage,
}

impl Source {
    /// Opens an input. A byte-order mark overrides the `declared` encoding.
    pub fn open(
        path: &Path,
        declared: Option<Encoding>,
        counter: &ByteCounter,
    ) -> Result<Self, Problem> {
        let stream: Box<dyn Read> = if is_standard_input(path) {
            Box::new(io::stdin().lock())
        } else {
            Box::new(File::open(path)?)
        };
        let (start, mut stream) = unpack(Box::new(Counted(stream, counter.clone())))?;
        require(!matches!(start[..], [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff]), Problem::Utf32)?;

        let unmarked = declared.map_or(UTF_8, |encoding| encoding.0);
        let (mut encoding, mark_len) =
            encoding_rs::Encoding::for_bom(&start).unwrap_or((unmarked, 0));
        stream.read_exact(&mut [0; 3][..mark_len])?;
        let utf_16 = [UTF_16LE, UTF_16BE].contains(&encoding).then_some(encoding);
        if utf_16.is_some() {
            // Other encodings are cut into records as they are, and so come out byte for byte.
            stream = Box::new(DecodeReaderBytesBuilder::new().encoding(utf_16).build(stream));
            encoding = UTF_8;
        }
        Ok(Self {
            bytes: Box::new(BufReader::with_capacity(1 << 16, stream)),
            encoding: Encoding(encoding),
            storage: Storage { has_byte_order_mark: mark_len > 0, utf_16: utf_16.map(Encoding) },
        })
    }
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
        .filter(|part| !matches!(*part, "gz" | "zst" | "zstd"))
        .last()
        .unwrap_or_default()
        .into()
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A stream's first few bytes, and the whole stream from its start.
type Peeked = (Vec<u8>, Box<dyn Read>);

/// Unpacks a stream if it starts with the magic number of gzip or zstd.
fn unpack(stream: Box<dyn Read>) -> io::Result<Peeked> {
    let (start, stream) = peek(stream)?;
    match start[..] {
        [0x1f, 0x8b, 8, _] => peek(Box::new(flate2::read::MultiGzDecoder::new(stream))),
        // The second form is a frame that zstd skips.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            peek(Box::new(zstd::Decoder::new(stream)?))
        }
        _ => Ok((start, stream)),
    }
}

/// Looks at up to four bytes. It stops at a line's end, so that a slow pipe is not kept waiting.
fn peek(mut stream: Box<dyn Read>) -> io::Result<Peeked> {
    let mut start = Vec::new();
    while start.len() < 4 && !start.ends_with(b"\n") {
        if stream.by_ref().take(1).read_to_end(&mut start)? == 0 {
            break;
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}
