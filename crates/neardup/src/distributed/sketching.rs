//! Sketching the records, and setting copies aside.
//!
//! | Rows for | Key | Value |
//! |---|---|---|
//! | `Copies` | digest, id | sketch |
//! | `Tables` | id | sketch |

use super::confirming::announce_text;
use super::names::{encode_id, take_id};
use super::resolving::announce_record;
use super::{Outbox, Step, Work, move_on, take};
use crate::compare::Setting;
use crate::stages::effort::Effort;
use crate::stages::parity::Parity;
use crate::stages::signature::Signature;
use crate::stages::sketch::{Digest, Sketch, Sketcher};
use crate::{Error, Keep};

/// Returns the signature of a sketch, and its parity if it has one.
pub(super) fn encode_sketch(sketch: &Sketch) -> Vec<u8> {
    let parity = sketch.parity.iter().flat_map(|parity| parity.0).flat_map(u64::to_le_bytes);
    sketch.signature.0.into_iter().chain(parity).collect()
}

/// Reads what [`encode_sketch`] wrote, which has no hash of the tokens.
pub(super) fn decode_sketch(mut value: &[u8], tokens_hash: u64) -> Sketch {
    let signature = Signature(take(&mut value));
    let parity = (!value.is_empty())
        .then(|| Parity(std::array::from_fn(|_| u64::from_le_bytes(take(&mut value)))));
    Sketch { signature, tokens_hash, parity }
}

pub(super) struct Sketching {
    /// Equal bytes are found without sketches.
    sketcher: Option<Sketcher>,
    keep: Keep,
}

impl Sketching {
    pub fn new(setting: Setting, keep: Keep) -> Self {
        // The size of the corpus is not yet known, so every sketch gets the parity of a small one.
        let sketcher =
            (setting != Setting::SameBytes).then(|| Sketcher::new(Effort::for_corpus(1)));
        Self { sketcher, keep }
    }
}

impl Work for Sketching {
    fn push(&mut self, id: &[u8], text: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        let text = simdutf8::basic::from_utf8(text).map_err(|_| Error::NotUtf8(id.into()))?;
        let id = encode_id(id, self.keep);
        announce_text(&id, text.as_bytes(), outbox);
        let Some(Digest(digest)) = Digest::of(text) else {
            announce_record(&id, &id, outbox);
            return Ok(());
        };
        let digest = digest.map(u64::to_le_bytes);
        let key = [digest.as_flattened(), &id];
        match self.sketcher.as_mut().map(|sketcher| sketcher.sketch(text)) {
            Some(sketch) => {
                let value = [&sketch.tokens_hash.to_le_bytes(), &encode_sketch(&sketch)[..]];
                outbox.send(Step::Copies, &key, &value);
            }
            None => outbox.send(Step::Copies, &key, &[]),
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Copies {
    digest: Vec<u8>,
    /// The id of the first record with that digest.
    first: Vec<u8>,
}

impl Work for Copies {
    fn push(
        &mut self,
        mut key: &[u8],
        sketch: &[u8],
        outbox: &mut Outbox<'_>,
    ) -> Result<(), Error> {
        let (digest, id) = (take::<{ size_of::<Digest>() }>(&mut key), take_id(&mut key));
        if move_on(&mut self.digest, &digest) {
            id.clone_into(&mut self.first);
            if !sketch.is_empty() {
                outbox.send(Step::Tables, &[id], &[sketch]);
            }
        }
        announce_record(id, &self.first, outbox);
        Ok(())
    }
}
