//! The letters of all items, one item after another.

use std::ops::Range;

use super::grams::GRAM;
use crate::Error;

const MOST_LETTERS: usize = i32::MAX as usize;
/// The item of each so many letters is noted, which leaves a few steps to that of any other.
const MILESTONE: usize = 64;

pub(super) struct Joined {
    pub letters: Vec<u8>,
    /// Where each item starts, and then where the last ends.
    starts: Vec<u32>,
    milestones: Vec<u32>,
}

impl Joined {
    /// Joins items that are each at least a gram long.
    pub fn new(items: &[&[u8]]) -> Result<Self, Error> {
        if items.iter().map(|item| item.len() as u64).sum::<u64>() > MOST_LETTERS as u64 {
            return Err(Error::TooManyItems);
        }
        let (mut starts, mut milestones) = (vec![0], Vec::new());
        for (number, item) in (0..).zip(items) {
            let end = starts[starts.len() - 1] + item.len() as u32;
            starts.push(end);
            milestones.resize((end as usize).div_ceil(MILESTONE), number);
        }
        Ok(Self { letters: items.concat(), starts, milestones })
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn span(&self, item: usize) -> Range<usize> {
        self.starts[item] as usize..self.starts[item + 1] as usize
    }

    #[inline]
    pub fn starts_of_grams(&self, item: usize) -> Range<usize> {
        let span = self.span(item);
        span.start..span.end + 1 - GRAM
    }

    #[inline]
    pub fn item_at(&self, letter: usize) -> usize {
        let earliest = self.milestones[letter / MILESTONE] as usize;
        earliest
            + self.starts[earliest + 1..]
                .iter()
                .take_while(|&&start| start as usize <= letter)
                .count()
    }
}
