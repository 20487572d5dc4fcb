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
