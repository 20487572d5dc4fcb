//! What is removed and what is kept.

use std::ops::Range;

use fastrand::Rng;
use neardup::{Batch, Deduplicator, Keep, Original, Rule, State, Verdict};

/// Distinct words, numbered.
fn words(range: Range<u32>) -> String {
    range.map(|i| format!("w{i} ")).collect()
}

/// For each text, the position of the one that stands for it.
fn groups(deduplicator: Deduplicator, texts: &[impl AsRef<str> + Sync]) -> Vec<usize> {
    let group =
        |(i, verdict): (usize, Verdict)| match verdict.duplicate().map(|duplicate| duplicate.of) {
            None => i,
            Some(Original::InBatch(kept)) => kept,
            Some(other) => panic!("{other:?} without a state"),
        };
    deduplicator.deduplicate(texts).unwrap().into_iter().enumerate().map(group).collect()
}

/// Texts with a skewed vocabulary, of which every third is an edit of an earlier one.
fn corpus(len: usize) -> Vec<String> {
    let mut random = Rng::with_seed(1);
    let mut texts: Vec<Vec<u32>> = Vec::new();
    for i in 0..len {
        let word = |random: &mut Rng| 20_000f64.powf(random.f64()) as u32;
        let text = match i % 3 {
            2 => texts[random.usize(..i)]
                .iter()
                .map(|&old| if random.u8(..12) == 0 { word(&mut random) } else { old })
                .collect(),
            _ => (0..random.usize(1..80)).map(|_| word(&mut random)).collect(),
        };
        texts.push(text);
    }
    texts.iter().map(|text| text.iter().map(|word| format!("w{word} ")).collect()).collect()
}

#[test]
fn short_chinese_sentences_each_get_a_verdict() {
    let texts = [
        "你好吗",
        "我很好",
        "今天下雨了",
        "明天会放晴吗",
        "今天下雨了。",
        "他每天早上都去跑步",
        "他每天早上都会去跑步",
        "你好吗？",
    ];
    assert_eq!(groups(Deduplicator::new(), &texts), [0, 1, 2, 3, 2, 6, 6, 0]);
}

#[test]
fn records_without_words_match_only_their_copies() {
    assert_eq!(
        groups(Deduplicator::loose(), &["", "😀", "!!", "", "😀", "😀😀", " "]),
        [0, 1, 2, 0, 1, 5, 6]
    );
}

#[test]
fn very_short_records_match_only_with_the_same_words_in_order() {
    let texts = ["no yes no", "yes no yes", "Yes, no, yes", "1,000,000", "1,000,000,000"];
    assert_eq!(groups(Deduplicator::new(), &texts), [0, 1, 1, 3, 4]);
}

#[test]
fn a_million_equal_or_empty_records() {
    let texts = ["the same line of spam, again and again", ""].repeat(500_000);
    assert!(groups(Deduplicator::new(), &texts).iter().enumerate().all(|(i, &kept)| kept == i % 2));
}

#[test]
fn very_short_records_never_collide() {
    // Enough for some of their 32-bit features to be equal.
    let texts = Vec::from_iter(
        (0..300_000).map(|i| if i % 2 == 0 { format!("{i}") } else { format!("order no {i}") }),
    );
    assert!(Deduplicator::new().deduplicate(&texts).unwrap().iter().all(Verdict::is_kept));
}

#[test]
fn messages_that_differ_in_a_code_are_one_group() {
    let messages: [fn(u32) -> String; 3] = [
        |code| format!("Your verification code is {code}. Do not share it with anyone."),
        |code| format!("您的验证码是{code}，五分钟内有效，请勿告诉他人。"),
        |code| {
            format!(
                "Order {code} has shipped and should reach you soon; to follow it, please quote number {} when you call our friendly team",
                code % 97
            )
        },
    ];
    for message in messages {
        let texts = Vec::from_iter((100_000..108_000).map(message));
        assert!(groups(Deduplicator::new(), &texts).iter().all(|&kept| kept == 0));
    }
}

