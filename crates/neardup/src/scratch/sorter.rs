//! An external merge sort of rows.
//!
//! Of the libraries for this, extsort is about as quick but leaves its files behind after a kill, and
//! grenad takes several times as long. Both hold every run until the merge ends, whereas this one reuses
//! a run's room as it reads it.

use std::hint::select_unpredictable;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use seen_core::memory::{self, prefetch};
use seen_core::parallel;

use super::{Row, Rows, Scratch, Tape};

/// Longer runs would sort more slowly, since they leave the cache.
const MOST_RUN_ROWS: usize = 1 << 19;
/// This many rows lie between a prefetch and its use.
const AHEAD: usize = 16;

/// The first two words of a row, and its place in a buffer.
type Tag = [u64; 3];

/// Returns the first two words as one number, which decides nearly every comparison.
#[inline(always)]
fn lead(words: &[u64]) -> u128 {
    u128::from(words[0]) << 64 | u128::from(words.get(1).copied().unwrap_or(0))
}

pub(crate) struct Sorter<const WORDS: usize> {
    scratch: Arc<Scratch>,
    run_rows: usize,
    most_runs: usize,
    rows: Vec<Row<WORDS>>,
    /// While one buffer fills, another thread sorts and writes the one before.
    writing: Option<JoinHandle<(io::Result<Tape>, Buffer<WORDS>)>>,
    idle: Buffer<WORDS>,
    runs: Vec<Tape>,
}

#[derive(Default)]
struct Buffer<const WORDS: usize> {
    rows: Vec<Row<WORDS>>,
    tags: Vec<Tag>,
}

impl<const WORDS: usize> Sorter<WORDS> {
    /// Creates a sorter that takes about this many bytes of memory.
    pub fn new(scratch: &Arc<Scratch>, memory: usize) -> Self {
        let run_rows = (memory / 3 * 2 / (2 * size_of::<Row<WORDS>>() + size_of::<Tag>()))
            .clamp(1, MOST_RUN_ROWS);
        // A run has its tail in memory, and one more block while it is read.
        let most_runs = (memory / 3 / (2 * scratch.block_len)).max(4);
        let (rows, writing, idle, runs) = Default::default();
        Self { scratch: Arc::clone(scratch), run_rows, most_runs, rows, writing, idle, runs }
    }

    #[inline]
    pub fn push(&mut self, row: Row<WORDS>) -> io::Result<()> {
        if self.rows.len() == self.rows.capacity() {
            self.make_room()?;
        }
        self.rows.push(row);
        Ok(())
    }

    /// Returns how many bytes of rows the sorter has written.
    pub fn bytes_written(&self) -> u64 {
        self.runs.iter().map(Tape::len).sum()
    }

    /// Takes rows that are sorted already.
    pub fn add_run(&mut self, run: Tape) -> io::Result<()> {
        self.runs.push(run);
        if self.runs.len() > self.most_runs {
            // Merging only the shortest runs rewrites each row few times.
            self.runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
            let shortest = self.runs.split_off(self.most_runs / 2);
            self.runs.push(Sorted::<WORDS>::new(shortest)?.into_tape(&self.scratch)?);
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self) -> io::Result<()> {
        if !self.rows.is_empty() {
            self.wait_for_run()?;
            let (mut buffer, scratch) = (std::mem::take(&mut self.idle), Arc::clone(&self.scratch));
            std::mem::swap(&mut buffer.rows, &mut self.rows);
            self.writing =
                Some(thread::Builder::new().spawn(move || (buffer.write_run(&scratch), buffer))?);
            if parallel::threads() == 1 {
                self.wait_for_run()?;
            }
        }
        if self.rows.capacity() == 0 {
            self.rows = memory::with_capacity(self.run_rows);
        }
        Ok(())
    }

    fn wait_for_run(&mut self) -> io::Result<()> {
        let Some(writing) = self.writing.take() else { return Ok(()) };
        let (run, buffer) = writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.idle = buffer;
        self.add_run(run?)
    }

    /// Returns all rows in order.
    pub fn sorted(mut self) -> io::Result<Sorted<WORDS>> {
        self.wait_for_run()?;
        self.idle.rows = std::mem::take(&mut self.rows);
        self.runs.push(self.idle.write_run(&self.scratch)?);
        Sorted::new(self.runs)
    }

    /// Returns a tape of all rows in order.
    pub fn into_tape(self) -> io::Result<Tape> {
        let scratch = Arc::clone(&self.scratch);
        self.sorted()?.into_tape(&scratch)
    }
}

impl<const WORDS: usize> Buffer<WORDS> {
    /// Sorts the rows onto a tape, and empties the buffer.
    fn write_run(&mut self, scratch: &Arc<Scratch>) -> io::Result<Tape> {
        self.sort_tags();
        let mut run = Tape::new(scratch);
        for (place, &[.., row]) in self.tags.iter().enumerate() {
            if let Some(&[.., later]) = self.tags.get(place + AHEAD) {
                prefetch(&self.rows[later as usize][0]);
                prefetch(&self.rows[later as usize][WORDS - 1]);
            }
            run.push(&self.rows[row as usize])?;
        }
        self.rows.clear();
        Ok(run)
    }

