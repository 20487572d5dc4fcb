//! Finding the components of the links, and resolving each as its members stream past.

use std::io;

use super::Search;
use super::confirming::LinkRow;
use super::texts::{TextReader, Texts};
use super::verdicts::removal_row;
use crate::scratch::{PagedWords, Row, Sorted, Tape};
use crate::stages::confirm::{Link, unpack_reason};
use crate::stages::rank::ShortRank;
use crate::stages::resolve::{Records, Resolver};
use crate::stages::sketch::{Sketch, Sketcher};
use crate::{Duplicate, Original};

const STAGE: &str = "resolving";

/// The id that names a component, and then a [`LinkRow`] of one of its members.
type MemberRow = Row<4>;
/// This stands for the other record in the row of a member that has no link of its own.
const NOBODY: u64 = u64::MAX;

/// Returns the removals, by position.
pub(super) fn run(search: &Search<'_>, links: Tape, texts: &Texts) -> io::Result<Tape> {
    let total = links.len() / size_of::<LinkRow>() as u64;
    let mut members = members_by_component(search, links)?;
    let mut records =
        Fetched { search, texts: texts.reader(), sketcher: Sketcher::new(search.effort) };
    let (mut resolver, mut removals) = (Resolver::new(search.setting), search.workshop.sorter());
    let (mut current, mut own_links, mut done) = (None, Vec::new(), 0);
    while let Some(first @ [component, rank, ..]) = members.next().transpose()? {
        if current.replace(component) != Some(component) {
            resolver.start_component();
        }
        own_links.clear();
        let mut next = Some(first);
        while let Some([.., to, reason]) = next.filter(|row| row[2] != NOBODY) {
            let (score, rule) = unpack_reason(reason);
            own_links.push(Link { to: ShortRank(to), score, rule });
            search.workshop.step(STAGE, done, total);
            (next, done) = (members.next_if(|row| row[1] == rank)?, done + 1);
        }
        if let Some(Link { to, score, rule }) =
            resolver.decide(ShortRank(rank), own_links.iter().copied(), &mut records)?
        {
            let of = Original::InBatch(search.order.position(to)? as usize);
            removals.push(removal_row(
                search.order.position(ShortRank(rank))?,
                Duplicate { of, score, rule },
            ))?;
        }
    }
    removals.into_tape()
}

/// Returns a row for each link, and for each linked record without one, sorted.
fn members_by_component(search: &Search<'_>, links: Tape) -> io::Result<Sorted<4>> {
    let workshop = search.workshop;
    workshop.report("grouping", 0, 0);
    let mut forest =
        Forest(PagedWords::new(&workshop.scratch, search.order.len(), workshop.memory / 2));
    for link in links.rows() {
        let [record, to, _]: LinkRow = link?;
        let [record, to] = [record, to].map(|rank| ShortRank(rank).id());
        forest.list(record)?;
        forest.join(record, to)?;
    }

    let mut members = workshop.sorter();
    for link in links.into_rows() {
        let [record, to, reason]: LinkRow = link?;
        let component = forest.root(ShortRank(record).id())?;
        let row: MemberRow = [component, record, to, reason];
        members.push(row)?;
        if forest.list(ShortRank(to).id())? {
            members.push([component, to, NOBODY, 0])?;
        }
    }
    members.sorted()
}

/// Union-find on ids. Each word says how far back the parent lies, and whether the record is listed.
struct Forest<'a>(PagedWords<'a>);

impl Forest<'_> {
    const LISTED: u64 = 1 << 63;

    /// Marks a record, and returns whether it was not marked before.
    fn list(&mut self, id: u64) -> io::Result<bool> {
        let word = self.0.word(id)?;
        Ok(std::mem::replace(word, *word | Self::LISTED) & Self::LISTED == 0)
    }

    fn parent(&mut self, id: u64) -> io::Result<u64> {
        Ok(id - (*self.0.word(id)? & !Self::LISTED))
    }

    fn set_parent(&mut self, id: u64, parent: u64) -> io::Result<()> {
        self.0.word(id).map(|word| *word = *word & Self::LISTED | (id - parent))
    }

    fn root(&mut self, mut id: u64) -> io::Result<u64> {
        loop {
            let parent = self.parent(id)?;
            let grandparent = self.parent(parent)?;
            if parent == grandparent {
                return Ok(parent);
            }
            self.set_parent(id, grandparent)?;
            id = grandparent;
        }
    }

    fn join(&mut self, a: u64, b: u64) -> io::Result<()> {
        let (a, b) = (self.root(a)?, self.root(b)?);
        self.set_parent(a.max(b), a.min(b))
    }
}

/// Few members need a sketch here, so it is made again rather than carried along.
struct Fetched<'a> {
    search: &'a Search<'a>,
    texts: TextReader<'a>,
    sketcher: Sketcher,
}

impl Records<ShortRank> for Fetched<'_> {
    type Sketch = Sketch;
    type Text = String;
    type Error = io::Error;

    fn sketch(&mut self, rank: ShortRank) -> io::Result<Sketch> {
        self.text(rank).map(|text| self.sketcher.sketch(&text))
    }

    fn text(&mut self, rank: ShortRank) -> io::Result<String> {
        self.texts.get(self.search.order.position(rank)?)
    }
}
