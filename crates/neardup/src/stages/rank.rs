//! The order in which records are decided on, and so which of a group stays.

/// Which record of a group is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Keeps the record with the most tokens, and the first among equals.
    #[default]
    Fullest,
    /// Keeps the first record.
    First,
    /// Keeps the last record.
    Last,
}

/// A record's number in its corpus, which does not depend on how the work is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId(pub u64);

/// A record's place in the order of deciding. The lesser of two ranks is the better one, and a
/// record can be removed only for one of a better rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rank {
    /// A record with a lower priority is decided on sooner.
    pub priority: u32,
    pub id: RecordId,
}

/// Records with more tokens than this are equally full, so that a priority fits in a [`ShortRank`].
const MOST_TOKENS: usize = (1 << ShortRank::PRIORITY_BITS) - 1;

impl Keep {
    /// Returns the priority of a record with this many tokens.
    pub(crate) fn priority(self, tokens: usize) -> u32 {
        match self {
            Self::Fullest => MOST_TOKENS.saturating_sub(tokens) as u32,
            // To keep the last, the records are numbered backwards.
            Self::First | Self::Last => 0,
        }
    }
}

impl Rank {
    pub fn new(keep: Keep, id: RecordId, tokens: usize) -> Self {
        Self { priority: keep.priority(tokens), id }
    }
}

/// A [`Rank`] in one word, for a runner that numbers the records from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShortRank(pub u64);

impl ShortRank {
    /// Two ranks of these bits and a likeness fit in two words.
    pub const PRIORITY_BITS: u32 = 24;
    pub const ID_BITS: u32 = 36;
    /// There are this many ids, which is 68 billion.
    pub const IDS: u64 = 1 << Self::ID_BITS;

    pub fn new(Rank { priority, id }: Rank) -> Self {
        Self(u64::from(priority) << Self::ID_BITS | id.0)
    }

    #[inline]
    pub fn id(self) -> u64 {
        self.0 % Self::IDS
    }

    #[inline]
    pub fn index(self) -> usize {
        self.id() as usize
    }
}
