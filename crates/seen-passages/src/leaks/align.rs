//! Following an item through a text, from a place where they agree.
//!
//! ```text
//! item:  [abakerpacks14] roll [sintoeachcrate] and  [loads9crates]
//! text:  [abakerpacks14] bun  [sintoeachcrate] then [loads9crates]
//! ```
//!
//! Each way from that place, a run of equal letters is followed to its end. Then the next six letters
//! that agree within a few words start another, until there are none.

use std::ops::Range;

/// This many equal bytes start a run, which is two Chinese characters.
const ANCHOR: usize = 6;
/// An edit may skip this many bytes, in the item and in the text.
const REACH: usize = 48;

/// Letters that the item and the text have in common.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub in_item: Range<usize>,
    pub text_start: usize,
}

impl Run {
    pub fn text_end(&self) -> usize {
        self.text_start + self.in_item.len()
    }
}

/// What is left of the item or of the text, to be read from its start, or backwards from its end.
#[derive(Clone, Copy)]
struct Rest<'a, const IS_BACKWARD: bool>(&'a [u8]);

impl<const IS_BACKWARD: bool> Rest<'_, IS_BACKWARD> {
    fn skip(self, len: usize) -> Self {
        Self(if IS_BACKWARD { &self.0[..self.0.len() - len] } else { &self.0[len..] })
    }

    fn common_len(self, other: Self) -> usize {
        match IS_BACKWARD {
            true => {
                self.0.iter().rev().zip(other.0.iter().rev()).take_while(|(a, b)| a == b).count()
            }
            false => self.0.iter().zip(other.0).take_while(|(a, b)| a == b).count(),
        }
    }

    /// Returns the anchor that lies this far on, as a number.
    #[inline(always)]
    fn anchor(self, skipped: usize) -> u64 {
        let start = if IS_BACKWARD { self.0.len() - skipped - ANCHOR } else { skipped };
        let mut word = [0; 8];
        word[..ANCHOR].copy_from_slice(&self.0[start..start + ANCHOR]);
        u64::from_le_bytes(word)
    }

    fn anchors_in_reach(self) -> Range<usize> {
        0..(self.0.len() + 1).saturating_sub(ANCHOR).min(REACH)
    }

    /// Returns how much to skip of this item and of a text, so that they agree again.
    fn realign(self, text: Self) -> Option<[usize; 2]> {
        if self.0.len() < ANCHOR || text.0.len() < ANCHOR {
            return None;
        }
        let slot_of = |anchor: u64| (anchor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize;
        // The nearest anchor of the text is written last, and so stays.
        let mut skips = [0u8; 512];
        text.anchors_in_reach()
            .rev()
            .for_each(|skip| skips[slot_of(text.anchor(skip))] = skip as u8);
        self.anchors_in_reach().find_map(|skip| {
            let anchor = self.anchor(skip);
            let text_skip = skips[slot_of(anchor)].into();
            (text.anchor(text_skip) == anchor).then_some([skip, text_skip])
        })
    }

    /// Gives `visit` the length of each run, and what is left of the item and of the text after it.
    fn follow(mut self, mut text: Self, mut visit: impl FnMut(usize, [usize; 2])) {
        loop {
            let len = self.common_len(text);
            (self, text) = (self.skip(len), text.skip(len));
            visit(len, [self.0.len(), text.0.len()]);
            let Some([skip, text_skip]) = self.realign(text) else { return };
            (self, text) = (self.skip(skip), text.skip(text_skip));
        }
    }
}

/// Appends the runs that lie each way from a position in the item and one in the text, in no order.
pub(super) fn align(item: &[u8], text: &[u8], [in_item, in_text]: [usize; 2], runs: &mut Vec<Run>) {
    Rest::<true>(&item[..in_item]).follow(Rest(&text[..in_text]), |len, [start, text_start]| {
        runs.push(Run { in_item: start..start + len, text_start });
    });
    Rest::<false>(&item[in_item..]).follow(Rest(&text[in_text..]), |len, [left, text_left]| {
        let end = item.len() - left;
        runs.push(Run { in_item: end - len..end, text_start: text.len() - text_left - len });
    });
}
