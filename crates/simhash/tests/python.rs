//! Against output recorded from the Python packages, and their articles' worked examples.

use serde_json::{Value, json};
use simhash::{Error, Fingerprint, Index, Scheme, SimHasher};

const PROFILES: [(&str, Scheme); 3] = [
    ("current", Scheme::PYTHON_SIMHASH),
    ("legacy", Scheme::PYTHON_SIMHASH_LEGACY),
    ("legacy_py2", Scheme::PYTHON_SIMHASH_PY2),
];

fn rows(file: &str) -> impl Iterator<Item = Value> {
    file.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// None for the widths that are refused, which must be exactly those over 128.
fn hasher(scheme: Scheme, bits: &Value) -> Option<SimHasher> {
    let bits = bits.as_u64().unwrap() as u32;
    let scheme = scheme.with_bits(bits);
    assert_eq!(matches!(scheme, Err(Error::Parameter { .. })), bits > 128);
    scheme.ok().map(|scheme| SimHasher::new(scheme).unwrap())
}

fn of_features(hasher: &mut SimHasher, features: &[Value]) -> Fingerprint {
    let weighted = Vec::from_iter(features.iter().map(|feature| match feature.as_str() {
        Some(token) => (token, 1.0),
        None => (text(&feature[0]), feature[1].as_f64().unwrap()),
    }));
    let fingerprint = hasher.fingerprint_weighted_f64(weighted.clone()).unwrap();
    if weighted.iter().all(|(_, weight)| weight.fract() == 0.0) {
        let whole = weighted.iter().map(|&(token, weight)| (token, weight as i64));
        assert_eq!(hasher.fingerprint_weighted(whole).unwrap(), fingerprint);
    }
    if features.iter().all(Value::is_string) {
        assert_eq!(hasher.fingerprint_tokens(features.iter().map(text)), fingerprint);
    }
    fingerprint
}

fn replay(row: &Value) {
    let Some(hasher) = hasher(Scheme::PYTHON_SIMHASH, &row["f"]) else { return };
    let (scheme, radius) = (hasher.scheme(), row["k"].as_u64().unwrap() as u32);
    let keys = Vec::from_iter(list(&row["ops"]).iter().map(|op| &op["key"]));
    let mut index = Index::new(scheme, radius);
    for op in list(&row["ops"]) {
        let fingerprint = Fingerprint::from_decimal(text(&op["value"]), scheme.bits()).unwrap();
        let id = keys.iter().position(|&key| *key == op["key"]).unwrap() as u64;
        match text(&op["op"]) {
            "add" => _ = index.insert(id, fingerprint).unwrap(),
            "delete" => _ = index.remove(id, fingerprint).unwrap(),
            _ => {
                let found = index.within(fingerprint, radius).unwrap();
                let found = std::collections::BTreeSet::from_iter(
                    found.iter().map(|found| text(keys[found.id as usize])),
                );
                assert_eq!(json!(found), op["expect"], "{}", row["id"]);
            }
        }
    }
}

#[test]
fn recorded_simhash_vectors() {
    for row in rows(include_str!("data/python-simhash.jsonl")) {
        if row["kind"] == "index" {
            replay(&row);
            continue;
        }
        for (field, scheme) in PROFILES {
            let Some(mut hasher) = hasher(scheme, &row["f"]) else { continue };
            let fingerprint = match text(&row["kind"]) {
                "text" => hasher.fingerprint(text(&row["text"])),
                _ => of_features(&mut hasher, list(&row["features"])),
            };
            assert_eq!(fingerprint.to_decimal(), row[field], "{field} of {row}");
        }
    }
}

#[test]
fn recorded_python_hashes_vectors() {
    for row in rows(include_str!("data/python-hashes-simhash.jsonl")) {
        let kind = text(&row["kind"]);
        let scheme = if kind.starts_with("codepoint") {
            Scheme::PYTHON_HASHES_UNICODE
        } else {
            Scheme::PYTHON_HASHES
        };
        let Some(mut hasher) = hasher(scheme, &row["bits"]) else { continue };
        if kind == "similarity" {
            let [a, b] = ["a", "b"].map(|field| hasher.fingerprint(text(&row[field])));
            assert_eq!(a.distance(b).unwrap(), row["distance"]);
            assert!((a.similarity(b).unwrap() - row["similarity"].as_f64().unwrap()).abs() < 1e-15);
        } else if kind.ends_with("text") {
            assert_eq!(hasher.fingerprint(text(&row["text"])).to_decimal(), row["value"], "{row}");
        } else {
            assert_eq!(
                hasher.fingerprint_tokens(list(&row["tokens"]).iter().map(text)).to_decimal(),
                row["value"],
                "{row}"
            );
        }
    }
}

fn fingerprint(scheme: Scheme, text: &str) -> Fingerprint {
    SimHasher::new(scheme).unwrap().fingerprint(text)
}

#[test]
fn worked_simhash_examples() {
    for scheme in [Scheme::PYTHON_SIMHASH_LEGACY, Scheme::PYTHON_SIMHASH_PY2] {
        let distance = |a, b| fingerprint(scheme, a).distance(fingerprint(scheme, b)).unwrap();
        assert_eq!(
            [
                distance("aa", "bb"),
                distance("aa", "aa"),
                distance("Hi mom,I love you", "I love you,mom")
            ],
            [31, 0, 17]
        );
        assert_eq!(fingerprint(scheme, "I love you,mom"), 15601311244373921150u64.into());
        assert_eq!(fingerprint(scheme, "12"), 12260945298305541904u64.into());

        let runs = (0..19).map(|at| &"howareyouiamfinethanks"[at..at + 4]);
        assert_eq!(
            SimHasher::new(scheme).unwrap().fingerprint_tokens(runs),
            3419227768443824139u64.into()
        );

        let texts = ["你是谁 ", "我是谁", "草拟吗", "谁是谁的谁"];
        let matrix = [[0, 35, 30, 40], [35, 0, 29, 31], [30, 29, 0, 36], [40, 31, 36, 0]];
        assert_eq!(texts.map(|a| texts.map(|b| distance(a, b))), matrix);
    }
    assert_eq!(
        fingerprint(Scheme::PYTHON_SIMHASH, &"a".repeat(300)),
        15222026846552835557u64.into()
    );
    assert!(!fingerprint(Scheme::PYTHON_SIMHASH, "?!").has_features());
}

#[test]
fn worked_python_hashes_examples() {
    let [one, two] = ["This is a test string one.", "This is a test string TWO."]
        .map(|text| fingerprint(Scheme::PYTHON_HASHES, text));
    assert_eq!(
        [one.to_decimal(), two.to_decimal()],
        ["10203485745788768176630988232", "10749932022170787621889701832"]
    );
    assert_eq!(one.similarity(two).unwrap(), 0.875);
    assert_eq!(
        fingerprint(Scheme::PYTHON_HASHES.with_bits(8).unwrap(), "this is yet another test")
            .to_decimal(),
        "24"
    );
}

#[test]
fn every_width_is_the_low_part_of_the_widest() {
    for scheme in Scheme::names().skip(1).map(|name| name.parse::<Scheme>().unwrap()) {
        let at = |bits| {
            u128::try_from(fingerprint(scheme.with_bits(bits).unwrap(), "two ties 文字")).unwrap()
        };
        assert!((1..=128).all(|bits| at(bits) == at(128) & u128::MAX >> (128 - bits)));
        assert!(
            scheme.with_bits(0).is_err()
                && scheme.with_bits(256).is_err()
                && scheme.with_seed(1).is_err()
        );
    }
}
