//! Digests chosen by name at run time, as in Python's `hashlib`.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt::{self, Write};

use digest::DynDigest;
use digest::common::BlockSizeUser;

/// A running digest. Reading its value does not end it.
pub struct Digest {
    name: &'static str,
    state: Box<dyn State>,
}

/// The state of any digest algorithm, in a form that can be boxed and cloned.
trait State: DynDigest + Send + Sync {
    fn block_len(&self) -> usize;
    fn duplicate(&self) -> Box<dyn State>;
}

impl<D: DynDigest + BlockSizeUser + Clone + Send + Sync + 'static> State for D {
    fn block_len(&self) -> usize {
        D::block_size()
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

/// A function that returns the initial state of one algorithm.
type Start = fn() -> Box<dyn State>;

fn start<D: State + Default + 'static>() -> Box<dyn State> {
    Box::new(D::default())
}

/// The name and constructor of each digest in this build.
const DIGESTS: &[(&str, Start)] = &[
    ("md5", start::<md5::Md5>),
    ("sha1", start::<sha1::Sha1>),
    ("sha224", start::<sha2::Sha224>),
    ("sha256", start::<sha2::Sha256>),
    ("sha384", start::<sha2::Sha384>),
    ("sha512", start::<sha2::Sha512>),
    ("sha512_224", start::<sha2::Sha512_224>),
    ("sha512_256", start::<sha2::Sha512_256>),
    #[cfg(feature = "extra-digests")]
    ("md4", start::<md4::Md4>),
    #[cfg(feature = "extra-digests")]
    ("ripemd160", start::<ripemd::Ripemd160>),
    #[cfg(feature = "extra-digests")]
    ("whirlpool", start::<whirlpool::Whirlpool>),
];

impl Digest {
    /// Starts the digest of this name. Letter case and punctuation do not matter.
    ///
    /// # Errors
    /// Fails if the name is not among [`available`](Self::available).
    pub fn new(name: &str) -> Result<Self, UnknownDigest> {
        fn normalized(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|b| !b"-_/".contains(b)).map(|b| b.to_ascii_lowercase())
        }
        DIGESTS
            .iter()
            .find(|(known, _)| normalized(known).eq(normalized(name)))
            .map(|&(name, start)| Self { name, state: start() })
            .ok_or_else(|| UnknownDigest(name.into()))
    }

    /// Returns the names of the digests in this build.
    pub fn available() -> impl Iterator<Item = &'static str> {
        DIGESTS.iter().map(|&(name, _)| name)
    }

    /// Appends bytes to the message.
    pub fn update(&mut self, bytes: impl AsRef<[u8]>) {
        self.state.update(bytes.as_ref());
    }

    /// Returns the digest of the message so far.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.state.duplicate().finalize().into_vec()
    }

    /// Returns the digest of the message so far, in lower-case hexadecimal.
    pub fn to_hex(&self) -> String {
        self.to_bytes().iter().fold(String::new(), |mut hex, byte| {
            write!(hex, "{byte:02x}").expect("a String takes any text");
            hex
        })
    }

    /// Returns the digest's name as [`available`](Self::available) lists it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the length of the digest in bytes.
    pub fn digest_size(&self) -> usize {
        self.state.output_size()
    }

    /// Returns the length of the algorithm's internal block in bytes.
    pub fn block_size(&self) -> usize {
        self.state.block_len()
    }
}

impl Clone for Digest {
    fn clone(&self) -> Self {
        Self { name: self.name, state: self.state.duplicate() }
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Digest").field(&self.name).finish()
    }
}

#[cfg(feature = "std")]
impl std::io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// No digest in this build has the name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown digest {0:?}; this build has {all}",
    all = Vec::from_iter(Digest::available()).join(", ")
)]
/// The error for a name that no digest in this build has.
pub struct UnknownDigest(String);
