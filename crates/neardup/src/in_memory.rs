//! Running the stages on records that fit in memory.

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashMapExt};
use hashkit::memory::{self, prefetch};
use simhash::parallel;

use crate::compare::Setting;
use crate::stages::confirm::{Confirmer, Link};
use crate::stages::pair::{Entry, Screen, Shortlist, pair};
use crate::stages::resolve::{Member, Resolver};
use crate::stages::signature::Signature;
use crate::stages::sketch::{Digest, Rank, RecordId, Sketcher, Table};
use crate::{Keep, Rule};

/// This many records lie between a prefetch and its use.
const AHEAD: usize = 12;

/// Returns, for each of under 2^32 texts, the link for which it is removed. Links lead to positions.
pub(crate) fn deduplicate(
    texts: &[&str],
    setting: Setting,
    keep: Keep,
) -> Vec<Option<Link<usize>>> {
    let first_copies = first_copies(texts);
    let mut removals = vec![None; texts.len()];
    if setting != Setting::SameBytes {
        let positions =
            Vec::from_iter((0..texts.len()).filter(|&position| first_copies[position] == position));
        let corpus = Corpus::sketch(
            positions.iter().map(|&position| texts[position]).collect(),
            setting,
            keep,
        );
        let links = corpus.confirm(&corpus.pair());
        for (removed, link) in corpus.resolve(&links) {
            removals[positions[removed.index()]] = Some(link.map(|kept| positions[kept.index()]));
        }
    }
    for (position, first) in
        first_copies.into_iter().enumerate().filter(|(position, first)| position != first)
    {
        // A copy matches whatever its first copy matches.
        removals[position] =
            removals[first].or(Some(Link { to: first, score: 1.0, rule: Rule::Copy }));
    }
    removals
}

/// Returns, for each text, the position of the first that has the same bytes and is not blank.
fn first_copies(texts: &[&str]) -> Vec<usize> {
    let digests = parallel::map(texts, || (), |(), text| Digest::of(text));
    let mut firsts = HashMap::with_capacity(texts.len());
    let first_copy = |(position, digest): (usize, Option<Digest>)| {
        digest.map_or(position, |digest| *firsts.entry(digest).or_insert(position))
    };
    digests.into_iter().enumerate().map(first_copy).collect()
}

/// A [`Rank`] in half the room. Its id is the record's index among the distinct ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ShortRank(u64);

impl ShortRank {
    fn new(Rank { priority, id }: Rank) -> Self {
        Self(u64::from(priority) << 32 | id.0)
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A record and one that it matches.
type Linked = (ShortRank, Link<ShortRank>);

/// The distinct records, by index.
struct Corpus<'a> {
    setting: Setting,
    texts: Vec<&'a str>,
    ranks: Vec<ShortRank>,
    signatures: Vec<Signature>,
    tokens_hashes: Vec<u64>,
}

impl<'a> Corpus<'a> {
    fn sketch(texts: Vec<&'a str>, setting: Setting, keep: Keep) -> Self {
        let (signatures, tokens_hashes) =
            parallel::map_unzipped(&texts, Sketcher::default, |sketcher, text| {
                let sketch = sketcher.sketch(text);
                (sketch.signature, sketch.tokens_hash)
            });
        let rank = |(id, signature): (u64, &Signature)| {
            ShortRank::new(Rank::new(keep, RecordId(id), signature.tokens() as usize))
        };
        let ranks = (0..).zip(&signatures).map(rank).collect();
        Self { setting, texts, ranks, signatures, tokens_hashes }
    }

    fn pair(&self) -> Vec<Mutex<Shortlist<ShortRank>>> {
        let shortlists = parallel::map(&self.ranks, || (), |(), _| Mutex::new(Shortlist::EMPTY));
        let new_buffer = || memory::with_capacity(self.ranks.len());
        parallel::map(&Table::all_for(self.setting), new_buffer, |sorted, &table| {
            self.sort_by_key(table, sorted);
            let entries = sorted.iter().enumerate().map(|(place, &(key, rank))| {
                if let Some((_, later)) = sorted.get(place + AHEAD) {
                    prefetch(&self.signatures[later.index()]);
                    prefetch(&shortlists[later.index()]);
                }
                Entry { key, rank, signature: &self.signatures[rank.index()] }
            });
            pair(table, entries, Screen::new(self.setting), |record, candidate| {
                shortlists[record.index()]
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .offer(candidate);
            });
        });
        shortlists
    }

