//! Confirming the shortlists, some thousands at a time on all threads.

use std::io;

use seen_core::parallel;

use super::Search;
use super::pairing::{CandidateRow, from_candidate_row, is_same_record};
use super::texts::{TextReader, Texts};
use crate::scratch::{Row, Tape};
use crate::stages::confirm::{Confirmer, pack_reason};

/// A record's rank, the rank of one that it matches, and the reason.
pub(super) type LinkRow = Row<3>;

/// Returns the links, with those of one record together.
pub(super) fn run(search: &Search<'_>, shortlists: Tape, texts: &Texts) -> io::Result<Tape> {
    let workshop = search.workshop;
    let at_a_time = (workshop.memory / 2048).min(1 << 16);
    let (total, mut done) = (shortlists.len() / size_of::<CandidateRow>() as u64, 0);
    let (mut shortlists, mut links) = (shortlists.into_rows(), workshop.tape());
    while done < total {
        workshop.report("confirming", done, total);
        let mut rows: Vec<CandidateRow> =
            shortlists.by_ref().take(at_a_time).collect::<io::Result<_>>()?;
        let last = rows[rows.len() - 1];
        while let Some(row) = shortlists.next_if(|row| is_same_record(row, &last))? {
            rows.push(row);
        }
        done += rows.len() as u64;

        let by_record = Vec::from_iter(rows.chunk_by(is_same_record));
        let tools = || (Confirmer::new(search.setting), texts.reader());
        for found in parallel::map(&by_record, tools, |(confirmer, texts), rows| {
            confirm(search, confirmer, texts, rows)
        }) {
            found?.iter().try_for_each(|link| links.push(link))?;
        }
    }
    Ok(links)
}

/// Returns one record's links.
fn confirm(
    search: &Search<'_>,
    confirmer: &mut Confirmer,
    texts: &mut TextReader<'_>,
    rows: &[CandidateRow],
) -> io::Result<Vec<LinkRow>> {
    let mut text_of = |rank| texts.get(search.order.position(rank)?);
    let (record, _) = from_candidate_row(rows[0]);
    let (text, mut links) = (text_of(record)?, Vec::new());
    for (_, candidate) in rows.iter().copied().map(from_candidate_row) {
        let other = text_of(candidate.rank)?;
        let found = confirmer.confirm(&text, std::iter::once((candidate.rank, other.as_str())));
        links.extend(found.map(|link| [record.0, link.to.0, pack_reason(link.score, link.rule)]));
    }
    Ok(links)
}
