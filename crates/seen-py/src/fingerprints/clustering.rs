//! Clustering short texts.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use simhash::{Clusterer, Linkage};

use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, with_texts};
use crate::threads;

/// Groups short texts, and returns for each the position of the first text of its cluster.
///
/// Texts whose 256-bit fingerprints differ in under `min_distance` bits (76) are neighbours. The
/// `linkage` is "shared-neighbours", which resists chains, or "connected-components". A text needs
/// `min_density` links (1) to extend a cluster, and at most `max_rounds` (10) run. None stays alone.
/// To remove only the texts that say the same, see `deduplicate`.
#[pyfunction]
#[pyo3(signature = (texts, *, min_distance = None, min_density = None, max_rounds = None, linkage = "shared-neighbours"))]
pub fn cluster(
    texts: &Bound<'_, PyAny>,
    min_distance: Option<u32>,
    min_density: Option<u32>,
    max_rounds: Option<u32>,
    linkage: &str,
) -> PyResult<Vec<usize>> {
    let mut clusterer = Clusterer::new().linkage(match linkage {
        "shared-neighbours" => Linkage::SharedNeighbours,
        "connected-components" => Linkage::ConnectedComponents,
        _ => {
            let message = format!(
                "the linkage must be shared-neighbours or connected-components, not {linkage:?}"
            );
            return Err(PyValueError::new_err(message));
        }
    });
    clusterer = min_distance.map_or(clusterer, |distance| clusterer.min_distance(distance));
    clusterer = min_density.map_or(clusterer, |density| clusterer.min_density(density));
    clusterer = max_rounds.map_or(clusterer, |rounds| clusterer.max_rounds(rounds));
    let py = texts.py();
    with_texts(texts, Nulls::AreEmpty, |texts| {
        let clustering = threads::run(py, bytes_of(texts), || clusterer.cluster(texts))?;
        Ok(clustering.or_raise()?.labels().to_vec())
    })
}
