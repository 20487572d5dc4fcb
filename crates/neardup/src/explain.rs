//! Why two texts match or do not.

use std::ops::Range;

use seen_text::Tokens;

use crate::compare::{Aligner, Change, Reason, Scorer, Setting, Workspace, judge};
use crate::stages::rank::{Rank, RecordId};
use crate::{Deduplicator, Keep, Rule};

/// A reason quotes at most this many characters of each text.
const QUOTED_CHARS: usize = 40;

/// How two texts were judged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The cosine of the texts' sets of features, which are their tokens and pairs of tokens.
    pub score: f32,
    /// The part of the rule that decided, and with that whether the texts match.
    pub rule: Rule,
    /// What decided, in words that quote the texts, such as "a number differs: 5 became 50".
    pub reason: String,
    /// How many features each text has.
    pub features: [usize; 2],
    /// How many features the texts share.
    pub shared_features: usize,
    /// The first text, cut into shared and differing passages.
    pub first: Vec<Passage>,
    /// The second text, cut in the same way.
    pub second: Vec<Passage>,
    /// What the first and the second text say at each place where they differ. One may be empty.
    pub differences: Vec<[String; 2]>,
}

/// A stretch of a text, from the start of one token to the end of another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The stretch as the text writes it.
    pub text: String,
    /// Whether the other text has the same tokens at this place.
    pub shared: bool,
}

/// Explains pairs of texts under the settings of a [`Deduplicator`].
#[derive(Clone, Copy, Debug)]
pub struct Explainer(pub(crate) Deduplicator);

impl Explainer {
    /// Does what [`Deduplicator::explain`] does.
    pub fn explain(&self, first: &str, second: &str) -> Explanation {
        self.0.explain(first, second)
    }
}

pub(crate) fn explain(texts: [&str; 2], setting: Setting, keep: Keep) -> Explanation {
    let [first, second] = &texts.map(Tokens::new);
    let rank = |id, tokens: &Tokens| Rank::new(keep, RecordId(id), tokens.len());
    let first_would_go = rank(0, first) > rank(1, second);
    let judged = if first_would_go { [first, second] } else { [second, first] };
    // The rule has the text that would go on the left, and the caller has the first one there.
    let reorder = |[a, b]: Change| if first_would_go { [a, b] } else { [b, a] };
    let quote = |[a, b]: Change| [first.source(a), second.source(b)];

    let judgement = judge(judged, setting, Reason::Weightiest, &mut Workspace::default());
    let changes = Vec::from_iter(
        Aligner::default().align([judged[0], judged[1]]).iter().cloned().map(reorder),
    );
    let overlap = Scorer::default().overlap([first, second]);
    Explanation {
        score: judgement.score,
        rule: judgement.rule,
        reason: reason(judgement.rule, judgement.decisive.map(reorder).map(quote)),
        features: overlap.features,
        shared_features: overlap.shared,
        first: passages(first, changes.iter().map(|change| change[0].clone())),
        second: passages(second, changes.iter().map(|change| change[1].clone())),
        differences: changes.into_iter().map(|change| quote(change).map(String::from)).collect(),
    }
}

fn reason(rule: Rule, decisive: Option<[&str; 2]>) -> String {
    let shorten = |text: &str| match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    match decisive.map(|texts| texts.map(shorten)) {
        None => rule.to_string(),
        Some([old, new]) if old.is_empty() => format!("{rule}: {new} was added"),
        Some([old, new]) if new.is_empty() => format!("{rule}: {old} was dropped"),
        Some([old, new]) => format!("{rule}: {old} became {new}"),
    }
}

fn passages(text: &Tokens, changes: impl Iterator<Item = Range<usize>>) -> Vec<Passage> {
    let (mut stretches, mut done) = (Vec::new(), 0);
    for change in changes.filter(|change| !change.is_empty()) {
        stretches.extend([(done..change.start, true), (change.clone(), false)]);
        done = change.end;
    }
    stretches.push((done..text.len(), true));
    stretches.retain(|(tokens, _)| !tokens.is_empty());
    stretches
        .into_iter()
        .map(|(tokens, shared)| Passage { text: text.source(tokens).into(), shared })
        .collect()
}
