//! What the blocked and the classic filter both do, and what only the blocked one does.

use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, ClassicLayout, ClassicPlan, FixedBitSet, KeyHasher,
    Plan, Seed,
};

macro_rules! common_tests {
    ($module:ident, $filter:ident, $plan:expr) => {
        mod $module {
            use super::*;

            fn empty(capacity: u64, rate: f64, hasher: KeyHasher) -> $filter {
                $filter::builder($plan(capacity, rate).unwrap()).hasher(hasher).build().unwrap()
            }

            fn holding(keys: std::ops::Range<u64>) -> $filter {
                let mut filter = empty(5000, 0.01, KeyHasher::DEFAULT);
                filter.extend(keys);
                filter
            }

            #[test]
            fn batches_answer_like_single_keys() {
                let keys = Vec::from_iter((0..333).map(|i| format!("key {}", i % 200)));
                let mut answers = FixedBitSet::new();
                for len in [333, 0, 1, 64, 64, 65, 300] {
                    let (mut single, mut batch) = (holding(0..0), holding(0..0));
                    batch.insert_many_into(&keys[..len], &mut answers);
                    assert_eq!(answers.len(), len);
                    assert!((0..len).all(|i| answers[i] == single.insert(&keys[i])));
                    assert_eq!(holding(0..0).insert_many(&keys[..len]), len.min(200));
                    assert_eq!(single, batch);
                    batch.contains_many_into(&keys, &mut answers);
                    assert!(
                        (0..keys.len()).all(|i| answers[i] == single.contains(keys[i].as_bytes()))
                    );
                }
            }

            #[test]
            fn set_operations() {
                let (mut left, right, both) =
                    (holding(0..2000), holding(1000..3000), holding(0..3000));
                assert!(left.is_subset(&both).unwrap() && !both.is_subset(&left).unwrap());
                let mut common = left.clone();
                common.intersect_with(&right).unwrap();
                assert!(
                    holding(1000..2000).is_subset(&common).unwrap()
                        && common.estimated_count() < 1500
                );
                left.union_with(&right).unwrap();
                assert_eq!(left.to_bytes(), both.to_bytes());
                left.clear();
                assert!(left.is_empty() && !right.is_empty() && left == holding(0..0));
            }

            #[test]
            fn mismatched_operands_name_the_difference() {
                for (other, expected) in [
                    (empty(5000, 0.01, KeyHasher::xxh3(Seed::new(7))), "seed 7"),
                    (empty(5000, 0.01, KeyHasher::keyed([1; 16])), "SipHash"),
                    (empty(6000, 0.01, KeyHasher::DEFAULT), "differ in"),
                ] {
                    let mut filter = holding(0..100);
                    let errors = [
                        filter.union_with(&other),
                        filter.intersect_with(&other),
                        filter.is_subset(&other).map(drop),
                    ];
                    assert!(
                        errors
                            .into_iter()
                            .all(|error| error.unwrap_err().to_string().contains(expected))
                    );
                    assert_eq!(filter, holding(0..100));
                }
            }

            #[test]
            fn a_hash_serves_every_filter_with_its_hasher() {
                let hash = KeyHasher::DEFAULT.hash("apple");
                for rate in [0.01, 1e-20] {
                    let mut filter = empty(100, rate, KeyHasher::DEFAULT);
                    assert!(
                        !filter.contains_hash(hash).unwrap() && filter.insert_hash(hash).unwrap()
                    );
                    assert!(filter.contains("apple") && filter.contains_hash(hash).unwrap());
                }
                let mut other = empty(100, 0.01, KeyHasher::xxh3(Seed::new(1)));
                assert!(
                    other.insert_hash(hash).is_err()
                        && other.contains_hash(hash).is_err()
                        && other.is_empty()
                );
            }

            #[test]
            fn figures_stay_in_range() {
                let filter = holding(0..0);
                assert_eq!(
                    (filter.estimated_count(), filter.fill(), filter.false_positive_rate()),
                    (0, 0.0, 0.0)
                );
                assert_eq!(holding(0..1).estimated_count(), 1);
                assert!(holding(0..5000).estimated_count().abs_diff(5000) < 150);
                assert!(!filter.is_overfull() && holding(0..5400).is_overfull());
                for keys in [100_000, 400_000] {
                    let full = holding(0..keys);
                    assert!(
                        full.is_overfull() && (50_000..200_000).contains(&full.estimated_count())
                    );
                    assert!(
                        (0.99..=1.0).contains(&full.false_positive_rate()) && full.fill() <= 1.0
                    );
                }
            }

            #[test]
            fn a_filter_at_capacity_is_not_overfull() {
                for capacity in [1, 2, 10, 100, 1000] {
                    for rate in [0.9, 0.1, 0.01, 1e-7] {
                        let plan = $plan(capacity, rate).unwrap();
                        for seed in 0..200 {
                            let mut filter = $filter::builder(plan).seed(seed).build().unwrap();
                            filter.extend(0..capacity);
                            assert!(!filter.is_overfull(), "{filter:?}");
                        }
                    }
                }
            }

            #[test]
            fn the_keyed_hasher_must_be_supplied() {
                let hasher = KeyHasher::keyed(*b"a sixteen-byte k");
                let filter = empty(100, 0.01, hasher);
                let bytes = filter.to_bytes();
                assert!(
                    !bytes.windows(8).any(|window| window == b"a sixtee" || window == b"n-byte k")
                );
                assert!($filter::from_bytes(&bytes).unwrap_err().to_string().contains("supply"));
                assert!($filter::from_bytes_with(&bytes, KeyHasher::keyed([0; 16])).is_err());
                assert_eq!($filter::from_bytes_with(&bytes, hasher).unwrap(), filter);
            }

            #[test]
            #[cfg(feature = "std")]
            fn filters_follow_one_another_in_a_stream() {
                let mut large = empty(300_001, 1e-4, KeyHasher::DEFAULT);
                large.extend(0..100_000);
                let mut bytes = Vec::new();
                large.write_to(&mut bytes).unwrap();
                assert_eq!(bytes, large.to_bytes());
                holding(0..9).write_to(&mut bytes).unwrap();
                let mut stream = bytes.as_slice();
                assert_eq!($filter::read_from(&mut stream).unwrap(), large);
                assert_eq!($filter::read_from(&mut stream).unwrap(), holding(0..9));
                assert!(large.write_to(&mut [0; 1000][..]).is_err());
            }

            #[test]
            #[cfg(feature = "serde")]
            fn serde_checks_what_it_loads() {
                let mut json = serde_json::to_value(holding(0..1)).unwrap();
                assert_eq!(serde_json::from_value::<$filter>(json.clone()).unwrap(), holding(0..1));
                json[200] = 255.into();
                assert!(
                    serde_json::from_value::<$filter>(json)
                        .unwrap_err()
                        .to_string()
                        .contains("checksum")
                );
            }

            #[test]
            fn has_the_usual_traits() {
                fn check(filter: impl Clone + Eq + Send + Sync + std::fmt::Debug) {
                    assert!(format!("{filter:?}").len() < 250);
                }
                check(holding(0..5000));
            }
        }
    };
}

