//! Running the stages on a corpus that may not fit in memory.
//!
//! | Step | Reads | Leaves in scratch |
//! |---|---|---|
//! | [`sketching`] | the corpus | each record's digest and sketch |
//! | [`copies`] | the digests, sorted | the copies |
//! | [`pairing`] | the sketches, sorted for each table in turn | the shortlists |
//! | [`texts`] | the corpus again | the texts on any shortlist |
//! | [`confirming`] | the shortlists and those texts | the links |
//! | [`resolving`] | the links, sorted by component | the removals |
//!
//! Each step only moves rows to and from the stage that does its work, so the verdicts are those of
//! a run in memory.

mod available;
mod budget;
mod confirming;
mod copies;
mod order;
mod pairing;
mod resolving;
mod sketching;
mod texts;
mod verdicts;

use std::io;

use seen_core::parallel;

use crate::compare::Setting;
use crate::stages::effort::Effort;
use crate::{Batch, Deduplicator, Error};
pub(crate) use budget::Workshop;
pub use budget::{Budget, Progress};
use sketching::{Sketches, Sketching};
pub(crate) use texts::Checksum;
use texts::Texts;
pub use verdicts::Verdicts;

/// A key by which to choose the record that stays. Of each group, the least is kept.
pub type Preference = [u8; 48];

/// The next records of a corpus. A few megabytes at a time suit best.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub(crate) texts: &'a [&'a str],
    pub(crate) ids: &'a [&'a str],
    pub(crate) preferences: &'a [Preference],
}

impl<'a> Piece<'a> {
    /// Makes a piece of these texts.
    pub fn new(texts: &'a [&'a str]) -> Self {
        Self { texts, ids: &[], preferences: &[] }
    }

    /// Gives each text the id under which a [`Store`](crate::Store) keeps it.
    ///
    /// # Panics
    /// Panics unless there is one for each text.
    #[must_use]
    pub fn with_ids(self, ids: &'a [&'a str]) -> Self {
        assert_eq!(ids.len(), self.texts.len(), "each text needs an id");
        Self { ids, ..self }
    }

    /// Gives each text a preference, which overrides [`Keep`](crate::Keep). Among equals the first
    /// stays. Either all pieces have preferences, or none.
    ///
    /// # Panics
    /// Panics unless there is one for each text.
    #[must_use]
    pub fn with_preferences(self, preferences: &'a [Preference]) -> Self {
        assert_eq!(preferences.len(), self.texts.len(), "each text needs a preference");
        Self { preferences, ..self }
    }
}

/// The function that takes a corpus, piece by piece.
pub type Feed<'a> = dyn FnMut(Piece<'_>) -> Result<(), Error> + 'a;

