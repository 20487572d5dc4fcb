//! What one batch leaves for the next.

use fastrand::Rng;
use neardup::{Batch, Deduplicator, Keep, Original, State, Verdict};

use crate::{edited, prose, words};

const DEFAULT: Deduplicator = Deduplicator::new();

/// The lines that version 0.6.0 was given, and the state that it saved. It removed the fourth.
pub const OLD_TEXTS: &str = include_str!("../data/kept-by-version-1.txt");
pub const OLD_STATE: &[u8] = include_bytes!("../data/version-1.seen");

fn originals(verdicts: Vec<Verdict>) -> Vec<Option<Original>> {
    verdicts.iter().map(|verdict| Some(verdict.duplicate()?.of)).collect()
}

fn add(
    deduplicator: Deduplicator,
    state: &mut State,
    texts: &[impl AsRef<str>],
) -> Vec<Option<Original>> {
    let first = state.len();
    let name = |position| format!("запись {}", first + position);
    originals(deduplicator.update(state, Batch::from_texts(texts), name).unwrap())
}

/// Returns the name of the record that a text matches.
fn match_in<'a>(deduplicator: Deduplicator, state: &'a State, text: &str) -> Option<&'a str> {
    match originals(deduplicator.check(state, &Batch::from_texts(&[text])).unwrap())[0]? {
        Original::InState(position) => state.name(position),
        other => panic!("{other:?} in a batch of one"),
    }
}

#[test]
fn a_state_carries_kept_records_from_batch_to_batch() {
    let mut state = State::new();
    add(DEFAULT, &mut state, &[words(0..40), words(0..38), words(100..140), "".into()]);
    assert_eq!(State::from_bytes(&state.to_bytes()).unwrap(), state);
    assert_eq!((state.len(), state.name(1), state.name(3)), (3, Some("запись 2"), None));

    // A fuller record does not displace one that was kept before, and stays if it adds much.
    let second = [
        words(100..145),
        words(200..240),
        words(200..240),
        words(200..239),
        "".into(),
        words(0..70),
    ];
    let (saved, here) = (|n| Some(Original::InState(n)), |n| Some(Original::InBatch(n)));
    let checked = originals(DEFAULT.check(&state, &Batch::from_texts(&second)).unwrap());
    assert_eq!(checked, [saved(1), None, None, None, None, None]);
    assert_eq!(add(DEFAULT, &mut state, &second), [saved(1), None, here(1), here(1), None, None]);
    assert_eq!(state.len(), 6);
}

#[test]
fn records_that_come_one_by_one_are_judged_as_in_one_batch() {
    let mut random = Rng::with_seed(1);
    let (frame, mut texts) = (prose(&mut random, 80), Vec::new());
    for _ in 0..40 {
        let page = [frame.clone(), prose(&mut random, 20)].concat();
        texts.extend(
            [edited(&mut random, &page, 2), edited(&mut random, &frame, 1), page].map(words),
        );
    }
    let (deduplicator, mut state) = (DEFAULT.keep(Keep::First), State::new());
    let one_by_one = Vec::from_iter(
        texts.iter().map(|text| add(deduplicator, &mut state, &[text])[0].is_none()),
    );
    assert!(deduplicator.deduplicate(&texts).unwrap().iter().map(Verdict::is_kept).eq(one_by_one));
    assert!((30..60).contains(&state.len()));
}

#[test]
fn no_verdict_outlives_a_change_of_settings() {
    let [five, fifty] =
        [5, 50].map(|dose| format!("The patient should take {dose} mg twice a day."));
    let mut state = State::new();
    assert!(add(Deduplicator::loose(), &mut state, &[&five, &fifty])[1].is_some());
    assert_eq!(match_in(Deduplicator::loose(), &state, &fifty), Some("запись 0"));
    assert_eq!(match_in(DEFAULT, &state, &fifty), None);
    assert_eq!(match_in(DEFAULT, &state, &five.to_uppercase()), Some("запись 0"));
    assert_eq!(match_in(Deduplicator::exact(), &state, &five.to_uppercase()), None);
    assert_eq!(match_in(Deduplicator::exact(), &state, &five), Some("запись 0"));
}

