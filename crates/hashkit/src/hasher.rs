//! The hash functions for keys.

use core::fmt;
use core::hash::Hasher as _;

use siphasher::sip128::{Hasher128, SipHasher13};

use crate::hash::{GOLDEN, fold_twice};
use crate::id::{CUSTOM, KEYED, XXH3};
#[cfg(feature = "digests")]
use crate::id::{MD5, SHA256};
use crate::{Hashed, HasherError, HasherId, Seed, mix, xxh3};

/// A function from keys to 128-bit hashes: XXH3 by default, a keyed hash, or a salted digest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KeyHasher {
    algorithm: Algorithm,
    /// The seed or, for the keyed hasher, a check value that tells keys apart.
    seed: u64,
    /// The keyed hasher's key. For XXH3, the first word is the seed's salt for integers.
    secret: [u64; 2],
}

/// A hash algorithm in this build. Each discriminant is the algorithm's code in files.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    Xxh3 = XXH3 as isize,
    Keyed = KEYED as isize,
    #[cfg(feature = "digests")]
    Sha256 = SHA256 as isize,
    #[cfg(feature = "digests")]
    Md5 = MD5 as isize,
}

/// A tag that is hashed with the input, so that different forms of key do not collide.
#[derive(Clone, Copy)]
enum Domain {
    Bytes = 0,
    Integer = 1,
    Pair = 2,
    KeyCheck = 3,
    Float = 4,
}

impl KeyHasher {
    /// The default and quickest hasher, which is XXH3 with [`Seed::DEFAULT`].
    pub const DEFAULT: Self = Self::xxh3(Seed::DEFAULT);

    /// Returns a hasher that uses XXH3 for bytes, and two multiplications for integers.
    ///
    /// It is no defence against keys that an adversary picks.
    pub const fn xxh3(seed: Seed) -> Self {
        let salt = mix(seed.get() ^ GOLDEN);
        Self { algorithm: Algorithm::Xxh3, seed: seed.get(), secret: [salt, 0] }
    }

    /// Returns a hasher that uses SipHash-1-3, for keys that an adversary picks.
    ///
    /// Draw `secret` from a secure random source and keep it: files hold only a check value, and
    /// do not open without it.
    pub fn keyed(secret: [u8; 16]) -> Self {
        let secret = u128::from_le_bytes(secret);
        let secret = [secret as u64, (secret >> 64) as u64];
        let hasher = Self { algorithm: Algorithm::Keyed, seed: 0, secret };
        Self { seed: hasher.hash_in_domain(Domain::KeyCheck, &[]).low, ..hasher }
    }

    /// Returns a hasher that uses SHA-256, salted with `seed`.
    #[cfg(feature = "digests")]
    pub const fn sha256(seed: Seed) -> Self {
        Self { algorithm: Algorithm::Sha256, seed: seed.get(), secret: [0; 2] }
    }

    /// Returns a hasher that uses MD5, salted with `seed`.
    #[cfg(feature = "digests")]
    pub const fn md5(seed: Seed) -> Self {
        Self { algorithm: Algorithm::Md5, seed: seed.get(), secret: [0; 2] }
    }

    /// Returns a hasher with the same algorithm and another seed.
    ///
    /// A keyed hasher gets a secret derived from its own and the seed, so its files need both to
    /// open.
    #[must_use]
    pub fn with_seed(self, seed: Seed) -> Self {
        match self.algorithm {
            Algorithm::Xxh3 => Self::xxh3(seed),
            Algorithm::Keyed => {
                let derived = self.hash_in_domain(Domain::KeyCheck, &seed.get().to_le_bytes());
                Self::keyed(derived.to_u128().to_le_bytes())
            }
            #[cfg(feature = "digests")]
            Algorithm::Sha256 | Algorithm::Md5 => Self { seed: seed.get(), ..self },
        }
    }

