//! What one batch leaves for the next.

mod directory;
mod featured;
mod saved;
mod update;

use std::fmt;

use foldhash::HashMap;
use seen_core::parallel;

use crate::compare::Setting;
use crate::stages::confirm::{Confirmer, Link};
use crate::stages::effort::Effort;
use crate::stages::sketch::{Digest, Sketcher};
use crate::{Batch, Rule};
use directory::Directory;
#[cfg(not(target_family = "wasm"))]
pub(crate) use featured::FeaturedJudge;
pub(crate) use featured::FeaturedRecord;

/// The names and the texts of the records that were kept, in memory.
///
/// It holds no verdicts, so it serves under any settings. Each batch reads all of it, so for small
/// batches or many records use a `Store`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct State {
    /// The name of every record, by position.
    names: Batch,
    /// The first records, if they came from a state of version 1, which did not hold their texts.
    pub(crate) featured: Vec<FeaturedRecord>,
    /// The texts of the records after those.
    texts: Batch,
}

impl State {
    /// Creates a state that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns how many records the state has kept.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Returns whether the state has no records.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Returns the name of the kept record at [this position](crate::Original::InState).
    pub fn name(&self, position: usize) -> Option<&str> {
        self.names.get(position)
    }

    /// Returns the text of the kept record at this position, unless version 0.6 added it.
    pub fn text(&self, position: usize) -> Option<&str> {
        self.texts.get(position.checked_sub(self.featured.len())?)
    }

    /// Returns, for each text, a link to the position of the record that it matches best, among
    /// the first `len`.
    pub(crate) fn find_matches(
        &self,
        len: usize,
        texts: &[&str],
        setting: Setting,
    ) -> Vec<Option<Link<usize>>> {
        let featured = &self.featured[..len.min(self.featured.len())];
        let by_text = match_texts(&self.texts.texts()[..len - featured.len()], texts, setting);
        let by_features = featured::find_matches(featured, texts, setting);
        let best = |(by_text, by_features): (Option<Link<usize>>, _)| {
            by_text.map(|link| link.map(|index| self.featured.len() + index)).or(by_features)
        };
        by_text.into_iter().zip(by_features).map(best).collect()
    }
}

fn match_texts(kept: &[&str], texts: &[&str], setting: Setting) -> Vec<Option<Link<usize>>> {
    if kept.is_empty() {
        return vec![None; texts.len()];
    }
    // Going backwards leaves the first of several copies in the map.
    let digests = kept
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(position, text)| Some((Digest::of(text)?, position)));
    let copies = HashMap::from_iter(digests);
    // The effort depends on the state alone, so that a text has one verdict in any batch.
    let effort = Effort::for_corpus(kept.len() as u64);
    let sketches =
        parallel::map(kept, || Sketcher::new(effort), |sketcher, text| sketcher.sketch(text));
    let directory = Directory::new(sketches, setting, effort);

    let buffers = || (Sketcher::new(effort), Confirmer::new(setting));
    parallel::map(texts, buffers, |(sketcher, confirmer), text| {
        if let Some(&to) = copies.get(&Digest::of(text)?) {
            return Some(Link { to, score: 1.0, rule: Rule::Copy });
        }
        let candidates = directory.candidates(&sketcher.sketch(text));
        Link::best(confirmer.confirm(text, candidates.map(|position| (position, kept[position]))))
    })
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").field("len", &self.len()).finish_non_exhaustive()
    }
}
