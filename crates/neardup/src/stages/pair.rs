//! The second stage: pairing each record with the nearest records of a better rank in each table.
//!
//! Only a record of a better rank can stand for another, so the others are looked past. That links
//! a flood of any size into one tree, while each record has the same few neighbours in any corpus.

use std::borrow::Borrow;
use std::cmp::Reverse;

use super::signature::Signature;
use super::table::Table;
use crate::compare::Setting;

/// A record is paired with this many neighbours on each side.
pub(crate) const NEIGHBOURS: usize = 2;
/// At most this many records wait for neighbours. Only a long run of equal keys reaches it.
const MOST_WAITING: usize = 64;
/// A record is compared with this many of its candidates.
const SHORTLISTED: usize = 3;

/// How alike two records seem before their texts are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness(u8);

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
    /// Above this threshold the screen gets no stricter. Records of one size then need 34 of 60
    /// min-hashes, which leaves room for a handicap and for the signatures' noise.
    const HIGHEST_THRESHOLD: f32 = 0.8;
    /// A signature only estimates, so this share of the threshold is enough.
    const LENIENCE: f32 = 0.9;

    pub fn new(setting: Setting) -> Self {
        Self {
            least_containment: Self::LENIENCE * setting.threshold().min(Self::HIGHEST_THRESHOLD),
        }
    }

    /// Returns the likeness of two neighbours in a table, if they pass.
    #[inline]
    pub fn neighbours(
        self,
        table: Table,
        keys: [u64; 2],
        signatures: [&Signature; 2],
    ) -> Option<Likeness> {
        // This many min-hashes do not count, by the number of leading bytes that the keys share.
        // In a large corpus, sorting alone finds neighbours that share a long start, so that is no
        // evidence there. The values were tuned for recall and time on a million records.
        const HANDICAPS: [u8; 9] = [0, 0, 3, 6, 9, 9, 9, 9, 9];
        match table {
            Table::SameTokens => Some(Likeness(u8::MAX)),
            Table::MinHashes { .. } => {
                let shared_bytes = (keys[0] ^ keys[1]).leading_zeros() / 8;
                self.likeness_despite(HANDICAPS[shared_bytes as usize], signatures)
            }
        }
    }

    /// Returns the likeness of any two records, if they pass.
    #[inline]
    pub fn likeness(self, signatures: [&Signature; 2]) -> Option<Likeness> {
        self.likeness_despite(0, signatures)
    }

    #[inline]
    fn likeness_despite(self, handicap: u8, [a, b]: [&Signature; 2]) -> Option<Likeness> {
        let agreement = a.agreement(b);
        let smaller = a.tokens().min(b.tokens()) as f32;
        let larger = (a.tokens().max(b.tokens()) as f32).min(Self::LARGEST_RATIO * smaller);
        // Sets that share s members agree in s / (smaller + larger - s) of their min-hashes.
        let shared = self.least_containment * smaller;
        let counted = f32::from(agreement.saturating_sub(handicap));
        (counted * (smaller + larger - shared) >= Signature::MIN_HASHES as f32 * shared)
            .then_some(Likeness(agreement))
    }
}

/// A record that another may duplicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Candidate<R> {
    pub likeness: Likeness,
    pub rank: R,
}

/// The likeliest candidates for one record. It does not depend on the order in which they come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortlist<R>([Option<Candidate<R>>; SHORTLISTED]);

impl<R: Copy + Ord> Shortlist<R> {
    pub const EMPTY: Self = Self([None; SHORTLISTED]);

    #[inline]
    pub fn offer(&mut self, candidate: Candidate<R>) {
        let merit =
            |entry: Option<Candidate<R>>| entry.map(|entry| (entry.likeness, Reverse(entry.rank)));
        // The new candidate takes its own earlier place, or else that of the least likely.
        let listed =
            self.0.iter().position(|entry| entry.is_some_and(|entry| entry.rank == candidate.rank));
        let mut place = listed.unwrap_or(SHORTLISTED - 1);
        if merit(Some(candidate)) > merit(self.0[place]) {
            while place > 0 && merit(Some(candidate)) > merit(self.0[place - 1]) {
                self.0[place] = self.0[place - 1];
                place -= 1;
            }
            self.0[place] = Some(candidate);
        }
    }

    /// Returns the candidates, the likeliest first.
    pub fn ranks(self) -> impl Iterator<Item = R> {
        self.0.into_iter().flatten().map(|candidate| candidate.rank)
    }
}

/// A record in one table. `S` is its signature, or a reference to that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<R, S> {
    pub key: u64,
    pub rank: R,
    pub signature: S,
}

/// A record that has not yet met all its better neighbours on the right.
struct Waiting<R, S> {
    entry: Entry<R, S>,
    better_after: usize,
}

/// Gives `emit` each record's candidates, from whole buckets of a table sorted by key and rank.
///
/// ```text
/// ranks in the order of their keys:   2  1  5  4  9  3
/// the record of rank 4 meets:         2  1           3     (5 and 9 are worse, so they meet it)
/// ```
#[inline]
pub(crate) fn pair<R: Copy + Ord, S: Borrow<Signature>>(
    table: Table,
    entries: impl Iterator<Item = Entry<R, S>>,
    screen: Screen,
    mut emit: impl FnMut(R, Candidate<R>),
) {
    // Each record waits here until enough better ones have come after it. By then it can be
    // nobody's neighbour either, since those better ones are nearer.
    let mut waiting: Vec<Waiting<R, S>> = Vec::new();
    for entry in entries {
        if waiting
            .last()
            .is_some_and(|last| table.bucket(last.entry.key) != table.bucket(entry.key))
        {
            waiting.clear();
        }
        let mut better_before = 0;
        for index in (0..waiting.len()).rev() {
            let Waiting { entry: earlier, better_after } = &mut waiting[index];
            if let Some(likeness) = screen.neighbours(
                table,
                [earlier.key, entry.key],
                [earlier.signature.borrow(), entry.signature.borrow()],
            ) {
                emit(
                    earlier.rank.max(entry.rank),
                    Candidate { likeness, rank: earlier.rank.min(entry.rank) },
                );
            }
            if earlier.rank < entry.rank {
                better_before += 1;
                if better_before == NEIGHBOURS {
                    // No record further back is worse than this one: it would have left the list
                    // when these better ones came after it.
                    break;
                }
            } else {
                *better_after += 1;
                if *better_after == NEIGHBOURS {
                    waiting.remove(index);
                }
            }
        }
        if waiting.len() == MOST_WAITING {
            // The list's start has the best ranks and its end the nearest keys, so both stay.
            waiting.remove(MOST_WAITING / 2);
        }
        waiting.push(Waiting { entry, better_after: 0 });
    }
}
