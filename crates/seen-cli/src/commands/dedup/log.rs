//! The log of removed records.

use std::io::{self, BufRead, Read, Write};

use neardup::{Batch, Original, Verdict};
use seen_records::escape::cell;
use seen_records::{Chunk, Format};

use crate::commands::corpus::States;
use crate::commands::matching;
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

/// The file and the line of each record.
#[derive(Default)]
pub struct Places {
    files: Batch,
    /// Each record's position in `files`, and its line.
    places: Vec<(usize, u64)>,
}

impl Places {
    pub fn push(&mut self, chunk: &Chunk<'_>) {
        for record in chunk.records {
            let file = if chunk.format() == Format::Files { &record.id } else { chunk.name };
            if self.places.last().is_none_or(|&(last, _)| &self.files[last] != file) {
                self.files.push(file);
            }
            self.places.push((self.files.len() - 1, record.line));
        }
    }

    fn cells(&self, position: usize) -> String {
        let (file, line) = self.places[position];
        format!("{}\t{line}", cell(&self.files[file]))
    }
}

/// Writes a row for each removed record. With `places`, a row also says where and why.
pub fn write(
    log: &mut dyn Write,
    verdicts: &[Verdict],
    ids: &Batch,
    states: &States,
    places: Option<&Places>,
) -> io::Result<()> {
    for (position, verdict) in verdicts.iter().enumerate() {
        let Some(duplicate) = verdict.duplicate() else { continue };
        let (kept_id, kept) = match duplicate.of {
            Original::InBatch(kept) => (&ids[kept], Some(kept)),
            Original::InState(kept) => (states.record(kept).0, None),
        };
        write!(log, "{}", matching::row(&ids[position], kept_id, duplicate.score))?;
        if let Some(places) = places {
            // A state knows its records only by their names.
            let kept_place = kept.map_or("\t".into(), |kept| places.cells(kept));
            write!(log, "\t{}\t{kept_place}\t{}", places.cells(position), duplicate.rule)?;
        }
        writeln!(log)?;
    }
    Ok(())
}
