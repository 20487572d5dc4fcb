//! Sizing in every direction. `cargo xtask verify` measures that the plans keep their rates.

use bloom::ClassicLayout::{Partitioned, Plain};
use bloom::{BloomFilter, ClassicBloomFilter, ClassicPlan, Error, Plan, textbook};

#[track_caller]
fn fails<T: std::fmt::Debug>(result: Result<T, Error>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn bad_parameters_name_their_value() {
    for rate in [0.0, 1.0, 2.0, -1.0, f64::NAN, f64::INFINITY] {
        let expected = format!("between 0 and 1, not {rate}");
        fails(BloomFilter::new(10, rate), &expected);
        fails(ClassicBloomFilter::new(10, rate), &expected);
        fails(Plan::largest_within(1000, rate), &expected);
        fails(textbook::bits(10, rate), &expected);
    }
    fails(BloomFilter::new(0, 0.01), "capacity must be at least 1, not 0");
    fails(ClassicBloomFilter::new(0, 0.01), "capacity must be at least 1, not 0");
    fails(ClassicPlan::with_size(100, 0, Plain), "hashes must be from 1 to 128, not 0");
    fails(ClassicPlan::with_size(0, 3, Plain), "not 0");
    fails(ClassicPlan::with_size(5, 3, Partitioned), "not 5");
    fails(Plan::largest_within(63, 0.01), "not 63");
    fails(Plan::lowest_rate_within(63, 10), "not 63");
    fails(Plan::lowest_rate_within(64, 1 << 20), "not 1048576");
    fails(BloomFilter::new(u64::MAX, 0.01), "18446744073709551615 keys");
    fails(ClassicBloomFilter::new(u64::MAX, 0.01), "18446744073709551615 keys");
    fails(BloomFilter::new(1, 1e-300), "1e-300");
    fails(BloomFilter::new(1 << 45, 0.01), "not enough memory");
    fails(ClassicBloomFilter::new(1 << 45, 0.01), "not enough memory");
}

#[test]
fn plans_keep_their_promise_and_survive_saving() {
    for capacity in [1, 2, 3, 10, 500, 109_397, 500_000_000, 10_000_000_000] {
        for rate in [0.999, 0.99, 0.5, 0.01, 1e-4, 1e-7, 1e-12, 1e-25] {
            let plan = Plan::new(capacity, rate).unwrap();
            assert!(plan.rate_at(capacity) <= rate && plan.rate_at(0) == 0.0, "{plan:?}");
            assert_eq!(Plan::from_bytes(&plan.to_bytes()).unwrap(), plan);
            assert_eq!(plan.hash_bits() == 64, (capacity as f64) < 0.01 * rate * 2f64.powi(64));
            for layout in [Plain, Partitioned] {
                assert!(
                    ClassicPlan::new(capacity, rate, layout).unwrap().rate_at(capacity) <= rate
                );
            }
        }
    }
    assert!(BloomFilter::new(3, 0.99).unwrap().insert("a"));
}

#[test]
fn sizes_stay_near_the_textbook() {
    for capacity in [10_000, 12_345, 1_000_000, 1_000_000_000] {
        for rate in (20..=180).map(|step| 10f64.powf(f64::from(step) / -20.0)) {
            let textbook = textbook::bits(capacity, rate).unwrap() as f64;
            let plan = Plan::new(capacity, rate).unwrap();
            assert!(8.0 * plan.size_in_bytes() as f64 <= 1.10 * textbook, "{plan:?}");
        }
        let classic = ClassicPlan::new(capacity, 0.01, Plain).unwrap().bits();
        assert!(classic as f64 <= 1.002 * textbook::bits(capacity, 0.01).unwrap() as f64);
    }
}

#[test]
fn plans_take_the_fewest_lines() {
    let expected = [
        (0.1, 1, 3, 4.86),
        (0.01, 1, 8, 10.10),
        (1e-3, 1, 8, 15.72),
        (1e-4, 2, 8, 20.20),
        (1e-9, 3, 8, 47.17),
    ];
    for (rate, lines, bits, bits_per_key) in expected {
        let plan = Plan::new(1_000_000, rate).unwrap();
        assert_eq!((plan.lines_per_key(), plan.bits_per_line()), (lines, bits));
        assert!((plan.size_in_bytes() as f64 * 8e-6 - bits_per_key).abs() < 0.02, "{plan:?}");
    }
}

#[test]
fn a_memory_budget_gives_a_capacity_or_a_rate() {
    for bytes in [64, 1000, 1 << 20] {
        let plan = Plan::largest_within(bytes, 1e-3).unwrap();
        assert!(plan.size_in_bytes() <= bytes);
        assert!(Plan::new(plan.capacity() + 1, 1e-3).unwrap().size_in_bytes() > bytes);
        let lowest = Plan::lowest_rate_within(bytes, plan.capacity()).unwrap();
        assert!(lowest.size_in_bytes() <= bytes && lowest.rate() <= 1e-3);

        let plan = ClassicPlan::largest_within(bytes, 1e-3, Plain).unwrap();
        let lowest = ClassicPlan::lowest_rate_within(bytes, plan.capacity(), Plain).unwrap();
        assert!(
            plan.size_in_bytes() <= bytes && (0.9e-3..=1e-3).contains(&lowest.rate()),
            "{lowest:?}"
        );
    }
}

#[test]
fn worked_textbook_examples() {
    assert_eq!(textbook::bits(1_000_000, 1e-4).unwrap(), 19_170_117);
    assert_eq!(textbook::hashes(1e-4).unwrap(), 14);
    assert!((textbook::rate(9_585_059, 7, 1_000_000) - 0.01004).abs() < 1e-5);

    // The table of the scalable filter paper, for 32 KiB.
    for (rate, expected) in [
        (1e-3, (10, 26214, 18232)),
        (1e-4, (14, 18724, 13674)),
        (1e-5, (17, 15420, 10939)),
        (1e-6, (20, 13107, 9116)),
    ] {
        let hashes = textbook::hashes(rate).unwrap();
        let slice = ClassicPlan::with_size(262_144, hashes, Partitioned).unwrap().bits()
            / u64::from(hashes);
        assert_eq!((hashes, slice, textbook::capacity(262_144, rate).unwrap()), expected);
    }
}
