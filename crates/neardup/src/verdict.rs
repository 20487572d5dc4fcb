//! What is decided about a record.

use std::fmt;

/// What became of one record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The record duplicates no kept record.
    Kept,
    /// The record duplicates a kept one.
    Removed(Duplicate),
}

impl Verdict {
    /// Returns whether the record is kept.
    pub fn is_kept(&self) -> bool {
        *self == Self::Kept
    }

    /// Returns what the record duplicates, if it is removed.
    pub fn duplicate(&self) -> Option<Duplicate> {
        match *self {
            Self::Kept => None,
            Self::Removed(duplicate) => Some(duplicate),
        }
    }
}

/// Why a record is removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duplicate {
    /// The kept record that the removed one matches.
    pub of: Original,
    /// The cosine of the two records' sets of features, up to 1. Of several parts, the lowest counts.
    pub score: f32,
    /// The part of the rule that decided.
    pub rule: Rule,
}

/// Where a kept record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Original {
    /// The kept record is at this position of the [`State`](crate::State), or has this number in the store.
    InState(usize),
    /// The kept record is at this position of the same batch.
    InBatch(usize),
}

/// The part of the rule that decided whether two records match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The records match, because they have the same tokens in the same order, or the same bytes.
    Copy,
    /// The records match, because they differ only in form, in added text, or in a few scattered words.
    FewChanges,
    /// The records match under the loose preset, which does not ask whether their facts agree.
    SharedSubject,
    /// The records stay, because one is empty or only white space.
    Blank,
    /// The records stay, because one has more fields or messages than the other.
    PartCount,
    /// The records stay, because the setting asks for a copy and they are none.
    NotCopy,
    /// The records stay, because the score is under the threshold.
    LowScore,
    /// The records stay, because they share too few features to judge by.
    TooShort,
    /// The records stay, because one has at least three times the features of the other.
    SizeGap,
    /// The records stay, because the one that would be removed says too much of its own.
    OwnText,
    /// The records stay, because each has a passage of its own.
    Template,
    /// The records stay, because one has a number or unit where the other has another.
    Number,
    /// The records stay, because one has a name where the other has another.
    Name,
    /// The records stay, because an operator, a currency sign or an emoji differs.
    Symbol,
    /// The records stay, because one has a negation or an opposite that the other lacks.
    Negation,
    /// The records stay, because they ask different questions.
    Question,
    /// The records stay, because one word stands for another again and again.
    Subject,
    /// The records stay, because more words differ than texts of their length allow.
    Wording,
}

impl Rule {
    /// Returns whether the records are duplicates.
    pub fn is_match(self) -> bool {
        matches!(self, Self::Copy | Self::FewChanges | Self::SharedSubject)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Copy => "they have the same words in the same order",
            Self::FewChanges => "they differ only in form, in added text or in scattered words",
            Self::SharedSubject => "they are similar, and do not each have a passage of their own",
            Self::Blank => "an empty text is always kept",
            Self::PartCount => "one has more parts than the other",
            Self::NotCopy => "this setting removes only copies",
            Self::LowScore => "the score is under the threshold",
            Self::TooShort => "they share under six features, too few to judge by",
            Self::SizeGap => "one has at least three times the features of the other",
            Self::OwnText => "over a quarter of the one that would be removed is its own",
            Self::Template => "each has a passage of its own",
            Self::Number => "a number differs",
            Self::Name => "a name differs",
            Self::Symbol => "a symbol differs",
            Self::Negation => "one says the opposite",
            Self::Question => "they ask different questions",
            Self::Subject => "one word stands for another again and again",
            Self::Wording => "too many words differ for texts of this length",
        })
    }
}
