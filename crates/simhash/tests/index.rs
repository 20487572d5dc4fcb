//! The index against a scan.

use std::collections::BTreeSet;

use fastrand::Rng;
use simhash::{Fingerprint, Index, Match, Pair, Scheme, SimHasher};

type Entries = BTreeSet<(u64, Fingerprint)>;

fn scheme(bits: u32) -> Scheme {
    Scheme::DEFAULT.with_bits(bits).or(Scheme::PYTHON_HASHES.with_bits(bits)).unwrap()
}

fn flip(random: &mut Rng, mut words: [u64; 4], bits: u32, flips: u32) -> Fingerprint {
    for bit in (0..flips).map(|_| random.u32(..bits)) {
        words[bit as usize / 64] ^= 1 << (bit % 64);
    }
    Fingerprint::from_words(words, bits).unwrap()
}

/// Half are new, and half lie near an earlier one.
fn clustered(random: &mut Rng, bits: u32, len: usize) -> Vec<Fingerprint> {
    let mut all: Vec<Fingerprint> = Vec::new();
    for i in 0..len {
        let (from, flips) = if i % 2 == 0 {
            ([0; 4], 3 * bits + random.u32(..2))
        } else {
            (all[random.usize(..i)].to_words(), random.u32(..8))
        };
        all.push(flip(random, from, bits, flips));
    }
    all
}

#[track_caller]
fn check_query(index: &Index, entries: &Entries, query: Fingerprint, radius: u32, count: usize) {
    let mut all = Vec::from_iter(
        entries.iter().map(|&(id, other)| Match { id, distance: query.distance(other).unwrap() }),
    );
    all.sort_unstable();
    assert_eq!(
        index.within(query, radius).unwrap(),
        all[..all.partition_point(|found| found.distance <= radius)]
    );
    assert_eq!(index.nearest(query, count).unwrap(), all[..count.min(all.len())]);
}

#[test]
fn any_mix_of_operations_answers_as_a_scan() {
    for (bits, radius) in [(64, 3), (64, 0), (64, 7), (128, 6), (256, 12), (96, 4), (13, 1), (1, 0)]
    {
        let mut random = Rng::with_seed((bits + radius).into());
        let pool = Vec::from_iter((0..).map(|i| i / 2).zip(clustered(&mut random, bits, 12_000)));
        let (mut index, mut entries) = (Index::new(scheme(bits), radius), Entries::new());
        for step in 0..16_000 {
            let at = random.usize(..pool.len());
            let (id, fingerprint) = pool[at];
            match random.u32(..2000) {
                0..2 => {
                    let batch = || pool[at..].iter().take(at % 5000).chain(&pool[at..=at]).copied();
                    assert_eq!(
                        index.insert_many(batch()).unwrap(),
                        batch().filter(|&entry| entries.insert(entry)).count()
                    );
                }
                2 => index = Index::from_bytes(&index.to_bytes()).unwrap(),
                3..15 => {
                    let query = flip(&mut random, fingerprint.to_words(), bits, 2);
                    assert_eq!(
                        index.contains(id, fingerprint).unwrap(),
                        entries.contains(&(id, fingerprint))
                    );
                    check_query(
                        &index,
                        &entries,
                        query,
                        random.u32(..2 * radius + 3),
                        random.usize(..5),
                    );
                }
                // It grows at first, and then shrinks.
                roll if (roll < 400) == (step < 8000) => {
                    assert_eq!(
                        index.remove(id, fingerprint).unwrap(),
                        entries.remove(&(id, fingerprint))
                    );
                }
                _ => assert_eq!(
                    index.insert(id, fingerprint).unwrap(),
                    entries.insert((id, fingerprint))
                ),
            }
        }
        assert_eq!((index.len(), Entries::from_iter(index.iter())), (entries.len(), entries));
    }
}

#[test]
fn all_pairs_are_those_of_a_scan() {
    for (bits, tuned, radii) in [
        (64, 3, [0, 3, 5, 20]),
        (64, 0, [0, 1, 2, 3]),
        (96, 2, [1, 2, 4, 9]),
        (256, 5, [2, 5, 8, 100]),
    ] {
        let fingerprints = clustered(&mut Rng::with_seed(1), bits, 4200);
        let mut index = Index::new(scheme(bits), tuned);
        index.insert_many((0..).zip(fingerprints[..4100].iter().copied())).unwrap();
        (4100..4200).for_each(|id| _ = index.insert(id as u64, fingerprints[id]));
        index.remove(0, fingerprints[0]).unwrap();

        let mut all = Vec::new();
        for b in 1..fingerprints.len() {
            let pairs = (1..b).map(|a| Pair {
                ids: [a as u64, b as u64],
                distance: fingerprints[a].distance(fingerprints[b]).unwrap(),
            });
            all.extend(pairs.filter(|pair| pair.distance <= radii[3]));
        }
        all.sort_unstable();
        for radius in radii {
            assert!(
                index.pairs(radius) == all[..all.partition_point(|pair| pair.distance <= radius)],
                "{bits} bits within {radius}"
            );
        }
    }
}

