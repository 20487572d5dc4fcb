//! The last stage: deciding which records of a component stay.
//!
//! Links only say which records belong together. A record is removed if it matches one that stays,
//! and never through a chain. Where all that it is linked to were removed, it is compared with the
//! records that the component has kept.

use std::collections::VecDeque;

use super::confirm::{Confirmer, Link};
use super::pair::{Candidate, Shortlist};
use super::screen::{Likened, Screen};
use crate::compare::Setting;

/// The window of kept records has at most this many.
const WINDOW: usize = 512;
/// The ranks of this many kept records are remembered. An older one can be found only in the window.
const REMEMBERED: usize = 1 << 18;

/// Fetches what is needed of a component's members. Most that are removed need nothing.
pub(crate) trait Records<R> {
    type Sketch: Likened;
    type Text: AsRef<str>;
    type Error;

    fn sketch(&mut self, rank: R) -> Result<Self::Sketch, Self::Error>;
    fn text(&mut self, rank: R) -> Result<Self::Text, Self::Error>;

    /// Hears that a kept member has left the window, and so will not be fetched again.
    fn forget(&mut self, _rank: R) {}
}

/// Decides on the members of one component after another.
pub(crate) struct Resolver<R, S> {
    confirmer: Confirmer,
    screen: Screen,
    /// The ranks of the latest kept members, which come in order.
    kept: VecDeque<R>,
    /// The kept members that were matched or kept most lately, the latest first.
    window: VecDeque<(R, S)>,
}

impl<R: Clone + Ord, S: Likened> Resolver<R, S> {
    pub fn new(setting: Setting) -> Self {
        let (kept, window) = Default::default();
        Self { confirmer: Confirmer::new(setting), screen: Screen::new(setting), kept, window }
    }

    /// Forgets the component before.
    pub fn start_component(&mut self) {
        self.kept.clear();
        self.window.clear();
    }

    /// Returns the link for which the next member in order of rank is removed, if it is.
    pub fn decide<F: Records<R, Sketch = S>>(
        &mut self,
        rank: R,
        links: impl Iterator<Item = Link<R>>,
        records: &mut F,
    ) -> Result<Option<Link<R>>, F::Error> {
        let mut removal =
            Link::best(links.filter(|link| self.kept.binary_search(&link.to).is_ok()));
        if removal.is_none() {
            let sketch = records.sketch(rank.clone())?;
            removal = self.search_window(&rank, &sketch, records)?;
            if removal.is_none() {
                self.keep(rank, sketch, records);
            }
        }
        Ok(removal.inspect(|link| self.move_to_front(&link.to)))
    }

    fn search_window<F: Records<R>>(
        &mut self,
        rank: &R,
        sketch: &S,
        records: &mut F,
    ) -> Result<Option<Link<R>>, F::Error> {
        let mut shortlist = Shortlist::EMPTY;
        for (rank, kept) in &self.window {
            if let Some(likeness) = self.screen.likeness([sketch, kept]) {
                shortlist.offer(Candidate { likeness, rank });
            }
        }
        for candidate in shortlist.ranks().cloned() {
            let (text, other) = (records.text(rank.clone())?, records.text(candidate.clone())?);
            if let Some(link) = self
                .confirmer
                .confirm(text.as_ref(), std::iter::once((candidate, other.as_ref())))
                .next()
            {
                return Ok(Some(link));
            }
        }
        Ok(None)
    }

    fn move_to_front(&mut self, rank: &R) {
        let place = self.window.iter().position(|kept| kept.0 == *rank);
        if let Some(kept) = place.and_then(|place| self.window.remove(place)) {
            self.window.push_front(kept);
        }
    }

    fn keep(&mut self, rank: R, sketch: S, records: &mut impl Records<R>) {
        if self.kept.len() == REMEMBERED {
            self.kept.pop_front();
        }
        self.kept.push_back(rank.clone());
        if self.window.len() == WINDOW
            && let Some((oldest, _)) = self.window.pop_back()
        {
            records.forget(oldest);
        }
        self.window.push_front((rank, sketch));
    }
}
