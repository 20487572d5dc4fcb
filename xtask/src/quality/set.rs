//! A labelled set, and the measures of a grouping of it.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use anyhow::Result;

pub struct Set {
    pub name: String,
    pub texts: Vec<String>,
    pub clusters: Vec<String>,
}

impl Set {
    pub fn read(path: &Path) -> Result<Self> {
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

    /// Returns the share of the clusters that lose every record and, if there are surplus records,
    /// the share of those that go. `kept` has, for each record, the one that is kept for it.
    pub fn lost_and_found(&self, kept: &[usize]) -> (f64, Option<f64>) {
        let clusters = HashSet::<&String>::from_iter(&self.clusters).len();
        let stayed = HashSet::<&usize>::from_iter(kept);
        let left =
            HashSet::<&String>::from_iter(stayed.iter().map(|&&kept| &self.clusters[kept])).len();
        let surplus = self.clusters.len() - clusters;
        let found = (surplus > 0).then(|| 1.0 - (stayed.len() - left) as f64 / surplus as f64);
        (1.0 - left as f64 / clusters.max(1) as f64, found)
    }

    pub fn score(&self, labels: &[usize]) -> Score {
        Score {
            correct: pairs(self.clusters.iter().zip(labels)),
            found: pairs(labels),
            truly: pairs(&self.clusters),
        }
    }
}

/// Returns how many pairs of the labels are equal.
pub fn pairs<T: Hash + Eq>(labels: impl IntoIterator<Item = T>) -> u64 {
    let mut counts = HashMap::<T, u64>::new();
    labels.into_iter().for_each(|label| *counts.entry(label).or_default() += 1);
    counts.values().map(|count| count * (count - 1) / 2).sum()
}

/// The numbers of pairs that were found, that truly are duplicates, and that are both.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub correct: u64,
    pub found: u64,
    pub truly: u64,
}

impl Score {
    pub fn precision_recall_f1(self) -> [f64; 3] {
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        [
            share(self.correct, self.found),
            share(self.correct, self.truly),
            share(2 * self.correct, self.found + self.truly),
        ]
    }
}

#[test]
fn measures_count_pairs_clusters_and_surplus_records() {
    let set = Set {
        name: String::new(),
        texts: Vec::new(),
        clusters: ["a", "a", "a", "b"].map(String::from).into(),
    };
    assert_eq!(set.score(&[0, 0, 2, 2]).precision_recall_f1(), [0.5, 1.0 / 3.0, 0.4]);
    assert_eq!(set.lost_and_found(&[0, 0, 2, 2]), (0.5, Some(0.5)));
    assert_eq!(set.lost_and_found(&[0, 0, 0, 3]), (0.0, Some(1.0)));
}
