//! A second runner, which works as one on disk or on a cluster must.
//!
//! It has sparse 64-bit ids, hands each stage owned rows, and shares the groups out among workers
//! that have nothing in common.

use std::collections::BTreeMap;

use super::confirm::{Confirmer, Link};
use super::pair::{Entry, Screen, Shortlist, pair};
use super::rank::{Keep, Rank, RecordId};
use super::resolve::{Member, Resolver};
use super::sketch::Sketcher;
use super::table::Table;
use crate::compare::Setting;

const SETTING: Setting = Setting::SameFacts { threshold: 0.6 };
const ID_STEP: u64 = 1 << 40;

fn run(texts: &[String], workers: u64) -> BTreeMap<RecordId, Link<RecordId>> {
    let worker_of = |group: u64| (hashkit::mix(group) % workers) as usize;
    let records = BTreeMap::from_iter((0..).zip(texts).map(|(n, text)| {
        let sketch = Sketcher::default().sketch(text);
        let rank =
            Rank::new(Keep::Fullest, RecordId(n * ID_STEP), sketch.signature.tokens() as usize);
        (rank, (sketch, text))
    }));

    let mut shortlists = BTreeMap::new();
    for table in Table::all_for(SETTING) {
        let mut partitions = vec![Vec::new(); workers as usize];
        for (&rank, (sketch, _)) in &records {
            let key = table.key(&sketch.signature, sketch.tokens_hash).unwrap();
            partitions[worker_of(table.bucket(key))].push(Entry {
                key,
                rank,
                signature: sketch.signature,
            });
        }
        for mut entries in partitions {
            entries.sort_by_key(|entry| (entry.key, entry.rank));
            pair(table, entries.into_iter(), Screen::new(SETTING), |record, candidate| {
                shortlists.entry(record).or_insert(Shortlist::EMPTY).offer(candidate);
            });
        }
    }

    let links = BTreeMap::from_iter(shortlists.into_iter().map(|(record, shortlist)| {
        let candidates = shortlist.ranks().map(|rank| (rank, records[&rank].1.as_str()));
        (record, Vec::from_iter(Confirmer::new(SETTING).confirm(records[&record].1, candidates)))
    }));
    let links_of = |rank| links.get(&rank).into_iter().flatten().copied();

    // Each record takes the least label among its neighbours, until none changes.
    let mut labels = BTreeMap::from_iter(records.keys().map(|&rank| (rank, rank)));
    let pairs = Vec::from_iter(
        records.keys().flat_map(|&rank| links_of(rank).map(move |link| [rank, link.to])),
    );
    while pairs.iter().any(|[a, b]| labels[a] != labels[b]) {
        for &[a, b] in &pairs {
            let least = labels[&a].min(labels[&b]);
            labels.extend([(a, least), (b, least)]);
        }
    }

    let mut members = Vec::from_iter(labels.into_iter().map(|(rank, label)| (label, rank)));
    members.sort();
    let mut resolvers = Vec::from_iter((0..workers).map(|_| Resolver::new(SETTING)));
    let mut removals = BTreeMap::new();
    for component in members.chunk_by(|a, b| a.0 == b.0) {
        let resolver = &mut resolvers[worker_of(component[0].0.id.0)];
        resolver.start_component();
        for &(_, rank) in component {
            let (sketch, text) = records[&rank];
            let member = Member { rank, signature: sketch.signature, text: text.clone() };
            removals.extend(
                resolver.decide(member, links_of(rank)).map(|link| (rank.id, link.map(|to| to.id))),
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
    let texts = Vec::from_iter(texts.iter().map(|words| words.join(" ")));

    let in_memory = crate::in_memory::deduplicate(
        &Vec::from_iter(texts.iter().map(String::as_str)),
        SETTING,
        Keep::Fullest,
    );
    let id = |position: usize| RecordId(position as u64 * ID_STEP);
    let expected =
        BTreeMap::from_iter((0..texts.len()).filter_map(|n| Some((id(n), in_memory[n]?.map(id)))));
    assert!((1000..1500).contains(&expected.len()), "{}", expected.len());
    for workers in [1, 7, 64] {
        assert_eq!(run(&texts, workers), expected);
    }
}
