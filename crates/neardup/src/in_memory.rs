//! Running the stages on records that fit in memory.

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use hashbrown::HashTable;
use seen_core::memory::{self, prefetch};
use seen_core::parallel;

use crate::compare::Setting;
use crate::stages::confirm::{Confirmer, Link};
use crate::stages::effort::Effort;
use crate::stages::pair::{Entry, Pairer, Shortlist};
use crate::stages::parity::Parity;
use crate::stages::rank::{Rank, RecordId, ShortRank};
use crate::stages::resolve::{Records, Resolver};
use crate::stages::screen::{Likened, Screen};
use crate::stages::signature::Signature;
use crate::stages::sketch::{Digest, Sketch, Sketcher};
use crate::stages::table::Table;
use crate::{Keep, Rule};

/// This many records lie between a prefetch and its use.
const AHEAD: usize = 32;
/// Where records are reached at random, this many are prefetched and then worked on.
const CHUNK: usize = 16;

/// Returns, for each of under 2^32 texts, the link for which it is removed. Links lead to positions.
pub(crate) fn deduplicate(
    texts: &[&str],
    setting: Setting,
    keep: Keep,
) -> Vec<Option<Link<usize>>> {
    let (distinct, copies) = set_copies_aside(texts);
    let mut removals = parallel::map(texts, || (), |(), _| None);
    if setting != Setting::SameBytes {
        let distinct_texts =
            parallel::map(&distinct, || (), |(), &position| texts[position as usize]);
        let corpus = Corpus::sketch(distinct_texts, setting, keep);
        let position = |rank: ShortRank| distinct[rank.index()] as usize;
        for (removed, link) in corpus.resolve(&corpus.confirm(&corpus.pair())) {
            removals[position(removed)] = Some(link.map(position));
        }
    }
    for [copy, first] in
        copies.into_iter().map(|positions| positions.map(|position| position as usize))
    {
        // A copy matches whatever its first copy matches.
        removals[copy] = removals[first].or(Some(Link { to: first, score: 1.0, rule: Rule::Copy }));
    }
    removals
}

/// Returns the positions of the distinct texts, and those of each later copy and its first.
/// A blank text is among neither.
fn set_copies_aside(texts: &[&str]) -> (Vec<u32>, Vec<[u32; 2]>) {
    let digest = |(): &mut (), index| (Digest::of(text_in_turn(texts, index)), ());
    let (digests, _) = parallel::unzip_indices(texts.len(), || (), digest);
    // A table of positions is a sixth of the size of one of digests, and so mostly stays in cache.
    let mut firsts = HashTable::with_capacity(texts.len());
    let hash = |position: &u32| digests[*position as usize].map_or(0, Digest::low);
    let (mut distinct, mut copies) = (memory::with_capacity(texts.len()), Vec::new());
    for (position, digest) in (0..).zip(&digests).filter(|(_, digest)| digest.is_some()) {
        let is_copy = |first: &u32| digests[*first as usize] == *digest;
        match *firsts.entry(hash(&position), is_copy, hash).or_insert(position).get() {
            first if first == position => distinct.push(position),
            first => copies.push([position, first]),
        }
    }
    (distinct, copies)
}

/// Returns a text and prefetches one that comes soon, since the caller's may lie anywhere.
#[inline]
fn text_in_turn<'a>(texts: &[&'a str], index: usize) -> &'a str {
    if let Some(later) = texts.get(index + AHEAD) {
        prefetch_start(later);
    }
    texts[index]
}

/// Prefetches the first few cache lines of a text. The processor sees for itself that more follow.
#[inline]
fn prefetch_start(text: &str) {
    text.as_bytes().iter().step_by(64).take(4).for_each(|byte| prefetch(byte));
}

/// A record behind its key in one table.
type Keyed = (u64, ShortRank);

/// The threads fill a shortlist together, in an order that does not matter.
type SharedShortlist = Mutex<Shortlist<ShortRank>>;

/// A record and one that it matches.
type Linked = (ShortRank, Link<ShortRank>);

/// A signature that fills one cache line.
#[repr(align(64))]
struct Aligned(Signature);

