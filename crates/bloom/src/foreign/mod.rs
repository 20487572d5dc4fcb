//! Other programs' filters, bit for bit. Each takes its own format's values rather than `Key`,
//! because there a 32-bit and a 64-bit integer are different keys.

#[cfg(feature = "guava")]
pub mod guava;
#[cfg(feature = "parquet")]
pub mod parquet;
#[cfg(feature = "python-hashes")]
pub mod python_hashes;

/// Converts numbers to the named variants, and text and bytes to `Bytes`.
#[cfg(any(feature = "guava", feature = "parquet"))]
macro_rules! values_from {
    ($value:ident: $($number:ty => $variant:ident),+) => {
        $(impl From<$number> for $value<'_> {
            #[inline]
            fn from(number: $number) -> Self {
                Self::$variant(number)
            }
        })+

        impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for $value<'a> {
            #[inline]
            fn from(bytes: &'a T) -> Self {
                Self::Bytes(bytes.as_ref())
            }
        }
    };
}
#[cfg(any(feature = "guava", feature = "parquet"))]
use values_from;
