//! The corpus of `near` and `dedup`, which is read as often as the work needs.

use anyhow::Result;
use neardup::{Feed, Piece};
use seen_records::escape::cell;
use seen_records::{Chunk, Format, Replay};

use super::column::Column;
use super::leaked::Leaked;
use super::matching::Matching;
use super::memory::Memory;
use super::names::Names;
use super::ranks::Ranks;
use super::stores::Stores;
use crate::{input, status};

pub struct Corpus {
    pub replay: Replay,
    /// These records are not given to the library.
    pub leaked: Leaked,
    memory: Memory,
    ranks: Option<Ranks>,
    names: Option<Names>,
    has_been_read: bool,
    /// Each record's id, which is empty if that is its number.
    ids: Option<Column>,
    /// Each record's file and line, as two cells.
    places: Option<Column>,
    texts: Option<Column>,
}

impl Corpus {
    pub fn new(replay: Replay, matching: &Matching, memory: Memory) -> Self {
        let (ranks, (names, ids, places, texts)) =
            (matching.rank_order().map(Ranks::new), Default::default());
        Self {
            replay,
            leaked: Leaked::default(),
            memory,
            ranks,
            names,
            has_been_read: false,
            ids,
            places,
            texts,
        }
    }

    /// Gives the records names, for a state.
    pub fn name_by(&mut self, names: Names) {
        self.names = Some(names);
    }

    /// Makes the first reading keep what [`id`](Self::id) needs.
    pub fn keep_ids(&mut self) {
        self.ids = Some(Column::new(self.memory.for_a_table()));
    }

    /// Makes the first reading keep what [`place`](Self::place) needs.
    pub fn keep_places(&mut self) {
        self.places = Some(Column::new(self.memory.for_a_table()));
    }

    /// Reads all records once more.
    pub fn read(&mut self, mut visit: impl FnMut(&Chunk<'_>) -> Result<()>) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.has_been_read, true);
        status::start_reading(
            if is_first { "reading" } else { "reading again" },
            self.replay.size_in_bytes(),
        );
        let Self { replay, ids, places, .. } = self;
        let bad = replay.read(|chunk| {
            for record in chunk.records.iter().filter(|_| is_first) {
                if let Some(ids) = ids {
                    ids.push(if record.is_numbered { "" } else { &record.id })?;
                }
                if let Some(places) = places {
                    let file =
                        if chunk.format() == Format::Files { &record.id } else { chunk.name };
                    places.push(&format!("{}\t{}", cell(file), record.line))?;
                }
            }
            visit(&chunk)
        })?;
        if is_first {
            input::report_bad(bad);
        }
        Ok(())
    }

    /// Gives all records to the library. The first time, it warns if they cannot match some store.
    pub fn feed(&mut self, feed: &mut Feed<'_>, stores: &Stores) -> Result<()> {
        let mut unmatchable = if self.has_been_read { Vec::new() } else { stores.filled() };
        let (mut ranks, names, mut is_empty) = (self.ranks.clone(), self.names.clone(), true);
        let (mut leaked, mut position) = (std::mem::take(&mut self.leaked), 0);
        self.read(|chunk| {
            let clean = leaked.clean_among(chunk.records, position);
            position += chunk.records.len() as u64;
            let texts = Vec::from_iter(clean.iter().map(|&index| &*chunk.records[index].text));
            is_empty &= texts.is_empty();
            unmatchable.retain(|store| !texts.iter().any(|text| store.has_shape_of(text)));
            let preferences = ranks.as_mut().map(|ranks| ranks.preferences(chunk)).transpose()?;
            let preferences =
                preferences.map(|all| Vec::from_iter(clean.iter().map(|&index| all[index])));
            let names = names.as_ref().map(|names| names.of(chunk));
            let names =
                names.as_ref().map(|all| Vec::from_iter(clean.iter().map(|&index| &all[index])));

            let piece = names.as_deref().into_iter().fold(Piece::new(&texts), Piece::with_ids);
            Ok(feed(preferences.as_deref().into_iter().fold(piece, Piece::with_preferences))?)
        })?;
        self.leaked = leaked;
        if !unmatchable.is_empty() && !is_empty {
            status::warn(
                "no record has as many parts as any in the state, so none can match; was it made with other --field options?",
            );
        }
        Ok(())
    }

    /// Reads the corpus again, and keeps what [`text`](Self::text) needs for some positions.
    pub fn keep_texts(&mut self, is_wanted: impl Fn(u64) -> bool) -> Result<()> {
        let (mut texts, mut positions) = (Column::new(self.memory.for_inputs()), 0..);
        self.read(|chunk| {
            let mut records = chunk.records.iter().zip(&mut positions);
            records.try_for_each(|(record, position)| {
                texts.push(if is_wanted(position) { &record.text } else { "" })
            })
        })?;
        self.texts = Some(texts);
        Ok(())
    }

    pub fn id(&mut self, position: u64) -> Result<String> {
        let id = self.ids.as_mut().expect("the ids were kept").get(position)?;
        Ok(if id.is_empty() { (position + 1).to_string() } else { id })
    }

    pub fn place(&mut self, position: u64) -> Result<String> {
        self.places.as_mut().expect("the places were kept").get(position)
    }

    pub fn text(&mut self, position: u64) -> Result<String> {
        self.texts.as_mut().expect("the texts were kept").get(position)
    }
}
