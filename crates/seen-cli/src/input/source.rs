//! From a path to plain bytes: unpacked, without a byte-order mark, and not in UTF-16.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::is_stdin;
use crate::status;

pub struct Source {
    pub bytes: Box<dyn BufRead>,
    /// The encoding of `bytes`.
    pub encoding: &'static Encoding,
    pub stored: Stored,
}

/// How the text was stored, as far as that is not seen in a source's bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stored {
    pub byte_order_mark: bool,
    pub utf_16: Option<&'static Encoding>,
}

impl Stored {
    /// A source's bytes as they were stored.
    pub fn restore(self, bytes: &[u8]) -> std::borrow::Cow<'_, [u8]> {
        let Some(encoding) = self.utf_16 else { return bytes.into() };
        let unit_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        String::from_utf8_lossy(bytes).encode_utf16().flat_map(unit_bytes).collect()
    }
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

/// The first four bytes, and the whole stream again. It stops at a line's end, so that a slow pipe
/// is not kept waiting.
fn peek(mut stream: Box<dyn Read>) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    while start.len() < 4
        && !start.ends_with(b"\n")
        && stream.by_ref().take(1).read_to_end(&mut start)? > 0
    {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

impl Source {
    pub fn open(path: &Path, declared: Option<&'static Encoding>) -> Result<Self> {
        let stream: Box<dyn Read> =
            if is_stdin(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
        let (start, stream) = peek(Box::new(status::watch(stream)))?;
        let (start, mut stream) = match start[..] {
            [0x1f, 0x8b, 8, _] => peek(Box::new(flate2::read::MultiGzDecoder::new(stream)))?,
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                peek(Box::new(zstd::Decoder::new(stream)?))?
            }
            _ => (start, stream),
        };
        ensure!(
            !matches!(start[..], [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff]),
            "it is UTF-32; convert it to UTF-8"
        );

        let (mut encoding, mark_len) =
            Encoding::for_bom(&start).unwrap_or((declared.unwrap_or(UTF_8), 0));
        stream.read_exact(&mut [0; 3][..mark_len])?;
        let utf_16 = [UTF_16LE, UTF_16BE].contains(&encoding).then_some(encoding);
        if utf_16.is_some() {
            // Other encodings are cut into records as they are, and so come out byte for byte.
            stream = Box::new(DecodeReaderBytesBuilder::new().encoding(utf_16).build(stream));
            encoding = UTF_8;
        }
        let bytes = Box::new(BufReader::with_capacity(1 << 16, stream));
        Ok(Self { bytes, encoding, stored: Stored { byte_order_mark: mark_len > 0, utf_16 } })
    }
}
