//! The filter that forgets.

use scalable_bloom::{ExpiringBloomFilter, FixedBitSet};

#[test]
fn a_key_stays_for_all_its_generations_and_then_goes() {
    let mut filter = ExpiringBloomFilter::new(3, 1e-12).unwrap();
    let keys_of =
        |day: u64| (0..[3000, 0, 10, 50_000][day as usize % 4]).map(move |key| (day, key));
    for today in 0..12 {
        assert_eq!(filter.insert_iter(keys_of(today)).unwrap(), keys_of(today).count());
        for day in 0..=today {
            assert!(filter.contains_iter(keys_of(day)).all(|found| found == (today - day < 3)));
        }
        filter = ExpiringBloomFilter::from_bytes(&filter.to_bytes()).unwrap();
        filter.rotate();
    }
}

#[test]
fn a_key_that_looked_present_stays_as_long_as_any() {
    let mut filter = ExpiringBloomFilter::new(2, 0.9).unwrap();
    filter.insert_iter(0..10_000).unwrap();
    filter.rotate();
    // Half are there, and many of the others seem to be.
    let new = (5000..15_000).filter(|key| filter.insert(key).unwrap()).count();
    assert!(new < 4900, "{new}");
    filter.rotate();
    assert!((5000..15_000).all(|key| filter.contains(&key)));
}

#[test]
fn a_batch_equals_its_keys_in_order() {
    // At the lower rate, late stages need a wider hash than the first.
    for rate in [0.5, 1e-13] {
        let mut single = ExpiringBloomFilter::builder(3, rate).first_capacity(10).build().unwrap();
        let (mut batch, mut new) = (single.clone(), FixedBitSet::new());
        for day in 0..5 {
            let keys =
                Vec::from_iter((0..700 * day).map(|key| format!("{}", 300 * day + key % 2000)));
            batch.insert_many_into(&keys, &mut new).unwrap();
            assert!((0..keys.len()).all(|i| new[i] == single.insert(&keys[i]).unwrap()));
            assert!(single == batch && batch.contains_many(&keys).is_full());
            single.rotate();
            batch.rotate();
            assert!(keys.iter().all(|key| single.contains(key)));
        }
    }
}

#[test]
fn a_steady_stream_takes_steady_memory() {
    let mut filter = ExpiringBloomFilter::new(4, 1e-3).unwrap();
    for day in 0..12 {
        filter.rotate();
        filter.insert_iter((0..20_000).map(|key| (day, key))).unwrap();
    }
    assert!(8 * filter.size_in_bytes() < 30 * 4 * 20_000 && filter.false_positive_rate() < 1e-3);
    filter.clear();
    assert!(filter.is_empty() && filter.size_in_bytes() == 0 && filter.fill() == 0.0);
}

#[test]
fn the_memory_limit_is_for_all_generations() {
    let mut filter = ExpiringBloomFilter::builder(2, 0.01).memory_limit(50_000).build().unwrap();
    for day in 0..4 {
        let keys = |len| (0..len).map(move |key| (day, key));
        let accepted = filter.insert_iter(keys(usize::MAX)).unwrap_err().accepted();
        assert!(accepted >= 1024 && filter.size_in_bytes() <= 50_000);
        assert!(filter.contains_iter(keys(accepted)).all(|found| found));
        filter.rotate();
    }
    filter.set_memory_limit(u64::MAX);
    filter.insert_iter(0..100_000).unwrap();
}

#[test]
fn a_year_of_hours_is_saved() {
    let mut filter = ExpiringBloomFilter::builder(8784, 0.01).first_capacity(1).build().unwrap();
    for hour in 0..1000 {
        filter.rotate();
        filter.insert(&hour).unwrap();
    }
    assert_eq!(ExpiringBloomFilter::from_bytes(&filter.to_bytes()).unwrap(), filter);
}

#[test]
fn bad_settings_name_their_value() {
    for (generations, rate, expected) in [
        (0, 0.1, "not 0"),
        (10_001, 0.1, "not 10001"),
        (30, 2.0, "not 2"),
        (30, 1e-40, "no filter"),
    ] {
        let message = ExpiringBloomFilter::new(generations, rate).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
