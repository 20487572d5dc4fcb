//! The kept records in the order of each table, so that one record's neighbours can be looked up.

use seen_core::parallel;

use crate::compare::Setting;
use crate::stages::effort::Effort;
use crate::stages::pair::{Candidate, Shortlist};
use crate::stages::screen::Screen;
use crate::stages::sketch::Sketch;
use crate::stages::table::Table;

pub(super) struct Directory {
    sketches: Vec<Sketch>,
    /// Each table's keys in order, with the positions of their records.
    tables: Vec<(Table, Vec<(u64, usize)>)>,
    screen: Screen,
    effort: Effort,
}

impl Directory {
    pub fn new(sketches: Vec<Sketch>, setting: Setting, effort: Effort) -> Self {
        let tables = parallel::map(
            &Table::all_for(setting),
            || (),
            |(), &table| {
                let keys = sketches.iter().enumerate().filter_map(|(position, sketch)| {
                    Some((table.key(&sketch.signature, sketch.tokens_hash)?, position))
                });
                let mut keys = Vec::from_iter(keys);
                keys.sort_unstable();
                (table, keys)
            },
        );
        Self { sketches, tables, screen: Screen::new(setting), effort }
    }

    /// Returns the positions that the pairing stage would shortlist for a record that came last.
    pub fn candidates(&self, sketch: &Sketch) -> impl Iterator<Item = usize> + use<> {
        let (mut shortlist, reach) = (Shortlist::EMPTY, self.effort.neighbours);
        for &(table, ref keys) in &self.tables {
            let Some(key) = table.key(&sketch.signature, sketch.tokens_hash) else { continue };
            let place = keys.partition_point(|entry| entry.0 <= key);
            let neighbours = &keys[place.saturating_sub(reach)..keys.len().min(place + reach)];
            for &(other_key, rank) in
                neighbours.iter().filter(|entry| table.bucket(entry.0) == table.bucket(key))
            {
                if let Some(likeness) =
                    self.screen.neighbours(table, [key, other_key], [sketch, &self.sketches[rank]])
                {
                    shortlist.offer(Candidate { likeness, rank });
                }
            }
        }
        shortlist.ranks()
    }
}
