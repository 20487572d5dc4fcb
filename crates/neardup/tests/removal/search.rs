//! The search finds what the rule would match, in any company.

use std::cmp::Reverse;
use std::collections::HashMap;

use fastrand::Rng;
use neardup::{Deduplicator, Keep, Original, Verdict};

use crate::{below, count_kept, edited, groups, prose, word, words};

const DEFAULT: Deduplicator = Deduplicator::new();

fn framed(frame: &[u32], passage: &[u32]) -> Vec<u32> {
    let (head, foot) = frame.split_at(frame.len() / 2);
    [head, passage, foot].concat()
}

/// Returns some 2,500 texts: unrelated ones, their edits, floods, templates and chains.
pub fn corpus(seed: u64) -> Vec<Vec<u32>> {
    let mut random = Rng::with_seed(seed);
    let random = &mut random;
    let mut texts = Vec::from_iter((1..1200).map(|count| prose(random, 1 + count % 90)));
    for _ in 0..2 {
        let [page, frame, mut revision] = [150, 60, 120].map(|len| prose(random, len));
        for _ in 0..120 {
            texts.push(edited(random, &page, 3));
            texts.push(framed(&frame, &prose(random, 12)));
            revision = edited(random, &revision, 2);
            texts.push(revision.clone());
        }
    }
    for _ in 0..600 {
        let (original, edits) = (below(random, texts.len()), below(random, 4));
        let copy = edited(random, &texts[original], edits);
        texts.push(copy[below(random, copy.len() / 10 + 1)..].to_vec());
    }
    (1..texts.len()).for_each(|last| texts.swap(last, below(random, last + 1)));
    texts
}

/// Takes the records in order, and compares each with every one that was kept before it.
fn kept_by_all_pairs(
    deduplicator: Deduplicator,
    keep: Keep,
    numbers: &[Vec<u32>],
    texts: &[String],
) -> Vec<usize> {
    let mut order = Vec::from_iter(0..texts.len());
    if keep == Keep::Fullest {
        order.sort_by_key(|&position| Reverse(numbers[position].len()));
    }
    let (mut kept, mut holders) = (Vec::new(), HashMap::<u32, Vec<usize>>::new());
    for position in order {
        // This only saves time: no texts match in which two thirds of the shorter's words are its own.
        let mut shared = vec![0; texts.len()];
        numbers[position]
            .iter()
            .filter_map(|word| holders.get(word))
            .flatten()
            .for_each(|&other| shared[other] += 1);
        let matches = |&other: &usize| {
            3 * shared[other] >= numbers[position].len().min(numbers[other].len())
                && deduplicator.explain(&texts[other], &texts[position]).rule.is_match()
        };
        if !kept.iter().any(matches) {
            kept.push(position);
            for &word in &numbers[position] {
                let holders = holders.entry(word).or_default();
                holders.extend((holders.last() != Some(&position)).then_some(position));
            }
        }
    }
    kept.sort_unstable();
    kept
}

/// Returns a setting and a corpus, both of which vary with the seed.
fn case(seed: u64) -> (Deduplicator, Keep, Vec<Vec<u32>>) {
    let settings =
        [(DEFAULT, Keep::Fullest), (DEFAULT, Keep::First), (Deduplicator::strict(), Keep::Fullest)];
    let (deduplicator, keep) = settings[seed as usize % settings.len()];
    (deduplicator.keep(keep), keep, corpus(seed))
}

/// A record is compared with few others, so a match can be missed. Of the first hundred corpora,
/// these are the ones in which that happens.
#[test]
fn the_search_misses_at_most_one_match_in_its_worst_corpora() {
    for (deduplicator, keep, numbers) in [46, 63].map(case) {
        let texts = Vec::from_iter(numbers.iter().cloned().map(words));
        let all_pairs = kept_by_all_pairs(deduplicator, keep, &numbers, &texts).len();
        assert!(count_kept(deduplicator, &texts).abs_diff(all_pairs) <= 1);
    }
}

#[test]
fn the_search_keeps_what_a_comparison_of_all_pairs_keeps() {
    for (deduplicator, keep, numbers) in (1..=6).map(case) {
        let texts = Vec::from_iter(numbers.iter().cloned().map(words));
        let verdicts = deduplicator.deduplicate(&texts).unwrap();
        let kept =
            Vec::from_iter((0..texts.len()).filter(|&position| verdicts[position].is_kept()));
        assert_eq!(kept, kept_by_all_pairs(deduplicator, keep, &numbers, &texts));
        assert!((1200..1800).contains(&kept.len()), "{}", kept.len());

        for (text, duplicate) in texts
            .iter()
            .zip(&verdicts)
            .filter_map(|(text, verdict)| Some((text, verdict.duplicate()?)))
        {
            let Original::InBatch(original) = duplicate.of else { panic!("there is no state") };
            let why = deduplicator.explain(&texts[original], text);
            assert!(verdicts[original].is_kept() && why.rule.is_match());
            assert_eq!((why.score, why.rule), (duplicate.score, duplicate.rule));
        }
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let texts = Vec::from_iter((1..5).flat_map(corpus).map(words));
    for deduplicator in [DEFAULT, Deduplicator::loose()] {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| deduplicator.deduplicate(&texts).unwrap())
        });
        assert!(one == two && one == seven);
    }
}

