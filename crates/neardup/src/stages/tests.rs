//! A second runner, which works as one on disk or on a cluster must.
//!
//! It has sparse 64-bit ids. Between two stages there are only bytes, which it sorts as bytes and
//! shares out by key among workers that have nothing in common.

use std::collections::BTreeMap;

use super::confirm::{Confirmer, Link};
use super::effort::Effort;
use super::pair::{Candidate, Entry, Shortlist, pair};
use super::parity::Parity;
use super::rank::{Keep, Rank, RecordId};
use super::resolve::{Records, Resolver};
use super::screen::{Likeness, Screen};
use super::signature::Signature;
use super::sketch::{Sketch, Sketcher};
use super::table::Table;
use crate::Rule;
use crate::compare::Setting;

const SETTING: Setting = Setting::SameFacts { threshold: 0.6 };
const ID_STEP: u64 = 1 << 40;

/// A value whose bytes sort as it does.
trait Field: Sized {
    fn put(&self, row: &mut Vec<u8>);
    fn take(row: &mut &[u8]) -> Self;
}

impl Field for u64 {
    fn put(&self, row: &mut Vec<u8>) {
        row.extend(self.to_be_bytes());
    }

    fn take(row: &mut &[u8]) -> Self {
        Self::from_be_bytes(row.split_off(..8).unwrap().try_into().unwrap())
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn put(&self, row: &mut Vec<u8>) {
        self.0.put(row);
        self.1.put(row);
    }

    fn take(row: &mut &[u8]) -> Self {
        (A::take(row), B::take(row))
    }
}

impl Field for Rank {
    fn put(&self, row: &mut Vec<u8>) {
        (u64::from(self.priority), self.id.0).put(row);
    }

    fn take(row: &mut &[u8]) -> Self {
        Self { priority: u64::take(row) as u32, id: RecordId(u64::take(row)) }
    }
}

/// A sketch ends its row, since it may have no parity.
impl Field for Sketch {
    fn put(&self, row: &mut Vec<u8>) {
        row.extend(self.signature.0);
        self.tokens_hash.put(row);
        self.parity.iter().flat_map(|parity| parity.0).for_each(|word| word.put(row));
    }

    fn take(row: &mut &[u8]) -> Self {
        Self {
            signature: Signature(row.split_off(..Signature::BYTES).unwrap().try_into().unwrap()),
            tokens_hash: u64::take(row),
            parity: (!row.is_empty()).then(|| Parity(std::array::from_fn(|_| u64::take(row)))),
        }
    }
}

impl Field for Link<Rank> {
    fn put(&self, row: &mut Vec<u8>) {
        (self.to, (u64::from(self.score.to_bits()), u64::from(self.rule == Rule::Copy))).put(row);
    }

    fn take(row: &mut &[u8]) -> Self {
        let (to, (score, is_copy)): (Rank, (u64, u64)) = Field::take(row);
        let rule = [Rule::FewChanges, Rule::Copy][is_copy as usize];
        Self { to, score: f32::from_bits(score as u32), rule }
    }
}

/// Gives each row to the worker of its group, and returns each worker's rows in byte order.
fn shuffle<T: Field>(rows: impl IntoIterator<Item = (u64, T)>, workers: u64) -> Vec<Vec<T>> {
    let mut partitions = vec![Vec::new(); workers as usize];
    for (group, row) in rows {
        let mut bytes = Vec::new();
        row.put(&mut bytes);
        partitions[(hashkit::mix(group) % workers) as usize].push(bytes);
    }
    let read_sorted = |mut rows: Vec<Vec<u8>>| {
        rows.sort();
        rows.iter().map(|row| T::take(&mut &row[..])).collect()
    };
    partitions.into_iter().map(read_sorted).collect()
}

/// Gives each record the least rank of its component, by passing labels along the links.
fn label(ranks: impl Iterator<Item = Rank>, links: &[(Rank, Link<Rank>)]) -> BTreeMap<Rank, Rank> {
    let mut labels = BTreeMap::from_iter(ranks.map(|rank| (rank, rank)));
    while links.iter().any(|(rank, link)| labels[rank] != labels[&link.to]) {
        for &(rank, link) in links {
            let least = labels[&rank].min(labels[&link.to]);
            labels.extend([(rank, least), (link.to, least)]);
        }
    }
    labels
}

/// The members that have come to one worker.
#[derive(Default)]
struct Arrived(BTreeMap<Rank, (Sketch, String)>);

impl Records<Rank> for Arrived {
    type Sketch = Sketch;
    type Text = String;
    type Error = ();

    fn sketch(&mut self, rank: Rank) -> Result<Sketch, ()> {
        Ok(self.0[&rank].0)
    }