#[test]
fn skewed_and_repeated_fingerprints() {
    let mut random = Rng::with_seed(1);
    let low_bits_equal =
        Entries::from_iter((0..50_000).map(|id| (id, random.u64(..).wrapping_shl(21).into())));
    let high_bits_equal =
        Entries::from_iter((0..50_000).map(|id| (id, random.u64(..1 << 20).into())));
    let all_equal = Entries::from_iter((0..1_000_000).map(|id| (id, 7u64.into())));
    for entries in [low_bits_equal, high_bits_equal, all_equal] {
        let mut index = Index::new(Scheme::DEFAULT, 3);
        index.insert_many(entries.iter().skip(2000).copied()).unwrap();
        assert!(
            entries
                .iter()
                .take(2000)
                .all(|&(id, fingerprint)| index.insert(id, fingerprint).unwrap())
        );
        for radius in [3, 10, 64, u32::MAX] {
            check_query(&index, &entries, entries.first().unwrap().1, radius, 3);
        }
    }
}

#[test]
fn one_fingerprint_under_two_ids_is_one_pair() {
    let mut index = Index::new(Scheme::DEFAULT, 3);
    index.insert_many([(9, 5u64.into()), (4, 5u64.into()), (9, 5u64.into())]).unwrap();
    assert_eq!(index.pairs(3), [Pair { distance: 0, ids: [4, 9] }]);
}

#[test]
fn a_break_ends_the_search_for_pairs() {
    let mut index = Index::new(Scheme::DEFAULT, 3);
    index.insert_many((0..600_000).map(|id| (id, hashkit::mix(id.max(200_000)).into()))).unwrap();
    let mut visits = 0;
    index.for_each_pair(3, |_| {
        visits += 1;
        std::ops::ControlFlow::Break(())
    });
    index.clear();
    assert!(visits == 1 && index.is_empty());
}

#[test]
fn halves_merge_into_the_whole() {
    let entries = Vec::from_iter((0..).zip(clustered(&mut Rng::with_seed(1), 128, 3000)));
    let [mut left, right, whole] =
        [&entries[..2000], &entries[1000..], &entries[..]].map(|entries| {
            let mut index = Index::new(scheme(128), 4);
            index.insert_many(entries.iter().copied()).unwrap();
            index
        });
    left.union_with(&right).unwrap();
    assert!(left.to_bytes() == whole.to_bytes() && left.pairs(4) == whole.pairs(4));
}

#[test]
fn schemes_do_not_mix() {
    let mut index = Index::from_bytes(&Index::new(Scheme::PYTHON_SIMHASH, 3).to_bytes()).unwrap();
    assert_eq!(index.scheme(), Scheme::PYTHON_SIMHASH);
    let foreign = SimHasher::default().fingerprint("text");
    assert!(index.insert(1, foreign).is_err() && index.within(foreign, 3).is_err());
    assert!(index.union_with(&Index::new(Scheme::DEFAULT, 3)).is_err());
    assert!(index.insert_many([(1, 1u64.into()), (2, 2u128.into())]).is_err() && index.is_empty());
}

#[test]
fn ids_are_removed_and_replaced_wherever_their_entries_lie() {
    let mut random = Rng::with_seed(1);
    let pool = clustered(&mut random, 64, 4000);
    let mut entries = Entries::from_iter((0..).map(|i| i % 1500).zip(pool.iter().copied()));
    let mut index = Index::new(scheme(64), 3);
    index.insert_many(entries.iter().copied()).unwrap();
    for step in 0..6000 {
        let (id, fingerprint) = (random.u64(..2000), pool[step % pool.len()]);
        let own = Vec::from_iter(
            entries.range((id, 0u64.into())..(id + 1, 0u64.into())).map(|entry| entry.1),
        );
        assert_eq!(index.get(id), own);
        if step % 3 > 0 {
            own.iter().for_each(|&old| _ = entries.remove(&(id, old)));
        }
        match step % 3 {
            0 => assert_eq!(
                index.insert(id, fingerprint).unwrap(),
                entries.insert((id, fingerprint))
            ),
            1 => assert_eq!(index.remove_id(id), own.len()),
            _ => {
                assert!(index.replace(id, 0u128.into()).is_err());
                assert_eq!(index.replace(id, fingerprint).unwrap(), own.len());
                entries.insert((id, fingerprint));
            }
        }
        if step % 200 == 0 {
            check_query(&index, &entries, fingerprint, 3, 5);
        }
    }
    assert_eq!(Entries::from_iter(index.iter()), entries);
}
