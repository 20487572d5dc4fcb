//! The default scheme, weights, and the written forms of a fingerprint.

use std::assert_matches;

use simhash::{Error, Features, Fingerprint, IdfModel, Scheme, SimHasher, Weights, words};

fn hasher(bits: u32) -> SimHasher {
    SimHasher::new(Scheme::DEFAULT.with_bits(bits).unwrap()).unwrap()
}

fn distance(a: &str, b: &str) -> u32 {
    let mut hasher = hasher(256);
    hasher.fingerprint(a).distance(hasher.fingerprint(b)).unwrap()
}

#[test]
fn words_of_each_script() {
    let check = |text, expected: &str| assert_eq!(words(text).join("|"), expected);
    check("Don't snake_case 3.14!", "don|t|snake|case|3|14");
    check("我用Rust写。", "我|用|rust|写");
    check("ｶﾞラス・かき𠮷々", "ガ|ラ|ス|か|き|𠮷|々");
    check("한글 \u{1112}\u{1161}\u{11AB}", "한|글|한");
    check("ΟΔΟΣ οδος", "οδοσ|οδοσ");
    check("काम कीमा", "काम|कीमा");
    check("\u{FEFF}soft\u{AD}hyphen ❤\u{FE0F}", "softhyphen");
}

#[test]
fn forms_of_one_text_are_equal() {
    assert_eq!(distance("ＡＢＣ　１２３，ｘ", "abc 123, X"), 0);
    assert_eq!(distance("café crème", "cafe\u{301} cre\u{300}me"), 0);
    assert_eq!(distance("one two\r\n", "  one,\ttwo"), 0);
}

#[test]
fn different_texts_are_far_apart() {
    assert!(distance("काम", "कीमा") > 90 && distance("कम", "कीम") > 90);
    assert!(distance("กิน", "กัน") > 90 && distance("ปี", "ปู") > 90);
    assert!(distance("今天下午我们去图书馆看书", "这家餐厅的菜又便宜又好吃") > 90);

    // Long texts from one vocabulary, in which a few words are very common.
    let mut random = fastrand::Rng::with_seed(1);
    let mut prose = || {
        String::from_iter((0..20_000).map(|_| format!("w{} ", 50_000f64.powf(random.f64()) as u32)))
    };
    assert!(distance(&prose(), &prose()) > 85);
}

#[test]
fn texts_without_words_match_only_their_copies() {
    let texts = ["", " ", "😀", "🎉🎉", "...", "!?", "___"];
    for a in texts {
        assert!(!hasher(64).fingerprint(a).has_features());
        assert!(hasher(64).fingerprint_with_features(a).1.is_empty());
        assert!(texts.iter().all(|&b| if a == b {
            distance(a, b) == 0
        } else {
            distance(a, b) > 90
        }));
    }
    assert!(hasher(64).fingerprint("a").has_features());
    assert!(!hasher(64).fingerprint_tokens([""; 0]).has_features());
}

#[test]
fn distance_tracks_the_angle() {
    const TRIALS: u32 = 200;
    for shared in [0, 25, 51, 75, 91] {
        let distances = (0..TRIALS).map(|trial| {
            let tokens = |from| (from..from + 101).map(move |i| format!("{trial} {i}"));
            hasher(256)
                .fingerprint_tokens(tokens(0))
                .distance(hasher(256).fingerprint_tokens(tokens(101 - shared)))
                .unwrap()
        });
        let measured = f64::from(distances.sum::<u32>()) / f64::from(256 * TRIALS);
        let expected = (f64::from(shared) / 101.0).acos() / std::f64::consts::PI;
        // Five standard errors, of at most 0.0022 each.
        assert!((measured - expected).abs() < 0.011, "{shared}: {measured} for {expected}");
    }
}

#[test]
fn weights_do_not_depend_on_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut hasher = hasher(256);
    for scale in [1.0, 1e-310, 1e308] {
        let mut tokens = Vec::from_iter(
            [("a", 0.1), ("b", 0.2), ("c", 0.3), ("d", -0.6)].map(|(t, w)| (t, w * scale)),
        );
        let first = hasher.fingerprint_weighted_f64(tokens.clone()).unwrap();
        assert!((64..192).contains(&first.to_words().map(u64::count_ones).iter().sum::<u32>()));
        for _ in 0..20 {
            random.shuffle(&mut tokens);
            assert_eq!(hasher.fingerprint_weighted_f64(tokens.clone()).unwrap(), first);
        }
    }
}

#[test]
fn bad_weights_are_errors() {
    for weight in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_matches!(
            hasher(64).fingerprint_weighted_f64([("a", 1.0), ("b", weight)]),
            Err(Error::Weight(_))
        );
    }
    assert!(hasher(64).fingerprint_weighted([("a", i64::MAX)]).is_ok());
    assert_matches!(
        hasher(64).fingerprint_weighted([("a", i64::MAX), ("b", -1)]),
        Err(Error::WeightOverflow)
    );
    assert!(Scheme::new(Features::CharNgrams(0), Weights::Set).is_err());
}

