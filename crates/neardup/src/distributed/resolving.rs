//! From links and components to verdicts.
//!
//! | Rows for | Key | Value |
//! |---|---|---|
//! | `Label` | rank, [`LABEL`] | the best rank of its component |
//! | `Label` | rank, [`LINK`] | link |
//! | `Label` | rank, [`TEXT`] | text |
//! | `Resolve` | the best rank of a component, rank, links | text |
//! | `Report` | id, [`REMOVAL`] | link |
//! | `Report` | id, [`RECORD`] | that id, or the id of a later copy |
//! | `Done` | id | reason, the id of the kept record |
//!
//! A link is a reason, which is a score and a rule, and then a rank.

use std::sync::Arc;

use foldhash::HashMap;

use super::names::{decode_id, id_of, take_id, take_rank};
use super::{Outbox, Row, Step, Work, as_text, move_on, take};
use crate::compare::Setting;
use crate::stages::confirm::{Link, pack_reason, unpack_reason};
use crate::stages::effort::Effort;
use crate::stages::resolve::{Records, Resolver};
use crate::stages::sketch::{Sketch, Sketcher};
use crate::{Error, Rule};

const LABEL: u8 = 0;
const LINK: u8 = 1;
const TEXT: u8 = 2;

const REMOVAL: u8 = 0;
const RECORD: u8 = 1;

type Rank = Arc<[u8]>;

pub(super) fn announce_label(rank: &[u8], best: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::Label, &[rank, &[LABEL]], &[best]);
}

pub(super) fn announce_link(rank: &[u8], link: Link<&[u8]>, outbox: &mut Outbox<'_>) {
    let reason = pack_reason(link.score, link.rule).to_le_bytes();
    outbox.send(Step::Label, &[rank, &[LINK]], &[&reason, link.to]);
}

/// Sends the text of a record at either end of a link. It may be sent several times.
pub(super) fn announce_member(rank: &[u8], text: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::Label, &[rank, &[TEXT]], &[text]);
}

/// Asks for a record's verdict. `first` is the id of the first record with its bytes.
pub(super) fn announce_record(id: &[u8], first: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::Report, &[first, &[RECORD]], &[id]);
}

fn take_link<'a>(fields: &mut &'a [u8]) -> Link<&'a [u8]> {
    let (score, rule) = unpack_reason(u64::from_le_bytes(take(fields)));
    Link { to: take_rank(fields), score, rule }
}

#[derive(Default)]
pub(super) struct Labelling {
    /// The label of the latest record, until it has been sent on.
    best: Option<Vec<u8>>,
    links: Vec<Vec<u8>>,
}

impl Work for Labelling {
    fn push(&mut self, mut key: &[u8], value: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        match (take_rank(&mut key), take(&mut key)) {
            (_, [LABEL]) => self.best = Some(value.into()),
            (_, [LINK]) => self.links.push(value.into()),
            (rank, _) => {
                if let Some(best) = self.best.take() {
                    // Equal keys come in any order, and the row must not depend on that.
                    self.links.sort();
                    outbox.send(Step::Resolve, &[&best, rank, &self.links.concat()], &[value]);
                    self.links.clear();
                }
            }
        }
        Ok(())
    }
}

/// The member that is being decided on, and the kept ones in the resolver's window.
struct Members {
    texts: HashMap<Rank, Arc<str>>,
    sketcher: Sketcher,
}

impl Records<Rank> for Members {
    type Sketch = Sketch;
    type Text = Arc<str>;
    type Error = !;

    fn sketch(&mut self, rank: Rank) -> Result<Sketch, !> {
        Ok(self.sketcher.sketch(&self.texts[&rank]))
    }

    fn text(&mut self, rank: Rank) -> Result<Arc<str>, !> {
        Ok(Arc::clone(&self.texts[&rank]))
    }

    fn forget(&mut self, rank: Rank) {
        self.texts.remove(&rank);
    }
}

pub(super) struct Resolving {
    resolver: Resolver<Rank, Sketch>,
    members: Members,
}

impl Resolving {
    pub fn new(setting: Setting, effort: Effort) -> Self {
        let members = Members { texts: HashMap::default(), sketcher: Sketcher::new(effort) };
        Self { resolver: Resolver::new(setting), members }
    }
}

impl Work for Resolving {
    fn push(&mut self, mut key: &[u8], text: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        let (best, rank) = (take_rank(&mut key), Rank::from(take_rank(&mut key)));
        if *best == *rank {
            self.resolver.start_component();
            self.members.texts.clear();
        }
        self.members.texts.insert(rank.clone(), as_text(text).into());
        let links =
            std::iter::from_fn(|| (!key.is_empty()).then(|| take_link(&mut key).map(Rank::from)));
        let Ok(removal) = self.resolver.decide(rank.clone(), links, &mut self.members);
        if let Some(Link { to, score, rule }) = removal {
            let reason = pack_reason(score, rule).to_le_bytes();
            outbox.send(Step::Report, &[id_of(&rank), &[REMOVAL]], &[&reason, &to]);
            self.members.forget(rank);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Reporting {
    first: Vec<u8>,
    /// The id for which the records with the bytes of `first` are removed, or else that id itself.
    kept: Vec<u8>,
    reason: u64,
}

impl Work for Reporting {
    fn push(
        &mut self,
        mut key: &[u8],
        mut value: &[u8],
        outbox: &mut Outbox<'_>,
    ) -> Result<(), Error> {
        if move_on(&mut self.first, take_id(&mut key)) {
            self.kept.clone_from(&self.first);
            self.reason = pack_reason(1.0, Rule::Copy);
        }
        if take(&mut key) == [REMOVAL] {
            self.reason = u64::from_le_bytes(take(&mut value));
            id_of(value).clone_into(&mut self.kept);
        } else {
            outbox.send(Step::Done, &[value], &[&self.reason.to_le_bytes(), &self.kept]);
        }
        Ok(())
    }
}

/// What became of one record of a distributed corpus.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The id of the record.
    pub id: Vec<u8>,
    /// The id of the record that is kept for it, which is its own if it stays.
    pub kept_id: Vec<u8>,
    /// The score of the two, up to 1.
    pub score: f32,
    /// The part of the rule that decided. A record that stays is a copy of itself.
    pub rule: Rule,
}

impl Outcome {
    /// Returns the outcome that a row holds, if it is one for [`Step::Done`].
    pub fn of(Row { step, key, mut value, .. }: Row<'_>) -> Option<Self> {
        (step == Step::Done).then(|| {
            let (score, rule) = unpack_reason(u64::from_le_bytes(take(&mut value)));
            Self { id: decode_id(key), kept_id: decode_id(value), score, rule }
        })
    }
}
