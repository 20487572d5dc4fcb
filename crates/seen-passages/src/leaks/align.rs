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

use bloom::FixedBitSet;

/// This many equal bytes start a run, which is two Chinese characters.
const ANCHOR: usize = 6;
/// An edit may skip this many bytes, in the item and in the text.
const REACH: usize = 48;

/// A window has room for a whole word at any skip below this power of two.
const SKIPS: usize = REACH.next_power_of_two();
const WINDOW: usize = SKIPS + size_of::<u64>();

/// The first or, backwards, the last bytes of a [`Rest`].
struct Window<const IS_BACKWARD: bool>([u8; WINDOW]);

impl<const IS_BACKWARD: bool> Window<IS_BACKWARD> {
    /// Returns the anchor that lies this far on, as a number.
    #[inline(always)]
    fn anchor(&self, skipped: usize) -> u64 {
        const SPARE_BITS: u32 = u64::BITS - 8 * ANCHOR as u32;
        let word = |start: usize| {
            u64::from_le_bytes(*self.0[start..].first_chunk().expect("it is in the window"))
        };
        match IS_BACKWARD {
            true => word(SKIPS - skipped % SKIPS) >> SPARE_BITS,
            false => word(skipped % SKIPS) & u64::MAX >> SPARE_BITS,
        }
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

    /// Returns the bytes within reach, with zeroes beyond the end, and how many anchors lie in them.
    ///
    /// A copy of a fixed length lets each anchor be one load without a check of its bounds.
    #[inline(always)]
    fn window(self) -> (Window<IS_BACKWARD>, usize) {
        let mut bytes = [0; WINDOW];
        let len = self.0.len().min(WINDOW);
        match IS_BACKWARD {
            true => bytes[WINDOW - len..].copy_from_slice(&self.0[self.0.len() - len..]),
            false => bytes[..len].copy_from_slice(&self.0[..len]),
        }
        (Window(bytes), (len + 1).saturating_sub(ANCHOR).min(REACH))
    }

    /// Returns how much to skip of this item and of a text, so that they agree again.
    fn realign(self, text: Self) -> Option<[usize; 2]> {
        if self.0.len() < ANCHOR || text.0.len() < ANCHOR {
            return None;
        }
        let ((item, item_anchors), (text, text_anchors)) = (self.window(), text.window());
        let slot_of = |anchor: u64| (anchor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize;
        // The nearest anchor of the text is written last, and so stays.
        let mut skips = [0u8; 512];
        (0..text_anchors).rev().for_each(|skip| skips[slot_of(text.anchor(skip))] = skip as u8);
        // Where a phrase repeats, the pair that skips least in all is the one that belongs together.
        let (mut nearest, mut least) = (None, usize::MAX);
        for skip in 0..item_anchors {
            if skip >= least {
                break;
            }
            let (anchor, text_skip) = (item.anchor(skip), skips[slot_of(item.anchor(skip))].into());
            if text.anchor(text_skip) == anchor && skip + text_skip < least {
                (nearest, least) = (Some([skip, text_skip]), skip + text_skip);
            }
        }
        nearest
    }

    /// Gives `visit` the length of each run, and what is left of the item and of the text after it,
    /// for as long as that returns true.
    fn follow(mut self, mut text: Self, mut visit: impl FnMut(usize, [usize; 2]) -> bool) {
        loop {
            let len = self.common_len(text);
            (self, text) = (self.skip(len), text.skip(len));
            if len > 0 && !visit(len, [self.0.len(), text.0.len()]) {
                return;
            }
            let Some([skip, text_skip]) = self.realign(text) else { return };
            (self, text) = (self.skip(skip), text.skip(text_skip));
        }
    }
}

/// What has been found of one item at one place.
#[derive(Default)]
pub(super) struct Alignment {
    /// The letters of the item that the text has.
    pub found: FixedBitSet,
    /// The letters of the text from the first of those to the last.
    pub place: Option<Range<usize>>,
}

impl Alignment {
    pub fn reset(&mut self, item_len: usize) {
        self.found.clone_from(&FixedBitSet::new());
        self.found.grow(item_len);
        self.place = None;
    }

    /// Follows the item each way from a position in it and one in the text.
    pub fn extend(&mut self, item: &[u8], text: &[u8], [in_item, in_text]: [usize; 2]) {
        Rest::<true>(&item[..in_item])
            .follow(Rest(&text[..in_text]), |len, [start, text_start]| {
                self.add(start, text_start, len)
            });
        Rest::<false>(&item[in_item..]).follow(Rest(&text[in_text..]), |len, [left, text_left]| {
            self.add(item.len() - left - len, text.len() - text_left - len, len)
        });
    }

    /// Takes a run, and returns whether it was news. Going on past one that was not could take quadratic time.
    fn add(&mut self, start: usize, text_start: usize, len: usize) -> bool {
        if self.found.contains_all_in_range(start..start + len) {
            // A few letters that are equal by chance say nothing of what lies beyond.
            return len < 2 * ANCHOR;
        }
        self.found.insert_range(start..start + len);
        let place = self.place.get_or_insert(text_start..text_start);
        *place = place.start.min(text_start)..place.end.max(text_start + len);
        true
    }
}
