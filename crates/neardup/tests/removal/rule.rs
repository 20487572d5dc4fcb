//! Which pairs of texts match, and why.

use fastrand::Rng;
use neardup::{Deduplicator, Keep, Rule};

use crate::{count_kept, edited, groups, prose, words};

const DEFAULT: Deduplicator = Deduplicator::new();

/// Returns a phrase in the middle of 600 words that have no facts.
fn buried(phrase: &str) -> String {
    format!("{}{phrase} {}", words(1000..1300), words(1300..1600))
}

#[test]
fn listed_pairs() {
    for line in include_str!("../data/pairs.tsv").lines() {
        let [verdict, a, b] = Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        for pair in [[a, b], [b, a]] {
            let why = DEFAULT.explain(pair[0], pair[1]);
            assert_eq!(why.rule.is_match(), verdict == "same", "{line}: {}", why.reason);
            assert_eq!(count_kept(DEFAULT, &pair), if verdict == "same" { 1 } else { 2 }, "{line}");
        }
    }
}

#[test]
fn no_length_excuses_a_fact_that_is_all_that_changed() {
    for (a, b, reason) in [
        ("take 5 mg", "take 50 mg", "a number differs: 5 became 50"),
        ("take 5 mg", "take fifty mg", "a number differs: 5 became fifty"),
        ("costs 5 dollars", "costs 5 million dollars", "a number differs: million was added"),
        ("take 5 mg", "take 5 mcg", "a number differs: mg became mcg"),
        ("they import it", "they export it", "one says the opposite: import became export"),
        ("(a + b) / 2", "a + b / 2", "a symbol differs: ) was dropped"),
        (
            ". What eats bees?",
            ". What eats ants?",
            "they ask different questions: bees became ants",
        ),
        ("降价三成", "降价五成", "a number differs: 三 became 五"),
        ("was approved", "was not approved", "one says the opposite: not was added"),
        ("you can go", "you can't go", "one says the opposite: t was added"),
        ("is able to", "is unable to", "one says the opposite: able became unable"),
        ("if (!done)", "if (done)", "one says the opposite: ! was dropped"),
        ("利用できます", "利用できません", "one says the opposite: す became せん"),
        ("a + b", "a * b", "a symbol differs: + became *"),
        ("a + b", "a - b", "a symbol differs: + was dropped"),
        ("if i < len", "if i <= len", "a symbol differs: < became <="),
        ("due on Monday at", "due on Friday at", "a name differs: Monday became Friday"),
        ("call os.getcwd now", "call os.listdir now", "a name differs: getcwd became listdir"),
        ("install foo-dev now", "install foo-core-dev now", "a name differs: core was added"),
        (
            "to save it, save all",
            "to restore it, restore all",
            "one word stands for another again and again: save became restore",
        ),
        (
            "who built that bridge",
            "when does winter start",
            "each has a passage of its own: who built that bridge became when does winter start",
        ),
    ] {
        assert_eq!(DEFAULT.explain(&buried(a), &buried(b)).reason, reason);
        assert!(Deduplicator::loose().explain(&buried(a), &buried(b)).rule.is_match(), "{a}");
    }
}

#[test]
fn one_replaced_word_needs_a_long_text_to_excuse_it() {
    for (len, matches) in [(62, false), (63, true)] {
        let [a, b] =
            ["north", "south"].map(|side| format!("{}{side} {}", words(0..30), words(30..len)));
        assert_eq!(DEFAULT.explain(&a, &b).rule.is_match(), matches, "{len}");
    }
}

#[test]
fn form_is_no_fact() {
    for (a, b) in [
        ("waited 10 days", "waited ten days"),
        ("lost 3,086,386 dollars", "lost 3.1 million dollars"),
        ("有200人", "有两百人"),
        ("on January the", "on Jan the"),
        ("it cannot be", "it can't be"),
        ("an 8 GB card", "an 8GB card"),
        ("by John Marsh, Ada Cliff", "by Ada Cliff, J. Marsh"),
        ("in Zürich now", "in Zurich now"),
        ("one. Rain fell. Winds blew. End", "one. Winds blew. Rain fell. End"),
    ] {
        let why = DEFAULT.explain(&buried(a), &buried(b));
        assert_eq!(why.rule, Rule::FewChanges, "{}", why.reason);
    }
    // Variant characters are free even where every word counts.
    assert!(DEFAULT.explain("不須行借問，爲爾話閩中", "不須行借問，為爾話閩中").rule.is_match());
    assert_eq!(
        DEFAULT.explain(&buried("from 7.62 on"), &buried("from 7.04_01 on")).rule,
        Rule::Number
    );
}

#[test]
fn a_short_text_allows_only_a_short_aside() {
    let text = "The night ferry to the islands leaves at nine";
    for (addition, matches) in [
        (", weather permitting", true),
        (" #ferries", true),
        (" or later", false),
        (". Bicycles travel free on all sailings", false),
    ] {
        assert_eq!(
            DEFAULT.explain(text, &format!("{text}{addition}")).rule.is_match(),
            matches,
            "{addition}"
        );
    }
}

