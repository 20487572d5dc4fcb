//! Finding the connected components of the links, with no worker holding more than one edge.
//!
//! Two steps take turns until each component is a star around its best rank. Both keep the components
//! as they are and never add to the edges, and a chain is halved in each round. They are from Kiveris
//! and others, *Connected Components in `MapReduce` and Beyond* (2014).
//!
//! ```text
//! large star: each record joins its worse neighbours to the best among itself and its neighbours
//! small star: each record joins itself and its better neighbours to the best of those
//! ```
//!
//! A row's key is a rank and that of a neighbour, so the best neighbour comes first.

use super::names::take_rank;
use super::resolving::announce_label;
use super::{Outbox, Step, Work, move_on};
use crate::Error;

/// Sends an edge to both its ends, for the next large star.
pub(super) fn connect(a: &[u8], b: &[u8], outbox: &mut Outbox<'_>) {
    outbox.send(Step::LargeStar, &[a, b], &[]);
    outbox.send(Step::LargeStar, &[b, a], &[]);
}

#[derive(Default)]
pub(super) struct LargeStar {
    edge: Vec<u8>,
    record: Vec<u8>,
    best: Vec<u8>,
    has_asked_to_repeat: bool,
}

impl Work for LargeStar {
    fn push(&mut self, mut edge: &[u8], _: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        if !move_on(&mut self.edge, edge) {
            return Ok(());
        }
        let (record, neighbour) = (take_rank(&mut edge), edge);
        if move_on(&mut self.record, record) {
            record.min(neighbour).clone_into(&mut self.best);
            announce_label(record, &self.best, outbox);
        } else if self.best != record && !std::mem::replace(&mut self.has_asked_to_repeat, true) {
            // In a star, only the best record has more than one neighbour.
            outbox.send(Step::Repeat, &[&[]], &[]);
        }
        if neighbour > record {
            outbox.send(Step::SmallStar, &[neighbour, &self.best], &[]);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct SmallStar {
    edge: Vec<u8>,
    record: Vec<u8>,
    best: Vec<u8>,
}

impl Work for SmallStar {
    fn push(&mut self, mut edge: &[u8], _: &[u8], outbox: &mut Outbox<'_>) -> Result<(), Error> {
        if !move_on(&mut self.edge, edge) {
            return Ok(());
        }
        let (record, better) = (take_rank(&mut edge), edge);
        if move_on(&mut self.record, record) {
            better.clone_into(&mut self.best);
            connect(record, better, outbox);
        } else {
            connect(better, &self.best, outbox);
        }
        Ok(())
    }
}
