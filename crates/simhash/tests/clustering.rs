//! Shared-nearest-neighbour clustering.

use simhash::{Clusterer, Linkage};

/// Texts of 100 tokens, each starting at the given one.
fn windows(starts: &[u32]) -> impl Iterator<Item = impl Iterator<Item = String>> {
    starts.iter().map(|&start| (start..start + 100).map(|token| token.to_string()))
}

#[test]
fn a_bridge_joins_components_but_not_shared_neighbours() {
    let starts = [0, 0, 0, 0, 0, 22, 44, 66, 88, 88, 88, 88, 88];
    let clusterer = Clusterer::new().min_distance(75).max_rounds(1);
    let chained =
        clusterer.linkage(Linkage::ConnectedComponents).cluster_tokens(windows(&starts)).unwrap();
    assert_eq!(chained.labels(), [0; 13]);
    let shared = clusterer.cluster_tokens(windows(&starts)).unwrap();
    assert_eq!(
        (&shared.labels()[..5], shared.labels()[8..].iter().min()),
        (&[0; 5][..], Some(&shared.labels()[12]))
    );
    assert_ne!(shared.labels()[12], 0);
}

#[test]
fn reports_density_similarity_and_rounds() {
    let clustering = Clusterer::new().cluster_tokens(windows(&[1000, 0, 2000, 2, 0])).unwrap();
    assert_eq!(clustering.labels(), [0, 1, 2, 1, 1]);
    assert_eq!(clustering.densities(), [0, 2, 0, 2, 2]);
    assert_eq!(clustering.similarities(), [0.0, 1.0, 0.0, 1.0, 1.0]);
    assert!(clustering.converged() && clustering.rounds() == 2);
    assert!(!Clusterer::new().max_rounds(1).cluster(&["a"]).unwrap().converged());
}

#[test]
fn sparse_texts_form_no_cluster() {
    let clustering =
        Clusterer::new().min_density(2).cluster_tokens(windows(&[0, 0, 500, 501, 502])).unwrap();
    assert_eq!(clustering.labels(), [0, 1, 2, 2, 2]);
}

#[test]
fn neighbours_are_strictly_closer_than_the_minimum() {
    assert_eq!(
        Clusterer::new().min_distance(1).cluster(&["a b", "A, b", "a b c"]).unwrap().labels(),
        [0, 0, 2]
    );
    assert!(Clusterer::new().min_distance(0).cluster(&["a"]).is_err());
    assert!(Clusterer::new().max_rounds(0).cluster(&["a"]).is_err());
}

#[test]
fn texts_without_words_stay_alone_and_floods_are_one_cluster() {
    assert_eq!(Clusterer::new().cluster(&["", "", "!"]).unwrap().labels(), [0, 1, 2]);
    assert!(Clusterer::new().cluster(&[""; 0]).unwrap().labels().is_empty());
    assert!(
        Clusterer::new()
            .cluster(&vec!["the same again"; 50_000])
            .unwrap()
            .labels()
            .iter()
            .all(|&label| label == 0)
    );
}

#[test]
fn groups_of_any_size_are_found_among_many_texts() {
    // A group's texts have one token of their own. The largest group's common tokens weigh little, so
    // it needs more of them.
    let sizes = [20_000, 300, 40].into_iter().chain([5, 2, 1, 1].repeat(6000));
    let groups = Vec::from_iter((0..).zip(sizes).flat_map(|(group, size)| vec![group; size]));
    let texts = groups.iter().enumerate().map(|(text, group)| {
        (0..if *group == 0 { 200 } else { 30 })
            .map(move |token| format!("{group}.{token}"))
            .chain([format!("own {text}")])
    });
    let clustering = Clusterer::new().cluster_tokens(texts).unwrap();
    let first_of = |text: usize| groups.partition_point(|&group| group < groups[text]);
    let astray = (0..groups.len()).filter(|&text| clustering.labels()[text] != first_of(text));
    assert_eq!(astray.count(), 0);
}