    /// Sorts a tag for each row, which moves less memory than sorting the rows.
    fn sort_tags(&mut self) {
        let Self { rows, tags } = self;
        // Dealing the tags out by the highest bits in which they differ leaves short lists to sort.
        let (least, most) = rows
            .iter()
            .fold((u64::MAX, 0), |(least, most), row| (least.min(row[0]), most.max(row[0])));
        let bits = (rows.len() / 4).clamp(2, 1 << 16).ilog2();
        let shift = most.wrapping_sub(least).bit_width().saturating_sub(bits);
        let list_of = |row: &Row<WORDS>| ((row[0] - least) >> shift) as usize;
        let mut ends = vec![0; (1 << bits) + 1];
        rows.iter().for_each(|row| ends[list_of(row) + 1] += 1);
        (1..ends.len()).for_each(|list| ends[list] += ends[list - 1]);

        if tags.capacity() < rows.len() {
            *tags = memory::zeroed(rows.len());
        }
        tags.resize(rows.len(), [0; 3]);
        for (place, row) in (0..).zip(rows.iter()) {
            let end = &mut ends[list_of(row)];
            tags[*end] = [row[0], lead(row) as u64, place];
            *end += 1;
        }
        let mut start = 0;
        for end in ends {
            tags[start..end].sort_unstable_by_key(|tag| lead(tag));
            start = end;
        }
        for tied in
            tags.chunk_by_mut(|a, b| lead(a) == lead(b)).filter(|tied| WORDS > 2 && tied.len() > 1)
        {
            tied.sort_unstable_by_key(|&[.., row]| &rows[row as usize][2..]);
        }
    }
}

/// Merges runs by a tournament, in which only the matches of the last winner are played again.
pub(crate) struct Sorted<const WORDS: usize> {
    runs: Vec<Rows<Tape, WORDS>>,
    /// Node n has the winner of nodes 2n and 2n + 1, and the second half has the runs themselves.
    winners: Vec<Contender>,
}

#[derive(Clone, Copy, Default)]
struct Contender {
    lead: u128,
    run: usize,
}

impl<const WORDS: usize> Sorted<WORDS> {
    fn new(runs: Vec<Tape>) -> io::Result<Self> {
        let count = runs.len();
        let mut sorted = Self {
            runs: runs.into_iter().map(Tape::into_rows).collect(),
            winners: vec![Contender::default(); 2 * count],
        };
        for run in 0..count {
            sorted.winners[count + run] = sorted.contender(run)?;
        }
        for node in (1..count).rev() {
            sorted.winners[node] =
                sorted.play(sorted.winners[2 * node], sorted.winners[2 * node + 1]);
        }
        Ok(sorted)
    }

    #[inline(always)]
    fn contender(&mut self, run: usize) -> io::Result<Contender> {
        let row = self.runs[run].peek()?;
        // The runs are too many for the processor to see that each is read in order.
        row.inspect(|row| prefetch(row.as_ptr().wrapping_add(2 * WORDS)));
        Ok(Contender { lead: row.map_or(u128::MAX, |row| lead(row)), run })
    }

    #[inline(always)]
    fn play(&self, a: Contender, b: Contender) -> Contender {
        // Short rows with equal leads are equal, unless one is the mark of a run that has ended.
        let is_tie = a.lead == b.lead && (WORDS > 2 || a.lead == u128::MAX);
        let a_wins = if is_tie { self.wins_tie(a.run, b.run) } else { a.lead < b.lead };
        Contender {
            lead: select_unpredictable(a_wins, a.lead, b.lead),
            run: select_unpredictable(a_wins, a.run, b.run),
        }
    }

    #[cold]
    fn wins_tie(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|run| self.runs[run].current());
        b.is_none() || a.is_some() && a <= b
    }

    /// Returns the next row, if it passes a test.
    #[inline]
    pub fn next_if(
        &mut self,
        test: impl FnOnce(&Row<WORDS>) -> bool,
    ) -> io::Result<Option<Row<WORDS>>> {
        let run = self.winners[1].run;
        let Some(row) = self.runs[run].next_if(test)? else { return Ok(None) };
        let (mut node, mut winner) = (self.runs.len() + run, self.contender(run)?);
        self.winners[node] = winner;
        while node > 1 {
            winner = self.play(winner, self.winners[node ^ 1]);
            node /= 2;
            self.winners[node] = winner;
        }
        Ok(Some(row))
    }

    fn into_tape(mut self, scratch: &Arc<Scratch>) -> io::Result<Tape> {
        let mut tape = Tape::new(scratch);
        self.try_for_each(|row| tape.push(&row?)).map(|()| tape)
    }
}

impl<const WORDS: usize> Iterator for Sorted<WORDS> {
    type Item = io::Result<Row<WORDS>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_if(|_| true).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rows_come_out_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let scratch = Arc::new(Scratch::new(std::env::temp_dir(), 20_000));
        for (len, spread) in [(0, 1), (1, 1), (30_000, 0), (30_000, 2), (30_000, u64::MAX)] {
            let mut rows = Vec::from_iter(
                (0..len).map(|_| [(); 3].map(|()| u64::MAX - random.u64(..=spread))),
            );
            let mut sorter = Sorter::new(&scratch, 50_000);
            rows.iter().for_each(|&row| sorter.push(row).unwrap());
            rows.sort_unstable();
            assert!(sorter.sorted().unwrap().map(Result::unwrap).eq(rows));
        }
        // Three times as much has been sorted, and merged several times over.
        assert!(scratch.supply.lock().unwrap().made * scratch.block_len < 30_000 * 24 * 11 / 10);
    }
}