#[test]
fn shared_prompts_and_small_vocabularies_merge_nothing() {
    for lines in [include_str!("../data/system-prompt.jsonl"), include_str!("../data/grids.jsonl")]
    {
        let text = |line| {
            serde_json::from_str::<serde_json::Value>(line).unwrap()["text"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let texts = Vec::from_iter(lines.lines().map(text));
        assert_eq!(count_kept(DEFAULT, &texts), texts.len());
    }
}

#[test]
fn blank_records_are_always_kept() {
    for deduplicator in [Deduplicator::exact(), DEFAULT, Deduplicator::loose()] {
        assert_eq!(
            groups(deduplicator, &["", " ", "", "hi", "\t\u{3000}", " "]),
            [0, 1, 2, 3, 4, 5]
        );
        assert_eq!(deduplicator.explain("", "").rule, Rule::Blank);
    }
}

#[test]
fn very_short_records_match_only_their_copies() {
    let texts = [
        "no yes no",
        "yes no yes",
        "Yes, no, yes",
        "1,000,000",
        "1,000,000,000",
        "!!",
        "?",
        "!!",
        "😀",
        "😀😀",
    ];
    assert_eq!(groups(Deduplicator::loose(), &texts), [0, 1, 1, 3, 4, 5, 6, 5, 8, 9]);
    assert_eq!(
        groups(DEFAULT, &["你好吗", "我很好", "今天下雨了", "今天下雨了。", "你好吗？"]),
        [0, 1, 2, 2, 0]
    );
}

#[test]
fn each_setting_removes_more_than_the_one_before() {
    let text = words(0..60);
    let texts = [
        format!("{text}7"),
        format!("{text}7"),
        format!("{}7!", text.to_uppercase()),
        words(0..59),
        words(0..30),
        text.replacen(&words(30..31), "8 ", 1).replacen(&words(40..42), "not ", 1),
    ];
    let same_tokens = Deduplicator::with_threshold(1.0).unwrap();
    let settings = [
        Deduplicator::exact(),
        same_tokens,
        Deduplicator::strict(),
        DEFAULT,
        Deduplicator::loose(),
    ];
    assert_eq!(settings.map(|setting| count_kept(setting, &texts)), [5, 4, 3, 2, 1]);
    assert_eq!(groups(Deduplicator::exact(), &["/aB3x", "/Ab3X", "/aB3x"]), [0, 1, 0]);
    // These have the same set of features.
    assert_eq!(groups(same_tokens, &["a b c d a b c d a", "a b c d a"]), [0, 1]);
    for threshold in [0.0, -1.0, 1.1, f32::NAN] {
        let message = Deduplicator::with_threshold(threshold).unwrap_err().to_string();
        assert!(message.contains(&threshold.to_string()));
    }
}

#[test]
fn a_record_with_much_of_its_own_stays_whichever_is_preferred() {
    let (short, longer, long) = (words(0..50), words(0..60), words(0..100));
    for deduplicator in [DEFAULT, Deduplicator::loose(), Deduplicator::with_threshold(0.1).unwrap()]
    {
        let first = deduplicator.keep(Keep::First);
        assert_eq!(groups(deduplicator, &[&short, &long]), [1, 1]);
        assert_eq!(groups(first, &[&short, &longer]), [0, 0]);
        assert_eq!(groups(first, &[&short, &long]), [0, 1]);
        assert_eq!(first.explain(&short, &long).rule, Rule::OwnText);
    }
    assert_eq!(Deduplicator::loose().explain(&short, &words(0..149)).rule, Rule::SizeGap);
}

#[test]
fn copies_with_a_twentieth_of_their_words_replaced_match() {
    let mut random = Rng::with_seed(1);
    let matches = (0..300).filter(|_| {
        let text = prose(&mut random, 300);
        DEFAULT.explain(&words(edited(&mut random, &text, 15)), &words(text)).rule.is_match()
    });
    assert!(matches.count() >= 294);
}

#[test]
fn records_of_ten_megabytes() {
    let mut random = Rng::with_seed(1);
    let [text, other] = [(); 2].map(|()| prose(&mut random, 1_800_000));
    let texts = [edited(&mut random, &text, 20_000), text, other].map(words);
    assert!(texts.iter().all(|text| text.len() > 10_000_000));
    assert_eq!(groups(DEFAULT, &texts), [0, 0, 2]);
}

#[test]
fn an_explanation_shows_the_passages() {
    let why = DEFAULT.explain("Rust 写的程序很快, really", "Rust 写的程序很小 really");
    let passages =
        Vec::from_iter(why.second.iter().map(|passage| (passage.text.as_str(), passage.shared)));
    assert_eq!(passages, [("Rust 写的程序很", true), ("小", false), ("really", true)]);
    assert_eq!((why.features, why.shared_features, why.rule), ([15, 15], 12, Rule::Wording));
    assert_eq!(why.differences, [["快", "小"]]);
}