#[test]
fn pages_of_one_template_stay_apart_and_their_copies_go() {
    for (template, subject) in [(400, 20), (30, 4)] {
        let page = |i: u32| {
            words(0..template / 2)
                + &words(1000 * (i + 1)..1000 * (i + 1) + subject)
                + &words(template / 2..template)
        };
        let mut texts = Vec::from_iter((0..300).map(page));
        texts.push(page(7).replacen("w3 ", "", 1));
        assert_eq!(groups(Deduplicator::new(), &texts), Vec::from_iter((0..300).chain([7])));

        let explain =
            |corpus| Deduplicator::new().explainer(&corpus).explain(&texts[0], &texts[1]).rule;
        assert_eq!(
            [explain(Batch::from_texts(&texts)), explain(Batch::new())],
            [Rule::Template, Rule::SharedSubject]
        );
    }
}

#[test]
fn a_chain_removes_nothing_for_a_record_that_it_does_not_match() {
    let texts = [words(0..100), words(30..130), words(60..160)];
    assert_eq!(groups(Deduplicator::new(), &texts), [0, 0, 2]);
}

#[test]
fn a_long_record_is_not_lost_to_a_short_one_within_it() {
    assert_eq!(groups(Deduplicator::new(), &[words(0..50), words(0..100)]), [1, 1]);
    assert_eq!(
        groups(Deduplicator::new().keep(Keep::First), &[words(0..50), words(0..100)]),
        [0, 0]
    );
    for deduplicator in
        [Deduplicator::new(), Deduplicator::loose(), Deduplicator::with_threshold(0.1).unwrap()]
    {
        let (short, long) = (words(0..50), words(0..149));
        assert_eq!(groups(deduplicator.keep(Keep::First), &[&short, &long]), [0, 1]);
        let mut state = State::new();
        deduplicator.update(&mut state, Batch::from_texts(&[short]), |_| String::new()).unwrap();
        assert!(deduplicator.check(&state, &Batch::from_texts(&[long])).unwrap()[0].is_kept());
    }
}

#[test]
fn presets_and_thresholds() {
    let texts = [words(0..100), words(45..145), words(0..70) + &words(200..230)];
    assert_eq!(groups(Deduplicator::strict(), &texts), [0, 1, 2]);
    assert_eq!(groups(Deduplicator::new(), &texts), [0, 1, 0]);
    assert_eq!(groups(Deduplicator::loose(), &texts), [0, 0, 0]);
    for threshold in [0.0, -1.0, 1.1, f32::NAN] {
        assert!(
            Deduplicator::with_threshold(threshold)
                .unwrap_err()
                .to_string()
                .contains(&threshold.to_string())
        );
    }
}

#[test]
fn every_removal_is_confirmed_against_a_kept_record() {
    let texts = corpus(9000);
    let explainer = Deduplicator::new().explainer(&Batch::from_texts(&texts));
    let verdicts = Deduplicator::new().deduplicate(&texts).unwrap();
    assert!((2000..3200).contains(&verdicts.iter().filter(|verdict| !verdict.is_kept()).count()));
    for (text, duplicate) in
        texts.iter().zip(&verdicts).filter_map(|(text, verdict)| Some((text, verdict.duplicate()?)))
    {
        let Original::InBatch(kept) = duplicate.of else { panic!("there is no state") };
        let why = explainer.explain(text, &texts[kept]);
        assert!(
            verdicts[kept].is_kept() && why.rule.is_match() && why.features[0] <= why.features[1]
        );
        assert_eq!((why.score, why.rule), (duplicate.score, duplicate.rule));
    }
}

#[test]
fn no_two_kept_records_match() {
    let texts = corpus(300);
    let explainer = Deduplicator::new().explainer(&Batch::from_texts(&texts));
    let kept = Vec::from_iter(
        groups(Deduplicator::new(), &texts).into_iter().enumerate().filter(|(i, kept)| i == kept),
    );
    for (n, &(a, _)) in kept.iter().enumerate() {
        assert!(
            kept[..n]
                .iter()
                .all(|&(b, _)| !explainer.explain(&texts[a], &texts[b]).rule.is_match())
        );
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let texts = corpus(9000);
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Deduplicator::new().deduplicate(&texts).unwrap())
    });
    assert!(one == two && one == seven);
}

