//! The removable filter against a plain list of its keys.

use bloom::{FixedBitSet, RemovableFilter, RemovablePlan, textbook};
use fastrand::Rng;

/// These give tags of every width from 8 bits to 57.
fn rates() -> impl Iterator<Item = f64> {
    (0..54).map(|halvings| 0.5 / 2f64.powi(halvings))
}

#[test]
fn churn_at_capacity_loses_no_key() {
    for (seed, rate) in (0..).zip(rates()) {
        let mut random = Rng::with_seed(seed);
        let capacity = [1, 2, 7, 30, 500][seed as usize % 5];
        let (mut filter, mut held) = (RemovableFilter::new(capacity, rate).unwrap(), Vec::new());
        for step in 0..20 * capacity {
            if held.len() as u64 == capacity {
                assert!(filter.insert(&0).is_err());
                let key: u64 = held.swap_remove(random.u64(..capacity) as usize);
                assert!(filter.remove(&key));
            }
            // One key in five is the same one, which soon has more copies than its buckets hold.
            let key = if step % 5 == 0 { 0 } else { random.u64(..) };
            assert_eq!(!filter.contains(&key), filter.insert(&key).unwrap());
            held.push(key);
            if step % 50 == 0 {
                assert!(filter.contains_many(&held).is_full(), "{rate}");
                assert_eq!(RemovableFilter::from_bytes(&filter.to_bytes()).unwrap(), filter);
            }
        }
        assert_eq!(filter.remove_many(&held) as u64, capacity);
        assert_eq!(filter, RemovableFilter::new(capacity, rate).unwrap());
    }
}

#[test]
fn a_key_stays_until_it_is_removed_as_often_as_it_was_inserted() {
    let mut filter = RemovableFilter::new(1000, 1e-9).unwrap();
    assert_eq!(filter.insert_many(&["hot"; 1000]), Ok(1));
    assert!((0..1000).all(|_| filter.contains("hot") && filter.remove("hot")));
    assert!(!filter.contains("hot") && !filter.remove("hot") && filter.is_empty());
}

#[test]
fn a_full_filter_refuses_the_key_and_changes_nothing() {
    let mut filter = RemovableFilter::new(100_000, 1e-9).unwrap();
    let refusal = filter.insert_iter(0..).unwrap_err();
    assert_eq!((refusal.accepted(), filter.len()), (100_000, 100_000));
    let full = filter.clone();
    assert!(filter.insert("one more").unwrap_err().to_string().contains("capacity of 100000"));
    assert_eq!(filter, full);
    assert!(filter.contains_iter(0..200_000).eq((0..200_000).map(|key| key < 100_000)));
    // Distinct keys all find a slot, so the file is the table and its frame.
    assert!(filter.to_bytes().len() as u64 <= filter.plan().size_in_bytes() + 136);
}

#[test]
fn a_batch_equals_its_keys_in_order() {
    let keys = Vec::from_iter((0..333).map(|i| format!("key {}", i % 200)));
    let [mut single, mut batch] = [(); 2].map(|()| RemovableFilter::new(300, 0.01).unwrap());
    let mut new = FixedBitSet::new();
    assert_eq!(batch.insert_many_into(&keys, &mut new).unwrap_err().accepted(), 300);
    assert!((0..333).all(|i| new[i] == (single.insert(&keys[i]) == Ok(true))));
    assert_eq!(single, batch);
    batch.clear();
    assert!(batch.contains_many(&keys).is_clear());
}

#[test]
fn it_takes_at_most_1_2_times_the_textbook() {
    for capacity in [100, 1000, 12_345, 1_000_000, 10_000_000_000] {
        for rate in (0..400).map(|step| 1e-3 * 0.93f64.powi(step)) {
            let plan = RemovablePlan::new(capacity, rate).unwrap();
            let allowed = 1.2 * textbook::bits(capacity, rate).unwrap() as f64;
            assert!(8.0 * plan.size_in_bytes() as f64 <= allowed && plan.rate_at(capacity) <= rate);
        }
    }
}

#[test]
fn what_cannot_be_kept_is_refused() {
    for (capacity, rate) in
        [(0, 0.1), (10, 0.0), (10, 1.0), (10, f64::NAN), (10, 1e-20), (u64::MAX, 0.1)]
    {
        assert!(RemovablePlan::new(capacity, rate).is_err());
    }
}
