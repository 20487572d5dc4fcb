//! Setting copies aside, and at the end giving each the fate of its first.

use std::io;

use foldhash::HashMap;

use super::order::Order;
use super::sketching::{BLANK, EarlySketches};
use super::verdicts::removal_row;
use super::{Verdicts, Workshop};
use crate::scratch::{Sorted, Tape};
use crate::stages::effort::Effort;
use crate::stages::parity::Parity;
use crate::stages::sketch::Digest;
use crate::{Duplicate, Original, Rule};

const STAGE: &str = "finding copies";

pub(super) struct Copies {
    /// The position of each copy's first, and then its own.
    pub by_first: Tape,
    pub positions: Sorted<1>,
    /// The effort for the distinct records, and if it takes them their parities by id.
    pub effort: Effort,
    pub parities: HashMap<u64, Parity>,
}

pub(super) fn find(
    workshop: &Workshop,
    order: &Order,
    digests: Tape,
    early: EarlySketches,
) -> io::Result<Copies> {
    let mut by_digest = workshop.sorter();
    for (record, digest) in order.records().zip(digests.into_rows()) {
        let ([position, id], digest @ [high, low]) = (record?, digest?);
        workshop.step(STAGE, position, 2 * order.len());
        if digest != BLANK {
            by_digest.push([high, low, id, position])?;
        }
    }

    let (by_digest, mut by_first, mut positions) =
        (by_digest.sorted()?, workshop.sorter(), workshop.sorter());
    let (mut first, mut distinct, mut parities) = ((BLANK, 0), 0, HashMap::default());
    for (done, row) in (order.len()..).zip(by_digest) {
        let [high, low, id, position] = row?;
        workshop.step(STAGE, done, 2 * order.len());
        if first.0 == [high, low] {
            by_first.push([first.1, position])?;
            positions.push([position])?;
            continue;
        }
        (first, distinct) = (([high, low], position), distinct + 1);
        if Effort::for_corpus(distinct).takes_parity() {
            parities.extend(
                early.get(Digest([high, low])).and_then(|sketch| Some((id, sketch.parity?))),
            );
        }
    }
    let effort = Effort::for_corpus(distinct);
    if !effort.takes_parity() {
        parities = HashMap::default();
    }
    Ok(Copies { by_first: by_first.into_tape()?, positions: positions.sorted()?, effort, parities })
}

/// Returns the verdicts on `len` records, from the removals among the distinct ones.
pub(super) fn add_to(
    removals: Tape,
    by_first: Tape,
    workshop: &Workshop,
    len: u64,
) -> io::Result<Verdicts> {
    let (mut all, mut of_firsts) = (workshop.sorter(), removals.rows::<3>());
    for copy in by_first.into_rows() {
        let [first, position] = copy?;
        while of_firsts.next_if(|removal| removal[0] < first)?.is_some() {}
        // A copy matches whatever its first matches.
        all.push(match of_firsts.peek()? {
            Some(&[removed, original, reason]) if removed == first => [position, original, reason],
            _ => removal_row(
                position,
                Duplicate { of: Original::InBatch(first as usize), score: 1.0, rule: Rule::Copy },
            ),
        })?;
    }
    all.add_run(removals)?;
    Ok(Verdicts::new(workshop, all.into_tape()?, len))
}
