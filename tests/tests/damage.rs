//! Damaged and hostile files give errors.

use bloom::{BloomFilter, ClassicBloomFilter, Error, FormatError};
use seen_tests::{examples, readers};

fn example(name: &str) -> Vec<u8> {
    examples::saved().unwrap().into_iter().find(|example| example.0 == name).unwrap().1
}

/// The example with one word of its header replaced, and its checksums made right.
fn with_word(name: &str, at: usize, word: u64) -> Vec<u8> {
    let mut bytes = example(name);
    bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
    readers::reseal(&mut bytes);
    bytes
}

#[test]
fn a_file_cut_changed_or_lengthened_anywhere_is_refused() {
    for (name, bytes) in examples::saved().unwrap() {
        assert_eq!(readers::envelopes(&bytes), 1, "{name}");
        assert_eq!(readers::envelopes(&[&bytes[..], &[0]].concat()), 0, "{name}");
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            assert_eq!(
                readers::envelopes(&changed) + readers::envelopes(&bytes[..at]),
                0,
                "{name} at {at}"
            );
        }
    }
}

#[test]
fn errors_name_the_cause() {
    let check = |bytes: &[u8], expected: &str| {
        for result in [BloomFilter::from_bytes(bytes), BloomFilter::read_from(bytes)] {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    };
    check(b"apple\nbanana\ncherry\n", "not a file saved by seen");
    check(b"", "cut short");
    check(&example("scalable"), "holds a scalable Bloom filter, not a fixed Bloom filter");
    check(&with_word("bloom", 8, 2 | 1 << 32), "format version 2");
    check(&with_word("bloom", 16, u64::MAX), "parameter count");
    check(&with_word("bloom", 32, 99), "unknown hasher 99");
    check(&with_word("bloom", 56, f64::NAN.to_bits()), "capacity or rate");
    check(&with_word("bloom", 64, 0), "line count");
    check(&with_word("bloom", 64, 1 << 30), "body length");
    check(&with_word("bloom", 72, 1 << 63), "layout");
    for (at, word, field) in
        [(64, 0, "number of bits"), (72, 1 << 63, "number of hashes"), (72, 0, "number of hashes")]
    {
        let error = ClassicBloomFilter::from_bytes(&with_word("classic", at, word)).unwrap_err();
        assert!(
            matches!(error, Error::Format(FormatError::Invalid(named)) if named == field),
            "{error}"
        );
    }
}

#[test]
fn extreme_fields_behind_right_checksums_never_panic() {
    let mut opened = 0;
    for (_, bytes) in examples::saved().unwrap() {
        for at in (8..bytes.len().min(400) - 8).step_by(8) {
            for word in [0, 1, 2, 64, 255, 1 << 32, 1 << 63, u64::MAX] {
                let mut changed = bytes.clone();
                changed[at..at + 8].copy_from_slice(&word.to_le_bytes());
                readers::reseal(&mut changed);
                opened += readers::envelopes(&changed);
            }
        }
    }
    assert!(opened > 1000, "the checksums were not made right: only {opened} opened");
}