#[test]
fn a_state_of_version_1_keeps_its_names_and_catches_its_copies() {
    let mut state = State::from_bytes(OLD_STATE).unwrap();
    assert_eq!(state.len(), OLD_TEXTS.lines().count() - 1);
    add(DEFAULT, &mut state, &["A record that came later."]);
    let state = State::from_bytes(&state.to_bytes()).unwrap();

    assert_eq!(match_in(DEFAULT, &state, "a record that came later"), Some("запись 9"));
    for (line, text) in (1..).zip(OLD_TEXTS.lines()) {
        // The dose of 50 mg was removed wrongly, and the last line is blank.
        let name = (line != 4 && !text.is_empty()).then(|| format!("kept-by-version-1.txt:{line}"));
        for deduplicator in [DEFAULT, Deduplicator::with_threshold(1.0).unwrap()] {
            assert_eq!(match_in(deduplicator, &state, text), name.as_deref(), "{text}");
        }
    }
}

#[test]
fn a_state_of_version_1_catches_near_copies_and_leans_to_keep() {
    let (state, lines) = (State::from_bytes(OLD_STATE).unwrap(), Vec::from_iter(OLD_TEXTS.lines()));
    for (line, old, new, matches) in [
        (1, "pier.", "pier, weather permitting.", true),
        (1, "The night", "RT @harbour: The night", true),
        (1, "nine", "ten", false),
        (1, " north pier.", " south", false),
        (2, "市图书馆", "【转发】市图书馆", true),
        (2, "欢迎", "欢迎啊", true),
        (2, "十点", "九点", false),
        (5, "not ", "", false),
        // Features cannot tell a slip from another word.
        (5, "coming", "comming", false),
        (6, "reminds", "tells", true),
        (6, "lost property", "property", true),
        (6, " in the square.", "", true),
        (6, "must stay", "must not stay", false),
        (6, "Leeds to York", "York to Leeds", false),
        (
            6,
            "Tickets can be changed at the front desk",
            "Every cabin sleeps four adults plus one baby",
            false,
        ),
        (7, "ประเทศไทย", "ประเทศไทย (วิกิ)", true),
        (8, "1 1 2 0 0 2", "1 2 0 0 2 1 1", false),
    ] {
        let text = lines[line - 1].replacen(old, new, 1);
        assert_ne!(text, lines[line - 1]);
        let name = matches.then(|| format!("kept-by-version-1.txt:{line}"));
        assert_eq!(match_in(DEFAULT, &state, &text), name.as_deref(), "{text}");
    }
    assert_eq!(match_in(Deduplicator::loose(), &state, lines[3]), Some("kept-by-version-1.txt:3"));
    assert_eq!(match_in(Deduplicator::exact(), &state, &lines[0].to_uppercase()), None);
}

#[test]
fn a_record_is_never_a_duplicate_of_itself() {
    let update = |state: &mut State, deduplicator: Deduplicator, records: &[(&str, String)]| {
        let texts = Batch::from_texts(&Vec::from_iter(records.iter().map(|record| &record.1)));
        originals(deduplicator.update(state, texts, |position| records[position].0.into()).unwrap())
    };
    let batch = [
        ("a", words(0..38)),
        ("b", words(0..40)),
        ("b", words(0..40)),
        ("c", words(100..139)),
        ("d", "".into()),
    ];
    for keep in [Keep::Fullest, Keep::First, Keep::Last] {
        let (mut state, deduplicator) = (State::new(), DEFAULT.keep(keep));
        update(&mut state, deduplicator, &[("earlier", words(100..140))]);
        let first = update(&mut state, deduplicator, &batch);
        update(&mut state, deduplicator, &[("later", words(200..240))]);
        let before = state.clone();
        assert_eq!(update(&mut state, deduplicator, &batch), first);
        assert_eq!(state, before);
    }

    // In another batch it stays too, even beside a fuller record, and its copies go.
    let mut state = State::new();
    update(&mut state, DEFAULT, &[("a", words(0..38))]);
    let others =
        [("b", words(0..40)), ("a", words(0..38)), ("a", words(0..38)), ("a", words(300..340))];
    let saved = Some(Original::InState(0));
    assert_eq!(update(&mut state, DEFAULT, &others), [saved, None, saved, None]);
    assert_eq!(state.len(), 2);
}
