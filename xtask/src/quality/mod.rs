//! `cargo xtask quality`: what deduplication loses and finds on labelled sets.

mod distances;
mod set;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use neardup::{Deduplicator, Original};
use simhash::{Clusterer, Index, Linkage, Scheme, SimHasher};

use set::Set;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of .jsonl files whose records have "text" and "cluster"; equal clusters are duplicates
    dir: PathBuf,
    /// A set with few hard negatives, on which to score clustering and fingerprints too
    #[arg(long, value_name = "SET")]
    #[arg(default_values = ["en-dblp-acm", "ja-works", "web-pages", "zh-poems", "zh-sentences"])]
    ordinary: Vec<String>,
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

/// Groups texts as people do with the package: each joins the nearest kept one within distance 3.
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

fn by_preset(sets: &[Set]) -> Result<()> {
    let presets = [
        ("exact", Deduplicator::exact()),
        ("threshold 1", Deduplicator::with_threshold(1.0)?),
        ("strict", Deduplicator::strict()),
        ("default", Deduplicator::new()),
        ("loose", Deduplicator::loose()),
    ];
    println!("Per cent of the clusters that are lost, and of the surplus records that are found\n");
    print_header(["set"].into_iter().chain(presets.map(|preset| preset.0)));
    for set in sets {
        let mut row = format!("| {} |", set.name);
        for (_, deduplicator) in presets {
            let (lost, found) = set.lost_and_found(&neardup(deduplicator)(&set.texts)?);
            let found = found.map_or(String::new(), |found| format!(", {:.0}", 100.0 * found));
            row += &format!(" {:.2}{found} |", 100.0 * lost);
        }
        println!("{row}");
    }
    Ok(())
}

fn by_method(sets: &[Set]) -> Result<()> {
    let (snn, wide) = (Clusterer::new(), Clusterer::new().min_distance(88).max_rounds(1));
    let methods = [
        ("neardup, loose", neardup(Deduplicator::loose())),
        ("SNN", clustered(snn)),
        ("SNN, one round", clustered(snn.max_rounds(1))),
        ("SNN at 88, one round", clustered(wide)),
        ("components at 88", clustered(wide.linkage(Linkage::ConnectedComponents))),
        ("PyPI simhash, k = 3", Box::new(pypi_simhash)),
    ];
    println!("\nF1 (precision, recall) of pairs in one group\n");
    print_header(
        ["method"].into_iter().chain(sets.iter().map(|set| set.name.as_str())).chain(["mean"]),
    );
    for (name, label) in methods {
        let scores =
            sets.iter().map(|set| Ok(set.score(&label(&set.texts)?).precision_recall_f1()));
        let mut scores = scores.collect::<Result<Vec<_>>>()?;
        scores.push(
            [0, 1, 2].map(|i| scores.iter().map(|score| score[i]).sum::<f64>() / sets.len() as f64),
        );
        let cells = scores
            .iter()
            .map(|[precision, recall, f1]| format!(" {f1:.3} ({precision:.2}, {recall:.2}) |"));
        println!("| {name} |{}", String::from_iter(cells));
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
    sets.sort_by_key(|set| set.name.clone());
    by_preset(&sets)?;
    sets.retain(|set| options.ordinary.contains(&set.name));
    if !sets.is_empty() {
        by_method(&sets)?;
        distances::by_distance(&sets)?;
    }
    Ok(())
}