#[test]
fn sets_ignore_repeats_and_counts_do_not() {
    let words =
        |weights| SimHasher::new(Scheme::new(Features::WordNgrams(1), weights).unwrap()).unwrap();
    assert_eq!(
        words(Weights::Set).fingerprint("a b a c a"),
        words(Weights::Set).fingerprint_tokens(["c", "b", "a"])
    );
    let counted = words(Weights::Count).fingerprint("a b a c a");
    assert_eq!(
        counted,
        words(Weights::Count).fingerprint_weighted([("c", 1), ("b", 1), ("a", 3)]).unwrap()
    );
    assert_ne!(counted, words(Weights::Set).fingerprint("a b a c a"));
}

#[test]
fn idf_lets_rare_words_decide() {
    let mut model = IdfModel::new(Features::WordNgrams(1)).unwrap();
    model.insert_many(&["the of"; 99]);
    model.insert_tokens(["the", "of", "zebra", "zebra"]);
    assert_eq!(IdfModel::from_bytes(&model.to_bytes()).unwrap(), model);

    let plain = Scheme::new(Features::WordNgrams(1), Weights::Set).unwrap();
    let mut weighted = SimHasher::with_idf(plain, model.clone()).unwrap();
    assert_eq!(weighted.fingerprint("the zebra of"), weighted.fingerprint("zebra"));
    assert_eq!(weighted.fingerprint_many(&["the zebra of"]), [weighted.fingerprint("zebra")]);

    assert_eq!(Scheme::from_bytes(&weighted.scheme().to_bytes()).unwrap(), weighted.scheme());
    assert_matches!(SimHasher::new(weighted.scheme()), Err(Error::ModelNeeded));
    assert!(SimHasher::with_idf(weighted.scheme(), model.clone()).is_ok());
    assert!(SimHasher::with_idf(Scheme::DEFAULT, model.clone()).is_err());
    model.insert("one more");
    assert_matches!(SimHasher::with_idf(weighted.scheme(), model), Err(Error::SchemeMismatch));
}

#[test]
fn a_batch_equals_its_texts() {
    let texts = Vec::from_iter((0..500).map(|i| format!("text {i} 文{}", "字".repeat(i % 7))));
    for name in Scheme::names() {
        let mut hasher = SimHasher::new(name.parse().unwrap()).unwrap();
        assert_eq!(
            hasher.fingerprint_many(&texts),
            Vec::from_iter(texts.iter().map(|text| hasher.fingerprint(text)))
        );
    }
}

#[test]
fn widths_and_schemes_do_not_mix() {
    let [narrow, wide] = [64, 256].map(|bits| hasher(bits).fingerprint("some text"));
    assert_eq!(narrow.to_words()[0], wide.to_words()[0]);
    assert_matches!(narrow.distance(wide), Err(Error::WidthMismatch(64, 256)));
    let seeded =
        SimHasher::new(Scheme::DEFAULT.with_seed(1).unwrap()).unwrap().fingerprint("some text");
    assert_matches!(narrow.distance(seeded), Err(Error::SchemeMismatch));
    assert!(narrow.distance(seeded.to_string().parse().unwrap()).unwrap() > 10);
    assert!(Scheme::DEFAULT.with_bits(96).is_err() && "md5".parse::<Scheme>().is_err());
}

#[test]
fn written_forms_round_trip() {
    let check = |fingerprint: Fingerprint| {
        let bits = fingerprint.bits();
        assert_eq!(
            Fingerprint::from_decimal(&fingerprint.to_decimal(), bits).unwrap(),
            fingerprint
        );
        assert_eq!(
            Fingerprint::from_hex(&fingerprint.to_hex().to_uppercase(), bits).unwrap(),
            fingerprint
        );
        assert_eq!(Fingerprint::from_bytes(&fingerprint.to_bytes(), bits).unwrap(), fingerprint);
        assert_eq!(fingerprint.to_string().parse::<Fingerprint>().unwrap(), fingerprint);
        #[cfg(feature = "serde")]
        assert_eq!(
            serde_json::from_value::<Fingerprint>(serde_json::json!(fingerprint)).unwrap(),
            fingerprint
        );
    };
    for value in [15601311244373921150, 0, u64::MAX] {
        let fingerprint = Fingerprint::from(value);
        check(fingerprint);
        assert_eq!(
            (fingerprint.to_decimal(), fingerprint.to_bytes()),
            (value.to_string(), value.to_be_bytes().into())
        );
        assert_eq!(
            u64::try_from(Fingerprint::from(i64::try_from(fingerprint).unwrap())).unwrap(),
            value
        );
    }
    (1..=128)
        .for_each(|bits| check(Fingerprint::from_u128(u128::MAX >> (128 - bits), bits).unwrap()));
    assert_eq!(Fingerprint::from(10u128.pow(38)).to_decimal(), 10u128.pow(38).to_string());
    check(Fingerprint::from_words([u64::MAX; 4], 256).unwrap());
    assert!(
        u128::try_from(hasher(256).fingerprint("a")).is_err()
            && i64::try_from(Fingerprint::from(0u128)).is_err()
    );
}

#[test]
fn bad_written_forms_are_errors() {
    for text in [
        "",
        "xyz",
        "-1",
        "0x1f",
        " 1",
        "20/5",
        "1/0",
        "1/",
        "1/200",
        "１",
        &"f".repeat(33),
        &"f".repeat(65),
    ] {
        assert!(text.parse::<Fingerprint>().is_err(), "{text}");
    }
    assert_matches!(
        Fingerprint::from_decimal("18446744073709551616", 64),
        Err(Error::Overflow(64))
    );
    assert!(Fingerprint::from_decimal(&"9".repeat(78), 256).is_err());
}
