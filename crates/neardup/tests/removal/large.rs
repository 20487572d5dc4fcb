//! A corpus that does not fit gets the verdicts of one that does.

use std::assert_matches;
use std::cell::Cell;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use neardup::{
    Batch, Budget, Deduplicator, Error, Keep, PART_SEPARATOR, Piece, Preference, Verdict,
};

use crate::search::corpus;
use crate::{edited, prose, words};

const DEFAULT: Deduplicator = Deduplicator::new();

fn least() -> Budget {
    Budget::new(Budget::LEAST_MEMORY)
}

/// Returns the verdicts, after checking that the corpus did not fit.
fn on_disk(
    deduplicator: Deduplicator,
    texts: &[String],
    preferences: Option<&[Preference]>,
) -> Vec<Verdict> {
    let stages = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&stages);
    let budget = least().on_progress(move |progress| heard.lock().unwrap().push(progress.stage));
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    let verdicts = deduplicator.deduplicate_large(&budget, |feed| {
        (0..texts.len()).step_by(1000).try_for_each(|start| {
            let positions = start..texts.len().min(start + 1000);
            let preferences = preferences.map(|all| &all[positions.clone()]);
            feed(
                preferences
                    .into_iter()
                    .fold(Piece::new(&texts[positions]), Piece::with_preferences),
            )
        })
    });
    assert!(stages.lock().unwrap().contains(&"finding copies"));
    verdicts.unwrap().iter().map(Result::unwrap).collect()
}

/// Returns texts of every sort: near-copies, copies, blanks, and some of several parts.
fn mixed(corpora: u64) -> Vec<String> {
    let mut texts = Vec::from_iter((0..corpora).flat_map(corpus).map(words));
    let len = texts.len();
    texts.extend(Vec::from_iter((0..2000).map(|n| match n % 4 {
        0 => texts[n * 7919 % len].clone(),
        1 => texts[n * 7 % 500].to_uppercase(),
        2 => format!("{}{PART_SEPARATOR}{}", texts[n % 30], texts[n * 13 % 90]),
        _ => ["", " ", "?!"][n % 3].into(),
    })));
    texts
}

#[test]
fn every_setting_gives_the_verdicts_of_a_run_in_memory() {
    let texts = mixed(3);
    let same_tokens = Deduplicator::with_threshold(1.0).unwrap();
    for deduplicator in [
        DEFAULT,
        DEFAULT.keep(Keep::Last),
        Deduplicator::loose().keep(Keep::First),
        same_tokens,
        Deduplicator::exact(),
    ] {
        assert!(on_disk(deduplicator, &texts, None) == deduplicator.deduplicate(&texts).unwrap());
    }
}

#[test]
fn preferences_choose_as_they_do_in_memory() {
    let texts = mixed(3);
    let preferences = Vec::from_iter(
        (0..texts.len()).map(|n| std::array::from_fn(|byte| (n % (byte + 2)) as u8)),
    );
    let mut batch = Batch::from_texts(&texts);
    batch.prefer_by_key(|position| preferences[position]);
    assert!(
        on_disk(DEFAULT, &texts, Some(&preferences)) == DEFAULT.deduplicate_batch(&batch).unwrap()
    );
}

#[test]
fn no_group_has_to_fit() {
    // There are more records than the budget has words for, and the flood alone is larger than it.
    let mut random = Rng::with_seed(1);
    let (page, frame) = (prose(&mut random, 90), words(prose(&mut random, 30)));
    let text = |n: u32| match n % 30 {
        0 => words(edited(&mut random, &page, 1)),
        1 => format!("{frame} {}", words(prose(&mut random, 8))),
        2..10 => "the same line again".into(),
        10..20 => format!("ORDER {}", n / 30 * 7 % 1000),
        _ => format!("order {n}"),
    };
    let texts = Vec::from_iter((0..300_000).map(text));
    assert!(on_disk(DEFAULT, &texts, None) == DEFAULT.deduplicate(&texts).unwrap());
}

#[test]
fn failures_name_their_cause_and_leave_no_file() {
    let (texts, folder) = (mixed(3), tempfile::tempdir().unwrap());
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    let run = |budget: Budget, texts: &[&str]| {
        DEFAULT.deduplicate_large(&budget, |feed| feed(Piece::new(texts)))
    };

    assert_matches!(run(Budget::new(1000), &[]), Err(Error::Budget { .. }));
    assert_matches!(
        run(least(), &[&"long ".repeat(200_000)]),
        Err(Error::Budget { needed: 8_000_000, .. })
    );
    let nowhere = least().scratch_in(folder.path().join("missing"));
    assert!(run(nowhere.clone(), &texts).unwrap_err().to_string().contains("missing"));
    assert_eq!(run(nowhere, &texts[..100]).unwrap().len(), 100);

    let readings = Cell::new(0);
    let changed = DEFAULT.deduplicate_large(&least().scratch_in(folder.path()), |feed| {
        feed(Piece::new(&texts))?;
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        feed(Piece::new(&[["first", "later"][readings.replace(1)]]))
    });
    assert_matches!(changed, Err(Error::Changed));
}
