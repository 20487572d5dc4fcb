//! Which pairs of records are worth comparing, and which of those most.

use super::parity::Parity;
use super::signature::Signature;
use super::table::Table;
use crate::compare::Setting;

/// What the screen sees of a record. A runner may own it or point to it.
pub(crate) trait Likened {
    fn signature(&self) -> &Signature;
    fn parity(&self) -> Option<Parity>;
}

impl<T: Likened> Likened for &T {
    #[inline]
    fn signature(&self) -> &Signature {
        T::signature(self)
    }

    #[inline]
    fn parity(&self) -> Option<Parity> {
        T::parity(self)
    }
}

/// How alike two records seem before their texts are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness(pub u8);

impl Likeness {
    const SAME_TOKENS: Self = Self(u8::MAX);

    /// Returns a likeness above that of any signatures, if parities show that few shingles differ.
    #[inline]
    fn by_parity<S: Likened>([a, b]: [&S; 2]) -> Option<Self> {
        let difference = a.parity()?.difference(b.parity()?)?;
        // An added token brings two shingles. It counts half, as it is likelier to be excused.
        let added = a.signature().tokens().abs_diff(b.signature().tokens());
        Some(Self(Self::SAME_TOKENS.0 - 1 - difference.saturating_sub(added) as u8))
    }
}

/// Passes the pairs of records that are worth comparing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screen {
    /// The smaller record must seem to have this share of its shingles in the larger one. The
    /// threshold bounds it, because `shared / smaller ≥ shared / √(smaller · larger)`, the score.
    least_containment: f32,
}

impl Screen {
    /// Records of more unequal sizes are screened as if they had this ratio of tokens. Otherwise
    /// the agreement that they need would fall to what unrelated records have by chance.
    const LARGEST_RATIO: f32 = 4.0;
    /// Above this threshold the screen gets no stricter. Many matches lie right at a higher one,
    /// where the signatures' noise would lose them.
    const HIGHEST_THRESHOLD: f32 = 0.6;
    /// A signature only estimates, so this share of the threshold is enough.
    const LENIENCE: f32 = 0.9;

    pub fn new(setting: Setting) -> Self {
        Self {
            least_containment: Self::LENIENCE * setting.threshold().min(Self::HIGHEST_THRESHOLD),
        }
    }

    /// Returns the likeness of two neighbours in a table, if they pass.
    #[inline(always)]
    pub fn neighbours<S: Likened>(
        self,
        table: Table,
        keys: [u64; 2],
        records: [&S; 2],
    ) -> Option<Likeness> {
        // This many min-hashes do not count, by the number of leading bytes that the keys share.
        // In a large corpus, sorting alone finds neighbours that share a long start, so that is no
        // evidence there. The values were tuned for recall and time on a million records.
        const HANDICAPS: [u8; 9] = [0, 0, 3, 6, 9, 9, 9, 9, 9];
        match table {
            Table::SameTokens => Some(Likeness::SAME_TOKENS),
            Table::MinHashes { .. } => {
                let shared_bytes = (keys[0] ^ keys[1]).leading_zeros() / 8;
                self.likeness_despite(HANDICAPS[shared_bytes as usize], records)
            }
        }
    }

    /// Returns the likeness of any two records, if they pass.
    #[inline]
    pub fn likeness<S: Likened>(self, records: [&S; 2]) -> Option<Likeness> {
        self.likeness_despite(0, records)
    }

    #[inline(always)]
    fn likeness_despite<S: Likened>(self, handicap: u8, records: [&S; 2]) -> Option<Likeness> {
        let [a, b] = records.map(S::signature);
        let agreement = a.agreement(b);
        let smaller = a.tokens().min(b.tokens()) as f32;
        let larger = (a.tokens().max(b.tokens()) as f32).min(Self::LARGEST_RATIO * smaller);
        // Sets that share s members agree in s / (smaller + larger - s) of their min-hashes.
        let shared = self.least_containment * smaller;
        let counted = f32::from(agreement.saturating_sub(handicap));
        (counted * (smaller + larger - shared) >= Signature::MIN_HASHES as f32 * shared)
            .then(|| Likeness::by_parity(records).unwrap_or(Likeness(agreement)))
    }
}
