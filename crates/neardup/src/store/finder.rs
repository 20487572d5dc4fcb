//! Looking one text up among a store's records.

use std::borrow::Cow;

use seen_core::memory::prefetch;
use seen_core::parts::is_blank;

use super::contents::Contents;
use super::index::{Index, Query};
use super::record::{Content, Record, hash, id_key};
use super::run::{Entry, Shelf};
use crate::compare::Setting;
use crate::stages::confirm::{Confirmer, Link};
use crate::stages::effort::Effort;
use crate::stages::pair::{Candidate, Shortlist};
use crate::stages::screen::Screen;
use crate::stages::sketch::{Sketch, Sketcher};
use crate::stages::table::Table;
use crate::state::FeaturedJudge;
use crate::{FormatError, Rule};

/// The records that an index has, which may be only the earlier ones of a store.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub contents: &'a Contents,
    pub index: &'a Index,
    /// This depends on the records alone, so that a text has one verdict in any batch.
    pub effort: Effort,
}

impl Contents {
    pub fn view(&self) -> View<'_> {
        View {
            contents: self,
            index: &self.index,
            effort: Effort::for_corpus(self.totals.next_number),
        }
    }
}

/// Looks texts up, in buffers that are kept from one to the next. Links lead to offsets.
pub(super) struct Finder {
    setting: Setting,
    tables: Vec<Table>,
    pub sketcher: Sketcher,
    confirmer: Confirmer,
    featured: FeaturedJudge,
    neighbours: Vec<(Query, Entry)>,
}

impl Finder {
    pub fn new(setting: Setting) -> Self {
        Self {
            setting,
            tables: Table::all_for(setting),
            // A record keeps its parity, for as long as the store is small enough to use it.
            sketcher: Sketcher::new(Effort::for_corpus(0)),
            confirmer: Confirmer::new(setting),
            featured: FeaturedJudge::default(),
            neighbours: Vec::new(),
        }
    }

    /// Returns the number and the offset of the record that has this id and this text.
    pub fn find_itself(
        &mut self,
        view: View<'_>,
        id: &str,
        text: &str,
    ) -> Result<Option<Entry>, FormatError> {
        let featured =
            has_featured(view).then(|| Content::Featured(Cow::Owned(self.featured.reduce(text))));
        for content in [Content::Text(text)].into_iter().chain(featured) {
            let key = id_key(id, &content);
            for (_, offset) in view.index.find(Shelf::BY_ID, key..=key) {
                let record = view.contents.record_at(offset)?;
                if record.id == id && record.content == content {
                    return Ok(Some((record.number, offset)));
                }
            }
        }
        Ok(None)
    }

    /// Returns a link to the record that a text matches best.
    pub fn find_match(
        &mut self,
        view: View<'_>,
        text: &str,
        sketch: &Sketch,
    ) -> Result<Option<Link<u64>>, FormatError> {
        if is_blank(text) {
            return Ok(None);
        }
        let key = hash(text);
        for (_, to) in view.index.find(Shelf::BY_TEXT, key..=key) {
            if view.contents.record_at(to)?.content == Content::Text(text) {
                return Ok(Some(Link { to, score: 1.0, rule: Rule::Copy }));
            }
        }

        let sketch =
            Sketch { parity: sketch.parity.filter(|_| view.effort.takes_parity()), ..*sketch };
        let candidates = self.candidates(view, &sketch, false)?;
        let texts = candidates.iter().filter_map(|(offset, content)| match content {
            Content::Text(text) => Some((*offset, *text)),
            Content::Featured(_) => None,
        });
        let best = Link::best(self.confirmer.confirm(text, texts));
        if best.is_some() || !has_featured(view) {
            return Ok(best);
        }

        let own = self.featured.reduce(text);
        let candidates =
            self.candidates(View { effort: Effort::LEAST, ..view }, &own.sketch(), true)?;
        Ok(Link::best(candidates.iter().filter_map(|(offset, content)| match content {
            Content::Featured(record) => {
                self.featured.link((text, &own), (*offset, record), self.setting)
            }
            Content::Text(_) => None,
        })))
    }

    /// Returns the records that the pairing stage would shortlist for one that came last.
    fn candidates<'a>(
        &mut self,
        view: View<'a>,
        sketch: &Sketch,
        is_featured: bool,
    ) -> Result<Vec<(u64, Content<'a>)>, FormatError> {
        let queries = Vec::from_iter(self.tables.iter().filter_map(|&table| {
            let key = table.key(&sketch.signature, sketch.tokens_hash)?;
            Some(Query { shelf: Shelf::of(table, is_featured), table, key })
        }));
        // All neighbours are listed before any is read, so that they are fetched at once.
        self.neighbours.clear();
        view.index.neighbours(&queries, view.effort.neighbours, |query, entry| {
            let head = view.contents.bytes_at(entry.1).as_ptr();
            [0, 64, 128].into_iter().for_each(|line| prefetch(head.wrapping_add(line)));
            self.neighbours.push((query, entry));
        });

        let (screen, mut shortlist) = (Screen::new(self.setting), Shortlist::EMPTY);
        for &(Query { table, key, .. }, (other_key, rank)) in &self.neighbours {
            let other = Record::read_sketch(view.contents.bytes_at(rank))?;
            if let Some(likeness) = screen.neighbours(table, [key, other_key], [sketch, &other]) {
                shortlist.offer(Candidate { likeness, rank });
            }
        }
        shortlist
            .ranks()
            .map(|offset| Ok((offset, view.contents.record_at(offset)?.content)))
            .collect()
    }
}

fn has_featured(view: View<'_>) -> bool {
    view.index.has_any(Shelf::of(Table::SameTokens, true))
}