    fn text(&mut self, rank: Rank) -> Result<String, ()> {
        Ok(self.0[&rank].1.clone())
    }
}

fn run(texts: &[String], workers: u64) -> BTreeMap<RecordId, Link<RecordId>> {
    let effort = Effort::for_corpus(texts.len() as u64);
    let text_of = |rank: Rank| texts[(rank.id.0 / ID_STEP) as usize].as_str();
    let mut sketcher = Sketcher::new(effort);
    let sketches = BTreeMap::from_iter((0..).zip(texts).map(|(n, text)| {
        let sketch = sketcher.sketch(text);
        let tokens = sketch.signature.tokens() as usize;
        (Rank::new(Keep::Fullest, RecordId(n * ID_STEP), tokens), sketch)
    }));

    let mut candidates = Vec::new();
    for table in Table::all_for(SETTING) {
        let rows = sketches.iter().map(|(&rank, &sketch)| {
            let key = table.key(&sketch.signature, sketch.tokens_hash).unwrap();
            (table.bucket(key), ((key, rank), sketch))
        });
        for rows in shuffle(rows, workers) {
            let entries = rows.into_iter().map(|((key, rank), sketch)| Entry { key, rank, sketch });
            pair(
                table,
                entries,
                Screen::new(SETTING),
                effort,
                |record, Candidate { likeness, rank }| {
                    candidates.push((record.id.0, (record, (u64::from(likeness.0), rank))));
                },
            );
        }
    }

    let mut links = Vec::new();
    for rows in shuffle(candidates, workers) {
        let mut confirmer = Confirmer::new(SETTING);
        for offers in rows.chunk_by(|a, b| a.0 == b.0) {
            let (record, mut shortlist) = (offers[0].0, Shortlist::EMPTY);
            for &(_, (likeness, rank)) in offers {
                shortlist.offer(Candidate { likeness: Likeness(likeness as u8), rank });
            }
            let candidates = shortlist.ranks().map(|rank| (rank, text_of(rank)));
            links.extend(confirmer.confirm(text_of(record), candidates).map(|link| (record, link)));
        }
    }

    let labels = label(sketches.keys().copied(), &links);
    let members = sketches
        .iter()
        .map(|(&rank, &sketch)| (labels[&rank].id.0, ((labels[&rank], rank), sketch)));
    let links =
        links.iter().map(|&(rank, link)| (labels[&rank].id.0, ((labels[&rank], rank), link)));
    let mut removals = BTreeMap::new();
    for (members, links) in shuffle(members, workers).into_iter().zip(shuffle(links, workers)) {
        let (mut resolver, mut links) = (Resolver::new(SETTING), links.into_iter().peekable());
        let mut arrived = Arrived::default();
        for ((label, rank), sketch) in members {
            if rank == label {
                resolver.start_component();
            }
            let own_links = std::iter::from_fn(|| Some(links.next_if(|row| row.0.1 == rank)?.1));
            arrived.0.insert(rank, (sketch, text_of(rank).to_owned()));
            removals.extend(
                resolver
                    .decide(rank, own_links, &mut arrived)
                    .unwrap()
                    .map(|link| (rank.id, link.map(|to| to.id))),
            );
        }
    }
    removals
}

#[test]
fn any_runner_gives_the_same_verdicts() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || String::from_iter((0..5).map(|_| random.lowercase()));
    let mut texts = Vec::from_iter((0..30).map(|_| Vec::from_iter((0..70).map(|_| word()))));
    for n in 0..1500 {
        let mut copy = texts[if n % 3 == 0 { 0 } else { n / 2 }].clone();
        copy[n * 7 % 50] = word();
        copy.truncate(70 - n % 5);
        texts.push(copy);
    }
    let small = Vec::from_iter(texts.iter().map(|words| words.join(" ")));
    let unrelated = (0..45_000).map(|_| [(); 5].map(|()| word()).join(" "));
    let large = Vec::from_iter(small.iter().cloned().chain(unrelated));
    assert_eq!(Effort::for_corpus(large.len() as u64), Effort::LEAST);

    for (texts, workers) in [(&small, &[1, 7, 64][..]), (&large, &[7])] {
        let in_memory = crate::in_memory::deduplicate(
            &Vec::from_iter(texts.iter().map(String::as_str)),
            SETTING,
            Keep::Fullest,
        );
        let id = |position: usize| RecordId(position as u64 * ID_STEP);
        let removal = |n: usize| Some((id(n), in_memory[n]?.map(id)));
        let expected = BTreeMap::from_iter((0..texts.len()).filter_map(removal));
        assert!((1000..1500).contains(&expected.len()), "{}", expected.len());
        for &workers in workers {
            assert_eq!(run(texts, workers), expected);
        }
    }
}
