//! `cargo xtask quality`: pairwise precision, recall and F1 on labelled sets.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neardup::{Deduplicator, Original};
use simhash::{Clusterer, Index, Linkage, Scheme, SimHasher};

/// Texts are grouped by their number of words, up to each of these.
const LENGTHS: [(&str, usize); 3] =
    [("under 40 words", 40), ("40 to 399", 400), ("400 or more", usize::MAX)];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of .jsonl files whose records have "text" and "cluster"; equal clusters are duplicates
    dir: PathBuf,
    /// A set to show, but to leave out of the mean and of the table by distance
    #[arg(long, default_value = "web-rustdoc", value_name = "SET")]
    apart: Vec<String>,
}

struct Set {
    name: String,
    texts: Vec<String>,
    clusters: Vec<String>,
}

impl Set {
    fn read(path: &Path) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Record {
            text: String,
            cluster: serde_json::Value,
        }
        let file = std::fs::read_to_string(path)?;
        let records = serde_json::Deserializer::from_str(file.trim_start_matches('\u{feff}'))
            .into_iter::<Record>();
        let (texts, clusters) = records
            .map(|record| record.map(|r| (r.text, r.cluster.to_string())))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            texts,
            clusters,
        })
    }

    fn score(&self, labels: &[usize]) -> Score {
        Score {
            correct: pairs(self.clusters.iter().zip(labels)),
            found: pairs(labels),
            truly: pairs(&self.clusters),
        }
    }
}

/// How many pairs of the labels are equal.
fn pairs<T: Hash + Eq>(labels: impl IntoIterator<Item = T>) -> u64 {
    let mut counts = HashMap::<T, u64>::new();
    labels.into_iter().for_each(|label| *counts.entry(label).or_default() += 1);
    counts.values().map(|count| count * (count - 1) / 2).sum()
}

/// Counts of pairs.
#[derive(Clone, Copy, Default)]
struct Score {
    correct: u64,
    found: u64,
    truly: u64,
}

impl Score {
    fn precision_recall_f1(self) -> [f64; 3] {
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        [
            share(self.correct, self.found),
            share(self.correct, self.truly),
            share(2 * self.correct, self.found + self.truly),
        ]
    }
}

type Labeller = Box<dyn Fn(&[String]) -> Result<Vec<usize>>>;

fn neardup(deduplicator: Deduplicator) -> Labeller {
    Box::new(move |texts| {
        let label = |(position, verdict): (usize, neardup::Verdict)| match verdict
            .duplicate()
            .map(|duplicate| duplicate.of)
        {
            Some(Original::InBatch(kept)) => kept,
            _ => position,
        };
        Ok(deduplicator.deduplicate(texts)?.into_iter().enumerate().map(label).collect())
    })
}

fn clustered(clusterer: Clusterer) -> Labeller {
    Box::new(move |texts| Ok(clusterer.cluster(texts)?.labels().to_vec()))
}

/// As people use the package: each text joins the nearest kept one within distance 3.
fn pypi_simhash(texts: &[String]) -> Result<Vec<usize>> {
    let mut kept = Index::new(Scheme::PYTHON_SIMHASH, 3);
    let fingerprints = (0..).zip(SimHasher::new(Scheme::PYTHON_SIMHASH)?.fingerprint_many(texts));
    let labels = fingerprints.map(|(id, fingerprint)| match kept.within(fingerprint, 3)?.first() {
        Some(found) => Ok(found.id as usize),
        None => Ok(kept.insert(id, fingerprint).map(|_| id as usize)?),
    });
    labels.collect()
}

