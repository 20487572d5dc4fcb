//! The methods by which every filter is saved and opened, written once.
//!
//! The calling crate has a feature `std` and the crate `alloc`. To be opened, its type has
//! `fn load(reader: Reader, hasher: Option<Hasher>) -> Result<Self, Error>`.

/// Declares `to_bytes` and `write_to` for a type that implements [`Save`](crate::envelope::Save).
#[macro_export]
macro_rules! save_methods {
    () => {
        /// Saves the filter with a header and checksums. The bytes are the same on every platform.
        pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
            $crate::envelope::to_bytes(self)
        }

        /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and
        /// flushes.
        ///
        /// # Errors
        /// Fails if the stream does.
        #[cfg(feature = "std")]
        pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
            $crate::envelope::write_to(self, stream)
        }
    };
}

/// Declares the ways to open a filter into memory of its own, from bytes or from a stream.
#[macro_export]
macro_rules! open_methods {
    ($kind:expr, $hasher:ty, $error:ty) => {
        /// Opens what [`to_bytes`](Self::to_bytes) saved.
        ///
        /// # Errors
        /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
        pub fn from_bytes(bytes: &[u8]) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Bytes(bytes).open($kind)?, None)
        }

        /// Opens bytes whose hasher is keyed, or insists on a certain hasher.
        ///
        /// # Errors
        /// Fails if the bytes are damaged, or were made with another hasher, seed or key.
        pub fn from_bytes_with(bytes: &[u8], hasher: $hasher) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Bytes(bytes).open($kind)?, Some(hasher))
        }

        /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
        ///
        /// # Errors
        /// Fails if the stream does, or where [`from_bytes`](Self::from_bytes) would.
        #[cfg(feature = "std")]
        pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Stream(&mut stream).open($kind)?, None)
        }

        /// Reads from a stream what [`from_bytes_with`](Self::from_bytes_with) opens.
        ///
        /// # Errors
        /// Fails if the stream does, or where [`from_bytes_with`](Self::from_bytes_with) would.
        #[cfg(feature = "std")]
        pub fn read_from_with(
            mut stream: impl std::io::Read,
            hasher: $hasher,
        ) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Stream(&mut stream).open($kind)?, Some(hasher))
        }
    };
}

/// Declares the ways to view a saved filter in bytes that live for `$bytes`.
#[macro_export]
macro_rules! view_methods {
    ($bytes:lifetime, $kind:expr, $hasher:ty, $error:ty) => {
        /// Views what [`to_bytes`](Self::to_bytes) saved, after checking both checksums.
        ///
        /// Any alignment works. At a multiple of 64, as in a mapped file, lookups are quickest.
        ///
        /// # Errors
        /// Fails if the bytes are damaged or hold something else.
        pub fn from_bytes(bytes: &$bytes [u8]) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Bytes(bytes).open($kind)?, None)
        }

        /// Views the saved bytes of a filter whose hasher is keyed, or insists on a certain hasher.
        ///
        /// # Errors
        /// Fails if the bytes are damaged, or were made with another hasher, seed or key.
        pub fn from_bytes_with(bytes: &$bytes [u8], hasher: $hasher) -> Result<Self, $error> {
            Self::load($crate::envelope::Source::Bytes(bytes).open($kind)?, Some(hasher))
        }

        /// Views the filter at the front of a longer slice, and returns the bytes after it too.
        /// `hasher` is needed if it is keyed.
        ///
        /// # Errors
        /// Fails if the filter is damaged or cut short, or the hasher is wrong.
        pub fn from_prefix(
            bytes: &$bytes [u8],
            hasher: Option<$hasher>,
        ) -> Result<(Self, &$bytes [u8]), $error> {
            let (file, rest) = $crate::envelope::split_first(bytes)?;
            Ok((Self::load($crate::envelope::Source::Bytes(file).open($kind)?, hasher)?, rest))
        }

        /// Views saved bytes after checking only the header, so a file of any size opens at once.
        /// Damage to the body then gives wrong answers. `hasher` is needed if it is keyed.
        ///
        /// # Errors
        /// Fails if the header is damaged, the length is wrong, or the hasher is.
        pub fn from_bytes_skipping_body_checksum(
            bytes: &$bytes [u8],
            hasher: Option<$hasher>,
        ) -> Result<Self, $error> {
            let reader = $crate::envelope::Source::Bytes(bytes).open($kind)?;
            Self::load(reader.skipping_body_checksum(), hasher)
        }
    };
}
