//! neardup on a million records of real text with planted edits, on two threads.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use fastrand::Rng;
use gaoya::minhash::{MinHashIndex, MinHasher, MinHasher32};
use gaoya::text::whitespace_split;
use neardup::{Deduplicator, Verdict};
use rayon::prelude::*;
use seen_text::Tokens;

use crate::command::{SEEN, measure, write_lines};
use crate::larger::Corpora;
use crate::report::{Table, VERSUS, figure, least, seconds};
use crate::tools;

pub const RECORDS: usize = 1_000_000;
const SAMPLE: usize = 10_000;

/// Real paragraphs, of which three in ten are an earlier one with up to a fifth of its words edited.
pub fn records(len: usize) -> Result<Vec<String>> {
    let corpus = tools::corpus("paragraphs")?;
    let mut random = Rng::with_seed(1);
    let mut real = Vec::from_iter(corpus.lines());
    random.shuffle(&mut real);
    let mut records = Vec::from_iter(real.iter().take(len * 7 / 10).map(|&text| text.to_owned()));
    while records.len() < len {
        let (original, share) = (&records[random.usize(..records.len())], 0.2 * random.f64());
        let edited = original.split(' ').filter_map(|word| match random.f64() / share {
            ..0.3 => None,
            0.3..1.0 => real[random.usize(..real.len())].split(' ').nth(2),
            _ => Some(word),
        });
        records.push(Vec::from_iter(edited).join(" "));
    }
    random.shuffle(&mut records);
    Ok(records)
}

/// Returns a text's number of tokens, and its distinct tokens and pairs of tokens.
fn features(text: &str) -> (usize, HashSet<(u64, u64)>) {
    let tokens = Tokens::new(text);
    let pairs = tokens.windows(2).map(|pair| (pair[0].to_bits(), pair[1].to_bits()));
    (tokens.len(), tokens.iter().map(|token| (token.to_bits(), 0)).chain(pairs).collect())
}

/// Returns the records of a sample that match a kept record of a better rank, each with one such.
fn exhaustive(texts: &[String], verdicts: &[Verdict]) -> Vec<(usize, usize)> {
    let sample = Vec::from_iter(texts[..SAMPLE].iter().map(|text| features(text)));
    let mut holders: HashMap<_, Vec<usize>, foldhash::fast::RandomState> = HashMap::default();
    for (i, (_, features)) in sample.iter().enumerate() {
        features.iter().for_each(|&feature| holders.entry(feature).or_default().push(i));
    }

    let kept = (0..texts.len()).into_par_iter().filter(|&other| verdicts[other].is_kept());
    let found = kept.flat_map_iter(|other| {
        let (tokens, features) = features(&texts[other]);
        let mut shared = vec![0u32; SAMPLE];
        features
            .iter()
            .filter_map(|feature| holders.get(feature))
            .flatten()
            .for_each(|&i| shared[i] += 1);
        let outranks = |i: usize| (tokens, i) > (sample[i].0, other);
        // This only saves time: the rule itself needs a score of 0.6.
        let near = |i: usize| {
            f64::from(shared[i]).powi(2) >= 0.3 * (features.len() * sample[i].1.len()) as f64
        };
        let matches =
            |i: usize| Deduplicator::new().explain(&texts[other], &texts[i]).rule.is_match();
        Vec::from_iter(
            (0..SAMPLE)
                .filter(|&i| shared[i] > 0 && near(i) && outranks(i) && matches(i))
                .map(|i| (i, other)),
        )
    });
    let pairs: HashMap<usize, usize> = found.collect();
    pairs.into_iter().collect()
}

/// The records that have a match. Words alone are its quickest features, and need the fewest bands.
fn gaoya(texts: &[String], bands: usize, rows: usize) -> HashSet<usize> {
    let hasher = MinHasher32::new(bands * rows);
    let signatures: Vec<_> = texts
        .par_iter()
        .map(|text| hasher.create_signature(whitespace_split(&text.to_lowercase())))
        .collect();
    let mut index = MinHashIndex::new(bands, rows, 0.4);
    // Listing only the kept records is several times quicker than its parallel insert and query.
    let mut matched = HashSet::new();
    for (position, signature) in signatures.into_iter().enumerate() {
        match index.query_one(&signature) {
            Some((&kept, _)) => matched.extend([position, kept]),
            None => index.insert(position, signature),
        }
    }
    matched
}

