//! Records of several parts. They match if each part matches its counterpart, so a long part that
//! they share excuses no difference in a short one.

use seen_core::parts::{PART_SEPARATOR, is_blank};

use super::Setting;
use crate::Rule;

/// Returns each part of one text with its counterpart in the other, if they have as many parts.
pub(crate) fn pair_parts<'a>(
    texts: [&'a str; 2],
) -> Option<impl Iterator<Item = [&'a str; 2]> + use<'a>> {
    let [first, second] = texts.map(|text| text.split(PART_SEPARATOR));
    (first.clone().count() == second.clone().count()).then(|| first.zip(second).map(<[_; 2]>::from))
}

/// Returns whether two parts need no judging. Blank records never match, but blank parts do.
pub(crate) fn are_equal_parts([first, second]: [&str; 2], setting: Setting) -> bool {
    first == second || setting != Setting::SameBytes && is_blank(first) && is_blank(second)
}

/// Returns a key by which the part that speaks for its record comes first: one that does not match,
/// or else the one that matches least well.
pub(crate) fn firmness(rule: Rule, score: f32) -> impl Ord {
    (rule.is_match(), rule == Rule::Copy, score.to_bits())
}
