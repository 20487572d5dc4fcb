//! The third stage: applying the rule to a record and its candidates.

use std::cmp::Reverse;

use seen_core::parts::has_parts;
use seen_text::Tokens;

use crate::Rule;
use crate::compare::{Reason, Setting, Workspace, are_equal_parts, firmness, judge, pair_parts};

/// A record that another one matches, and so could be removed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link<R> {
    pub to: R,
    pub score: f32,
    pub rule: Rule,
}

impl<R: Clone + Ord> Link<R> {
    /// Returns the same link, with its record named in another way.
    pub fn map<S>(self, rename: impl FnOnce(R) -> S) -> Link<S> {
        Link { to: rename(self.to), score: self.score, rule: self.rule }
    }

    /// Returns the link with the highest score, and among equals that to the best rank.
    pub fn best(links: impl Iterator<Item = Self>) -> Option<Self> {
        links.max_by_key(|link| (link.score.to_bits(), Reverse(link.to.clone())))
    }
}

const MATCHING_RULES: [Rule; 3] = [Rule::Copy, Rule::FewChanges, Rule::SharedSubject];

/// Returns a match's score and rule in one word.
pub(crate) fn pack_reason(score: f32, rule: Rule) -> u64 {
    let rule =
        MATCHING_RULES.iter().position(|&matching| matching == rule).expect("the records match");
    (rule as u64) << 32 | u64::from(score.to_bits())
}

pub(crate) fn unpack_reason(reason: u64) -> (f32, Rule) {
    (f32::from_bits(reason as u32), MATCHING_RULES[(reason >> 32) as usize])
}

/// Confirms candidates, in buffers that are kept from one record to the next.
pub(crate) struct Confirmer {
    setting: Setting,
    record: Tokens,
    candidate: Tokens,
    workspace: Workspace,
}

impl Confirmer {
    pub fn new(setting: Setting) -> Self {
        let (record, candidate, workspace) = Default::default();
        Self { setting, record, candidate, workspace }
    }

    /// Returns a link to each of the candidates that `text` matches.
    pub fn confirm<'a, R>(
        &mut self,
        text: &str,
        candidates: impl Iterator<Item = (R, &'a str)>,
    ) -> impl Iterator<Item = Link<R>> {
        candidates.filter_map(move |(to, candidate)| {
            let texts = [text, candidate];
            let (rule, score) = match texts.into_iter().any(has_parts) {
                true => self.match_parts(texts)?,
                false => self.match_whole(texts)?,
            };
            Some(Link { to, score, rule })
        })
    }

    /// Returns the rule and the score of the part that matches least well, if all parts match.
    fn match_parts(&mut self, texts: [&str; 2]) -> Option<(Rule, f32)> {
        let setting = self.setting;
        let mut differing = pair_parts(texts)?.filter(|&parts| !are_equal_parts(parts, setting));
        differing.try_fold((Rule::Copy, 1.0), |so_far, parts| {
            let part = self.match_whole(parts)?;
            Some(std::cmp::min_by_key(so_far, part, |&(rule, score)| firmness(rule, score)))
        })
    }

    fn match_whole(&mut self, [text, candidate]: [&str; 2]) -> Option<(Rule, f32)> {
        // In a flood, one kept record is the candidate again and again.
        for (tokens, text) in [(&mut self.record, text), (&mut self.candidate, candidate)] {
            if tokens.text() != text {
                tokens.read(text);
            }
        }
        let texts = [&self.record, &self.candidate];
        let judgement = judge(texts, self.setting, Reason::Any, &mut self.workspace);
        judgement.rule.is_match().then_some((judgement.rule, judgement.score))
    }
}
