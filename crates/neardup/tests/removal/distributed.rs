//! The steps for a cluster, under an engine whose workers have nothing in common.

use std::assert_matches;
use std::collections::HashMap;

use neardup::distributed::{Outcome, Row, Step, Worker};
use neardup::{Deduplicator, Error, Keep, Original};

type Records = Vec<(Vec<u8>, Vec<u8>)>;

/// Groups, keys and values.
type Rows = Vec<(u64, Vec<u8>, Vec<u8>)>;

struct Engine {
    deduplicator: Deduplicator,
    partitions: u64,
    distinct: u64,
    waiting: HashMap<Step, Rows>,
    outcomes: Vec<Outcome>,
    rounds: usize,
}

impl Engine {
    fn new(deduplicator: Deduplicator, partitions: u64) -> Self {
        let (waiting, outcomes) = Default::default();
        Self { deduplicator, partitions, distinct: 0, waiting, outcomes, rounds: 0 }
    }

    fn take(&mut self, step: Step) -> Rows {
        self.waiting.remove(&step).unwrap_or_default()
    }

    fn run(&mut self, step: Step) -> Result<(), Error> {
        let (mut rows, partitions) = (self.take(step), self.partitions);
        rows.sort_unstable_by(|a, b| (a.0 % partitions, &a.1).cmp(&(b.0 % partitions, &b.1)));
        let emit = &mut |row: Row<'_>| {
            self.outcomes.extend(Outcome::of(row));
            let waiting = self.waiting.entry(row.step).or_default();
            waiting.push((row.group, row.key.into(), row.value.into()));
        };
        for partition in rows.chunk_by(|a, b| a.0 % partitions == b.0 % partitions) {
            let mut worker = Worker::new(self.deduplicator, step, self.distinct);
            partition.iter().try_for_each(|(_, key, value)| worker.push(key, value, emit))?;
            worker.finish(emit)?;
        }
        Ok(())
    }

    fn deduplicate(&mut self, readings: [&Records; 2]) -> Result<Vec<Outcome>, Error> {
        for (step, records) in [Step::Sketch, Step::Reread].into_iter().zip(readings) {
            let rows = (0..).zip(records).map(|(n, (id, text))| (n, id.clone(), text.clone()));
            self.waiting.insert(step, rows.collect());
        }
        use Step::*;
        [Sketch, Copies].into_iter().try_for_each(|step| self.run(step))?;
        self.distinct = self.waiting.get(&Tables).map_or(0, Vec::len) as u64;
        let search = [Tables, Pair, Shortlist, Reread, Fetch, Confirm];
        search.into_iter().try_for_each(|step| self.run(step))?;
        let members = self.take(Label);
        self.run(LargeStar)?;
        while !self.take(Repeat).is_empty() {
            self.take(Label);
            [SmallStar, LargeStar].into_iter().try_for_each(|step| self.run(step))?;
            self.rounds += 1;
        }
        self.waiting.entry(Label).or_default().extend(members);
        [Label, Resolve, Report].into_iter().try_for_each(|step| self.run(step))?;
        self.outcomes.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(std::mem::take(&mut self.outcomes))
    }
}

fn id(position: usize) -> Vec<u8> {
    (position as u32).to_be_bytes().into()
}

fn numbered(texts: &[impl AsRef<[u8]>]) -> Records {
    texts.iter().enumerate().map(|(position, text)| (id(position), text.as_ref().into())).collect()
}

/// Checks the outcomes against a run in memory, and returns the removals and the rounds of stars.
fn check(texts: &[String], deduplicator: Deduplicator, partitions: u64) -> (usize, usize) {
    let (records, mut engine) = (numbered(texts), Engine::new(deduplicator, partitions));
    let outcomes = engine.deduplicate([&records; 2]).unwrap();
    let verdicts = deduplicator.deduplicate(texts).unwrap();
    assert_eq!(outcomes.len(), texts.len());
    for (position, (outcome, verdict)) in outcomes.iter().zip(&verdicts).enumerate() {
        let (kept, score) = match verdict.duplicate().map(|found| (found.of, found.score)) {
            Some((Original::InBatch(kept), score)) => (kept, score),
            _ => (position, 1.0),
        };
        assert_eq!(
            (&outcome.id, &outcome.kept_id, outcome.score),
            (&id(position), &id(kept), score)
        );
    }
    (verdicts.iter().filter(|verdict| !verdict.is_kept()).count(), engine.rounds)
}

fn words(random: &mut fastrand::Rng, count: usize) -> Vec<String> {
    (0..count).map(|_| (0..5).map(|_| random.lowercase()).collect()).collect()
}

#[test]
fn any_partitioning_gives_the_verdicts_of_a_run_in_memory() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut pages = Vec::from_iter((0..30).map(|_| words(random, 70)));
    for n in 0..1500 {
        let mut copy = pages[if n % 3 == 0 { 0 } else { n / 2 }].clone();
        if n % 11 > 0 {
            copy[n * 7 % 50] = words(random, 1).remove(0);
        }
        copy.truncate(70 - n % 5);
        pages.push(copy);
    }
    let mut texts = Vec::from_iter(pages.iter().map(|words| words.join(" ")));
    texts.extend(["", " ", "", "…", "…", "Quiet room", "QUIET ROOM"].map(String::from));
    for (keep, partitions) in [(Keep::Fullest, 1), (Keep::First, 7), (Keep::Last, 64)] {
        let (removed, _) = check(&texts, Deduplicator::new().keep(keep), partitions);
        assert!(removed > 1000, "{removed}");
    }
    for deduplicator in [Deduplicator::exact(), Deduplicator::with_threshold(1.0).unwrap()] {
        assert!(check(&texts, deduplicator, 7).0 > 0);
    }
    // A corpus of this size is searched with the least effort, and without parities.
    texts.extend((0..45_000).map(|_| words(random, 5).join(" ")));
    check(&texts, Deduplicator::new(), 7);
}

#[test]
fn a_long_chain_of_revisions_takes_few_rounds() {
    let stream = words(&mut fastrand::Rng::with_seed(2), 14_000);
    let texts = Vec::from_iter(stream.windows(40).step_by(3).map(|words| words.join(" ")));
    let (removed, rounds) = check(&texts, Deduplicator::new(), 7);
    // More records stay than the resolver's window holds.
    assert!(removed > 2000 && texts.len() - removed > 600, "{removed}");
    assert!((2..=12).contains(&rounds), "{rounds}");
}

#[test]
fn bad_records_are_refused() {
    let run = |readings| Engine::new(Deduplicator::new(), 3).deduplicate(readings).unwrap_err();
    let [two, changed, three] = [&["a", "b"][..], &["a", "c"], &["a", "b", "c"]].map(numbered);
    for readings in [[&two, &changed], [&two, &three], [&three, &two]] {
        assert_matches!(run(readings), Error::Changed);
    }
    let (repeated, damaged) = ([&two[..], &changed[1..]].concat(), numbered(&[b"a", b"\xff"]));
    assert_matches!(run([&repeated; 2]), Error::RepeatedId(found) if found == id(1));
    assert_matches!(run([&damaged; 2]), Error::NotUtf8(found) if found == id(1));
}
