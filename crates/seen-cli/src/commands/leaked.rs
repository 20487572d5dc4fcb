//! The records that `dedup --without` removes.
//!
//! They take no part in deduplication, since no other record may be removed for one of them.

use anyhow::Result;
use neardup::{Duplicate, Original};
use seen_passages::Leak;
use seen_records::Record;

use super::items::TestSet;
use super::stores::Judged;

/// A record that holds an item, and the item of which it has most.
struct Holder {
    position: u64,
    /// How many of the records before it hold none.
    clean_before: u64,
    leak: Leak,
}

/// What becomes of a record.
pub enum Fate<'a> {
    Kept,
    Duplicate(Duplicate),
    Leaked { item: &'a str, share: f32 },
}

#[derive(Default)]
pub struct Leaked {
    tests: Option<TestSet>,
    holders: Vec<Holder>,
    /// The records before this position have been searched.
    searched: u64,
}

impl Leaked {
    pub fn new(tests: Option<TestSet>) -> Self {
        Self { tests, ..Self::default() }
    }

    /// Returns how many records hold an item, if any were looked for.
    pub fn count(&self) -> Option<u64> {
        self.tests.as_ref().map(|_| self.holders.len() as u64)
    }

    /// Returns the indices of the records that hold no item, in a chunk that starts at a position.
    pub fn clean_among(&mut self, records: &[Record], start: u64) -> Vec<usize> {
        if let Some(tests) = self.tests.as_ref().filter(|_| start == self.searched) {
            for (position, leaks) in (start..).zip(tests.items.find_many(records)) {
                let clean_before = position - self.holders.len() as u64;
                let fullest = leaks.into_iter().min_by(|a, b| b.share.total_cmp(&a.share));
                self.holders.extend(fullest.map(|leak| Holder { position, clean_before, leak }));
            }
            self.searched += records.len() as u64;
        }
        let later = &self.holders[self.holders.partition_point(|holder| holder.position < start)..];
        let mut later = later.iter().map(|holder| holder.position - start).peekable();
        (0..records.len()).filter(|&index| later.next_if_eq(&(index as u64)).is_none()).collect()
    }

    /// Returns the fate of each record in turn, given the verdicts on the clean ones.
    pub fn fates<'a>(&'a self, judged: &'a Judged) -> impl Iterator<Item = Result<Fate<'a>>> {
        let (mut holders, mut duplicates) = (self.holders.iter().peekable(), judged.duplicates());
        (0..).map_while(move |position| {
            let holder = holders.next_if(|holder| holder.position == position);
            if let Some((Holder { leak, .. }, tests)) = holder.zip(self.tests.as_ref()) {
                return Some(Ok(Fate::Leaked { item: tests.id_of(leak), share: leak.share }));
            }
            let fate = |found: Option<_>| {
                found.map_or(Fate::Kept, |found| Fate::Duplicate(self.placed(found)))
            };
            duplicates.next().map(|found| found.map(fate))
        })
    }

    /// Turns a position among the clean records into one among all.
    fn placed(&self, mut duplicate: Duplicate) -> Duplicate {
        if let Original::InBatch(position) = &mut duplicate.of {
            *position +=
                self.holders.partition_point(|holder| holder.clean_before <= *position as u64);
        }
        duplicate
    }
}