common_tests!(blocked, BloomFilter, Plan::new);
common_tests!(plain, ClassicBloomFilter, |n, p| ClassicPlan::new(n, p, ClassicLayout::Plain));
common_tests!(partitioned, ClassicBloomFilter, |n, p| ClassicPlan::new(
    n,
    p,
    ClassicLayout::Partitioned
));

#[test]
fn filters_of_one_size_and_different_layouts_do_not_combine() {
    let blocked =
        |keys| BloomFilter::builder(Plan::lowest_rate_within(6400, keys).unwrap()).build().unwrap();
    assert!(blocked(20_000).union_with(&blocked(8000)).unwrap_err().to_string().contains("per"));
    let classic = |layout| {
        ClassicBloomFilter::builder(ClassicPlan::with_size(900, 3, layout).unwrap())
            .build()
            .unwrap()
    };
    let error =
        classic(ClassicLayout::Plain).union_with(&classic(ClassicLayout::Partitioned)).unwrap_err();
    assert!(error.to_string().contains("slices: 1 and 3"));
}

#[test]
fn a_view_works_at_any_alignment() {
    let mut filter = BloomFilter::new(1000, 1e-4).unwrap();
    let keys = Vec::from_iter(0..2000);
    filter.insert_many(&keys[..1000]);
    for offset in 0..64 {
        let padded = [vec![0; offset], filter.to_bytes()].concat();
        let view = BloomView::from_bytes(&padded[offset..]).unwrap();
        assert_eq!(view.contains_many(&keys), filter.contains_many(&keys));
        assert!(view.contains(&7) && view == filter && view.to_filter().unwrap() == filter);
    }
}

