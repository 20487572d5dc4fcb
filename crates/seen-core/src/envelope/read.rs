//! Reading the envelope: validate first, and allocate little more than has been read.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hasher;

use twox_hash::XxHash3_64;

use super::{
    CHECKSUM_LEN, Checksum, FIXED_HEADER_LEN, FormatError, Kind, MAGIC, MAX_PARAMETERS, PIECE_LEN,
    VERSION, header_len, new_checksum,
};
use crate::memory;

/// The place from which a file is read.
#[non_exhaustive]
pub enum Source<'a> {
    /// A slice that holds exactly one file.
    Bytes(&'a [u8]),
    /// A stream, which is read up to the end of the file and no further.
    #[cfg(feature = "std")]
    Stream(&'a mut dyn std::io::Read),
}

impl<'a> Source<'a> {
    /// Reads and checks the header.
    ///
    /// # Errors
    /// Fails if the header is damaged or of another kind, or bytes in memory have the wrong length.
    pub fn open(self, expected: Kind) -> Result<Reader<'a>, FormatError> {
        let (code, reader) = Reader::read_header(self)?;
        reader.check_len()?;
        let found = Kind::from_code(code, expected.relatives());
        if found == expected { Ok(reader) } else { Err(FormatError::WrongKind { expected, found }) }
    }

    /// Fills `buffer` with the source's next bytes.
    fn fill(&mut self, buffer: &mut [u8]) -> Result<(), FormatError> {
        match self {
            Self::Bytes(bytes) => {
                let front = bytes.split_off(..buffer.len()).ok_or(FormatError::Truncated)?;
                buffer.copy_from_slice(front);
                Ok(())
            }
            #[cfg(feature = "std")]
            Self::Stream(stream) => stream.read_exact(buffer).map_err(|error| match error.kind() {
                std::io::ErrorKind::UnexpectedEof => FormatError::Truncated,
                _ => FormatError::Io(error),
            }),
        }
    }

    /// Returns how many bytes are left, or `None` for a stream, which cannot tell.
    fn known_len(&self) -> Option<usize> {
        match self {
            Self::Bytes(bytes) => Some(bytes.len()),
            #[cfg(feature = "std")]
            Self::Stream(_) => None,
        }
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("len", &self.known_len()).finish()
    }
}

/// Returns the kind of a saved file, with its description if it is among the `known` ones.
///
/// # Errors
/// Fails if the header is damaged, or bytes in memory are not as long as the header says.
pub fn kind_of(source: Source<'_>, known: &[Kind]) -> Result<Kind, FormatError> {
    let (code, reader) = Reader::read_header(source)?;
    reader.check_len().map(|()| Kind::from_code(code, known))
}

/// Splits the file at the front of a slice from whatever follows it.
///
/// # Errors
/// Fails if the header is damaged, or the slice ends before the file does.
pub fn split_first(bytes: &[u8]) -> Result<(&[u8], &[u8]), FormatError> {
    let (_, reader) = Reader::read_header(Source::Bytes(bytes))?;
    let after_header = reader.source.known_len().unwrap_or_default();
    let beyond =
        (after_header as u64).checked_sub(reader.len_left()).ok_or(FormatError::Truncated)?;
    Ok(bytes.split_at(bytes.len() - beyond as usize))
}

/// A file whose header is sound. Take its parameters and its body, then [`finish`](Self::finish).
pub struct Reader<'a> {
    source: Source<'a>,
    parameters: alloc::vec::IntoIter<u64>,
    /// The number of bytes of the body that have not been taken yet.
    unread: u64,
    /// The checksum of the body so far, or `None` if the body is taken on trust.
    checksum: Option<Checksum>,
}

impl<'a> Reader<'a> {
    /// Returns how many bytes the file has left, by its header.
    fn len_left(&self) -> u64 {
        self.unread.saturating_add(CHECKSUM_LEN as u64)
    }

    /// Checks that bytes in memory end where the file does.
    fn check_len(&self) -> Result<(), FormatError> {
        match self.source.known_len().map(|len| len as u64) {
            Some(len) if len < self.len_left() => Err(FormatError::Truncated),
            Some(len) if len > self.len_left() => Err(FormatError::TrailingBytes),
            _ => Ok(()),
        }
    }

    /// Reads and checks the header, and returns the code of the file's kind too.
    fn read_header(mut source: Source<'a>) -> Result<(u32, Self), FormatError> {
        let mut header = alloc::vec![0; FIXED_HEADER_LEN];
        let (magic, rest) = header.split_at_mut(MAGIC.len());
        source.fill(magic)?;
        if magic != MAGIC {
            return Err(FormatError::NotSeen);
        }
        source.fill(rest)?;
        let (version_and_kind, lengths) = rest.split_at(8);
        let [version, code] =
            bytemuck::pod_read_unaligned::<[u32; 2]>(version_and_kind).map(u32::from_le);
        let [count, body_len] = bytemuck::pod_read_unaligned::<[u64; 2]>(lengths).map(u64::from_le);
        if version != VERSION {
            return Err(FormatError::Version(version));
        }
        FormatError::check(count <= MAX_PARAMETERS, "parameter count")?;

        header.resize(header_len(count as usize), 0);
        source.fill(&mut header[FIXED_HEADER_LEN..])?;
        let (summed, checksum) = header.split_at(header.len() - CHECKSUM_LEN);
        if XxHash3_64::oneshot(summed).to_le_bytes() != checksum {
            return Err(FormatError::Checksum("header"));
        }

        let (padded_words, _) = summed[FIXED_HEADER_LEN..].as_chunks();
        let words = &padded_words[..count as usize];
        let parameters = Vec::from_iter(words.iter().copied().map(u64::from_le_bytes)).into_iter();
        Ok((code, Self { source, parameters, unread: body_len, checksum: Some(new_checksum()) }))
    }

