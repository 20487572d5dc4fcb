//! Records of several parts, and choosing the record that stays.

use fastrand::Rng;
use neardup::{Batch, Deduplicator, Keep, PART_SEPARATOR, Rule};

use crate::{edited, groups, prose, words};

const DEFAULT: Deduplicator = Deduplicator::new();

fn joined(parts: &[&str]) -> String {
    parts.join(&PART_SEPARATOR.to_string())
}

#[test]
fn each_part_must_match_and_the_explanation_agrees() {
    let (long, longer) = (words(0..200), words(0..202));
    for (first, second, rule) in [
        (&[&long, "dogs"][..], &[&long, "DOGS!"][..], Rule::Copy),
        (&[&longer, ""], &[&long, " "], Rule::FewChanges),
        (&[&long, "dogs"], &[&long, "cats"], Rule::LowScore),
        (&[&long, "dogs"], &[&long, ""], Rule::Blank),
        (&[&long, "dogs"], &[&long, "dogs", "dogs"], Rule::PartCount),
        (&["a b", "c"], &["a", "b c"], Rule::LowScore),
        (&["", " "], &["", " "], Rule::Blank),
    ] {
        let texts = [joined(first), joined(second)];
        assert_eq!(DEFAULT.explain(&texts[0], &texts[1]).rule, rule, "{texts:?}");
        assert_eq!(groups(DEFAULT, &texts), [0, usize::from(!rule.is_match())], "{texts:?}");
    }
}

#[test]
fn a_long_shared_part_hides_no_near_copies() {
    let mut random = Rng::with_seed(1);
    let prompt = words(prose(&mut random, 1000));
    let mut chats = Vec::new();
    for _ in 0..1000 {
        let question = prose(&mut random, 100);
        let copy = edited(&mut random, &question, 2);
        chats.extend([question, copy].map(|question| joined(&[&prompt, &words(question)])));
    }
    for (pair, kept) in chats.chunks(2).zip(groups(DEFAULT, &chats).chunks(2)) {
        assert_eq!(kept[0] == kept[1], DEFAULT.explain(&pair[0], &pair[1]).rule.is_match());
    }
}

#[test]
fn the_last_or_the_preferred_record_stays() {
    let texts = [words(0..42), words(0..40), words(100..140), words(0..40)];
    assert_eq!(groups(DEFAULT.keep(Keep::Last), &texts), [3, 3, 2, 3]);

    let mut batch = Batch::from_texts(&texts[..3]);
    batch.prefer_by_key(|position| position != 1);
    batch.push(&texts[3]);
    let verdicts = DEFAULT.deduplicate_batch(&batch).unwrap();
    assert_eq!(
        Vec::from_iter(verdicts.iter().map(|verdict| verdict.is_kept())),
        [false, true, true, false]
    );
}
