//! Bringing the texts of each shortlist together, and judging them.
//!
//! | Rows for | Key | Value |
//! |---|---|---|
//! | `Fetch` | id, [`FIRST_READING`] | checksum of the text |
//! | `Fetch` | id, [`SECOND_READING`] | checksum, text |
//! | `Fetch` | id, [`REQUEST`] | its rank, the rank of the record that asks |
//! | `Confirm` | rank, whether the text is a candidate's, the text's rank | text |

use hashkit::KeyHasher;

use super::components::connect;
use super::names::{decode_id, encode_id, id_of, take_id, take_rank};
use super::resolving::{announce_link, announce_member};
use super::{Outbox, Step, Work, as_text, move_on, take};
use crate::compare::Setting;
use crate::stages::confirm::Confirmer;
use crate::{Error, Keep};

const FIRST_READING: u8 = 0;
const SECOND_READING: u8 = 1;
const REQUEST: u8 = 2;

type Checksum = [u8; 8];

fn checksum(text: &[u8]) -> Checksum {
    KeyHasher::DEFAULT.hash_to_width(text, false).low().to_le_bytes()
}

/// Says what the second reading must give for an id.
pub(super) fn announce_text(id: &[u8], text: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::Fetch, &[id, &[FIRST_READING]], &[&checksum(text)]);
}

/// Asks for the text of one rank on behalf of another.
pub(super) fn ask_for_text(wanted: &[u8], asker: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::Fetch, &[id_of(wanted), &[REQUEST]], &[wanted, asker]);
}

pub(super) struct Rereading {
    pub setting: Setting,
    pub keep: Keep,
}

impl Work for Rereading {
    fn push(&mut self, id: &[u8], text: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        // Equal bytes are found by digests, so nobody will ask for a text.
        let sent = if self.setting == Setting::SameBytes { &[] } else { text };
        let key = [&encode_id(id, self.keep)[..], &[SECOND_READING]];
        outbox.send(Step::Fetch, &key, &[&checksum(text), sent]);
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Fetching {
    id: Vec<u8>,
    /// The checksum of the first reading, until the second has come.
    awaited: Option<Checksum>,
    text: Vec<u8>,
}

impl Work for Fetching {
    fn push(
        &mut self,
        mut key: &[u8],
        mut value: &[u8],
        outbox: &mut Outbox<'_>,
    ) -> Result<(), Error> {
        if move_on(&mut self.id, take_id(&mut key)) {
            self.finish(outbox)?;
        }
        match take(&mut key) {
            [FIRST_READING] => {
                if self.awaited.replace(take(&mut value)).is_some() {
                    return Err(Error::RepeatedId(decode_id(&self.id)));
                }
            }
            [SECOND_READING] => {
                if self.awaited.take() != Some(take(&mut value)) {
                    return Err(Error::Changed);
                }
                value.clone_into(&mut self.text);
            }
            _ => {
                let (wanted, asker) = (take_rank(&mut value), value);
                let is_candidate = u8::from(wanted != asker);
                outbox.send(Step::Confirm, &[asker, &[is_candidate], wanted], &[&self.text]);
            }
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Outbox<'_>) -> Result<(), Error> {
        self.awaited.map_or(Ok(()), |_| Err(Error::Changed))
    }
}

pub(super) struct Confirming {
    confirmer: Confirmer,
    /// The text of the latest record, which comes before those of its candidates.
    text: String,
    is_linked: bool,
}

impl Confirming {
    pub fn new(setting: Setting) -> Self {
        Self { confirmer: Confirmer::new(setting), text: String::new(), is_linked: false }
    }
}

impl Work for Confirming {
    fn push(&mut self, mut key: &[u8], text: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        let (record, [is_candidate], candidate) = (take_rank(&mut key), take(&mut key), key);
        if is_candidate == 0 {
            as_text(text).clone_into(&mut self.text);
            self.is_linked = false;
            return Ok(());
        }
        let candidates = std::iter::once((candidate, as_text(text)));
        for link in self.confirmer.confirm(&self.text, candidates) {
            connect(record, candidate, outbox);
            announce_link(record, link, outbox);
            announce_member(candidate, text, outbox);
            if !std::mem::replace(&mut self.is_linked, true) {
                announce_member(record, self.text.as_bytes(), outbox);
            }
        }
        Ok(())
    }
}
