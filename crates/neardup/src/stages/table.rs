//! The keys by which records are sorted, so that similar ones become neighbours.

use super::signature::Signature;
use crate::compare::{LEAST_TOKENS, Setting};

/// One of the orders in which the records are sorted. Each gives a record one key.
///
/// A table is used only where [`all_for`](Self::all_for) lists it. Its keys come from a record's
/// sketch, and their high bits should be well mixed, because sorting first deals records by those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Table {
    /// Sorts by a hash of all tokens, so records with the same tokens meet in any corpus.
    SameTokens,
    /// Sorts by eight bytes of the signature. Near-copies agree on a longer start of them than
    /// records that only share a template do.
    MinHashes { start: usize },
}

impl Table {
    /// Each table's key starts with this many min-hashes that start no other's.
    const STRIDE: usize = 4;

    pub const COUNT: usize = Signature::MIN_HASHES / Self::STRIDE + 1;

    pub fn all() -> impl Iterator<Item = Self> {
        let starts = (0..Signature::MIN_HASHES).step_by(Self::STRIDE);
        starts.map(|start| Self::MinHashes { start }).chain([Self::SameTokens])
    }

    /// Returns the tables that a setting needs.
    pub fn all_for(setting: Setting) -> Vec<Self> {
        match setting {
            Setting::SameBytes => Vec::new(),
            Setting::SameTokens => vec![Self::SameTokens],
            _ => Self::all().collect(),
        }
    }

    /// Returns the table's place among [`all`](Self::all).
    pub fn index(self) -> usize {
        match self {
            Self::MinHashes { start } => start / Self::STRIDE,
            Self::SameTokens => Self::COUNT - 1,
        }
    }

    /// Returns a record's key in this table, unless it could match nothing there.
    #[inline]
    pub fn key(self, signature: &Signature, tokens_hash: u64) -> Option<u64> {
        let tokens = signature.tokens() as usize;
        match self {
            Self::SameTokens => (tokens > 0).then_some(tokens_hash),
            Self::MinHashes { start } => {
                (tokens >= LEAST_TOKENS).then(|| signature.key_from(start))
            }
        }
    }

    /// Returns the part of a key that records must share to be paired. Buckets are paired apart.
    #[inline]
    pub fn bucket(self, key: u64) -> u64 {
        match self {
            Self::SameTokens => key,
            Self::MinHashes { .. } => key >> (u64::BITS - u8::BITS),
        }
    }
}
