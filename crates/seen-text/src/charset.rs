//! Sets of characters, from the Unicode tables of `regex-syntax`.

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

/// A set of characters, such as the letters of one version of Unicode.
#[derive(Clone, Debug)]
pub struct CharSet(ClassUnicode);

impl CharSet {
    /// Parses a character class as a regular expression writes it, such as `[\p{L}_]`.
    ///
    /// # Panics
    /// Panics if `class` is not a character class.
    pub fn new(class: &str) -> Self {
        match regex_syntax::parse(class).map(|parsed| parsed.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(set))) => Self(set),
            other => panic!("{class} is not a character class: {other:?}"),
        }
    }

    /// Returns whether the set has `c`.
    pub fn contains(&self, c: char) -> bool {
        let ranges = self.0.ranges();
        let ranges_below = ranges.partition_point(|range| range.end() < c);
        ranges.get(ranges_below).is_some_and(|range| range.start() <= c)
    }
}
