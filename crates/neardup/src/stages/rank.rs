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

impl Rank {
    pub fn new(keep: Keep, id: RecordId, tokens: usize) -> Self {
        let priority = match keep {
            Keep::Fullest => u32::try_from(tokens).map_or(0, |tokens| u32::MAX - tokens),
            // To keep the last, the records are numbered backwards.
            Keep::First | Keep::Last => 0,
        };
        Self { priority, id }
    }
}
