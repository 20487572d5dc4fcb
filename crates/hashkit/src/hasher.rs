//! The hash functions for keys, and the names under which files record them.

use core::fmt;
use core::hash::Hasher as _;

use siphasher::sip128::{Hasher128, SipHasher13};
use twox_hash::{XxHash3_64, XxHash3_128};

use crate::hash::{GOLDEN, fold_twice};
use crate::{Hashed, Key, KeyHash, Seed, Sink, mix};

/// Turns keys into 128-bit hashes: XXH3 by default, or a keyed hash, or a salted digest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KeyHasher {
    algorithm: Algorithm,
    /// The seed or, for the keyed hasher, a check value that tells keys apart.
    seed: u64,
    /// The keyed hasher's key. For XXH3, the first word is the seed's salt for integers.
    secret: [u64; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    Xxh3 = XXH3 as isize,
    Keyed = KEYED as isize,
    #[cfg(feature = "digests")]
    Sha256 = SHA256 as isize,
    #[cfg(feature = "digests")]
    Md5 = MD5 as isize,
}

const XXH3: u64 = 1;
const KEYED: u64 = 2;
const SHA256: u64 = 3;
const MD5: u64 = 4;
const CUSTOM: u64 = 5;

/// Keeps the forms of a key from colliding with one another.
#[derive(Clone, Copy)]
enum Domain {
    Bytes = 0,
    Integer = 1,
    Pair = 2,
    KeyCheck = 3,
}

impl KeyHasher {
    /// XXH3 with [`Seed::DEFAULT`]: the quickest.
    pub const DEFAULT: Self = Self::xxh3(Seed::DEFAULT);

    /// XXH3 for bytes, and two multiplications for integers. No defence against chosen keys.
    pub const fn xxh3(seed: Seed) -> Self {
        let salt = mix(seed.get() ^ GOLDEN);
        Self { algorithm: Algorithm::Xxh3, seed: seed.get(), secret: [salt, 0] }
    }

    /// SipHash-1-3, for keys that an adversary picks.
    ///
    /// Draw `secret` from a secure random source and keep it: files hold only a check value, and
    /// do not open without it.
    pub fn keyed(secret: [u8; 16]) -> Self {
        let secret = u128::from_le_bytes(secret);
        let secret = [secret as u64, (secret >> 64) as u64];
        let hasher = Self { algorithm: Algorithm::Keyed, seed: 0, secret };
        Self { seed: hasher.hash_in(Domain::KeyCheck, &[]).low, ..hasher }
    }

    /// SHA-256, salted with `seed`.
    #[cfg(feature = "digests")]
    pub const fn sha256(seed: Seed) -> Self {
        Self { algorithm: Algorithm::Sha256, seed: seed.get(), secret: [0; 2] }
    }

    /// MD5, salted with `seed`.
    #[cfg(feature = "digests")]
    pub const fn md5(seed: Seed) -> Self {
        Self { algorithm: Algorithm::Md5, seed: seed.get(), secret: [0; 2] }
    }

    /// The same algorithm with another seed. A keyed hasher gets a secret derived from its own
    /// and the seed, so its files need both to open.
    #[must_use]
    pub fn with_seed(self, seed: Seed) -> Self {
        match self.algorithm {
            Algorithm::Xxh3 => Self::xxh3(seed),
            Algorithm::Keyed => Self::keyed(
                self.hash_in(Domain::KeyCheck, &seed.get().to_le_bytes()).to_u128().to_le_bytes(),
            ),
            #[cfg(feature = "digests")]
            Algorithm::Sha256 | Algorithm::Md5 => Self { seed: seed.get(), ..self },
        }
    }

    /// The name under which files record this hasher.
    #[inline]
    pub const fn id(&self) -> HasherId {
        HasherId { algorithm: self.algorithm as u64, seed: self.seed }
    }

    /// Hashes a key once, for any number of filters with this hasher.
    #[inline]
    pub fn hash<K: Key + ?Sized>(&self, key: &K) -> KeyHash {
        KeyHash { bits: self.hash_to_width(key, true), hasher: self.id() }
    }

    /// A key's hash: all 128 bits if `wide`, else only the cheaper low half.
    #[inline(always)]
    pub fn hash_to_width<K: Key + ?Sized>(&self, key: &K, wide: bool) -> Hashed {
        let hashed = key.feed(Sink { hasher: self, wide });
        if wide { hashed } else { Hashed::narrow(hashed.low) }
    }

    #[inline(always)]
    pub(crate) fn hash_bytes(&self, bytes: &[u8], wide: bool) -> Hashed {
        if self.algorithm != Algorithm::Xxh3 {
            return self.hash_in(Domain::Bytes, bytes);
        }
        let low = match self.seed {
            // The unseeded call has its constants folded, which saves a quarter of the time.
            0 => XxHash3_64::oneshot(bytes),
            seed => seeded_xxh3(seed, bytes),
        };
        Hashed { low, high: if wide { self.hash_in(Domain::Bytes, bytes).high } else { 0 } }
    }