fn print_header(columns: impl Iterator<Item = impl AsRef<str>>) {
    let columns = Vec::from_iter(columns.map(|column| column.as_ref().to_owned()));
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn by_method(sets: &[Set], ordinary: usize) -> Result<()> {
    let (snn, loose) = (Clusterer::new(), Clusterer::new().min_distance(88).max_rounds(1));
    let methods = [
        ("neardup", neardup(Deduplicator::new())),
        ("neardup, strict", neardup(Deduplicator::strict())),
        ("neardup, loose", neardup(Deduplicator::loose())),
        ("SNN", clustered(snn)),
        ("SNN, one round", clustered(snn.max_rounds(1))),
        ("SNN at 88, one round", clustered(loose)),
        ("components at 88", clustered(loose.linkage(Linkage::ConnectedComponents))),
        ("PyPI simhash, k = 3", Box::new(pypi_simhash)),
    ];
    println!("F1 (precision, recall) of pairs in one group\n");
    let names = |sets: &[Set]| Vec::from_iter(sets.iter().map(|set| set.name.clone()));
    print_header(
        [
            vec!["method".into()],
            names(&sets[..ordinary]),
            vec!["mean".into()],
            names(&sets[ordinary..]),
        ]
        .iter()
        .flatten(),
    );
    for (name, label) in methods {
        let scores =
            sets.iter().map(|set| Ok(set.score(&label(&set.texts)?).precision_recall_f1()));
        let mut scores = scores.collect::<Result<Vec<_>>>()?;
        let mean = [0, 1, 2].map(|i| {
            scores[..ordinary].iter().map(|score| score[i]).sum::<f64>() / ordinary.max(1) as f64
        });
        scores.insert(ordinary, mean);
        let cells = scores
            .iter()
            .map(|[precision, recall, f1]| format!(" {f1:.3} ({precision:.2}, {recall:.2}) |"));
        println!("| {name} |{}", String::from_iter(cells));
    }
    Ok(())
}

/// Scores of the pairs within `radius`, by the length of the shorter text.
fn within(sets: &[Set], scheme: Scheme, radius: u32) -> Result<[Score; LENGTHS.len()]> {
    let mut scores = [Score::default(); LENGTHS.len()];
    for set in sets {
        let class = |text: &String| {
            LENGTHS.partition_point(|length| length.1 <= simhash::words(text).len())
        };
        let classes = Vec::from_iter(set.texts.iter().map(class));
        let true_pairs_from = |least| {
            pairs(
                set.clusters
                    .iter()
                    .zip(&classes)
                    .filter(|pair| *pair.1 >= least)
                    .map(|pair| pair.0),
            )
        };
        for (class, score) in scores.iter_mut().enumerate() {
            score.truly += true_pairs_from(class) - true_pairs_from(class + 1);
        }
        let mut index = Index::new(scheme, radius);
        index.insert_many((0..).zip(SimHasher::new(scheme)?.fingerprint_many(&set.texts)))?;
        index.for_each_pair(radius, |pair| {
            let [a, b] = pair.ids.map(|id| id as usize);
            let score = &mut scores[classes[a].min(classes[b])];
            score.found += 1;
            score.correct += u64::from(set.clusters[a] == set.clusters[b]);
            ControlFlow::Continue(())
        });
    }
    Ok(scores)
}

fn by_distance(sets: &[Set]) -> Result<()> {
    println!(
        "\nPrecision, recall of pairs within a distance under the default scheme, by the shorter text\n"
    );
    print_header(["bits", "distance"].into_iter().chain(LENGTHS.map(|length| length.0)));
    for (bits, radii) in [(64, [3, 6, 10, 14]), (128, [12, 20, 28, 36]), (256, [32, 48, 64, 76])] {
        for radius in radii {
            let scores = within(sets, Scheme::DEFAULT.with_bits(bits)?, radius)?
                .map(Score::precision_recall_f1);
            let cells =
                scores.map(|[precision, recall, _]| format!(" {precision:.2}, {recall:.2} |"));
            println!("| {bits} | {radius} |{}", cells.concat());
        }
    }
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let mut sets = Vec::new();
    for entry in options.dir.read_dir().with_context(|| options.dir.display().to_string())? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            sets.push(Set::read(&path).with_context(|| path.display().to_string())?);
        }
    }
    ensure!(!sets.is_empty(), "{} has no .jsonl file", options.dir.display());
    sets.sort_by_key(|set| (options.apart.contains(&set.name), set.name.clone()));
    let ordinary = sets.partition_point(|set| !options.apart.contains(&set.name));
    by_method(&sets, ordinary)?;
    by_distance(&sets[..ordinary])
}

#[test]
fn scores_count_pairs() {
    let set = Set {
        name: String::new(),
        texts: Vec::new(),
        clusters: ["a", "a", "a", "b"].map(String::from).into(),
    };
    assert_eq!(set.score(&[0, 0, 2, 2]).precision_recall_f1(), [0.5, 1.0 / 3.0, 0.4]);
}
