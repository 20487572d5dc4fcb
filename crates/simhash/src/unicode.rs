//! Sets of characters, from the Unicode tables of `regex-syntax`.

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

pub(crate) struct CharSet(ClassUnicode);

impl CharSet {
    /// From a character class as a regular expression writes it.
    pub fn new(class: &str) -> Self {
        match regex_syntax::parse(class).map(|parsed| parsed.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(set))) => Self(set),
            other => unreachable!("{class} is not a character class: {other:?}"),
        }
    }

    pub fn contains(&self, c: char) -> bool {
        let ranges = self.0.ranges();
        ranges
            .get(ranges.partition_point(|range| range.end() < c))
            .is_some_and(|range| range.start() <= c)
    }
}
