//! Pairing, one table after another.
//!
//! The rows that come out of one table's sort go straight into the next one's, so scratch holds the
//! signatures only once.

use std::io;

use foldhash::HashMap;

use super::Search;
use super::sketching::{SketchRow, signature_in};
use super::texts::Wanted;
use crate::scratch::{Row, Sorted, Sorter, Tape};
use crate::stages::pair::{Candidate, Entry, Pairer, Shortlist};
use crate::stages::parity::Parity;
use crate::stages::rank::ShortRank;
use crate::stages::screen::{Likened, Likeness, Screen};
use crate::stages::signature::Signature;
use crate::stages::table::Table;

/// A record's key in one table, its rank, and its signature.
type TableRow = Row<10>;
/// These fields, packed: a record's id, so that texts are wanted in order; its priority; a likeness; and
/// a candidate's rank.
pub(super) type CandidateRow = Row<2>;
const RANK_BITS: u32 = ShortRank::PRIORITY_BITS + ShortRank::ID_BITS;

struct Carried<'a>(Signature, Option<&'a Parity>);

impl Likened for Carried<'_> {
    #[inline]
    fn signature(&self) -> &Signature {
        &self.0
    }

    #[inline]
    fn parity(&self) -> Option<Parity> {
        self.1.copied()
    }
}

/// Returns the shortlists, and the positions of the records on them or with one.
pub(super) fn run(
    search: &Search<'_>,
    sketches: Tape,
    copies: Sorted<1>,
    parities: &HashMap<u64, Parity>,
    corpus_bytes: u64,
) -> io::Result<(Tape, Wanted)> {
    let Search { workshop, setting, effort, order } = *search;
    // The table of same tokens comes first, since no row carries its key further.
    let tables = Vec::from_iter(Table::all_for(setting).into_iter().rev());
    let (mut candidates, mut most_candidate_bytes) = (workshop.sorter(), corpus_bytes / 2);
    let mut rows = first_rows(search, tables.first().copied(), sketches, copies)?;
    for (index, &table) in tables.iter().enumerate() {
        let sorted = std::mem::replace(&mut rows, workshop.sorter()).sorted()?;
        let mut pairer = Pairer::new(table, Screen::new(setting), effort);
        for (done, row) in (index as u64 * order.len()..).zip(sorted) {
            let mut row: TableRow = row?;
            workshop.step("pairing", done, tables.len() as u64 * order.len());
            let (key, rank, signature) = (row[0], ShortRank(row[1]), signature_in(&row));
            if let Some(next_key) = tables.get(index + 1).and_then(|next| next.key(&signature, 0)) {
                row[0] = next_key;
                rows.push(row)?;
            }
            let parity = effort.takes_parity().then(|| &parities[&rank.id()]);
            let mut writing = Ok(());
            pairer.push(
                Entry { key, rank, sketch: Carried(signature, parity) },
                |record, candidate| {
                    if writing.is_ok() {
                        writing = candidates.push(candidate_row(record, candidate));
                    }
                },
            );
            writing?;
        }

        // Most candidates are found in several tables, or are not good enough for a shortlist.
        if candidates.bytes_written() > most_candidate_bytes {
            let shortlists = shortlist(search, candidates, |_| Ok(()))?;
            most_candidate_bytes = most_candidate_bytes.max(shortlists.len() / 2 * 3);
            candidates = workshop.sorter();
            candidates.add_run(shortlists)?;
        }
    }

    let mut wanted = Wanted::new(workshop, order.len());
    let shortlists = shortlist(search, candidates, |rank| {
        order.position(rank).map(|position| wanted.insert(position))
    })?;
    Ok((shortlists, wanted))
}

/// Returns the rows of the distinct records in the first table, if there is one.
fn first_rows(
    search: &Search<'_>,
    table: Option<Table>,
    sketches: Tape,
    mut copies: Sorted<1>,
) -> io::Result<Sorter<10>> {
    let mut rows = search.workshop.sorter();
    let Some(table) = table else { return Ok(rows) };
    for (record, sketch) in search.order.records().zip(sketches.into_rows()) {
        let ([position, id], sketch): (_, SketchRow) = (record?, sketch?);
        let signature = signature_in(&sketch);
        if copies.next_if(|&copy| copy == [position])?.is_none()
            && let Some(key) = table.key(&signature, sketch[0])
        {
            let mut row: TableRow = [key; _];
            row[1] = search.order.rank(id, signature.tokens()).0;
            row[2..].copy_from_slice(&sketch[1..]);
            rows.push(row)?;
        }
    }
    Ok(rows)
}

#[inline]
fn candidate_row(
    record: ShortRank,
    Candidate { likeness, rank }: Candidate<ShortRank>,
) -> CandidateRow {
    let record = record.id() << ShortRank::PRIORITY_BITS | record.0 >> ShortRank::ID_BITS;
    let packed =
        (u128::from(record) << u8::BITS | u128::from(likeness.0)) << RANK_BITS | u128::from(rank.0);
    [(packed >> u64::BITS) as u64, packed as u64]
}

#[inline]
pub(super) fn from_candidate_row([high, low]: CandidateRow) -> (ShortRank, Candidate<ShortRank>) {
    let mut packed = u128::from(high) << u64::BITS | u128::from(low);
    let [rank, likeness, priority, id] =
        [RANK_BITS, u8::BITS, ShortRank::PRIORITY_BITS, ShortRank::ID_BITS].map(|bits| {
            let field = packed as u64 & ((1 << bits) - 1);
            packed >>= bits;
            field
        });
    (
        ShortRank(priority << ShortRank::ID_BITS | id),
        Candidate { likeness: Likeness(likeness as u8), rank: ShortRank(rank) },
    )
}

#[inline]
pub(super) fn is_same_record(a: &CandidateRow, b: &CandidateRow) -> bool {
    (a[0] ^ b[0]) >> (u64::BITS - ShortRank::ID_BITS) == 0
}

/// Returns the rows of the candidates that are shortlisted, in order, and visits the ranks in them.
fn shortlist(
    search: &Search<'_>,
    candidates: Sorter<2>,
    mut visit: impl FnMut(ShortRank) -> io::Result<()>,
) -> io::Result<Tape> {
    let (mut candidates, mut shortlists) = (candidates.sorted()?, search.workshop.tape());
    while let Some(first) = candidates.next().transpose()? {
        let ((record, candidate), mut shortlist) = (from_candidate_row(first), Shortlist::EMPTY);
        shortlist.offer(candidate);
        while let Some(row) = candidates.next_if(|row| is_same_record(row, &first))? {
            shortlist.offer(from_candidate_row(row).1);
        }
        visit(record)?;
        for candidate in shortlist.candidates() {
            visit(candidate.rank)?;
            shortlists.push(&candidate_row(record, candidate))?;
        }
    }
    Ok(shortlists)
}
