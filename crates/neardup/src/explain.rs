//! Why two texts match or do not.

use std::ops::Range;

use seen_core::parts::{PART_SEPARATOR, has_parts, is_blank};
use seen_text::Tokens;

use crate::compare::{
    Aligner, Change, Reason, Scorer, Setting, Workspace, are_equal_parts, firmness, judge,
    pair_parts,
};
use crate::stages::rank::{Rank, RecordId};
use crate::{Keep, Rule};

/// A reason quotes at most this many characters of each text.
const QUOTED_CHARS: usize = 40;

/// How two texts were judged. If they have several parts, the score, the rule and the counts of
/// features are those of the part that decided.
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

pub(crate) fn explain(texts: [&str; 2], setting: Setting, keep: Keep) -> Explanation {
    let ids = if keep == Keep::Last { [1, 0] } else { [0, 1] };
    let [first_rank, second_rank] = [0, 1].map(|side| {
        let parts = texts[side].split(PART_SEPARATOR);
        Rank::new(keep, RecordId(ids[side]), parts.map(|part| Tokens::new(part).len()).sum())
    });
    let explain = |texts| explain_whole(texts, setting, first_rank > second_rank);
    let overruled = |rule: Rule| Explanation { rule, reason: rule.to_string(), ..explain(texts) };
    if !texts.into_iter().any(has_parts) {
        return explain(texts);
    }
    let parts = match pair_parts(texts) {
        _ if texts.into_iter().any(is_blank) => return overruled(Rule::Blank),
        None => return overruled(Rule::PartCount),
        Some(parts) => parts,
    };
    let explanations = parts.zip(1..).map(|(parts, number)| {
        let why = explain(parts);
        match are_equal_parts(parts, setting) {
            true => {
                Explanation { rule: Rule::Copy, score: 1.0, reason: Rule::Copy.to_string(), ..why }
            }
            false => Explanation { reason: format!("in part {number}, {}", why.reason), ..why },
        }
    });
    explanations.reduce(join).expect("a text has at least one part")
}

/// Adds a part to the explanation of those before it.
fn join(mut before: Explanation, part: Explanation) -> Explanation {
    if firmness(part.rule, part.score) < firmness(before.rule, before.score) {
        (before.rule, before.score, before.reason) = (part.rule, part.score, part.reason);
        (before.features, before.shared_features) = (part.features, part.shared_features);
    }
    before.first.extend(part.first);
    before.second.extend(part.second);
    before.differences.extend(part.differences);
    before
}

fn explain_whole(texts: [&str; 2], setting: Setting, first_would_go: bool) -> Explanation {
    let [first, second] = &texts.map(Tokens::new);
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
