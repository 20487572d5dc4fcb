//! Against output recorded from python-hashes 0.1.
#![cfg(feature = "python-hashes")]

use bloom::python_hashes::{PythonHashesFilter, Sizing};
use serde_json::{Value, json};

fn decimal_to_little_endian(digits: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for digit in digits.bytes() {
        let carry = bytes.iter_mut().fold(u32::from(digit - b'0'), |carry, byte: &mut u8| {
            let value = u32::from(*byte) * 10 + carry;
            *byte = value as u8;
            value >> 8
        });
        bytes.extend((carry > 0).then_some(carry as u8));
    }
    bytes
}

#[test]
fn recorded_vectors() {
    for line in include_str!("data/python-hashes-bloom.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let texts =
            |field: &str| row[field].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
        let sizing =
            Sizing::python_hashes(row["capacity"].as_u64().unwrap(), row["rate"].as_f64().unwrap())
                .unwrap();
        assert_eq!(
            json!([sizing.bits().to_string(), sizing.hashes()]),
            json!([row["m"], row["k"]]),
            "{line}"
        );
        match row["kind"].as_str().unwrap() {
            "sizing" => {}
            "positions" => {
                let positions = sizing.positions(row["key"].as_str().unwrap().as_bytes());
                assert_eq!(json!(Vec::from_iter(positions)), row["positions"], "{line}");
            }
            "filter" => {
                let mut filter = PythonHashesFilter::with_sizing(sizing).unwrap();
                texts("insert").for_each(|key| _ = filter.insert(key));
                let recorded = decimal_to_little_endian(row["filter"].as_str().unwrap());
                assert_eq!(
                    PythonHashesFilter::from_bytes(&recorded, sizing).unwrap(),
                    filter,
                    "{line}"
                );
                assert!(filter.to_bytes().starts_with(&recorded));
                assert_eq!(
                    json!(Vec::from_iter(texts("query").map(|key| filter.contains(key)))),
                    row["contains"]
                );
            }
            other => panic!("unknown kind {other}"),
        }
    }
}

#[test]
fn worked_example() {
    let sizing = Sizing::python_hashes(3000, 0.01).unwrap();
    assert_eq!((sizing.bits(), sizing.hashes()), (28756, 7));
    let mut filter = PythonHashesFilter::with_sizing(sizing).unwrap();
    assert!(filter.insert("test") && filter.insert("test string"));
    assert!(filter.contains("test string") && !filter.contains("weiyudang"));
}

#[test]
fn never_beyond_its_reach() {
    assert!(PythonHashesFilter::with_sizing(Sizing::python_hashes(109_396, 0.01).unwrap()).is_ok());
    assert!(
        PythonHashesFilter::with_sizing(Sizing::python_hashes(109_398, 0.01).unwrap()).is_err()
    );
    assert!(PythonHashesFilter::new(109_397, 0.01).is_err());
    assert!(PythonHashesFilter::new(3000, 0.01).unwrap().sizing().capacity() > 3000);
    assert!(PythonHashesFilter::from_bytes(&[4], Sizing::python_hashes(1, 0.5).unwrap()).is_err());
}