#[test]
fn a_second_pass_removes_nothing() {
    let texts = Vec::from_iter(corpus(4).into_iter().map(words));
    let verdicts = DEFAULT.deduplicate(&texts).unwrap();
    let survivors = Vec::from_iter(
        texts.iter().zip(verdicts).filter(|pair| pair.1.is_kept()).map(|pair| pair.0),
    );
    assert_eq!(count_kept(DEFAULT, &survivors), survivors.len());
}

#[test]
fn a_flood_of_edited_copies_is_one_group() {
    let mut random = Rng::with_seed(1);
    let page = prose(&mut random, 300);
    for copies in [2, 23, 2000] {
        let flood = Vec::from_iter((0..copies).map(|_| words(edited(&mut random, &page, 3))));
        assert!(count_kept(DEFAULT, &flood) <= 1 + copies / 200, "{copies}");
    }
    let page = words(page);
    let stamped = (0..500)
        .map(|_| format!("{page} Viewed {} times. Ticket {}.", random.u16(..), random.u32(..)));
    assert_eq!(count_kept(DEFAULT, &Vec::from_iter(stamped)), 1);
}

#[test]
fn pages_of_one_template_stay_and_their_copies_go() {
    let mut random = Rng::with_seed(1);
    let frame = prose(&mut random, 300);
    for pages in [2, 40, 2000] {
        let mut texts = Vec::from_iter((0..pages).map(|_| framed(&frame, &prose(&mut random, 40))));
        texts.push(edited(&mut random, &texts[1], 3));
        let texts = Vec::from_iter(texts.into_iter().map(words));
        for deduplicator in [DEFAULT, Deduplicator::loose()] {
            assert_eq!(groups(deduplicator, &texts), Vec::from_iter((0..pages).chain([1])));
        }
    }
}

#[test]
fn messages_that_differ_in_a_code_are_one_group_only_if_loose() {
    let messages: [fn(u32) -> String; 2] = [
        |code| format!("Your verification code is {code}. Do not share it with anyone."),
        |code| format!("您的验证码是{code}，五分钟内有效，请勿告诉他人。"),
    ];
    for message in messages {
        let codes = Vec::from_iter((100_000..104_000).map(message));
        assert_eq!(count_kept(DEFAULT, &codes), codes.len());
        assert_eq!(count_kept(Deduplicator::loose(), &codes), 1);

        let longer =
            (0..12).map(|n| format!("{} {}", codes[n as usize], words(10 * n..10 * n + 10)));
        assert!(
            count_kept(Deduplicator::loose(), &Vec::from_iter(longer.chain(codes.iter().cloned())))
                <= 13
        );
    }
}

#[test]
fn a_chain_removes_nothing_for_a_record_that_it_does_not_match() {
    let texts = [words(0..100), words(20..120), words(40..140)];
    assert_eq!(groups(DEFAULT, &texts), [0, 0, 2]);
}

/// Returns the share of the first `copies` texts whose copy is found among them all.
fn recall(mut texts: Vec<String>, copies: usize, copy: impl Fn(&str) -> String) -> f64 {
    let originals = texts.len();
    texts.extend(Vec::from_iter(texts[..copies].iter().map(|text| copy(text))));
    let groups = groups(DEFAULT, &texts);
    (0..copies).filter(|&n| groups[n] == groups[originals + n]).count() as f64 / copies as f64
}

#[test]
fn a_small_vocabulary_starves_nothing() {
    let mut random = Rng::with_seed(1);
    let titles = (0..100_000).map(|_| words((0..12).map(|slot| 40 * slot + random.u32(..40))));
    assert!(recall(titles.collect(), 10_000, |title| format!("{title} new")) >= 0.98);

    let grids =
        (0..5000).map(|_| String::from_iter((0..200).map(|_| format!("{} ", random.u8(..3)))));
    assert!(recall(grids.collect(), 500, |grid| format!("Grid: {grid}")) >= 0.98);
}

#[test]
fn the_same_tokens_meet_among_any_number_of_siblings() {
    let frame = words(0..200);
    let siblings = Vec::from_iter(
        (0..3000).map(|n| format!("{frame} {n} {}", word(7).repeat(2)) + " " + &frame),
    );
    assert_eq!(recall(siblings, 300, str::to_uppercase), 1.0);
}

#[test]
fn a_million_equal_or_empty_records() {
    let texts = ["the same line of spam, again and again", ""].repeat(500_000);
    let expected = |position| if position % 2 == 0 { 0 } else { position };
    assert!(groups(DEFAULT, &texts).into_iter().eq((0..texts.len()).map(expected)));
}

#[test]
fn very_short_records_never_collide() {
    let texts =
        Vec::from_iter((0..150_000).flat_map(|n| [format!("{n}"), format!("order no {n}")]));
    assert!(DEFAULT.deduplicate(&texts).unwrap().iter().all(Verdict::is_kept));
}
