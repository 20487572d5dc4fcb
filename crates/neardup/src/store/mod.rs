//! Kept records in a file, against which one text at a time is checked.
//!
//! The file is a log of records with sorted runs of their keys between them, and is mapped. A lookup
//! reads a few places in each run, and the records that those name.

mod batch;
mod contents;
mod finder;
mod index;
mod loader;
mod manifest;
mod mapping;
mod rebuild;
mod record;
mod run;
mod writer;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use same_file::Handle;
use seen_core::envelope::{self, Kind, Save, Source};

use crate::stages::confirm::Link;
use crate::{Deduplicator, Error, Rule, State};
use contents::{Contents, part_count_bit};
use finder::Finder;
use manifest::Header;
use record::{Content, ID_BITS, Record};
use run::Shelf;
use writer::{Shared, Writer};

/// Changes go to the file, though they are not yet committed, once they are this many or this long.
const MOST_UNWRITTEN_CHANGES: usize = 1 << 15;
const MOST_UNWRITTEN_BYTES: usize = 32 << 20;
/// A commit compacts the file if over half of it is unused, and more than this many bytes.
const TOLERATED_WASTE: u64 = 1 << 20;

/// The ids and the texts of the records that were kept, in a file that a service keeps open.
///
/// Any number of threads may use it at once. Checks go on while one thread writes, and see its changes
/// before they are committed. What is committed survives a kill; the rest is dropped with the store.
/// It holds no verdicts, so a file serves under any settings.
///
/// ```
/// use neardup::{Deduplicator, Store};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("pages.seen");
/// let store = Store::open(&path, Deduplicator::new())?;
/// assert!(store.add("monday", "The night ferry to the islands leaves at nine.")?.is_none());
/// store.commit()?;
///
/// let found = store.add("tuesday", "THE NIGHT FERRY TO THE ISLANDS LEAVES AT NINE")?;
/// assert_eq!(found.unwrap().id, "monday");
/// assert_eq!(store.remove("monday")?, 1);
/// store.compact()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The file is mapped, so no other program may overwrite it or cut it short while it is open. Replacing
/// it by a rename does no harm.
pub struct Store {
    deduplicator: Deduplicator,
    shared: Shared,
    writing: Option<Mutex<Writing>>,
    /// The finders that no thread is using.
    finders: Mutex<Vec<Finder>>,
}

struct Writing {
    writer: Writer,
    path: PathBuf,
}

/// The record of a [`Store`] that a text duplicates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The id of the record.
    pub id: String,
    /// The score of the text and the record, up to 1.
    pub score: f32,
    /// The part of the rule that decided.
    pub rule: Rule,
}

/// A record of a [`Store`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stored {
    /// The id of the record.
    pub id: String,
    /// Its text, unless version 0.6 kept it.
    pub text: Option<String>,
}

fn holds_state(file: &File) -> Result<bool, Error> {
    let kind = || envelope::kind_of(Source::Stream(&mut positioned_io::Cursor::new(file)), &[]);
    Ok(file.metadata()?.len() == 0 || kind()? == State::KIND)
}

impl Store {
    /// The kind that a store's file names in its header.
    pub const KIND: Kind = Header::KIND;