    /// Takes the body on trust, so that a view of a mapped file touches only the pages it needs.
    #[must_use]
    pub fn skipping_body_checksum(self) -> Self {
        Self { checksum: None, ..self }
    }

    /// Takes the next `N` parameters from the header.
    ///
    /// # Errors
    /// Fails if fewer than `N` parameters are left.
    pub fn parameters<const N: usize>(&mut self) -> Result<[u64; N], FormatError> {
        FormatError::check(self.parameters.len() >= N, "parameter count")?;
        Ok(core::array::from_fn(|_| self.parameters.next().unwrap_or_default()))
    }

    /// Reads `count` words of the body as further parameters, for a value with more than a header
    /// holds.
    ///
    /// # Errors
    /// Fails if parameters of the header are left, or where [`read_vec`](Self::read_vec) would.
    pub fn read_parameters(&mut self, count: u64) -> Result<(), FormatError> {
        FormatError::check(self.parameters.len() == 0, "parameter count")?;
        self.parameters = self.read_vec(count, u64::from_le)?.into_iter();
        Ok(())
    }

    /// Counts `len` bytes of the body as read.
    fn claim(&mut self, len: u64) -> Result<usize, FormatError> {
        self.unread = self.unread.checked_sub(len).ok_or(FormatError::Invalid("body length"))?;
        usize::try_from(len).map_err(|_| FormatError::OutOfMemory(len))
    }

    /// Takes the next `len` bytes of the body, without a copy.
    ///
    /// # Errors
    /// Fails if the body is shorter, or the source is a stream.
    pub fn borrow(&mut self, len: u64) -> Result<&'a [u8], FormatError> {
        let len = self.claim(len)?;
        let bytes = match &mut self.source {
            Source::Bytes(bytes) => bytes.split_off(..len).ok_or(FormatError::Truncated)?,
            #[cfg(feature = "std")]
            Source::Stream(_) => {
                return Err(FormatError::Io(std::io::ErrorKind::Unsupported.into()));
            }
        };
        if let Some(checksum) = &mut self.checksum {
            checksum.write(bytes);
        }
        Ok(bytes)
    }

    /// Reads the next `len` bytes of the body into `buffer`.
    ///
    /// `grow` lengthens the buffer to at least the given number of bytes and returns all of them.
    /// A stream may end long before its header says, so the buffer grows only as bytes arrive.
    ///
    /// # Errors
    /// Fails if the body is shorter, the stream fails, or `grow` returns `None`.
    pub fn read_growing<B>(
        &mut self,
        len: u64,
        buffer: &mut B,
        grow: impl Fn(&mut B, usize) -> Option<&mut [u8]>,
    ) -> Result<(), FormatError> {
        let total = self.claim(len)?;
        let mut done = 0;
        while done < total {
            // A stream is trusted for as many bytes again as it has already delivered.
            let trusted = self.source.known_len().unwrap_or(done.max(PIECE_LEN));
            // Halving down from the total lets a buffer that grows by doubling end at just that
            // size.
            let mut end = total;
            while end - done > trusted {
                end = end.div_ceil(2);
            }
            let bytes = grow(buffer, end).ok_or(FormatError::OutOfMemory(len))?;
            for piece in bytes[done..end].chunks_mut(PIECE_LEN) {
                self.source.fill(piece)?;
                if let Some(checksum) = &mut self.checksum {
                    checksum.write(piece);
                }
            }
            done = end;
        }
        Ok(())
    }

    /// Reads `count` values as they lie in the body, and passes each through `from_le`.
    ///
    /// # Errors
    /// Fails if the body is shorter, the stream fails, or the values do not fit in memory.
    pub fn read_vec<T: bytemuck::Pod>(
        &mut self,
        count: u64,
        from_le: impl Fn(T) -> T,
    ) -> Result<Vec<T>, FormatError> {
        let len = count.checked_mul(size_of::<T>() as u64);
        let len = len.ok_or(FormatError::Invalid("body length"))?;
        let mut values = Vec::new();
        self.read_growing(len, &mut values, |values, len| {
            memory::try_grow(values, len.div_ceil(size_of::<T>()))?;
            Some(bytemuck::cast_slice_mut(values))
        })?;
        values.iter_mut().for_each(|value| *value = from_le(*value));
        Ok(values)
    }

    /// Checks that everything was read, and that the body is as it was written.
    ///
    /// # Errors
    /// Fails if anything is left over, or the body's checksum does not match.
    pub fn finish(mut self) -> Result<(), FormatError> {
        FormatError::check(self.parameters.len() == 0, "parameter count")?;
        FormatError::check(self.unread == 0, "body length")?;
        let mut stored = [0; CHECKSUM_LEN];
        self.source.fill(&mut stored)?;
        match self.checksum {
            Some(sum) if sum.finish().to_le_bytes() != stored => Err(FormatError::Checksum("body")),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("unread", &self.unread).finish_non_exhaustive()
    }
}
