//! From sketches to shortlists.
//!
//! | Rows for | Key | Value |
//! |---|---|---|
//! | `Pair` | table, key in the table, rank | signature, and parity if the effort takes it |
//! | `Shortlist` | rank | likeness, the candidate's rank |

use std::sync::Arc;

use super::confirming::ask_for_text;
use super::names::encode_rank;
use super::sketching::{decode_sketch, encode_sketch};
use super::{Outbox, Step, Work, take};
use crate::compare::Setting;
use crate::stages::effort::Effort;
use crate::stages::pair::{Candidate, Entry, Pairer, Shortlist};
use crate::stages::screen::{Likeness, Screen};
use crate::stages::sketch::Sketch;
use crate::stages::table::Table;
use crate::{Error, Keep};

pub(super) struct Tables {
    tables: Vec<Table>,
    keep: Keep,
    effort: Effort,
}

impl Tables {
    pub fn new(setting: Setting, keep: Keep, effort: Effort) -> Self {
        Self { tables: Table::all_for(setting), keep, effort }
    }
}

impl Work for Tables {
    fn push(&mut self, id: &[u8], mut value: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        let tokens_hash = u64::from_le_bytes(take(&mut value));
        let mut sketch = decode_sketch(value, tokens_hash);
        sketch.parity = sketch.parity.filter(|_| self.effort.takes_parity());
        let rank = encode_rank(id, self.keep, sketch.signature.tokens());
        let value = encode_sketch(&sketch);
        for &table in &self.tables {
            let Some(key) = table.key(&sketch.signature, tokens_hash) else { continue };
            let index = table.index() as u8;
            let group = hashkit::mix(hashkit::mix(table.bucket(key)) ^ u64::from(index));
            outbox.send_to(group, Step::Pair, &[&[index], &key.to_be_bytes(), &rank], &[&value]);
        }
        Ok(())
    }
}

pub(super) struct Pairing(Vec<Pairer<Arc<[u8]>, Sketch>>);

impl Pairing {
    pub fn new(setting: Setting, effort: Effort) -> Self {
        Self(Table::all().map(|table| Pairer::new(table, Screen::new(setting), effort)).collect())
    }
}

impl Work for Pairing {
    fn push(&mut self, mut key: &[u8], value: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        let ([table], key_in_table) = (take(&mut key), u64::from_be_bytes(take(&mut key)));
        let entry = Entry { key: key_in_table, rank: key.into(), sketch: decode_sketch(value, 0) };
        self.0[usize::from(table)].push(entry, |record, Candidate { likeness, rank }| {
            outbox.send(Step::Shortlist, &[&record], &[&[likeness.0], &rank]);
        });
        Ok(())
    }
}

/// The rank of the latest record, and its shortlist so far.
#[derive(Default)]
pub(super) struct Shortlisting(Option<(Vec<u8>, Shortlist<Vec<u8>>)>);

impl Work for Shortlisting {
    fn push(
        &mut self,
        rank: &[u8],
        mut value: &[u8],
        outbox: &mut Outbox<'_>,
    ) -> Result<(), Error> {
        if self.0.as_ref().is_some_and(|(record, _)| record != rank) {
            self.finish(outbox)?;
        }
        let (_, shortlist) = self.0.get_or_insert_with(|| (rank.into(), Shortlist::EMPTY));
        let [likeness] = take(&mut value);
        shortlist.offer(Candidate { likeness: Likeness(likeness), rank: value.into() });
        Ok(())
    }

    fn finish(&mut self, outbox: &mut Outbox<'_>) -> Result<(), Error> {
        if let Some((record, shortlist)) = self.0.take() {
            ask_for_text(&record, &record, outbox);
            shortlist.ranks().for_each(|candidate| ask_for_text(&candidate, &record, outbox));
        }
        Ok(())
    }
}
