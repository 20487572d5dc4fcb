//! The other ways to fill a blocked filter and to view it.

use bloom::{BloomFilter, BloomView, Collector, KeyHasher, OwnedBloomView, Plan};

fn holding(keys: u64, rate: f64) -> BloomFilter {
    let mut filter = BloomFilter::new(keys, rate).unwrap();
    filter.insert_many(&Vec::from_iter(0..keys));
    filter
}

#[test]
fn collected_keys_give_the_filter_that_their_number_would() {
    for rate in [0.5, 0.01, 1e-7, 1e-8, 1e-18] {
        for repeats in [1, 5] {
            let mut collector = Collector::new(rate).unwrap();
            collector.extend((0..3000 * repeats).map(|key| key % 3000));
            assert_eq!(collector.len(), 3000 * repeats);
            assert_eq!(collector.build().unwrap(), holding(3000, rate));
        }
    }
    let hasher = KeyHasher::keyed([7; 16]);
    let mut collector = Collector::with_hasher(0.01, hasher).unwrap();
    collector.push("apple");
    let filter = collector.build().unwrap();
    assert!(filter.contains("apple") && *filter.hasher() == hasher);
    assert!(Collector::new(1.0).is_err());
}

#[test]
fn no_keys_give_the_smallest_filter() {
    let filter = Collector::new(0.01).unwrap().build().unwrap();
    assert!(filter.is_empty() && filter.plan().size_in_bytes() == 64);
}

#[test]
fn iterators_answer_like_slices() {
    for len in [0, 1, 1024, 2500] {
        let (keys, filter) = (Vec::from_iter(0..len), holding(1000, 0.1));
        let found = filter.contains_many(&keys);
        assert!(filter.contains_iter(0..len).eq((0..keys.len()).map(|index| found[index])));
        let [mut by_slice, mut by_iterator] = [filter.clone(), filter];
        assert_eq!(by_iterator.insert_iter(0..len), by_slice.insert_many(&keys));
        assert_eq!(by_iterator, by_slice);
    }
}

#[test]
#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
fn threads_build_the_same_bits() {
    use rayon::prelude::*;
    for (keys, rate) in [(1, 0.01), (100_000, 0.3), (100_000, 0.01), (50_000, 1e-18)] {
        let mut filter = BloomFilter::new(keys, rate).unwrap();
        filter.par_extend((0..keys).into_par_iter());
        assert_eq!(filter, holding(keys, rate));
    }
}

#[test]
fn views_come_off_the_front_of_a_slice() {
    let filters = [holding(10, 0.01), holding(500, 1e-6)];
    let bytes = [filters[0].to_bytes(), filters[1].to_bytes(), b"rest".into()].concat();
    let (first, rest) = BloomView::from_prefix(&bytes, None).unwrap();
    let (second, rest) = BloomView::from_prefix(rest, None).unwrap();
    assert!(first == filters[0] && second == filters[1] && rest == b"rest");
    let len = filters[0].to_bytes().len();
    assert!((0..len).all(|len| BloomView::from_prefix(&bytes[..len], None).is_err()));
}

#[test]
fn an_owned_view_outlives_all_else() {
    let filter = holding(500, 0.01);
    let view = OwnedBloomView::from_bytes(filter.to_bytes()).unwrap();
    let clone = view.clone();
    drop(view);
    assert!(clone == filter && clone.contains(&499) && clone.to_bytes() == filter.to_bytes());

    static ELSEWHERE: [u8; 64] = [0; 64];
    let plan = Plan::new(1, 0.01).unwrap();
    let astray = OwnedBloomView::new(vec![0; 64], |_| {
        BloomView::from_raw_bytes(&ELSEWHERE, plan, KeyHasher::DEFAULT)
    });
    assert!(astray.is_err());
}

#[test]
fn the_shared_filter_combines_and_opens_as_the_plain_one_does() {
    use bloom::SharedBloomFilter;
    let (all, mut odd) = (holding(1000, 0.01), BloomFilter::new(1000, 0.01).unwrap());
    odd.extend((1..1000).step_by(2));
    let shared = SharedBloomFilter::new(1000, 0.01).unwrap();
    assert!(shared.insert_iter((0..1000).step_by(2)) > 490);
    shared.union_with(&odd).unwrap();
    assert_eq!(SharedBloomFilter::from_bytes(&shared.to_bytes()).unwrap(), all);
    shared.intersect_with(&odd).unwrap();
    assert!(shared == odd && shared.union_with(&holding(5, 0.01)).is_err());
    shared.clear();
    assert!(shared.is_empty());
}