/// The distinct records. The id in a rank is a record's index here.
struct Corpus<'a> {
    setting: Setting,
    effort: Effort,
    texts: Vec<&'a str>,
    ranks: Vec<ShortRank>,
    signatures: Vec<Aligned>,
    tokens_hashes: Vec<u64>,
    /// This is empty unless the effort takes parities.
    parities: Vec<Parity>,
}

/// A record's sketch, whose parts lie apart so that each takes no more cache than it needs.
#[derive(Clone, Copy)]
struct SketchRef<'a>(&'a Signature, Option<&'a Parity>);

impl Likened for SketchRef<'_> {
    #[inline]
    fn signature(&self) -> &Signature {
        self.0
    }

    #[inline]
    fn parity(&self) -> Option<Parity> {
        self.1.copied()
    }
}

impl<'a> Records<ShortRank> for &'a Corpus<'_> {
    type Sketch = SketchRef<'a>;
    type Text = &'a str;
    type Error = !;

    fn sketch(&mut self, rank: ShortRank) -> Result<SketchRef<'a>, !> {
        Ok(self.sketch_of(rank))
    }

    fn text(&mut self, rank: ShortRank) -> Result<&'a str, !> {
        Ok(self.texts[rank.index()])
    }
}

impl<'a> Corpus<'a> {
    fn sketch(texts: Vec<&'a str>, setting: Setting, keep: Keep) -> Self {
        let effort = Effort::for_corpus(texts.len() as u64);
        let sketcher = || Sketcher::new(effort);
        let sketch = |sketcher: &mut Sketcher, index| sketcher.sketch(text_in_turn(&texts, index));
        let split = |sketch: Sketch| (Aligned(sketch.signature), sketch.tokens_hash);
        // A large corpus never holds whole sketches, which take twice the room of their parts.
        let ((signatures, tokens_hashes), parities) = if effort.takes_parity() {
            let (sketches, _) =
                parallel::unzip_indices(texts.len(), sketcher, |sketcher, index| {
                    (sketch(sketcher, index), ())
                });
            (
                sketches.iter().copied().map(split).unzip(),
                sketches.iter().filter_map(Sketch::parity).collect(),
            )
        } else {
            (
                parallel::unzip_indices(texts.len(), sketcher, |sketcher, index| {
                    split(sketch(sketcher, index))
                }),
                Vec::new(),
            )
        };
        let rank = |(id, Aligned(signature)): (u64, &Aligned)| {
            ShortRank::new(Rank::new(keep, RecordId(id), signature.tokens() as usize))
        };
        let mut ranks = memory::with_capacity(texts.len());
        ranks.extend((0..).zip(&signatures).map(rank));
        Self { setting, effort, texts, ranks, signatures, tokens_hashes, parities }
    }