    fn sort_by_key(&self, table: Table, sorted: &mut Vec<(u64, ShortRank)>) {
        let key = |rank: ShortRank| {
            table.key(&self.signatures[rank.index()], self.tokens_hashes[rank.index()])
        };
        sorted.clear();
        sorted.extend(self.ranks.iter().filter_map(|&rank| Some((key(rank)?, rank))));
        // One wide comparison needs no branch, unlike two narrow ones.
        sorted.sort_unstable_by_key(|&(key, rank)| u128::from(key) << 64 | u128::from(rank.0));
    }

    /// Returns the links, with those of one record together.
    fn confirm(&self, shortlists: &[Mutex<Shortlist<ShortRank>>]) -> Vec<Linked> {
        /// The candidates' texts are prefetched for this many records at a time.
        const CHUNK: usize = 16;
        let chunks = Vec::from_iter(self.ranks.chunks(CHUNK).zip(shortlists.chunks(CHUNK)));
        let candidates = |shortlist: &Mutex<Shortlist<ShortRank>>| {
            let ranks = shortlist.lock().unwrap_or_else(PoisonError::into_inner).ranks();
            ranks.map(|rank| (rank, self.texts[rank.index()]))
        };
        let links = parallel::map(
            &chunks,
            || Confirmer::new(self.setting),
            |confirmer, &(ranks, shortlists)| {
                for (_, text) in shortlists.iter().flat_map(candidates) {
                    text.as_bytes().iter().step_by(64).take(4).for_each(|byte| prefetch(byte));
                }
                let mut links = Vec::new();
                for (&rank, shortlist) in ranks.iter().zip(shortlists) {
                    links.extend(
                        confirmer
                            .confirm(self.texts[rank.index()], candidates(shortlist))
                            .map(|link| (rank, link)),
                    );
                }
                links
            },
        );
        links.concat()
    }

    fn resolve(&self, links: &[Linked]) -> impl Iterator<Item = Linked> + use<> {
        // Where each record's links start, and after the last record where they end.
        let mut starts = vec![0; self.ranks.len() + 1];
        links.iter().for_each(|(rank, _)| starts[rank.index() + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let links_of =
            |index: usize| links[starts[index]..starts[index + 1]].iter().map(|linked| linked.1);

        let members = members_by_component(self.ranks.len(), links);
        let components = Vec::from_iter(members.chunk_by(|a, b| a.0 == b.0));
        let removals = parallel::map(
            &components,
            || Resolver::new(self.setting),
            |resolver, members| {
                resolver.start_component();
                Vec::from_iter(members.iter().filter_map(|&(_, rank)| {
                    let index = rank.index();
                    let member =
                        Member { rank, signature: self.signatures[index], text: self.texts[index] };
                    Some((rank, resolver.decide(member, links_of(index))?))
                }))
            },
        );
        removals.into_iter().flatten()
    }
}

/// Returns each linked record behind a number that names its connected component, sorted.
fn members_by_component(records: usize, links: &[Linked]) -> Vec<(usize, ShortRank)> {
    // This is union-find, in which each record points towards the first of its component.
    fn root(parents: &mut [usize], mut record: usize) -> usize {
        while parents[record] != record {
            parents[record] = parents[parents[record]];
            record = parents[record];
        }
        record
    }
    let mut parents = Vec::from_iter(0..records);
    let mut is_listed = vec![false; records];
    let mut members = Vec::new();
    for &(rank, link) in links {
        let [a, b] = [rank, link.to].map(|end| {
            if !std::mem::replace(&mut is_listed[end.index()], true) {
                members.push((0, end));
            }
            root(&mut parents, end.index())
        });
        parents[a.max(b)] = a.min(b);
    }
    members.iter_mut().for_each(|(component, rank)| *component = root(&mut parents, rank.index()));
    members.sort_unstable();
    members
}
