//! How well fingerprints within a distance find the duplicates.

use std::ops::ControlFlow;

use anyhow::Result;
use simhash::{Index, Scheme, SimHasher};

use super::print_header;
use super::set::{Score, Set, pairs};

/// Texts are grouped by their number of words, up to each of these.
const LENGTHS: [(&str, usize); 3] =
    [("under 40 words", 40), ("40 to 399", 400), ("400 or more", usize::MAX)];

/// Returns the scores of the pairs within `radius`, by the length of the shorter text.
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

pub fn by_distance(sets: &[Set]) -> Result<()> {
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
