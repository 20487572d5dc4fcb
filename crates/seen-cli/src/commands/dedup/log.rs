//! The log of removed records.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};

use anyhow::Result;
use neardup::{Duplicate, Original};

use crate::commands::corpus::Corpus;
use crate::commands::leaked::Fate;
use crate::commands::matching;
use crate::commands::stores::Stores;
use crate::files::OutputKind;

/// No row of a log is longer than this, unless its ids are.
const LONGEST_ROW: u64 = 1 << 20;

pub const LOG: OutputKind = OutputKind { name: "a log of removed records", is_held_by: is_log };

fn is_log(file: &mut dyn BufRead) -> io::Result<bool> {
    let mut row = Vec::new();
    while file.take(LONGEST_ROW).read_until(b'\n', &mut row)? > 0 {
        let Some(cells) = row.strip_suffix(b"\n") else { return Ok(false) };
        let ([_, _, score] | [_, _, score, _, _, _, _, _]) =
            Vec::from_iter(cells.split(|&byte| byte == b'\t'))[..]
        else {
            return Ok(false);
        };
        if !matches!(score, b"1.000" | [b'0', b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']) {
            return Ok(false);
        }
        row.clear();
    }
    Ok(true)
}

/// Writes a row for each removed record. With `details`, a row also says where and why.
pub fn write<'a>(
    log: &mut dyn Write,
    fates: impl Iterator<Item = Result<Fate<'a>>>,
    corpus: &mut Corpus,
    stores: &Stores,
    details: bool,
) -> Result<()> {
    for (position, fate) in (0..).zip(fates) {
        let fate = fate?;
        let (other_id, kept, score, reason): (_, _, _, &dyn Display) = match &fate {
            Fate::Kept => continue,
            Fate::Leaked { item, share } => ((*item).into(), None, *share, &"it holds that item"),
            Fate::Duplicate(Duplicate { of, score, rule, .. }) => match *of {
                Original::InBatch(kept) => {
                    (corpus.id(kept as u64)?, Some(kept as u64), *score, rule)
                }
                Original::InState(kept) => (stores.record(kept)?.id, None, *score, rule),
            },
        };
        write!(log, "{}", matching::row(&corpus.id(position)?, &other_id, score))?;
        if details {
            // The records of a state, and the items, are known only by their names.
            let kept_place = kept.map_or(Ok("\t".into()), |kept| corpus.place(kept))?;
            write!(log, "\t{}\t{kept_place}\t{reason}", corpus.place(position)?)?;
        }
        writeln!(log)?;
    }
    Ok(())
}
