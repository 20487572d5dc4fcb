//! Judging a batch of any size against a store, and adding the records that stay.

use std::io::{BufWriter, Write};

use foldhash::HashMap;
use seen_core::parallel;

use super::Store;
use super::finder::{Finder, View};
use super::index::Index;
use super::loader::Loader;
use super::mapping::map;
use super::record::{Content, Record};
use super::run::{self, Entry, Run, Shelf};
use crate::large::{Checksum, Workshop};
use crate::scratch::{Row, Tape};
use crate::stages::effort::Effort;
use crate::{Budget, Duplicate, Error, Feed, Original, Piece, Verdict, Verdicts};

type Read<'a, E> = &'a mut dyn FnMut(&mut Feed<'_>) -> Result<(), E>;

/// A record's position in the batch, the number that it has in the store already, and 1 if it is the
/// first of the batch to be that record.
type OwnRow = Row<3>;

impl Store {
    /// Matches a batch of any size against the store alone. It matches whole records; the
    /// `seen-passages` crate finds test items inside them.
    /// `read` gives the batch to its argument, once.
    ///
    /// # Errors
    /// Fails if `read` does, the store is damaged, or scratch cannot be written.
    pub fn check_batch<E: From<Error>>(
        &self,
        budget: &Budget,
        mut read: impl FnMut(&mut Feed<'_>) -> Result<(), E>,
    ) -> Result<Verdicts, E> {
        let mut verdicts = Verdicts::collect(&Workshop::new(budget)?, [])?;
        read(&mut |piece| {
            let found = self.match_all(self.shared.read().view(), piece.texts)?;
            found.into_iter().try_for_each(|verdict| verdicts.push(verdict))
        })?;
        Ok(verdicts)
    }

    /// Deduplicates a batch of any size against the store and within itself, and adds the records that
    /// stay under their [ids](Piece::with_ids). They are written, but not yet committed.
    ///
    /// `read` gives the batch to its argument, and is called several times. A record that the store has
    /// under the same id and with the same text stays, so a batch that is run again gets the same
    /// verdicts and adds nothing.
    ///
    /// # Errors
    /// Fails where [`deduplicate_large`](crate::Deduplicator::deduplicate_large) does, or if the store
    /// is damaged or cannot be written. None of the batch is added then.
    ///
    /// # Panics
    /// Panics if a piece has no ids.
    pub fn add_batch<E: From<Error>>(
        &self,
        budget: &Budget,
        mut read: impl FnMut(&mut Feed<'_>) -> Result<(), E>,
    ) -> Result<Verdicts, E> {
        let (mut writing, workshop) = (self.writing()?, Workshop::new(budget)?);
        writing.writer.flush(&self.shared)?;
        let contents = self.shared.read();
        let mut batch = Batch {
            store: self,
            workshop: &workshop,
            read: &mut read,
            own: Own::new(&workshop),
            first_reading: None,
        };
        if contents.totals.records > 0 {
            batch.find_own(contents.view())?;
        }
        let verdicts = match batch.repeat(contents.view())? {
            Some(verdicts) => verdicts,
            None => batch.judge(contents.view(), true)?,
        };
        drop(contents);
        batch.add_kept(&verdicts, Loader::new(&writing.writer, &self.shared, &workshop)?)?;
        writing.writer.prepare(&self.shared)?;
        Ok(verdicts)
    }

    fn match_all(&self, view: View<'_>, texts: &[&str]) -> Result<Vec<Verdict>, Error> {
        if !view.index.has_any(Shelf::BY_NUMBER) {
            return Ok(vec![Verdict::Kept; texts.len()]);
        }
        let judge = |finder: &mut Finder, text: &&str| {
            let sketch = finder.sketcher.sketch(text);
            let Some(link) = finder.find_match(view, text, &sketch)? else {
                return Ok(Verdict::Kept);
            };
            let of = Original::InState(view.contents.record_at(link.to)?.number as usize);
            Ok(Verdict::Removed(Duplicate { of, score: link.score, rule: link.rule }))
        };
        parallel::map(texts, || self.new_finder(), judge).into_iter().collect()
    }
}

/// The records of a batch that the store has already.
struct Own {
    rows: Tape,
    /// The number and the offset of the earliest.
    earliest: Option<Entry>,
    distinct: u64,
}

impl Own {
    fn new(workshop: &Workshop) -> Self {
        Self { rows: workshop.tape(), earliest: None, distinct: 0 }
    }

    /// Returns for each position in turn its row, if it has one.
    fn by_position<'a>(
        &'a self,
        workshop: &'a Workshop,
    ) -> impl Iterator<Item = Result<Option<OwnRow>, Error>> {
        let mut rows = self.rows.rows();
        (0..).map(move |position| {
            rows.next_if(|row| row[0] == position).map_err(|error| workshop.blame(error))
        })
    }
}

/// A set of records' numbers, which takes about a bit for each where they lie close together.
#[derive(Default)]
struct Numbers(HashMap<u64, u64>);

impl Numbers {
    fn insert(&mut self, number: u64) -> bool {
        let (word, bit) = (self.0.entry(number / 64).or_default(), 1 << (number % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

struct Batch<'a, E> {
    store: &'a Store,
    workshop: &'a Workshop,
    read: Read<'a, E>,
    own: Own,
    first_reading: Option<Checksum>,
}

/// Reads the batch, and fails if it is not as it was the first time.
fn read_checked<E: From<Error>>(
    read: Read<'_, E>,
    first: &mut Option<Checksum>,
    feed: &mut Feed<'_>,
) -> Result<(), E> {
    let mut checksum = Checksum::default();
    read(&mut |piece| {
        assert_eq!(piece.ids.len(), piece.texts.len(), "a store needs an id for each text");
        checksum.add(piece.texts);
        feed(piece)
    })?;
    Ok(first.get_or_insert(checksum).require(checksum)?)
}

impl<E: From<Error>> Batch<'_, E> {
    fn find_own(&mut self, view: View<'_>) -> Result<(), E> {
        let (own, mut positions, mut claimed) = (&mut self.own, 0.., Numbers::default());
        read_checked(self.read, &mut self.first_reading, &mut |piece| {
            let records = Vec::from_iter(piece.ids.iter().zip(piece.texts));
            let find = |finder: &mut Finder, &(id, text): &(&&str, &&str)| {
                finder.find_itself(view, id, text)
            };
            for (found, position) in parallel::map(&records, || self.store.new_finder(), find)
                .into_iter()
                .zip(&mut positions)
            {
                let Some(entry @ (number, _)) = found? else { continue };
                let is_first = u64::from(claimed.insert(number));
                own.rows
                    .push(&[position, number, is_first])
                    .map_err(|error| self.workshop.blame(error))?;
                own.earliest = Some(own.earliest.map_or(entry, |earliest| earliest.min(entry)));
                own.distinct += is_first;
            }
            Ok(())
        })
    }

    /// Returns the verdicts that the batch got when it was added, if it is such a batch.
    ///
    /// Records are only ever appended, so those before the batch's own are the store as it was then.
    fn repeat(&mut self, view: View<'_>) -> Result<Option<Verdicts>, E> {
        let Some((number, offset)) = self.own.earliest else { return Ok(None) };
        let index = index_before(view.index, offset, self.workshop)
            .map_err(|error| self.workshop.blame(error))?;
        let verdicts =
            self.judge(View { index: &index, effort: Effort::for_corpus(number), ..view }, false)?;
        let (mut kept, mut distinct) = (Numbers::default(), 0);
        for (verdict, own) in verdicts.iter().zip(self.own.by_position(self.workshop)) {
            match (verdict?, own?) {
                (Verdict::Kept, None) => return Ok(None),
                (Verdict::Kept, Some([_, number, _])) => distinct += u64::from(kept.insert(number)),
                (Verdict::Removed(_), _) => {}
            }
        }
        Ok((distinct == self.own.distinct).then_some(verdicts))
    }

    /// Judges the batch against some records, and then within itself. If `own_stay`, the records that
    /// the store has already are kept.
    fn judge(&mut self, view: View<'_>, own_stay: bool) -> Result<Verdicts, E> {
        let Self { store, workshop, read, own, first_reading } = self;
        let (mut by_store, mut is_first_reading) = (Verdicts::collect(workshop, [])?, true);
        let within = store.deduplicator.deduplicate_in(workshop, &mut |feed| {
            let mut settled = own
                .by_position(workshop)
                .map(|row| Ok(own_stay && row?.is_some_and(|[.., is_first]| is_first == 1)));
            // A blank text stays and stands for no other, so it takes the place of those that are decided.
            let mut feed_open =
                |piece: Piece<'_>, decided: &mut dyn FnMut(usize, bool) -> Result<bool, Error>| {
                    let open = piece.texts.iter().enumerate().zip(&mut settled).map(
                        |((index, &text), is_settled): (_, Result<bool, Error>)| {
                            let is_settled = is_settled?;
                            Ok(if decided(index, is_settled)? || is_settled { "" } else { text })
                        },
                    );
                    feed(Piece { texts: &open.collect::<Result<Vec<_>, Error>>()?, ..piece })
                };
            if std::mem::take(&mut is_first_reading) {
                return read_checked(*read, first_reading, &mut |piece| {
                    let found = store.match_all(view, piece.texts)?;
                    feed_open(piece, &mut |index, is_settled| {
                        let verdict = if is_settled { Verdict::Kept } else { found[index] };
                        by_store.push(verdict).map(|()| !verdict.is_kept())
                    })
                });
            }
            let mut known = by_store.iter();
            read_checked(*read, first_reading, &mut |piece| {
                feed_open(piece, &mut |_, _| Ok(!known.next().ok_or(Error::Changed)??.is_kept()))
            })
        })?;
        let both = by_store.iter().zip(within.iter());
        Ok(Verdicts::collect(
            workshop,
            both.map(
                |(first, second)| {
                    if first.as_ref().is_ok_and(Verdict::is_kept) { second } else { first }
                },
            ),
        )?)
    }

    fn add_kept(&mut self, verdicts: &Verdicts, mut loader: Loader<'_>) -> Result<(), E> {
        let mut fates = verdicts.iter().zip(self.own.by_position(self.workshop));
        let mut done = 0;
        read_checked(self.read, &mut self.first_reading, &mut |piece| {
            self.workshop.report("storing", done, verdicts.len());
            done += piece.texts.len() as u64;
            let mut new = Vec::new();
            for (&id, &text) in piece.ids.iter().zip(piece.texts) {
                let (verdict, own) = fates.next().ok_or(Error::Changed)?;
                new.extend((verdict?.is_kept() && own?.is_none()).then_some((id, text)));
            }
            let sketches = parallel::map(
                &new,
                || self.store.new_finder(),
                |finder, (_, text)| finder.sketcher.sketch(text),
            );
            new.iter().zip(sketches).try_for_each(|(&(id, text), sketch)| {
                loader.push(&Record {
                    number: loader.totals.next_number,
                    id,
                    content: Content::Text(text),
                    sketch,
                })
            })
        })?;
        Ok(loader.finish()?)
    }
}

/// Returns an index of only the records before an offset. The runs that have later ones are rewritten.
fn index_before(index: &Index, offset: u64, workshop: &Workshop) -> std::io::Result<Index> {
    let is_earlier = |entry: &Entry| entry.1 < offset;
    let has_only_earlier = |run: &Run| {
        run.shelf(Shelf::BY_NUMBER).last().map(run::decode).as_ref().is_none_or(is_earlier)
    };
    let (mut runs, mixed): (Vec<_>, Vec<_>) =
        index.runs.iter().cloned().partition(has_only_earlier);
    let file = workshop.scratch.new_file()?;
    let mut stream = BufWriter::new(&file);
    let outline = run::merge(&mixed, is_earlier, 0, &mut stream)?;
    stream.flush()?;
    if outline.entries() > 0 {
        runs.push(Run { bytes: map(&file, outline.len())?, outline });
    }
    Ok(Index::new(runs))
}
