//! The third stage: applying the rule to a record and its candidates.

use std::cmp::Reverse;

use seen_text::Tokens;

use crate::Rule;
use crate::compare::{Reason, Setting, Workspace, judge};

/// A record that another one matches, and so could be removed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link<R> {
    pub to: R,
    pub score: f32,
    pub rule: Rule,
}

impl<R: Copy + Ord> Link<R> {
    /// Returns the same link, with its record named in another way.
    pub fn map<S>(self, rename: impl FnOnce(R) -> S) -> Link<S> {
        Link { to: rename(self.to), score: self.score, rule: self.rule }
    }

    /// Returns the link with the highest score, and among equals that to the best rank.
    pub fn best(links: impl Iterator<Item = Self>) -> Option<Self> {
        links.max_by_key(|link| (link.score.to_bits(), Reverse(link.to)))
    }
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
            // In a flood, one kept record is the candidate again and again.
            for (tokens, text) in [(&mut self.record, text), (&mut self.candidate, candidate)] {
                if tokens.text() != text {
                    tokens.read(text);
                }
            }
            let judgement = judge(
                [&self.record, &self.candidate],
                self.setting,
                Reason::Any,
                &mut self.workspace,
            );
            judgement.rule.is_match().then_some(Link {
                to,
                score: judgement.score,
                rule: judgement.rule,
            })
        })
    }
}