    #[inline(always)]
    pub(crate) fn hash_integer(&self, negative: bool, magnitude: u128, wide: bool) -> Hashed {
        if self.algorithm != Algorithm::Xxh3 {
            let mut bytes = [u8::from(negative); 17];
            bytes[1..].copy_from_slice(&magnitude.to_le_bytes());
            return self.hash_in(Domain::Integer, &bytes);
        }
        // mix(0) is 0, so for types of up to 64 bits the inner call compiles away.
        let (lower, upper) = (magnitude as u64, (magnitude >> 64) as u64);
        let sign = if negative { GOLDEN } else { 0 };
        let low = fold_twice(lower ^ mix(upper) ^ sign ^ self.secret[0]);
        Hashed { low, high: if wide { mix(low.wrapping_add(mix(lower ^ GOLDEN))) } else { 0 } }
    }

    pub(crate) fn hash_pair(&self, first: Hashed, second: Hashed) -> Hashed {
        let bytes = [first.to_u128().to_le_bytes(), second.to_u128().to_le_bytes()];
        self.hash_in(Domain::Pair, bytes.as_flattened())
    }

    #[inline(never)]
    fn hash_in(&self, domain: Domain, bytes: &[u8]) -> Hashed {
        Hashed::from_u128(match self.algorithm {
            Algorithm::Xxh3 => {
                XxHash3_128::oneshot_with_seed(self.seed ^ mix(domain as u64), bytes)
            }
            Algorithm::Keyed => {
                let mut sip = SipHasher13::new_with_keys(self.secret[0], self.secret[1]);
                sip.write(bytes);
                sip.write(&[domain as u8]);
                sip.finish128().as_u128()
            }
            #[cfg(feature = "digests")]
            Algorithm::Sha256 => self.salted::<sha2::Sha256>(domain, bytes),
            #[cfg(feature = "digests")]
            Algorithm::Md5 => self.salted::<md5::Md5>(domain, bytes),
        })
    }

    #[cfg(feature = "digests")]
    fn salted<D: digest::Digest>(&self, domain: Domain, bytes: &[u8]) -> u128 {
        let salted = D::new_with_prefix(self.seed.to_le_bytes());
        let digest = salted.chain_update(bytes).chain_update([domain as u8]).finalize();
        u128::from_le_bytes(core::array::from_fn(|i| digest[i]))
    }
}

#[inline(never)]
fn seeded_xxh3(seed: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, bytes)
}

impl Default for KeyHasher {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Leaves the secret out.
impl fmt::Debug for KeyHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyHasher({})", self.id())
    }
}

/// Names a hasher and its seed, without any secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HasherId {
    algorithm: u64,
    seed: u64,
}

impl HasherId {
    /// Names a hasher of your own. Put in `name` all that changes its results.
    pub fn custom<K: Key + ?Sized>(name: &K) -> Self {
        Self { algorithm: CUSTOM, seed: KeyHasher::DEFAULT.hash_to_width(name, false).low }
    }

    /// The two parameters that a file stores.
    pub const fn to_words(self) -> [u64; 2] {
        [self.algorithm, self.seed]
    }

    /// The inverse of [`to_words`](Self::to_words).
    pub const fn from_words([algorithm, seed]: [u64; 2]) -> Self {
        Self { algorithm, seed }
    }

    /// Checks that `offered` is this hasher.
    ///
    /// # Errors
    /// [`HasherError::Mismatch`] if it is not.
    #[inline]
    pub fn require(self, offered: Self) -> Result<(), HasherError> {
        if self == offered { Ok(()) } else { Err(HasherError::Mismatch { needed: self, offered }) }
    }

    /// The hasher of this name: `offered` if there is one, else the one that the name describes.
    ///
    /// # Errors
    /// If `offered` is another hasher, or there is none and the name is not enough to make it.
    pub fn resolve(self, offered: Option<KeyHasher>) -> Result<KeyHasher, HasherError> {
        let seed = Seed::new(self.seed);
        match (offered, self.algorithm) {
            (Some(hasher), _) => self.require(hasher.id()).map(|()| hasher),
            (None, XXH3) => Ok(KeyHasher::xxh3(seed)),
            #[cfg(feature = "digests")]
            (None, SHA256) => Ok(KeyHasher::sha256(seed)),
            #[cfg(feature = "digests")]
            (None, MD5) => Ok(KeyHasher::md5(seed)),
            (None, KEYED | CUSTOM) => Err(HasherError::NotSupplied(self)),
            (None, _) => Err(HasherError::Unsupported(self)),
        }
    }
}

impl fmt::Display for HasherId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seed = self.seed;
        match self.algorithm {
            XXH3 => write!(f, "XXH3 with seed {seed}"),
            KEYED => write!(f, "SipHash-1-3 with the key whose check value is {seed:016x}"),
            SHA256 => write!(f, "SHA-256 with seed {seed}"),
            MD5 => write!(f, "MD5 with seed {seed}"),
            CUSTOM => write!(f, "custom hasher {seed:016x}"),
            other => write!(f, "unknown hasher {other}"),
        }
    }
}

/// The hasher at hand is not the one that the data needs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HasherError {
    /// Another algorithm, seed or key.
    #[error("the hashers differ: one is {needed}, the other {offered}")]
    Mismatch {
        /// The hasher of the filter or file.
        needed: HasherId,
        /// The hasher that was offered.
        offered: HasherId,
    },
    /// A keyed or custom hasher cannot be made from a file alone.
    #[error("the data was hashed by {0}; supply that hasher to open it")]
    NotSupplied(HasherId),
    /// This build lacks the algorithm.
    #[error("this build lacks {0}; SHA-256 and MD5 need the `digests` feature")]
    Unsupported(HasherId),
}