#[test]
fn a_view_skips_the_body_checksum_only_by_name() {
    let mut bytes = BloomFilter::new(1000, 0.01).unwrap().to_bytes();
    bytes[200] ^= 1;
    assert!(BloomView::from_bytes(&bytes).is_err());
    assert!(BloomView::from_bytes_skipping_body_checksum(&bytes, None).is_ok());
    bytes[40] ^= 1;
    assert!(BloomView::from_bytes_skipping_body_checksum(&bytes, None).is_err());
}

#[test]
fn tiny_filters_need_no_header() {
    let mut filter = BloomFilter::new(20, 0.01).unwrap();
    filter.insert("apple");
    let (raw, plan) = (filter.to_raw_bytes(), *filter.plan());
    assert_eq!(raw.len(), 64);
    assert_eq!(BloomFilter::from_raw_bytes(&raw, plan, KeyHasher::DEFAULT).unwrap(), filter);
    assert!(BloomView::from_raw_bytes(&raw[1..], plan, KeyHasher::DEFAULT).is_err());
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn racing_threads_set_the_same_bits_and_one_of_them_wins() {
    let keys = Vec::from_iter(0..50_000u64);
    let mut alone = BloomFilter::new(50_000, 1e-12).unwrap();
    let shared = bloom::SharedBloomFilter::from(alone.clone());
    alone.insert_many(&keys);
    let insert = |batch: bool| {
        let mut new = FixedBitSet::new();
        match batch {
            true => shared.insert_many_into(&keys, &mut new),
            false => new.extend((0..keys.len()).filter(|&i| shared.insert(&keys[i]))),
        }
        new
    };
    let wins = std::thread::scope(|scope| {
        [true, false, true, false]
            .map(|batch| scope.spawn(move || insert(batch)))
            .map(|t| t.join().unwrap())
    });
    assert!((0..keys.len()).all(|i| wins.iter().any(|new| new.contains(i))));
    assert_eq!(shared.insert_many(&keys), 0);
    assert_eq!(shared.to_bytes(), alone.to_bytes());
    assert_eq!(BloomFilter::from(shared.clone()), alone);
}

/// A classic filter of over a megabyte fetches the bits of a batch ahead, and screens its lookups.
#[test]
fn batches_of_a_large_classic_filter_answer_like_single_keys() {
    for (hashes, layout) in
        [(2, ClassicLayout::Plain), (3, ClassicLayout::Partitioned), (6, ClassicLayout::Plain)]
    {
        let plan = ClassicPlan::with_size(9 << 20, hashes, layout).unwrap();
        let mut single = ClassicBloomFilter::builder(plan).build().unwrap();
        // Enough bits are set that absent keys fail at every position, and some pass.
        (0..7_000_000 / hashes).for_each(|key| _ = single.insert(&key));
        let (mut batch, mut answers) = (single.clone(), FixedBitSet::new());
        let keys = Vec::from_iter((0..3001).map(|i| -1 - i % 2000));
        batch.insert_many_into(&keys, &mut answers);
        assert!((0..keys.len()).all(|i| answers[i] == single.insert(&keys[i])) && batch == single);

        let asked = Vec::from_iter(-6001..1000);
        let found = batch.contains_many(&asked);
        assert!((0..asked.len()).all(|i| found[i] == single.contains(&asked[i])));
        assert!((3001..5000).contains(&found.count_ones(..)));
    }
}
