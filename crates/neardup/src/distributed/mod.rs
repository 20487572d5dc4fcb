//! Running the stages on a cluster, whose engine only moves bytes.
//!
//! The work is a series of [`Step`]s. A [`Worker`] runs one step on one partition: it takes rows one
//! at a time, holds only a few of them, and makes [`Row`]s for later steps. Before a step, the engine
//! gathers all rows for it, puts those of one group in one partition, and sorts each partition by key.
//!
//! The [`Outcome`]s are the verdicts of [`deduplicate`](Deduplicator::deduplicate) on the records in
//! the order of their ids, however they are partitioned. A worker that is run again makes the same
//! rows. Rows are not for keeping: all workers must be of one release.
//!
//! The Python package has such an engine for Spark, and `tests/removal/distributed.rs` a small one.

mod components;
mod confirming;
mod names;
mod pairing;
mod resolving;
mod sketching;

use std::fmt;

use hashkit::KeyHasher;

use crate::stages::effort::Effort;
use crate::{Deduplicator, Error};
pub use resolving::Outcome;

/// What is done with a row. The steps run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Sketches the records. It takes each record's id as a key and its text as a value, in any order
    /// and any partition. An id is any bytes, and no two records may share one.
    Sketch,
    /// Sets copies aside.
    Copies,
    /// Gives each distinct record its key in each table. Its rows need no shuffle, and their number is
    /// the `distinct` of [`Worker::new`].
    Tables,
    /// Pairs the neighbours in each table.
    Pair,
    /// Chooses each record's likeliest candidates, and asks for their texts.
    Shortlist,
    /// Takes the records a second time, as `Sketch` does.
    Reread,
    /// Sends each text to those that asked for it, and checks the ids and the second reading.
    Fetch,
    /// Applies the rule, and links the records that match.
    Confirm,
    /// Brings linked records nearer to the best of their component. While it makes a row for `Repeat`,
    /// its rows for `Label` are dropped, and `SmallStar` and this step run again.
    LargeStar,
    /// Takes no worker. A row for it says that the components are not yet known.
    Repeat,
    /// Is the other half of a round. After the last `LargeStar`, its rows are dropped.
    SmallStar,
    /// Sends each linked record to its component.
    Label,
    /// Decides which records of each component stay.
    Resolve,
    /// Gives each record its verdict.
    Report,
    /// Takes no worker. Each row for it is the [`Outcome`] of one record.
    Done,
}

impl Step {
    /// All steps, in order.
    pub const ALL: [Self; 15] = [
        Self::Sketch,
        Self::Copies,
        Self::Tables,
        Self::Pair,
        Self::Shortlist,
        Self::Reread,
        Self::Fetch,
        Self::Confirm,
        Self::LargeStar,
        Self::Repeat,
        Self::SmallStar,
        Self::Label,
        Self::Resolve,
        Self::Report,
        Self::Done,
    ];
}

/// Bytes on their way from one step to another.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The step that takes the row.
    pub step: Step,
    /// A well-mixed number. Rows that share it must go to one partition.
    pub group: u64,
    /// The bytes by which a partition is sorted.
    pub key: &'a [u8],
    /// The rest of the row.
    pub value: &'a [u8],
}

/// Runs one step on one partition.
pub struct Worker {
    work: Box<dyn Work + Send + Sync>,
    buffer: Vec<u8>,
}

impl Worker {
    /// Starts a step. From [`Step::Tables`] on, `distinct` must be the number of rows for that step.
    ///
    /// # Panics
    /// Panics if the step takes no worker.
    pub fn new(deduplicator: Deduplicator, step: Step, distinct: u64) -> Self {
        let (Deduplicator { setting, keep }, effort) = (deduplicator, Effort::for_corpus(distinct));
        let work: Box<dyn Work + Send + Sync> = match step {
            Step::Sketch => Box::new(sketching::Sketching::new(setting, keep)),
            Step::Copies => Box::new(sketching::Copies::default()),
            Step::Tables => Box::new(pairing::Tables::new(setting, keep, effort)),
            Step::Pair => Box::new(pairing::Pairing::new(setting, effort)),
            Step::Shortlist => Box::new(pairing::Shortlisting::default()),
            Step::Reread => Box::new(confirming::Rereading { setting, keep }),
            Step::Fetch => Box::new(confirming::Fetching::default()),
            Step::Confirm => Box::new(confirming::Confirming::new(setting)),
            Step::LargeStar => Box::new(components::LargeStar::default()),
            Step::SmallStar => Box::new(components::SmallStar::default()),
            Step::Label => Box::new(resolving::Labelling::default()),
            Step::Resolve => Box::new(resolving::Resolving::new(setting, effort)),
            Step::Report => Box::new(resolving::Reporting::default()),
            Step::Repeat | Step::Done => panic!("{step:?} takes no worker"),
        };
        Self { work, buffer: Vec::new() }
    }

    /// Takes the next row, and gives `emit` the few that follow from it.
    ///
    /// # Errors
    /// Fails if a text is not UTF-8, two records have one id, or the two readings differ.
    ///
    /// # Panics
    /// May panic if the row was not made for this step, or is out of order.
    pub fn push(
        &mut self,
        key: &[u8],
        value: &[u8],
        emit: &mut dyn FnMut(Row<'_>),
    ) -> Result<(), Error> {
        self.work.push(key, value, &mut Outbox { buffer: &mut self.buffer, emit })
    }

    /// Ends the partition, and gives `emit` the last rows.
    ///
    /// # Errors
    /// Fails if the two readings differ.
    pub fn finish(mut self, emit: &mut dyn FnMut(Row<'_>)) -> Result<(), Error> {
        self.work.finish(&mut Outbox { buffer: &mut self.buffer, emit })
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").finish_non_exhaustive()
    }
}

/// What a step does with the rows of its partition.
trait Work {
    fn push(&mut self, key: &[u8], value: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error>;

    fn finish(&mut self, _outbox: &mut Outbox<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// Puts rows together from their fields, and hands them to the engine.
struct Outbox<'a> {
    buffer: &'a mut Vec<u8>,
    emit: &'a mut dyn FnMut(Row<'_>),
}

impl Outbox<'_> {
    /// Sends a row, whose group follows from the first field of its key.
    fn send(&mut self, step: Step, key: &[&[u8]], value: &[&[u8]]) {
        self.send_to(KeyHasher::DEFAULT.hash_to_width(key[0], false).low(), step, key, value);
    }

    fn send_to(&mut self, group: u64, step: Step, key: &[&[u8]], value: &[&[u8]]) {
        self.buffer.clear();
        key.iter().chain(value).for_each(|field| self.buffer.extend_from_slice(field));
        let (key, value) = self.buffer.split_at(key.iter().map(|field| field.len()).sum());
        (self.emit)(Row { step, group, key, value });
    }
}

/// Takes a field of a fixed length off the front of a key or a value.
fn take<const LEN: usize>(fields: &mut &[u8]) -> [u8; LEN] {
    let (field, rest) = fields.split_first_chunk().expect("the row was made for this step");
    *fields = rest;
    *field
}

/// Makes `current` the first field of the latest key, and returns whether that starts another run.
fn move_on(current: &mut Vec<u8>, field: &[u8]) -> bool {
    let is_new = current != field;
    if is_new {
        field.clone_into(current);
    }
    is_new
}

/// Returns a text that an earlier step has checked.
fn as_text(bytes: &[u8]) -> &str {
    simdutf8::basic::from_utf8(bytes).expect("the row was made for this step")
}
