//! Unpacking and packing gzip, zstd, xz and bzip2.

use std::io::{self, BufRead, Read, Write};

use flate2::bufread::GzDecoder;

use super::Lookahead;

/// The extensions that compression adds to a file's name.
pub(super) const EXTENSIONS: [&str; 7] = ["gz", "gzip", "zst", "zstd", "xz", "bz2", "bzip2"];

/// The base-2 logarithm of the longest window that `zstd --long` can use on this platform.
const LONGEST_WINDOW: u32 = if usize::BITS == 64 { 31 } else { 30 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    /// Returns the content of a stream, through all its members if files were joined.
    pub fn unpack(self, stream: Lookahead) -> io::Result<Lookahead> {
        Ok(match self {
            Self::Gzip => Lookahead::new(PaddedGzip(Some(GzDecoder::new(stream)))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stream)?;
                decoder.window_log_max(LONGEST_WINDOW)?;
                Lookahead::new(decoder)
            }
            Self::Xz => Lookahead::new(liblzma::bufread::XzDecoder::new_multi_decoder(stream)),
            Self::Bzip2 => Lookahead::new(bzip2::bufread::MultiBzDecoder::new(stream)),
        })
    }

    /// Packs what `write` writes, at the level that the format's own tool has by default.
    pub fn pack<E>(
        self,
        stream: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(stream, Default::default());
                let written = write(&mut encoder);
                encoder.finish().map(|_| written)
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(stream, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                let written = write(&mut encoder);
                encoder.finish().map(|_| written)
            }
            Self::Xz => {
                let mut encoder = liblzma::write::XzEncoder::new(stream, 6);
                let written = write(&mut encoder);
                encoder.finish().map(|_| written)
            }
            Self::Bzip2 => {
                let mut encoder = bzip2::write::BzEncoder::new(stream, bzip2::Compression::best());
                let written = write(&mut encoder);
                encoder.finish().map(|_| written)
            }
        }
    }
}

/// Reads gzip members one after the other, and skips the zeroes with which tapes and block devices
/// pad them. It holds no decoder once the stream has ended.
struct PaddedGzip(Option<GzDecoder<Lookahead>>);

impl Read for PaddedGzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let read = member.read(buffer);
            if !matches!(read, Ok(0)) || buffer.is_empty() {
                self.0 = Some(member);
                return read;
            }
            let mut rest = member.into_inner();
            while let zeroes @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count()
            {
                rest.consume(zeroes);
            }
            self.0 = (!rest.arrived().is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}