    #[inline]
    fn sketch_of(&self, rank: ShortRank) -> SketchRef<'_> {
        SketchRef(&self.signatures[rank.index()].0, self.parities.get(rank.index()))
    }

    fn pair(&self) -> Vec<SharedShortlist> {
        let shortlists = parallel::map(&self.ranks, || (), |(), _| Mutex::new(Shortlist::EMPTY));
        // Each thread takes its tables in one go, so that it allocates its buffers once.
        let tables = Table::all_for(self.setting);
        let shares = Vec::from_iter(tables.chunks(tables.len().div_ceil(parallel::threads())));
        let new_buffers = || [(); 2].map(|()| memory::with_capacity(self.ranks.len()));
        parallel::map(&shares, new_buffers, |[keyed, sorted], tables| {
            for &table in *tables {
                parallel::stop_point();
                self.sort_by_key(table, keyed, sorted);
                self.pair_sorted(table, sorted, &shortlists);
            }
        });
        shortlists
    }

    fn pair_sorted(&self, table: Table, sorted: &[Keyed], shortlists: &[SharedShortlist]) {
        // Few records get a candidate, so their shortlists are fetched only then, some at a time.
        let mut offers = Vec::with_capacity(CHUNK);
        let deliver = |offers: &mut Vec<(ShortRank, _)>| {
            for (record, candidate) in offers.drain(..) {
                shortlists[record.index()]
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .offer(candidate);
            }
        };
        let mut pairer = Pairer::new(table, Screen::new(self.setting), self.effort);
        dispatch!(Level::new(), _ => for (place, &(key, rank)) in sorted.iter().enumerate() {
            if let Some((_, later)) = sorted.get(place + AHEAD) {
                prefetch(&self.signatures[later.index()]);
            }
            pairer.push(Entry { key, rank, sketch: self.sketch_of(rank) }, |record, candidate| {
                if offers.len() == CHUNK {
                    deliver(&mut offers);
                }
                prefetch(&shortlists[record.index()]);
                offers.push((record, candidate));
            });
        });
        deliver(&mut offers);
    }

    fn sort_by_key(&self, table: Table, keyed: &mut Vec<Keyed>, sorted: &mut Vec<Keyed>) {
        let key = |rank: ShortRank| {
            table.key(&self.signatures[rank.index()].0, self.tokens_hashes[rank.index()])
        };
        keyed.clear();
        keyed.extend(self.ranks.iter().filter_map(|&rank| Some((key(rank)?, rank))));

        // Dealing the entries out by the first bits of their keys leaves short runs to sort.
        let bits = (keyed.len() / 8).clamp(2, 1 << 16).ilog2();
        let run_of = |(key, _): Keyed| (key >> (u64::BITS - bits)) as usize;
        let mut ends = starts_of_groups(1 << bits, keyed.iter().copied().map(run_of));
        sorted.resize(keyed.len(), (0, ShortRank(0)));
        for &entry in keyed.iter() {
            sorted[ends[run_of(entry)]] = entry;
            ends[run_of(entry)] += 1;
        }
        let mut start = 0;
        for end in ends {
            // One wide comparison needs no branch, unlike two narrow ones.
            sorted[start..end]
                .sort_unstable_by_key(|&(key, rank)| u128::from(key) << 64 | u128::from(rank.0));
            start = end;
        }
    }

    /// Returns the links, with those of one record together.
    fn confirm(&self, shortlists: &[SharedShortlist]) -> Vec<Linked> {
        let chunks = Vec::from_iter(self.ranks.chunks(CHUNK).zip(shortlists.chunks(CHUNK)));
        let ranks_on = |shortlist: &SharedShortlist| {
            shortlist.lock().unwrap_or_else(PoisonError::into_inner).ranks()
        };
        let candidates =
            |shortlist| ranks_on(shortlist).map(|rank| (rank, self.texts[rank.index()]));
        let links = parallel::map(
            &chunks,
            || Confirmer::new(self.setting),
            |confirmer, &(ranks, shortlists)| {
                let all_candidates = || shortlists.iter().flat_map(ranks_on);
                all_candidates().for_each(|rank| prefetch(&self.texts[rank.index()]));
                for rank in ranks.iter().copied().chain(all_candidates()) {
                    prefetch_start(self.texts[rank.index()]);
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
        let starts = starts_of_groups(self.ranks.len(), links.iter().map(|(rank, _)| rank.index()));
        let links_of =
            |index: usize| links[starts[index]..starts[index + 1]].iter().map(|linked| linked.1);

        let members = members_by_component(self.ranks.len(), links);
        let components = Vec::from_iter(members.chunk_by(|a, b| a.0 == b.0));
        let chunks = Vec::from_iter(components.chunks(CHUNK));
        let removals = parallel::map(
            &chunks,
            || Resolver::new(self.setting),
            |resolver, components| {
                for (_, rank) in components.iter().flat_map(|members| members.iter().take(CHUNK)) {
                    prefetch(&self.signatures[rank.index()]);
                    prefetch(&self.texts[rank.index()]);
                    prefetch(&starts[rank.index()]);
                }
                let mut removals = Vec::new();
                for members in *components {
                    resolver.start_component();
                    removals.extend(members.iter().filter_map(|&(_, rank)| {
                        parallel::stop_point();
                        let Ok(removal) =
                            resolver.decide(rank, links_of(rank.index()), &mut &*self);
                        Some((rank, removal?))
                    }));
                }
                removals
            },
        );
        removals.into_iter().flatten()
    }
}

/// Returns where each group starts when its items are sorted by group, and then where the last ends.
fn starts_of_groups(groups: usize, group_of_each_item: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = memory::zeroed(groups + 1);
    group_of_each_item.for_each(|group| starts[group + 1] += 1);
    (1..=groups).for_each(|group| starts[group] += starts[group - 1]);
    starts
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
    let mut parents = memory::with_capacity(records);
    parents.extend(0..records);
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
