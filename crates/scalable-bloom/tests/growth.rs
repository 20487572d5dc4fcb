//! Growth: when it happens, what it costs, and what is left when it is refused.

use std::assert_matches;

use scalable_bloom::{
    Builder, FixedBitSet, GrowthLimit, KeyHasher, ScalableBloomFilter, ScalableBloomView, Seed,
};

fn builder(first_capacity: u64) -> Builder {
    ScalableBloomFilter::builder(0.01).first_capacity(first_capacity)
}

#[test]
fn bad_settings_name_their_value() {
    let check = |builder: Builder, expected: &str| {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    };
    for rate in [0.0, 1.0, 2.0, -1.0, f64::NAN, f64::INFINITY] {
        check(
            ScalableBloomFilter::builder(rate),
            &format!("rate must lie strictly between 0 and 1, not {rate}"),
        );
        check(
            builder(1).tightening(rate),
            &format!("ratio must lie strictly between 0 and 1, not {rate}"),
        );
    }
    check(builder(1).growth_factor(0), "factor must be at least 2, not 0");
    check(builder(1).growth_factor(1), "factor must be at least 2, not 1");
    check(builder(0), "capacity must be at least 1, not 0");
    check(builder(u64::MAX), &u64::MAX.to_string());
    check(builder(1000).memory_limit(10), "memory limit is 10");
}

#[test]
fn a_batch_equals_its_keys_in_order() {
    let mut random = fastrand::Rng::with_seed(1);
    // At 1e-13 the first stages take a 64-bit hash and the later ones 128 bits.
    for (first_capacity, rate) in [(1, 0.3), (10, 0.01), (100, 1e-5), (1000, 1e-13)] {
        let keys: Vec<u32> = (0..20_000).map(|_| random.u32(..15_000)).collect();
        let mut single =
            ScalableBloomFilter::builder(rate).first_capacity(first_capacity).build().unwrap();
        let mut batch = single.clone();
        let expected =
            Vec::from_iter((0..keys.len()).filter(|&i| single.insert(&keys[i]).unwrap()));
        let mut new = FixedBitSet::new();
        batch.insert_many_into(&keys, &mut new).unwrap();
        assert_eq!(Vec::from_iter(new.ones()), expected);
        assert_eq!(single.to_bytes(), batch.to_bytes());
        assert_eq!(batch.estimated_count(), expected.len() as u64);

        let probes = Vec::from_iter(0..30_000u32);
        let found = batch.contains_many(&probes);
        assert!(probes.iter().all(|key| found[*key as usize] == single.contains(key)));
        assert!(keys.iter().all(|key| single.contains_hash(single.hasher().hash(key)).unwrap()));
    }
}

#[test]
fn late_stages_widen_the_hash() {
    let mut filter = ScalableBloomFilter::new(1e-13).unwrap();
    filter.insert_many(&Vec::from_iter(0..10_000)).unwrap();
    let widths = Vec::from_iter(filter.stages().map(|stage| stage.filter.plan().hash_bits()));
    assert_eq!((widths[0], widths[widths.len() - 1]), (64, 128));
}

#[test]
fn a_repeated_key_takes_no_room() {
    let mut filter = builder(1).build().unwrap();
    assert_eq!(filter.insert_many(&vec!["again"; 1_000_000]).unwrap(), 1);
    assert!((0..1_000_000).all(|_| !filter.insert("again").unwrap()));
    assert_eq!(filter.stages().len(), 1);
}

#[test]
fn refused_growth_loses_no_key() {
    let keys = Vec::from_iter(0..10_000u64);
    let mut filter = builder(100).memory_limit(4000).build().unwrap();
    let mut new = FixedBitSet::new();
    let error = filter.insert_many_into(&keys, &mut new).unwrap_err();
    assert_matches!(error.limit(), GrowthLimit::Memory { limit: 4000, .. });
    assert!(filter.size_in_bytes() <= 4000);
    assert_eq!(new.count_ones(..) as u64, filter.capacity());
    assert!(filter.contains_many(&keys[..error.accepted()]).is_full());
    assert!(!filter.contains(&keys[error.accepted()]));

    let before = filter.clone();
    assert!(filter.insert(&keys[error.accepted()]).is_err());
    assert!(!filter.insert(&keys[0]).unwrap());
    assert_eq!(filter, before);
    filter.set_memory_limit(u64::MAX);
    assert!(filter.insert_many(&keys).is_ok());
}