    /// Opens a store to read and write, and makes it if the file is missing or empty.
    ///
    /// A saved [`State`] is turned into a store. A kill in the middle of that leaves it whole.
    ///
    /// # Errors
    /// Fails if another writer has the store open, or the file is damaged or holds something else.
    pub fn open(path: impl AsRef<Path>, deduplicator: Deduplicator) -> Result<Self, Error> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        rebuild::lock(&file)?;
        let path = path.as_ref().canonicalize()?;
        // Another writer may have replaced the file before it was locked here.
        if Handle::from_file(file.try_clone()?)? != Handle::from_path(&path)? {
            return Err(Error::Busy);
        }
        let (writer, contents) = if holds_state(&file)? {
            let state = rebuild::read_state(&file)?;
            rebuild::replace(&path, &|loader| rebuild::copy_state(&state, loader))?
        } else {
            Writer::open(file)?
        };
        Ok(Self::assemble(deduplicator, contents, Some(Writing { writer, path })))
    }

    /// Opens what has been committed to a store so far, even while another process writes to it.
    ///
    /// A saved [`State`] is turned into a store in a temporary file, and stays as it is.
    ///
    /// # Errors
    /// Fails if the file is missing or damaged, or holds something else.
    pub fn open_read_only(
        path: impl AsRef<Path>,
        deduplicator: Deduplicator,
    ) -> Result<Self, Error> {
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            // A pipe cannot be mapped.
            let mut source = std::mem::replace(&mut file, tempfile::tempfile()?);
            std::io::copy(&mut source, &mut file)?;
        }
        // An empty file is more likely a mistake than a store.
        let contents = if file.metadata()?.len() > 0 && holds_state(&file)? {
            let (state, folder) = (rebuild::read_state(&file)?, std::env::temp_dir());
            rebuild::build(tempfile::tempfile()?, &folder, &|loader| {
                rebuild::copy_state(&state, loader)
            })?
            .1
        } else {
            Contents::open(&file)?.0
        };
        Ok(Self::assemble(deduplicator, contents, None))
    }

    fn assemble(deduplicator: Deduplicator, contents: Contents, writing: Option<Writing>) -> Self {
        Self {
            deduplicator,
            shared: Shared(RwLock::new(contents)),
            writing: writing.map(Mutex::new),
            finders: Mutex::default(),
        }
    }

    fn writing(&self) -> Result<MutexGuard<'_, Writing>, Error> {
        Ok(self
            .writing
            .as_ref()
            .ok_or(Error::ReadOnly)?
            .lock()
            .unwrap_or_else(PoisonError::into_inner))
    }

    fn new_finder(&self) -> Finder {
        Finder::new(self.deduplicator.setting)
    }

    fn with_finder<T>(&self, work: impl FnOnce(&mut Finder) -> T) -> T {
        let idle = || self.finders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut finder = idle().pop().unwrap_or_else(|| self.new_finder());
        let result = work(&mut finder);
        idle().push(finder);
        result
    }

    /// Returns the record that a text duplicates, if there is one.
    ///
    /// # Errors
    /// Fails if the part of the file that it reads is damaged.
    pub fn check(&self, text: &str) -> Result<Option<Found>, Error> {
        self.with_finder(|finder| {
            let (sketch, contents) = (finder.sketcher.sketch(text), self.shared.read());
            finder
                .find_match(contents.view(), text, &sketch)?
                .map(|link| found(&contents, link))
                .transpose()
        })
    }

    /// Adds a text under an id, unless it duplicates a record. Then it returns that record instead.
    ///
    /// If the store has this very text under this id, nothing happens, so it is safe to try again. An id
    /// may have several texts; to replace its text, [`remove`](Self::remove) it first.
    ///
    /// # Errors
    /// Fails if the store is damaged or cannot be written. The text is not added then.
    pub fn add(&self, id: &str, text: &str) -> Result<Option<Found>, Error> {
        self.with_finder(|finder| {
            let (sketch, writing) = (finder.sketcher.sketch(text), self.writing()?);
            self.make_room(&writing.writer)?;
            let contents = self.shared.read();
            if finder.find_itself(contents.view(), id, text)?.is_some() {
                return Ok(None);
            }
            if let Some(link) = finder.find_match(contents.view(), text, &sketch)? {
                return found(&contents, link).map(Some);
            }
            let record = Record {
                number: contents.totals.next_number,
                id,
                content: Content::Text(text),
                sketch,
            };
            drop(contents);
            self.shared.write().add(&record);
            Ok(None)
        })
    }

    fn make_room(&self, writer: &Writer) -> Result<(), Error> {
        let contents = self.shared.read();
        let is_full = contents.unwritten_changes() >= MOST_UNWRITTEN_CHANGES
            || contents.unwritten.len() >= MOST_UNWRITTEN_BYTES;
        drop(contents);
        if is_full { writer.flush(&self.shared) } else { Ok(()) }
    }

    /// Removes the records of an id, and returns how many there were. Their bytes stay in the file until
    /// it is [compacted](Self::compact).
    ///
    /// # Errors
    /// Fails if the store is damaged or cannot be written. Nothing is removed then.
    pub fn remove(&self, id: &str) -> Result<usize, Error> {
        let writing = self.writing()?;
        self.make_room(&writing.writer)?;
        let (contents, key, mut places) =
            (self.shared.read(), record::hash(id) & ID_BITS, Vec::new());
        for (_, offset) in contents.index.find(Shelf::BY_ID, key..=key | !ID_BITS) {
            let record = contents.record_at(offset)?;
            places.extend((record.id == id).then(|| (offset, record.len())));
        }
        drop(contents);
        let mut contents = self.shared.write();
        places.iter().for_each(|&(offset, len)| contents.remove(offset, len));
        Ok(places.len())
    }

    /// Makes all changes so far durable. Now and then it compacts the file too.
    ///
    /// # Errors
    /// Fails if the file cannot be written. The changes then stay, to be committed later.
    pub fn commit(&self) -> Result<(), Error> {
        let mut writing = self.writing()?;
        writing.writer.commit(&self.shared)?;
        let contents = self.shared.read();
        let is_wasteful = contents.written
            > contents.useful_bytes().saturating_mul(2).saturating_add(TOLERATED_WASTE);
        drop(contents);
        if is_wasteful {
            // The commit stands even if there is no room for a second file. The next one tries again.
            _ = self.rewrite(&mut writing);
        }
        Ok(())
    }

    /// Commits, and replaces the file by one that has nothing of the records that were removed.
    ///
    /// # Errors
    /// Fails if the store is damaged, or there is no room for the new file. The old one then stays.
    pub fn compact(&self) -> Result<(), Error> {
        self.rewrite(&mut *self.writing()?)
    }

    fn rewrite(&self, writing: &mut Writing) -> Result<(), Error> {
        let (writer, contents) = rebuild::replace(&writing.path, &|loader| {
            rebuild::copy_live(&self.shared.read(), loader)
        })?;
        // The readers must leave the old file before its writer cuts off what was not committed.
        let _old = std::mem::replace(&mut *self.shared.write(), contents);
        writing.writer = writer;
        Ok(())
    }

    /// Returns the id of each record, in the order in which they were added.
    pub fn ids(&self) -> impl Iterator<Item = Result<String, Error>> {
        // No lock is held between two ids, so the caller may write meanwhile.
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let contents = self.shared.read();
            let record = contents.records_from(next.take()?).next()?;
            next = record.as_ref().ok().and_then(|record| record.number.checked_add(1));
            Some(record.map(|record| record.id.into()).map_err(Error::from))
        })
    }

    /// Returns the record that a verdict names as [`Original::InState`](crate::Original::InState), unless
    /// it has been removed.
    ///
    /// # Errors
    /// Fails if the record is damaged.
    pub fn record(&self, number: usize) -> Result<Option<Stored>, Error> {
        let contents = self.shared.read();
        let record = contents.records_from(number as u64).next().transpose()?;
        Ok(record.filter(|record| record.number == number as u64).map(
            |Record { id, content, .. }| Stored {
                id: id.into(),
                text: if let Content::Text(text) = content { Some(text.into()) } else { None },
            },
        ))
    }

    /// Returns the number of records.
    pub fn len(&self) -> u64 {
        self.shared.read().totals.records
    }

    /// Returns whether the store has no records.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns false if no record has as many [parts](crate::PART_SEPARATOR) as this text, so that none
    /// can match it.
    pub fn has_shape_of(&self, text: &str) -> bool {
        self.shared.read().totals.part_counts & part_count_bit(text) != 0
    }

    /// Checks every checksum. Otherwise a large store checks only the records that it reads.
    ///
    /// # Errors
    /// Fails if the file is damaged.
    pub fn verify(&self) -> Result<(), Error> {
        Ok(self.shared.read().verify()?)
    }
}

fn found(contents: &Contents, Link { to, score, rule }: Link<u64>) -> Result<Found, Error> {
    Ok(Found { id: contents.record_at(to)?.id.into(), score, rule })
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("len", &self.len()).finish_non_exhaustive()
    }
}