#[test]
fn a_state_carries_decisions_from_batch_to_batch() {
    let deduplicator = Deduplicator::new();
    let mut state = State::new();
    let first = Batch::from_texts(&[words(0..40), words(0..38), words(100..140), "".into()]);
    deduplicator.update(&mut state, first, |i| format!("первый {i}")).unwrap();
    assert_eq!(State::from_bytes(&state.to_bytes()).unwrap(), state);
    assert_eq!((state.len(), state.name(1), state.name(3)), (3, Some("первый 2"), None));

    // The fuller record does not displace the one that was kept before.
    let second = Batch::from_texts(&[
        words(100..150),
        words(200..240),
        words(200..240),
        words(200..239),
        "".into(),
    ]);
    let originals = |verdicts: Vec<Verdict>| {
        Vec::from_iter(verdicts.iter().map(|verdict| Some(verdict.duplicate()?.of)))
    };
    let (saved, here) = (|i| Some(Original::InState(i)), |i| Some(Original::InBatch(i)));
    assert_eq!(
        originals(deduplicator.check(&state, &second).unwrap()),
        [saved(1), None, None, None, saved(2)]
    );
    let verdicts = deduplicator.update(&mut state, second, |i| i.to_string()).unwrap();
    assert_eq!(originals(verdicts), [saved(1), None, here(1), here(1), saved(2)]);
    assert_eq!(state.len(), 4);
}

#[test]
fn a_state_remembers_what_is_common_even_from_removed_records() {
    let page = |subject: Range<u32>| words(0..60) + &words(subject);
    let mut state = State::new();
    let flood =
        Vec::from_iter((1000..1100).map(|code| page(code..code + 1)).chain([page(2000..2010)]));
    Deduplicator::new().update(&mut state, Batch::from_texts(&flood), |_| String::new()).unwrap();
    let pages = Batch::from_texts(&[page(3000..3010), page(4000..4010)]);
    assert!(!Deduplicator::new().deduplicate_batch(&pages).unwrap()[1].is_kept());
    let verdicts = Deduplicator::new().update(&mut state, pages, |_| String::new()).unwrap();
    assert!(verdicts.iter().all(Verdict::is_kept), "{verdicts:?}");
}

#[test]
fn a_record_that_was_removed_stays_removed() {
    let (deduplicator, mut state) = (Deduplicator::new(), State::new());
    let pair = [words(0..60) + &words(100..110), words(0..60) + &words(200..210)];
    let first =
        deduplicator.update(&mut state, Batch::from_texts(&pair), |_| String::new()).unwrap();
    // Now what the two share turns out to be a template.
    let pages = Vec::from_iter((1..50).map(|i| words(0..60) + &words(1000 * i..1000 * i + 10)));
    deduplicator.update(&mut state, Batch::from_texts(&pages), |_| String::new()).unwrap();

    let (before, mut state) = (state.clone(), State::from_bytes(&state.to_bytes()).unwrap());
    let again = deduplicator
        .update(&mut state, Batch::from_texts(&[&pair[1], &pair[1]]), |_| String::new())
        .unwrap();
    let (then, now) = (first[1].duplicate().unwrap(), again[1].duplicate().unwrap());
    assert_eq!((now.of, now.score, now.rule), (Original::InState(0), then.score, then.rule));
    assert!(again[0] == again[1] && state == before);
}

#[test]
fn an_explanation_shows_the_passages() {
    let why = Deduplicator::new()
        .explainer(&Batch::new())
        .explain("Rust 写的程序很快, really", "Rust 写的程序很小 really");
    let passages =
        Vec::from_iter(why.second.iter().map(|passage| (passage.text.as_str(), passage.shared)));
    assert_eq!(passages, [("rust 写的程序很", true), ("小", false), ("really", true)]);
    assert_eq!((why.features, why.shared_features, why.rule), ([15, 15], 12, Rule::FewChanges));
}