#[test]
fn the_projected_size_is_the_real_size() {
    let empty = builder(7).growth_factor(3).build().unwrap();
    let mut filter = empty.clone();
    for key in 0..900 {
        assert_eq!(
            empty.projected_size_in_bytes(filter.estimated_count()).unwrap(),
            filter.size_in_bytes()
        );
        filter.insert(&key).unwrap();
    }
    assert!(empty.projected_size_in_bytes(u64::MAX).is_err());
    filter.clear();
    assert!(filter == empty && filter.is_empty());
}

#[test]
fn millionfold_growth_costs_at_most_2_2_times_the_textbook() {
    let keys = 1024 * ((1 << 20) - 1);
    let size = ScalableBloomFilter::new(0.01).unwrap().projected_size_in_bytes(keys).unwrap();
    let ratio = 8.0 * size as f64 / bloom::textbook::bits(keys, 0.01).unwrap() as f64;
    assert!(ratio <= 2.2, "{ratio}");
}

#[test]
fn a_saved_filter_goes_on_as_it_would_have() {
    let hasher = KeyHasher::keyed([3; 16]);
    let mut filter = builder(10).growth_factor(4).tightening(0.5).hasher(hasher).build().unwrap();
    filter.insert_many(&Vec::from_iter(0..100)).unwrap();
    let bytes = filter.to_bytes();
    assert!(ScalableBloomFilter::from_bytes(&bytes).is_err());
    assert!(ScalableBloomView::from_bytes_with(&bytes, KeyHasher::keyed([4; 16])).is_err());
    assert!(filter.insert_hash(KeyHasher::xxh3(Seed::new(3)).hash("a")).is_err());

    let view = ScalableBloomView::from_bytes_with(&bytes, hasher).unwrap();
    assert!(view == filter && view.contains(&99));
    let mut copies = [
        view.to_filter().unwrap(),
        ScalableBloomFilter::from_bytes_with(&bytes, hasher).unwrap(),
        filter,
    ];
    for copy in &mut copies {
        copy.insert_many(&Vec::from_iter(100..1000)).unwrap();
    }
    assert!(copies[0] == copies[2] && copies[1] == copies[2]);
}

#[test]
#[cfg(feature = "serde")]
fn serde_checks_what_it_loads() {
    let filter = builder(1).build().unwrap();
    let mut json = serde_json::to_value(&filter).unwrap();
    assert_eq!(serde_json::from_value::<ScalableBloomFilter>(json.clone()).unwrap(), filter);
    json[200] = 1.into();
    assert!(
        serde_json::from_value::<ScalableBloomFilter>(json)
            .unwrap_err()
            .to_string()
            .contains("checksum")
    );
}

#[test]
#[cfg(all(feature = "std", not(target_family = "wasm")))]
fn threads_lose_no_key_across_growth() {
    use scalable_bloom::SharedScalableBloomFilter;

    for round in 0..20u64 {
        let plain =
            ScalableBloomFilter::builder(1e-9).first_capacity(1).seed(round).build().unwrap();
        let filter = SharedScalableBloomFilter::from(plain);
        let keys = Vec::from_iter(0..6000u64);
        let insert = |thread: usize| {
            // Neighbouring threads overlap in half their keys.
            let keys = &keys[1200 * thread..][..2400];
            let new = match thread % 2 {
                0 => filter.insert_many(keys).unwrap(),
                _ => keys.iter().filter(|key| filter.insert(key).unwrap()).count(),
            };
            assert!(filter.contains_many(keys).is_full());
            new
        };
        let new: usize = std::thread::scope(|scope| {
            [0, 1, 2, 3]
                .map(|thread| scope.spawn(move || insert(thread)))
                .map(|t| t.join().unwrap())
                .iter()
                .sum()
        });
        assert!(new >= keys.len() && new as u64 == filter.estimated_count());
        let copy = filter.to_filter().unwrap();
        assert!(copy == ScalableBloomFilter::from(filter) && copy.contains_many(&keys).is_full());
        assert!(copy.stages().all(|stage| !stage.filter.is_overfull()));
    }
}

#[test]
fn a_view_may_own_its_bytes_or_take_the_front_of_them() {
    use scalable_bloom::OwnedScalableBloomView;
    let mut filter = builder(10).build().unwrap();
    filter.insert_iter(0..1000).unwrap();
    assert!(OwnedScalableBloomView::from_bytes(filter.to_bytes()).unwrap() == filter);
    let longer = [filter.to_bytes(), vec![7; 9]].concat();
    let view = OwnedScalableBloomView::new(longer, |bytes| {
        Ok(ScalableBloomView::from_prefix(bytes, None)?.0)
    });
    assert!(view.unwrap().contains_iter(0..1000).all(|found| found));
}
