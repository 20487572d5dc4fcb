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

/// The window of kept records has at most this many records, and this many bytes of their texts.
const WINDOW_RECORDS: usize = 512;
const WINDOW_BYTES: usize = 64 << 20;
/// The ranks of this many kept records are remembered. An older one can be found only in the window.
const REMEMBERED: usize = 1 << 18;

/// A record of a component. `T` is its text, or a reference to that.
pub(crate) struct Member<R, S, T> {
    pub rank: R,
    pub sketch: S,
    pub text: T,
}

/// Decides on the members of one component after another.
pub(crate) struct Resolver<R, S, T> {
    confirmer: Confirmer,
    screen: Screen,
    /// The ranks of the latest kept members, which come in order.
    kept: VecDeque<R>,
    /// The kept members that were matched or kept most lately, the latest first.
    window: VecDeque<Member<R, S, T>>,
    window_bytes: usize,
}

impl<R: Copy + Ord, S: Likened, T: AsRef<str>> Resolver<R, S, T> {
    pub fn new(setting: Setting) -> Self {
        Self {
            confirmer: Confirmer::new(setting),
            screen: Screen::new(setting),
            kept: VecDeque::new(),
            window: VecDeque::new(),
            window_bytes: 0,
        }
    }

    /// Forgets the component before.
    pub fn start_component(&mut self) {
        self.kept.clear();
        self.window.clear();
        self.window_bytes = 0;
    }

    /// Returns the link for which the next member in order of rank is removed, if it is.
    pub fn decide(
        &mut self,
        member: Member<R, S, T>,
        links: impl Iterator<Item = Link<R>>,
    ) -> Option<Link<R>> {
        let to_kept = links.filter(|link| self.kept.binary_search(&link.to).is_ok());
        let removal = Link::best(to_kept).or_else(|| self.search_window(&member));
        match removal {
            Some(link) => self.move_to_front(link.to),
            None => self.keep(member),
        }
        removal
    }

    fn search_window(&mut self, member: &Member<R, S, T>) -> Option<Link<R>> {
        let mut shortlist = Shortlist::EMPTY;
        for (place, kept) in self.window.iter().enumerate() {
            if let Some(likeness) = self.screen.likeness([&member.sketch, &kept.sketch]) {
                shortlist.offer(Candidate { likeness, rank: (kept.rank, place) });
            }
        }
        let candidates =
            shortlist.ranks().map(|(rank, place)| (rank, self.window[place].text.as_ref()));
        self.confirmer.confirm(member.text.as_ref(), candidates).next()
    }

    fn move_to_front(&mut self, rank: R) {
        let place = self.window.iter().position(|kept| kept.rank == rank);
        if let Some(kept) = place.and_then(|place| self.window.remove(place)) {
            self.window.push_front(kept);
        }
    }

    fn keep(&mut self, member: Member<R, S, T>) {
        while (self.window.len() == WINDOW_RECORDS || self.window_bytes > WINDOW_BYTES)
            && let Some(oldest) = self.window.pop_back()
        {
            self.window_bytes -= oldest.text.as_ref().len();
        }
        if self.kept.len() == REMEMBERED {
            self.kept.pop_front();
        }
        self.kept.push_back(member.rank);
        self.window_bytes += member.text.as_ref().len();
        self.window.push_front(member);
    }
}
