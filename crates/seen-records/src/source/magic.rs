//! Telling from its first bytes that a file is no text.

use super::Compression::{self, Bzip2, Gzip, Xz, Zstd};

/// What a file holds, if it is no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Compressed(Compression),
    Parquet,
    /// A format that cannot be read, with what a message calls it.
    Other(&'static str),
}

use Binary::{Compressed, Other, Parquet};

/// In the table below, this byte stands for any byte.
const ANY: u8 = b'?';

/// The starts of binary files. Each is long enough that no list of words or keys begins with it.
const STARTS: &[(&[u8], Binary)] = &[
    (b"\x1f\x8b\x08", Compressed(Gzip)),
    (b"\x28\xb5\x2f\xfd", Compressed(Zstd)),
    // This is a frame that zstd skips, which `pzstd` writes first.
    (b"?\x2a\x4d\x18", Compressed(Zstd)),
    (b"\xfd7zXZ\0", Compressed(Xz)),
    (b"BZh?1AY&SY", Compressed(Bzip2)),
    (b"BZh?\x17\x72\x45\x38\x50\x90", Compressed(Bzip2)),
    (b"PAR1\x15", Parquet),
    (b"PK\x03\x04", Other("a zip archive, as Excel and Word files also are")),
    (b"PK\x05\x06", Other("a zip archive")),
    (b"7z\xbc\xaf\x27\x1c", Other("a 7z archive")),
    (b"Rar!\x1a\x07", Other("a RAR archive")),
    (b"\x04\x22\x4d\x18", Other("compressed with LZ4")),
    (b"LZIP\x01", Other("compressed with lzip")),
    (b"\x5d\0\0??\xff\xff\xff\xff", Other("compressed with LZMA")),
    (b"\x1f\x9d\x90", Other("compressed with Unix compress")),
    (b"\xff\x06\0\0sNaPpY", Other("compressed with Snappy")),
    (b"ARROW1\0\0", Other("an Arrow or Feather file")),
    (b"\xff\xff\xff\xff??\0\0\x10\0\0\0", Other("an Arrow stream")),
    (b"Obj\x01", Other("an Avro file")),
    (b"SQLite format 3\0", Other("an SQLite database")),
    (b"\x89HDF\r\n", Other("an HDF5 file")),
    (b"\x93NUMPY", Other("a NumPy array")),
    (b"\x80?\x95????\0\0\0\0", Other("a Python pickle")),
    (b"\xd0\xcf\x11\xe0\xa1\xb1", Other("an old Excel or Word file")),
    (b"%PDF-?.", Other("a PDF document")),
    (b"\x89PNG\r\n", Other("a PNG image")),
    (b"\xff\xd8\xff", Other("a JPEG image")),
    (b"\x7fELF", Other("a program")),
    (b"\x89SEEN", Other("a file saved by seen")),
];

/// A tar archive has this mark after the name and the attributes of its first file.
const TAR_MARK: (usize, &[&[u8]]) = (257, &[b"ustar\x0000", b"ustar  \0"]);

fn agree(start: &[u8], magic: &[u8]) -> bool {
    start.iter().zip(magic).all(|(&byte, &wanted)| wanted == ANY || byte == wanted)
}

/// Returns whether more bytes would not change what [`recognise`] says. A slow pipe of short lines
/// is so never kept waiting.
pub(super) fn is_enough(start: &[u8]) -> bool {
    let may_start = |&(magic, _): &(&[u8], _)| start.len() < magic.len() && agree(start, magic);
    start.contains(&b'\n') || !STARTS.iter().any(may_start)
}

pub(super) fn recognise(start: &[u8]) -> Option<Binary> {
    let known = STARTS.iter().find(|(magic, _)| start.len() >= magic.len() && agree(start, magic));
    let (offset, marks) = TAR_MARK;
    let is_tar = start.get(offset..offset + 8).is_some_and(|mark| marks.contains(&mark));
    known.map(|&(_, binary)| binary).or(is_tar.then_some(Other("a tar archive")))
}
