//! A fingerprint for serde: the text that `Display` writes, and then what else it knows.
//!
//! ```text
//! d882fdeadf370d7e;scheme=5a0c9e31;featureless
//! ```

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Fingerprint;

const SCHEME: &str = ";scheme=";
const FEATURELESS: &str = ";featureless";

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let end = if self.has_features { "" } else { FEATURELESS };
        match self.scheme_tag {
            0 => serializer.collect_str(&format_args!("{self}{end}")),
            tag => serializer.collect_str(&format_args!("{self}{SCHEME}{tag:08x}{end}")),
        }
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let without_end = text.strip_suffix(FEATURELESS);
        let front = without_end.unwrap_or(&text);
        let (bits, tag) = front.split_once(SCHEME).unwrap_or((front, "0"));
        let bad_tag =
            |_| D::Error::custom("a fingerprint's scheme must be eight hexadecimal digits");
        Ok(Self {
            has_features: without_end.is_none(),
            scheme_tag: u32::from_str_radix(tag, 16).map_err(bad_tag)?,
            ..bits.parse().map_err(D::Error::custom)?
        })
    }
}
