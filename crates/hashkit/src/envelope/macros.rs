//! The methods that every saved type has, so that they look the same in every crate.

/// Inside the `impl` of a [`Save`](crate::envelope::Save) type: `to_bytes` and `write_to`.
#[doc(hidden)]
#[macro_export]
macro_rules! saving_methods {
    ($(#[$streams:meta])?) => {
        /// Saves it with a header and checksums. The bytes are the same on every platform.
        pub fn to_bytes(&self) -> Vec<u8> {
            $crate::envelope::to_bytes(self)
        }

        /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and
        /// flushes the stream.
        ///
        /// # Errors
        /// The stream's.
        $(#[$streams])?
        pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
            $crate::envelope::write_to(self, stream)
        }
    };
}

/// Inside an `impl`: `from_bytes` and `read_from`, given a function from a `Source` to `Self`.
#[doc(hidden)]
#[macro_export]
macro_rules! loading_methods {
    ($(#[$streams:meta])? $error:ty, $load:expr) => {
        /// Opens what [`to_bytes`](Self::to_bytes) saved.
        ///
        /// # Errors
        /// If the bytes are damaged, hold something else, or do not fit in memory.
        pub fn from_bytes(bytes: &[u8]) -> Result<Self, $error> {
            $load($crate::envelope::Source::Bytes(bytes))
        }

        /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
        ///
        /// # Errors
        /// As [`from_bytes`](Self::from_bytes), and the stream's.
        $(#[$streams])?
        pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, $error> {
            $load($crate::envelope::Source::Stream(&mut stream))
        }
    };
}

/// Implements serde's traits through `to_bytes` and `from_bytes`, so both load the same way.
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_bytes {
    ($type:ty) => {
        const _: () = {
            use $crate::envelope::serde::{Deserialize, Deserializer, Serialize, Serializer, de};

            impl Serialize for $type {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    serializer.serialize_bytes(&self.to_bytes())
                }
            }

            impl<'de> Deserialize<'de> for $type {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let bytes = $crate::envelope::serde_bytes::ByteBuf::deserialize(deserializer)?;
                    Self::from_bytes(&bytes).map_err(de::Error::custom)
                }
            }
        };
    };
}

/// Inside an `impl`: the forms of [`loading_methods`] for data whose hasher must be supplied.
#[doc(hidden)]
#[macro_export]
macro_rules! loading_with_hasher_methods {
    ($(#[$streams:meta])? $error:ty, $hasher:ty, $load:expr) => {
        /// Opens bytes whose hasher is keyed or custom, or insists on a certain hasher.
        ///
        /// # Errors
        /// As `from_bytes`, and if the bytes were made with another hasher, seed or key.
        pub fn from_bytes_with(bytes: &[u8], hasher: $hasher) -> Result<Self, $error> {
            $load($crate::envelope::Source::Bytes(bytes), hasher)
        }

        /// [`from_bytes_with`](Self::from_bytes_with) for a stream.
        ///
        /// # Errors
        /// The same, and the stream's.
        $(#[$streams])?
        pub fn read_from_with(mut stream: impl std::io::Read, hasher: $hasher) -> Result<Self, $error> {
            $load($crate::envelope::Source::Stream(&mut stream), hasher)
        }
    };
}

/// Inside the `impl` of a view: its constructors, given a function of a `Source`, an optional
/// hasher, and whether to check the body.
#[doc(hidden)]
#[macro_export]
macro_rules! viewing_methods {
    ($bytes:lifetime, $error:ty, $load:expr) => {
        /// Views what [`to_bytes`](Self::to_bytes) saved, after checking both checksums.
        ///
        /// Any alignment works. At a multiple of 64, as in a mapped file, lookups are quickest.
        ///
        /// # Errors
        /// If the bytes are damaged or hold something else.
        pub fn from_bytes(bytes: &$bytes [u8]) -> Result<Self, $error> {
            $load($crate::envelope::Source::Bytes(bytes), None, true)
        }

        /// [`from_bytes`](Self::from_bytes) for a filter with a keyed hasher.
        ///
        /// # Errors
        /// The same, and if the bytes were made with another hasher, seed or key.
        pub fn from_bytes_with(bytes: &$bytes [u8], hasher: $crate::KeyHasher) -> Result<Self, $error> {
            $load($crate::envelope::Source::Bytes(bytes), Some(hasher), true)
        }

        /// Checks only the header, so it opens a file of any size at once. Damage to the body then
        /// gives wrong answers. `hasher` is needed if it is keyed.
        ///
        /// # Errors
        /// If the header is damaged, the length is wrong, or the hasher is.
        pub fn from_bytes_skipping_body_checksum(
            bytes: &$bytes [u8],
            hasher: Option<$crate::KeyHasher>,
        ) -> Result<Self, $error> {
            $load($crate::envelope::Source::Bytes(bytes), hasher, false)
        }
    };
}
