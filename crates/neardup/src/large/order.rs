//! The order of preference. A record's *position* is its place in the corpus, and its *id* that in
//! this order.

use std::io;

use super::{Preference, Workshop};
use crate::Keep;
use crate::scratch::{Row, Sorter, Tape};
use crate::stages::rank::{Rank, RecordId, ShortRank};

/// A record's preference, and then its position.
pub(super) type PreferenceRow = Row<7>;

pub(super) fn preference_row(preference: &Preference, position: u64) -> PreferenceRow {
    let words = preference.as_chunks().0;
    std::array::from_fn(|index| words.get(index).map_or(position, |&word| u64::from_be_bytes(word)))
}

pub(super) struct Order {
    keep: Keep,
    len: u64,
    /// If the caller has given preferences, each record's position and id, and the position of each id.
    listed: Option<[Tape; 2]>,
}

impl Order {
    pub fn new(keep: Keep, len: u64) -> Self {
        Self { keep, len, listed: None }
    }

    pub fn by_preferences(
        workshop: &Workshop,
        preferences: Sorter<7>,
        len: u64,
    ) -> io::Result<Self> {
        let (mut ids, mut positions) = (workshop.sorter(), workshop.tape());
        for (id, row) in (0..).zip(preferences.sorted()?) {
            let [.., position] = row?;
            ids.push([position, id])?;
            positions.push(&[position])?;
        }
        Ok(Self { keep: Keep::First, len, listed: Some([ids.into_tape()?, positions]) })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Returns each record's position and id, by position.
    pub fn records(&self) -> Box<dyn Iterator<Item = io::Result<Row<2>>> + '_> {
        match &self.listed {
            Some([ids, _]) => Box::new(ids.rows()),
            None => Box::new((0..self.len).map(|position| Ok([position, self.mirrored(position)]))),
        }
    }

    pub fn position(&self, rank: ShortRank) -> io::Result<u64> {
        match &self.listed {
            Some([_, positions]) => positions.row_at(rank.id()).map(|[position]| position),
            None => Ok(self.mirrored(rank.id())),
        }
    }

    /// Turns a position into an id, or back.
    fn mirrored(&self, number: u64) -> u64 {
        if self.keep == Keep::Last { self.len - 1 - number } else { number }
    }

    pub fn rank(&self, id: u64, tokens: u32) -> ShortRank {
        ShortRank::new(Rank::new(self.keep, RecordId(id), tokens as usize))
    }
}