    /// Returns the name under which files record this hasher.
    #[inline]
    pub const fn id(&self) -> HasherId {
        HasherId::from_words([self.algorithm as u64, self.seed])
    }

    /// Hashes a string of bytes. The high half may be left zero unless `wide` is true.
    #[inline(always)]
    pub(crate) fn hash_bytes(&self, bytes: &[u8], wide: bool) -> Hashed {
        if self.algorithm != Algorithm::Xxh3 {
            return self.hash_in_domain(Domain::Bytes, bytes);
        }
        let low = xxh3::hash_64(self.seed, bytes);
        let high = if wide { Hashed::from_u128(xxh3::hash_128(self.seed, bytes)).high } else { 0 };
        Hashed { low, high }
    }

    /// Hashes an integer by its sign and magnitude, so that its type does not matter.
    #[inline(always)]
    pub(crate) fn hash_integer(&self, negative: bool, magnitude: u128, wide: bool) -> Hashed {
        if self.algorithm != Algorithm::Xxh3 {
            let mut bytes = [u8::from(negative); 17];
            bytes[1..].copy_from_slice(&magnitude.to_le_bytes());
            return self.hash_in_domain(Domain::Integer, &bytes);
        }
        // mix(0) is 0, so for types of up to 64 bits the inner call compiles away.
        let (lower, upper) = (magnitude as u64, (magnitude >> 64) as u64);
        let sign = if negative { GOLDEN } else { 0 };
        let low = fold_twice(lower ^ mix(upper) ^ sign ^ self.secret[0]);
        // The high half takes in the key again, to tell apart keys whose low halves collide.
        let high = if wide { mix(low.wrapping_add(mix(lower ^ GOLDEN))) } else { 0 };
        Hashed { low, high }
    }

    /// Hashes a number that is no integer. All NaNs are one key, since their bits vary by platform.
    pub(crate) fn hash_float(&self, number: f64) -> Hashed {
        const QUIET_NAN: u64 = 0x7ff8 << 48;
        let bits = if number.is_nan() { QUIET_NAN } else { number.to_bits() };
        self.hash_in_domain(Domain::Float, &bits.to_le_bytes())
    }

    /// Combines two hashes into one that depends on their order.
    pub(crate) fn hash_pair(&self, first: Hashed, second: Hashed) -> Hashed {
        let bytes = [first.to_u128().to_le_bytes(), second.to_u128().to_le_bytes()];
        self.hash_in_domain(Domain::Pair, bytes.as_flattened())
    }

    /// Hashes tagged bytes to 128 bits. It is out of line to keep the callers' fast paths small.
    #[inline(never)]
    fn hash_in_domain(&self, domain: Domain, bytes: &[u8]) -> Hashed {
        Hashed::from_u128(match self.algorithm {
            Algorithm::Xxh3 => xxh3::hash_128(self.seed ^ mix(domain as u64), bytes),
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

    /// Returns the first 128 bits of the digest of the seed, the bytes and the domain.
    #[cfg(feature = "digests")]
    fn salted<D: digest::Digest>(&self, domain: Domain, bytes: &[u8]) -> u128 {
        let salted = D::new_with_prefix(self.seed.to_le_bytes());
        let digest = salted.chain_update(bytes).chain_update([domain as u8]).finalize();
        u128::from_le_bytes(core::array::from_fn(|i| digest[i]))
    }
}

impl Default for KeyHasher {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The output leaves the hasher's secret out.
impl fmt::Debug for KeyHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyHasher({})", self.id())
    }
}

impl HasherId {
    /// Returns the hasher that this name stands for: `offered` if given, or else a new one.
    ///
    /// # Errors
    /// Fails if `offered` is another hasher, or there is none and the name is not enough to make
    /// it.
    pub fn resolve(self, offered: Option<KeyHasher>) -> Result<KeyHasher, HasherError> {
        let [algorithm, seed] = self.to_words();
        let seed = Seed::new(seed);
        match (offered, algorithm) {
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
