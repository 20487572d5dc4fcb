//! Writing the envelope.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hasher;

use twox_hash::XxHash3_64;

use super::{CHECKSUM_LEN, Checksum, Kind, MAGIC, PIECE_LEN, VERSION, header_len, new_checksum};

/// A value that can be saved in the envelope.
pub trait Save {
    /// The kind that a saved file's header names.
    const KIND: Kind;

    /// Returns the parameters to store in the header.
    fn parameters(&self) -> Vec<u64>;

    /// Returns how many bytes [`write_body`](Self::write_body) writes.
    fn body_len(&self) -> u64;

    /// Writes the value's bulk data as the file's body.
    fn write_body(&self, body: &mut Body<'_>);
}

/// The writer of a file's body, which computes the checksum on the way.
pub struct Body<'a> {
    output: &'a mut dyn FnMut(&[u8]),
    checksum: Checksum,
}

impl Body<'_> {
    /// Appends bytes to the body.
    pub fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(PIECE_LEN) {
            self.checksum.write(piece);
            (self.output)(piece);
        }
    }

    /// Appends many short items, such as the results of `to_le_bytes`.
    pub fn write_each<const N: usize>(&mut self, items: impl IntoIterator<Item = [u8; N]>) {
        let mut piece = Vec::new();
        items.into_iter().for_each(|item| {
            piece.extend_from_slice(&item);
            if piece.len() >= PIECE_LEN {
                self.write(&piece);
                piece.clear();
            }
        });
        self.write(&piece);
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}

/// Returns a value's whole header, with its padding and checksum.
fn header<T: Save>(value: &T) -> Vec<u8> {
    let parameters = value.parameters();
    let mut header = MAGIC.to_vec();
    header.extend(VERSION.to_le_bytes());
    header.extend(T::KIND.code().to_le_bytes());
    let lengths = [parameters.len() as u64, value.body_len()];
    header.extend(lengths.iter().chain(&parameters).flat_map(|word| word.to_le_bytes()));
    header.resize(header_len(parameters.len()) - CHECKSUM_LEN, 0);
    header.extend(XxHash3_64::oneshot(&header).to_le_bytes());
    header
}

/// Passes a value's body to `output` in pieces, and then the body's checksum.
fn write_summed_body(value: &impl Save, output: &mut dyn FnMut(&[u8])) {
    let mut body = Body { output, checksum: new_checksum() };
    value.write_body(&mut body);
    (body.output)(&body.checksum.finish().to_le_bytes());
}

/// Returns the whole saved file for a value.
pub fn to_bytes(value: &impl Save) -> Vec<u8> {
    let mut bytes = header(value);
    bytes.reserve_exact(value.body_len() as usize + CHECKSUM_LEN);
    write_summed_body(value, &mut |piece| bytes.extend_from_slice(piece));
    bytes
}

/// Writes the whole file to a stream and flushes it.
///
/// # Errors
/// Fails with the stream's first error, after which nothing more is written.
#[cfg(feature = "std")]
pub fn write_to(value: &impl Save, mut stream: impl std::io::Write) -> std::io::Result<()> {
    stream.write_all(&header(value))?;
    let mut result = Ok(());
    write_summed_body(value, &mut |piece| {
        if result.is_ok() {
            result = stream.write_all(piece);
        }
    });
    result.and_then(|()| stream.flush())
}
