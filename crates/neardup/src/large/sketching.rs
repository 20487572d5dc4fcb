//! The first reading: a digest and a sketch of each record.

use std::io;

use foldhash::HashMap;
use seen_core::parallel;

use super::order::{Order, preference_row};
use super::{Checksum, Piece, Workshop};
use crate::compare::Setting;
use crate::scratch::{Row, Sorter, Tape};
use crate::stages::effort::Effort;
use crate::stages::rank::ShortRank;
use crate::stages::signature::Signature;
use crate::stages::sketch::{Digest, Sketch, Sketcher};
use crate::{Error, Keep};

/// A record's hash of its tokens, and then its signature.
pub(super) type SketchRow = Row<9>;
/// The digest that stands for a blank record.
pub(super) const BLANK: Row<2> = [0, 0];

/// The sketches of the first distinct records, for as long as there are few enough to need parities.
///
/// Those would double the rows of a large corpus, which has no use for them. A flood of copies is
/// also spared its sketching here.
#[derive(Default)]
pub(super) struct EarlySketches {
    places: HashMap<Digest, u32>,
    sketches: Vec<Sketch>,
}

impl EarlySketches {
    pub fn get(&self, digest: Digest) -> Option<&Sketch> {
        self.places.get(&digest).map(|&place| &self.sketches[place as usize])
    }

    /// Returns the effort for a corpus of one more distinct record.
    fn effort(&self) -> Effort {
        Effort::for_corpus(self.sketches.len() as u64 + 1)
    }

    fn offer(&mut self, digest: Digest, sketch: Sketch) {
        if self.effort().takes_parity() {
            self.places.entry(digest).or_insert_with(|| {
                self.sketches.push(sketch);
                self.sketches.len() as u32 - 1
            });
        }
    }
}

pub(super) struct Sketching<'a> {
    workshop: &'a Workshop,
    /// This is false if only equal bytes count, so that no sketch is of use.
    reads_tokens: bool,
    digests: Tape,
    sketches: Tape,
    early: EarlySketches,
    checksum: Checksum,
    preferences: Option<Sorter<7>>,
}

/// The tapes have a row for each record, by position.
pub(super) struct Sketches {
    pub order: Order,
    pub digests: Tape,
    pub sketches: Tape,
    pub early: EarlySketches,
    pub checksum: Checksum,
}

impl<'a> Sketching<'a> {
    pub fn new(workshop: &'a Workshop, setting: Setting) -> Self {
        let (early, checksum, preferences) = Default::default();
        Self {
            workshop,
            reads_tokens: setting != Setting::SameBytes,
            digests: workshop.tape(),
            sketches: workshop.tape(),
            early,
            checksum,
            preferences,
        }
    }

    pub fn push(&mut self, piece: Piece<'_>) -> Result<(), Error> {
        if self.checksum.records + piece.texts.len() as u64 > ShortRank::IDS {
            return Err(Error::CorpusTooLarge);
        }
        self.write(piece).map_err(|error| self.workshop.blame(error))
    }

    fn write(&mut self, Piece { texts, preferences, .. }: Piece<'_>) -> io::Result<()> {
        for (position, preference) in (self.checksum.records..).zip(preferences) {
            self.preferences
                .get_or_insert_with(|| self.workshop.sorter())
                .push(preference_row(preference, position))?;
        }
        self.checksum.add(texts);

        let sketch = |sketcher: &mut Sketcher, text: &&str| {
            let digest = Digest::of(text);
            let known = digest.and_then(|digest| self.early.get(digest));
            (
                digest,
                known
                    .copied()
                    .unwrap_or_else(|| sketcher.sketch(if self.reads_tokens { text } else { "" })),
            )
        };
        for (digest, sketch) in parallel::map(texts, || Sketcher::new(self.early.effort()), sketch)
        {
            digest.inspect(|&digest| self.early.offer(digest, sketch));
            self.digests.push(&digest.map_or(BLANK, |digest| digest.0))?;
            self.sketches.push(&[sketch.tokens_hash])?;
            self.sketches.write(&sketch.signature.0)?;
        }
        Ok(())
    }

    pub fn finish(self, keep: Keep) -> io::Result<Sketches> {
        let Self { workshop, digests, sketches, early, checksum, preferences, .. } = self;
        let order = match preferences {
            Some(preferences) => Order::by_preferences(workshop, preferences, checksum.records)?,
            None => Order::new(keep, checksum.records),
        };
        Ok(Sketches { order, digests, sketches, early, checksum })
    }
}

/// Returns the signature in the last words of a row.
#[inline(always)]
pub(super) fn signature_in(row: &[u64]) -> Signature {
    Signature(bytemuck::cast::<Row<8>, _>(*row.last_chunk().expect("the row ends in a signature")))
}
