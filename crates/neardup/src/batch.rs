//! Texts that arrive piece by piece.

use std::fmt;
use std::ops::Index;

/// Texts to deduplicate, gathered in one allocation.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Batch {
    joined: String,
    ends: Vec<usize>,
    /// Positions from the most preferred on, if the caller has said which records to keep.
    preferred: Option<Vec<usize>>,
}

impl Batch {
    /// Creates an empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a batch of these texts.
    pub fn from_texts(texts: &[impl AsRef<str>]) -> Self {
        let mut batch = Self::new();
        batch.push_many(texts);
        batch
    }

    /// Appends a text.
    pub fn push(&mut self, text: &str) {
        if self.joined.capacity() - self.joined.len() < text.len() {
            self.joined.reserve(text.len());
            seen_core::memory::advise_growth(self.joined.as_ptr(), self.joined.capacity());
        }
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    /// Appends texts.
    pub fn push_many(&mut self, texts: &[impl AsRef<str>]) {
        texts.iter().for_each(|text| self.push(text.as_ref()));
    }

    /// Keeps, of each group, the text whose position has the least key, whatever
    /// [`Keep`](crate::Keep) says. Among equals the first stays. Texts pushed later come last.
    ///
    /// ```
    /// use std::cmp::Reverse;
    /// use neardup::{Batch, Deduplicator};
    ///
    /// let (mut batch, stars) = (Batch::from_texts(&["Quiet room", "QUIET ROOM"]), [3, 5]);
    /// batch.prefer_by_key(|position| Reverse(stars[position]));
    /// let verdicts = Deduplicator::new().deduplicate_batch(&batch)?;
    /// assert!(!verdicts[0].is_kept() && verdicts[1].is_kept());
    /// # Ok::<(), neardup::Error>(())
    /// ```
    pub fn prefer_by_key<K: Ord>(&mut self, mut key: impl FnMut(usize) -> K) {
        let mut positions = Vec::from_iter(0..self.len());
        positions.sort_by_key(|&position| key(position));
        self.preferred = Some(positions);
    }

    /// Returns the text at this position, if there is one.
    pub fn get(&self, position: usize) -> Option<&str> {
        (position < self.len()).then(|| &self[position])
    }

    /// Returns how many texts the batch has.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Returns whether the batch has no texts.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Returns the texts in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| &self[position])
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        self.iter().collect()
    }

    /// Returns all positions from the most preferred on, if there is a preference.
    pub(crate) fn preference(&self) -> Option<Vec<usize>> {
        let preferred = self.preferred.as_ref()?;
        Some(preferred.iter().copied().chain(preferred.len()..self.len()).collect())
    }

    pub(crate) fn joined(&self) -> &str {
        &self.joined
    }

    /// Cuts a string into texts of these lengths, unless a cut falls inside a character.
    pub(crate) fn from_joined(joined: String, lens: impl Iterator<Item = usize>) -> Option<Self> {
        let ends = Vec::from_iter(lens.scan(0, |end, len| {
            *end += len;
            Some(*end)
        }));
        ends.iter().all(|&end| joined.is_char_boundary(end)).then_some(Self {
            joined,
            ends,
            preferred: None,
        })
    }
}

impl Index<usize> for Batch {
    type Output = str;

    fn index(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[position]]
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("len", &self.len()).finish()
    }
}