fn against_rivals(texts: &[String]) -> Result<()> {
    let verdicts = Deduplicator::new().deduplicate(texts)?;
    let ours = least(|| seconds(|| Deduplicator::new().deduplicate(texts)).0);
    let truth = exhaustive(texts, &verdicts);
    let megabytes = texts.iter().map(String::len).sum::<usize>() / 1_000_000;
    let title = format!(
        "Deduplication, a million records ({megabytes} MB); recall of the {} matches in a sample of {SAMPLE}",
        truth.len()
    );
    let table =
        Table::new(&title, &["method", "seconds", "recall", "records in a match", "ratio (goal)"]);
    let row = |name: String,
               seconds: f64,
               matched: &HashSet<usize>,
               found: &dyn Fn(usize, usize) -> bool,
               goal| {
        let recall =
            truth.iter().filter(|pair| found(pair.0, pair.1)).count() as f64 / truth.len() as f64;
        let ratio = table.ratio(&name, seconds / ours, goal);
        table.row(&[
            name,
            figure(seconds),
            format!("{recall:.3}"),
            matched.len().to_string(),
            ratio,
        ]);
    };
    let pairs =
        verdicts.iter().enumerate().filter_map(|(i, verdict)| match verdict.duplicate()?.of {
            neardup::Original::InBatch(kept) => Some([i, kept]),
            neardup::Original::InState(_) => None,
        });
    row(
        "neardup".into(),
        ours,
        &pairs.flatten().collect(),
        &|record, _| !verdicts[record].is_kept(),
        None,
    );

    // A rival counts as finding a match if it flags either record, for whatever reason.
    let path = tools::scratch("records.txt")?;
    std::fs::write(&path, texts.join("\n") + "\n")?;
    for (bands, rows) in [(6, 4), (8, 4)] {
        let (time, flagged) = seconds(|| gaoya(texts, bands, rows));
        let either = |flagged: &HashSet<usize>, a, b| flagged.contains(&a) || flagged.contains(&b);
        row(
            format!("gaoya, {bands} × {rows}"),
            time,
            &flagged,
            &|a, b| either(&flagged, a, b),
            Some(2.0),
        );
        let figures = tools::python(&["rensa", &path, &bands.to_string(), &rows.to_string()])?;
        let flagged = figures[2..].iter().map(|&position| position as usize).collect();
        let name = format!("rensa, {bands} × {rows} ({} s of it tokenising)", figure(figures[0]));
        row(name, figures[0] + figures[1], &flagged, &|a, b| either(&flagged, a, b), Some(2.0));
    }
    Ok(())
}

/// Compares the command with rensa in a loop, each reading the file, in processor time.
fn long_records() -> Result<()> {
    let corpora = Corpora::new()?;
    let path = write_lines("long", (0..40_000).map(|index| corpora.long(index)))?;
    let ours = measure(&format!("{SEEN} dedup --quiet {path}"), &path, 3)?.processor_seconds;
    let theirs = tools::python(&["rensa_long", &path])?;
    let megabytes = std::fs::metadata(&path)?.len() / 1_000_000;
    let title =
        format!("Deduplication, 40,000 long records ({megabytes} MB): seconds of processor time");
    let rival = format!("rensa, flags {}", theirs[1]);
    Table::new(&title, VERSUS).versus("`seen dedup`", ours, &rival, theirs[0], Some(3.0));
    Ok(())
}

pub fn template(real: &[String]) -> String {
    real.iter().filter(|text| text.is_ascii()).take(3).cloned().collect::<Vec<_>>().join(" ")
}

/// Returns a template with the start of a text behind it.
pub fn framed(template: &str, text: &str) -> String {
    format!("{template} {}", &text[..text.floor_char_boundary(60)])
}

/// Returns a page with a made-up word added somewhere.
pub fn edited_page(page: &[&str], random: &mut Rng) -> String {
    let word = String::from_iter((0..7).map(|_| random.lowercase()));
    let (before, after) = page.split_at(random.usize(..page.len()));
    [before, &[&word], after].concat().join(" ")
}

/// Prints how long `measure` says that a tenth and all of a million records take, for several kinds.
pub fn growth(
    title: &str,
    limit: u32,
    real: &[String],
    measure: impl Fn(&[String]) -> f64,
) -> Result<()> {
    let table = Table::new(
        title,
        &["records", "100,000", "a million", &format!("factor (at most {limit})")],
    );
    let template = template(real);
    let page = Vec::from_iter(template.split(' ').cycle().take(100));
    type Maker<'a> = &'a dyn Fn(usize) -> Result<Vec<String>>;
    let kinds: [(&str, Maker<'_>); 6] = [
        ("real text", &records),
        ("titles from 480 words", &|len| {
            let mut random = Rng::with_seed(1);
            let mut title =
                |_| ('a'..='l').map(|slot| format!("{slot}{} ", random.u8(..40))).collect();
            Ok((0..len).map(&mut title).collect())
        }),
        ("a flood of one page, edited", &|len| {
            let mut random = Rng::with_seed(1);
            Ok((0..len).map(|_| edited_page(&page, &mut random)).collect())
        }),
        ("one template", &|len| {
            Ok(real[..len].iter().map(|text| framed(&template, text)).collect())
        }),
        ("a flood with codes", &|len| {
            Ok((0..len)
                .map(|code| {
                    format!("Your code is {code}. It expires in ten minutes; do not share it.")
                })
                .collect())
        }),
        ("equal", &|len| Ok(vec![template.clone(); len])),
    ];
    for (name, make) in kinds {
        let time = |len| make(len).map(|texts| measure(&texts));
        let (small, large) = (time(RECORDS / 10)?, time(RECORDS)?);
        table.row(&[name.into(), figure(small), figure(large), figure(large / small)]);
    }
    Ok(())
}

pub fn run() -> Result<()> {
    let texts = records(RECORDS)?;
    against_rivals(&texts)?;
    long_records()?;
    growth("Ten times the records: seconds", 13, &texts, |texts| {
        least(|| seconds(|| Deduplicator::new().deduplicate(texts)).0)
    })
}
