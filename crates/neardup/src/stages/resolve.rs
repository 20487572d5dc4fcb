//! The last stage: deciding which records of a component stay.
//!
//! Links only say which records belong together. A record is removed if it matches one that stays,
//! and never through a chain. Where all that it is linked to were removed, it is compared with the
//! records that the component has kept.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashSet;

use super::confirm::{Confirmer, Link};
use super::pair::{Candidate, Screen, Shortlist};
use super::signature::Signature;
use crate::compare::Setting;

/// The window of kept records has at most this many records, and this many bytes of their texts.
const WINDOW_RECORDS: usize = 512;
const WINDOW_BYTES: usize = 64 << 20;

/// A record of a component. `T` is its text, or a reference to that.
pub(crate) struct Member<R, T> {
    pub rank: R,
    pub signature: Signature,
    pub text: T,
}

/// Decides on the members of one component after another.
pub(crate) struct Resolver<R, T> {
    confirmer: Confirmer,
    screen: Screen,
    kept: HashSet<R>,
    /// The kept members that were matched or kept most lately, the latest first.
    window: VecDeque<Member<R, T>>,
    window_bytes: usize,
}

impl<R: Copy + Ord + Hash, T: AsRef<str>> Resolver<R, T> {
    pub fn new(setting: Setting) -> Self {
        Self {
            confirmer: Confirmer::new(setting),
            screen: Screen::new(setting),
            kept: HashSet::default(),
            window: VecDeque::new(),
            window_bytes: 0,
        }
    }

    /// Forgets the component before.
    pub fn start_component(&mut self) {
        self.kept.clear();
        // Clearing costs as much as the largest component so far.
        self.kept.shrink_to(WINDOW_RECORDS);
        self.window.clear();
        self.window_bytes = 0;
    }

    /// Returns the link for which the next member in order of rank is removed, if it is.
    pub fn decide(
        &mut self,
        member: Member<R, T>,
        links: impl Iterator<Item = Link<R>>,
    ) -> Option<Link<R>> {
        let to_kept = links.filter(|link| self.kept.contains(&link.to));
        let removal = Link::best(to_kept).or_else(|| self.search_window(&member));
        match removal {
            Some(link) => self.move_to_front(link.to),
            None => self.keep(member),
        }
        removal
    }

    fn search_window(&mut self, member: &Member<R, T>) -> Option<Link<R>> {
        let mut shortlist = Shortlist::EMPTY;
        for (place, kept) in self.window.iter().enumerate() {
            if let Some(likeness) = self.screen.likeness([&member.signature, &kept.signature]) {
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

    fn keep(&mut self, member: Member<R, T>) {
        while (self.window.len() == WINDOW_RECORDS || self.window_bytes > WINDOW_BYTES)
            && let Some(oldest) = self.window.pop_back()
        {
            self.window_bytes -= oldest.text.as_ref().len();
        }
        self.kept.insert(member.rank);
        self.window_bytes += member.text.as_ref().len();
        self.window.push_front(member);
    }
}
