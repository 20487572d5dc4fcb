//! How widely the search looks. A small corpus can afford to miss next to nothing.

/// All records together are paired with about this many neighbours on each side, within the bounds.
const NEIGHBOURS_IN_ALL: u64 = 1 << 17;
const FEWEST_NEIGHBOURS: u64 = 2;
const MOST_NEIGHBOURS: u64 = 64;

/// The work that is spent on each record. It changes which pairs are judged, and never a judgement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effort {
    /// In each table, a record is paired with this many neighbours on each side.
    pub neighbours: usize,
}

impl Effort {
    pub const LEAST: Self = Self { neighbours: FEWEST_NEIGHBOURS as usize };

    /// Returns the effort for a corpus of this many distinct records.
    pub fn for_corpus(records: u64) -> Self {
        let share = NEIGHBOURS_IN_ALL / records.max(1);
        Self { neighbours: share.clamp(FEWEST_NEIGHBOURS, MOST_NEIGHBOURS) as usize }
    }

    /// Returns whether sketches have a parity. More neighbours need it to tell which are the best.
    pub fn takes_parity(self) -> bool {
        self != Self::LEAST
    }
}
