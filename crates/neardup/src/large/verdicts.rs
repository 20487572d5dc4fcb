//! The verdicts on a large corpus, of which only the removals are kept.

use std::fmt;
use std::sync::Arc;

use super::Workshop;
use crate::scratch::{Row, Scratch, Tape};
use crate::stages::confirm::{pack_reason, unpack_reason};
use crate::{Duplicate, Error, Original, Verdict};

/// A removed record's position, its original, and the reason.
pub(crate) type RemovalRow = Row<3>;

/// This bit of an original says that it is in a state.
const IN_STATE: u64 = 1 << 63;

pub(super) fn removal_row(position: u64, Duplicate { of, score, rule }: Duplicate) -> RemovalRow {
    let original = match of {
        Original::InBatch(position) => position as u64,
        Original::InState(position) => position as u64 | IN_STATE,
    };
    [position, original, pack_reason(score, rule)]
}

fn duplicate_in([_, original, reason]: RemovalRow) -> Duplicate {
    let (position, (score, rule)) = ((original & !IN_STATE) as usize, unpack_reason(reason));
    let of = if original & IN_STATE == 0 {
        Original::InBatch(position)
    } else {
        Original::InState(position)
    };
    Duplicate { of, score, rule }
}

/// A verdict for each record of a corpus. They may lie in a scratch file, which lasts as long as this.
pub struct Verdicts {
    removals: Tape,
    len: u64,
    scratch: Arc<Scratch>,
}

impl Verdicts {
    pub(super) fn new(workshop: &Workshop, removals: Tape, len: u64) -> Self {
        Self { removals, len, scratch: Arc::clone(&workshop.scratch) }
    }

    pub(crate) fn collect(
        workshop: &Workshop,
        verdicts: impl IntoIterator<Item = Result<Verdict, Error>>,
    ) -> Result<Self, Error> {
        let mut all = Self::new(workshop, workshop.tape(), 0);
        verdicts.into_iter().try_for_each(|verdict| all.push(verdict?)).map(|()| all)
    }

    pub(crate) fn push(&mut self, verdict: Verdict) -> Result<(), Error> {
        self.len += 1;
        let Some(duplicate) = verdict.duplicate() else { return Ok(()) };
        self.removals
            .push(&removal_row(self.len - 1, duplicate))
            .map_err(|error| self.scratch.blame(error))
    }

    /// Returns the number of records.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Returns whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns the number of records that are removed.
    pub fn removed(&self) -> u64 {
        self.removals.len() / size_of::<RemovalRow>() as u64
    }

    /// Returns the verdicts in the order of the corpus. One fails only if scratch cannot be read.
    pub fn iter(&self) -> impl Iterator<Item = Result<Verdict, Error>> {
        let mut removals = self.removals.rows();
        (0..self.len).map(move |position| {
            match removals.next_if(|removal| removal[0] == position) {
                Ok(removal) => {
                    Ok(removal.map(duplicate_in).map_or(Verdict::Kept, Verdict::Removed))
                }
                Err(error) => Err(self.scratch.blame(error)),
            }
        })
    }
}

impl fmt::Debug for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verdicts")
            .field("len", &self.len)
            .field("removed", &self.removed())
            .finish()
    }
}