impl Deduplicator {
    /// Gives the verdicts of [`deduplicate`](Self::deduplicate) for a corpus of any size, within a
    /// budget. What does not fit in memory goes through scratch files.
    ///
    /// `read` must give the whole corpus to its argument. If the corpus does not fit, it is called a
    /// second time, and must give the same texts.
    ///
    /// ```
    /// use neardup::{Budget, Deduplicator, Error, Piece};
    ///
    /// let shards = [["Quiet room", "Loud street"], ["QUIET ROOM", "Good breakfast"]];
    /// let verdicts = Deduplicator::new().deduplicate_large(&Budget::new(512 << 20), |feed| {
    ///     shards.iter().try_for_each(|texts| feed(Piece::new(texts)))
    /// })?;
    /// assert_eq!((verdicts.len(), verdicts.removed()), (4, 1));
    /// assert!(!verdicts.iter().nth(2).unwrap()?.is_kept());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if `read` does or gives other texts the second time, if the budget is too small for a
    /// record, or if scratch cannot be written.
    pub fn deduplicate_large<E: From<Error>>(
        &self,
        budget: &Budget,
        mut read: impl FnMut(&mut Feed<'_>) -> Result<(), E>,
    ) -> Result<Verdicts, E> {
        self.deduplicate_in(&Workshop::new(budget)?, &mut read)
    }

    pub(crate) fn deduplicate_in<E: From<Error>>(
        &self,
        workshop: &Workshop,
        read: &mut dyn FnMut(&mut Feed<'_>) -> Result<(), E>,
    ) -> Result<Verdicts, E> {
        let blame = |error| workshop.blame(error);
        let mut intake = Intake::Held(Batch::new(), Vec::new());
        read(&mut |piece| intake.push(piece, workshop, self.setting))?;
        let sketches = match intake {
            Intake::Held(mut batch, preferences) => {
                workshop.report("comparing", 0, 0);
                if !preferences.is_empty() {
                    batch.prefer_by_key(|position| &preferences[position]);
                }
                let verdicts = self.deduplicate_batch(&batch)?;
                return Ok(Verdicts::collect(workshop, verdicts.into_iter().map(Ok))?);
            }
            Intake::Spilled(sketching) => sketching.finish(self.keep).map_err(blame)?,
        };

        let Sketches { order, digests, checksum, sketches, early } = sketches;
        let copies::Copies { by_first, positions, effort, parities } =
            copies::find(workshop, &order, digests, early).map_err(blame)?;
        let search = Search { workshop, setting: self.setting, effort, order: &order };
        let (shortlists, wanted) =
            pairing::run(&search, sketches, positions, &parities, checksum.bytes).map_err(blame)?;
        let texts = match shortlists.len() {
            0 => Texts::new(workshop, 0),
            _ => Texts::fetch(workshop, wanted, checksum, read)?,
        };
        let finish = || -> io::Result<_> {
            let links = confirming::run(&search, shortlists, &texts)?;
            let removals = resolving::run(&search, links, &texts)?;
            drop(texts);
            copies::add_to(removals, by_first, workshop, order.len())
        };
        Ok(finish().map_err(blame)?)
    }
}

/// What the steps of the search have in common.
struct Search<'a> {
    workshop: &'a Workshop,
    setting: Setting,
    effort: Effort,
    order: &'a order::Order,
}

/// The corpus so far. It is held for as long as a run in memory would keep to the budget.
enum Intake<'a> {
    Held(Batch, Vec<Preference>),
    Spilled(Box<Sketching<'a>>),
}

impl<'a> Intake<'a> {
    /// Comparing a record takes at least this many times its bytes.
    const LEAST_WORK_FACTOR: u64 = 8;

    fn push(
        &mut self,
        piece: Piece<'_>,
        workshop: &'a Workshop,
        setting: Setting,
    ) -> Result<(), Error> {
        let needed = Self::LEAST_WORK_FACTOR
            * piece.texts.iter().map(|text| text.len()).max().unwrap_or(0) as u64;
        if needed > workshop.memory as u64 {
            return Err(Error::Budget { memory: workshop.memory as u64, needed });
        }
        let (batch, preferences) = match self {
            Self::Spilled(sketching) => return sketching.push(piece),
            Self::Held(batch, preferences) => (batch, preferences),
        };
        batch.push_many(piece.texts);
        preferences.extend(piece.preferences);
        assert!(
            preferences.is_empty() || preferences.len() == batch.len(),
            "only some pieces have preferences"
        );

        let for_each_record = 400 + 32 * parallel::threads().min(16);
        let in_memory = batch.joined().len()
            + size_of_val(&preferences[..])
            + batch.len().saturating_mul(for_each_record);
        // What is held is sketched before it is let go, and that needs room too.
        if in_memory > workshop.memory / 4 * 3 || u32::try_from(batch.len()).is_err() {
            const AT_A_TIME: usize = 1 << 12;
            let mut sketching = Box::new(Sketching::new(workshop, setting));
            for start in (0..batch.len()).step_by(AT_A_TIME) {
                let positions = start..batch.len().min(start + AT_A_TIME);
                let texts = Vec::from_iter(positions.clone().map(|position| &batch[position]));
                sketching.push(Piece {
                    preferences: preferences.get(positions).unwrap_or_default(),
                    ..Piece::new(&texts)
                })?;
            }
            *self = Self::Spilled(sketching);
        }
        Ok(())
    }
}
