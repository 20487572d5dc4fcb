//! The second stage: pairing each record with the nearest records of a better rank in each table.
//!
//! Only a record of a better rank can stand for another, so the others are looked past. That links
//! a flood of any size into one tree, while each record has the same few neighbours in any corpus.

use std::cmp::{Reverse, max, min};

use super::effort::Effort;
use super::screen::{Likened, Likeness, Screen};
use super::table::Table;

/// At most this many records wait for each neighbour. Only a long run of equal keys reaches it.
const MOST_WAITING_PER_NEIGHBOUR: usize = 32;
/// A record is compared with this many of its candidates.
const SHORTLISTED: usize = 3;

/// A record that another may duplicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Candidate<R> {
    pub likeness: Likeness,
    pub rank: R,
}

/// The likeliest candidates for one record. It does not depend on the order in which they come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortlist<R>([Option<Candidate<R>>; SHORTLISTED]);

impl<R: Ord> Shortlist<R> {
    pub const EMPTY: Self = Self([const { None }; SHORTLISTED]);

    #[inline]
    pub fn offer(&mut self, candidate: Candidate<R>) {
        let beats = |entry: &Option<Candidate<R>>| {
            entry.as_ref().is_none_or(|entry| {
                (candidate.likeness, Reverse(&candidate.rank))
                    > (entry.likeness, Reverse(&entry.rank))
            })
        };
        // The new candidate takes its own earlier place, or else that of the least likely.
        let listed = self.0.iter().flatten().position(|entry| entry.rank == candidate.rank);
        let mut place = listed.unwrap_or(SHORTLISTED - 1);
        if beats(&self.0[place]) {
            while place > 0 && beats(&self.0[place - 1]) {
                self.0.swap(place, place - 1);
                place -= 1;
            }
            self.0[place] = Some(candidate);
        }
    }

    /// Returns the candidates, the likeliest first.
    pub fn candidates(self) -> impl Iterator<Item = Candidate<R>> {
        self.0.into_iter().flatten()
    }

    /// Returns the candidates' ranks, the likeliest first.
    pub fn ranks(self) -> impl Iterator<Item = R> {
        self.candidates().map(|candidate| candidate.rank)
    }
}

/// A record in one table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<R, S> {
    pub key: u64,
    pub rank: R,
    pub sketch: S,
}

/// A record that has not yet met all its better neighbours on the right.
struct Waiting<R, S> {
    entry: Entry<R, S>,
    better_after: usize,
}

/// Finds each record's candidates, in whole buckets of a table sorted by key and rank. With two
/// neighbours on each side:
///
/// ```text
/// ranks in the order of their keys:   2  1  5  4  9  3
/// the record of rank 4 meets:         2  1           3     (5 and 9 are worse, so they meet it)
/// ```
pub(crate) struct Pairer<R, S> {
    table: Table,
    screen: Screen,
    effort: Effort,
    /// Each record waits here until enough better ones have come after it. By then it can be
    /// nobody's neighbour either, since those better ones are nearer.
    waiting: Vec<Waiting<R, S>>,
}

impl<R: Clone + Ord, S: Likened> Pairer<R, S> {
    pub fn new(table: Table, screen: Screen, effort: Effort) -> Self {
        Self { table, screen, effort, waiting: Vec::new() }
    }

    /// Takes the next entry, and gives `emit` each record for which that finds a candidate.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry<R, S>, mut emit: impl FnMut(R, Candidate<R>)) {
        let Self { table, screen, effort: Effort { neighbours }, ref mut waiting } = *self;
        if waiting
            .last()
            .is_some_and(|last| table.bucket(last.entry.key) != table.bucket(entry.key))
        {
            waiting.clear();
        }
        // Which of two ranks is better cannot be predicted, so neither loop branches on it.
        let (mut better_before, mut first_met) = (0, waiting.len());
        // No record beyond the last of the better ones is worse than this one: it would have left the
        // list when those came after it.
        while better_before < neighbours && first_met > 0 {
            first_met -= 1;
            let Waiting { entry: earlier, better_after } = &mut waiting[first_met];
            if let Some(likeness) =
                screen.neighbours(table, [earlier.key, entry.key], [&earlier.sketch, &entry.sketch])
            {
                let (better, worse) =
                    (min(&earlier.rank, &entry.rank), max(&earlier.rank, &entry.rank));
                emit(worse.clone(), Candidate { likeness, rank: better.clone() });
            }
            let is_better = earlier.rank < entry.rank;
            better_before += usize::from(is_better);
            *better_after += usize::from(!is_better);
        }
        let mut kept = first_met;
        for index in first_met..waiting.len() {
            let stays = waiting[index].better_after < neighbours;
            waiting.swap(kept, index);
            kept += usize::from(stays);
        }
        waiting.truncate(kept);
        if waiting.len() == MOST_WAITING_PER_NEIGHBOUR * neighbours {
            // The list's start has the best ranks and its end the nearest keys, so both stay.
            waiting.remove(waiting.len() / 2);
        }
        waiting.push(Waiting { entry, better_after: 0 });
    }
}
