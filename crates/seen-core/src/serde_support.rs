//! Implementing serde's traits by a type's saved bytes, so that both ways of loading check alike.

use core::fmt::Display;

pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Reads a byte string, and opens it with `from_bytes`.
///
/// # Errors
/// Fails if the input is no byte string, or `from_bytes` fails.
pub fn deserialize<'de, D: Deserializer<'de>, T, E: Display>(
    deserializer: D,
    from_bytes: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<T, D::Error> {
    from_bytes(&serde_bytes::ByteBuf::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Refuses a value that would not open again from its bytes alone, for this reason.
///
/// # Errors
/// Fails if there is such a reason.
pub fn refuse<S: Serializer>(reason: Option<impl Display>) -> Result<(), S::Error> {
    const ADVICE: &str = "serde could never read this back, so save it with `to_bytes`";
    reason
        .map_or(Ok(()), |reason| Err(serde::ser::Error::custom(format_args!("{ADVICE}: {reason}"))))
}

/// Implements `Serialize` and `Deserialize` for a type by its own `to_bytes` and `from_bytes`.
///
/// After `hashed`, the type has a `hasher`, and a value is refused if that needs a secret.
#[macro_export]
macro_rules! serde_as_bytes {
    (hashed $type:ty) => {
        $crate::serde_as_bytes!($type, |value| value.hasher().id().resolve(None).err());
    };
    ($type:ty $(, |$value:ident| $obstacle:expr)?) => {
        const _: () = {
            use $crate::serde_support::{self, Deserialize, Deserializer, Serialize, Serializer};

            impl Serialize for $type {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    $(let $value = self; serde_support::refuse::<S>($obstacle)?;)?
                    serializer.serialize_bytes(&self.to_bytes())
                }
            }

            impl<'de> Deserialize<'de> for $type {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    serde_support::deserialize(deserializer, Self::from_bytes)
                }
            }
        };
    };
}
