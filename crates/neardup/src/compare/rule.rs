//! When two records are duplicates. The answer depends on those two alone.
//!
//! Copies differ in form or in scattered words, and distinct records in a fact or a passage. So two
//! texts that score high enough are aligned, and each difference has a cost: the number of words
//! that a text needs to excuse it. "5 mg" against "50 mg" costs 6 as a word and 64 as a fact. The
//! texts match if the shorter has ten words more than the cost. No length excuses a passage of its
//! own in each, differences of which half are facts, or a quarter of its own in the one that goes.

use foldhash::HashMap;
use seen_text::{Kind, Token, Tokens};

use super::align::{Aligner, Change};
use super::differences::{Difference, Sifter, count_words};
use super::score::Scorer;
use crate::Rule;

/// In a text of this many words or fewer, every word counts.
const BASE_COST: f32 = 10.0;
/// A slip costs this much, and so does each added word up to the most that an addition costs.
const TRIFLE_COST: f32 = 0.5;
const MOST_ADDITION_COST: f32 = 2.0;
/// A place where each text has s words of its own costs s² times this.
const WORD_COST: f32 = 6.0;
/// A changed fact costs this much besides its words.
const FACT_COST: f32 = 64.0;
/// A place of this many words is a passage, by default and under the loose preset.
const PASSAGE_WORDS: f32 = 6.0;
const LOOSE_PASSAGE_WORDS: f32 = 10.0;
/// A record stays if more than this share of its words has no counterpart in the other.
const MOST_OWN_TEXT: f32 = 0.25;

/// Half a passage is a phrase. It can change one fact, and a larger place is a fact in itself.
const PHRASE_WORDS: f32 = PASSAGE_WORDS / 2.0;

/// What makes two records duplicates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Setting {
    SameBytes,
    SameTokens,
    SameFacts { threshold: f32 },
    Similar { threshold: f32 },
}

impl Setting {
    pub fn threshold(self) -> f32 {
        match self {
            Self::SameBytes | Self::SameTokens => 1.0,
            Self::SameFacts { threshold } | Self::Similar { threshold } => threshold,
        }
    }
}

/// Which reason is wanted where several keep two texts apart. The verdict is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The first that is found, which saves time.
    Any,
    Weightiest,
}

/// What the rule says of two records.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    pub score: f32,
    pub rule: Rule,
    /// The place that decided, if one did.
    pub decisive: Option<Change>,
}

/// Buffers that are kept from one pair to the next. No judgement depends on what they hold.
#[derive(Default)]
pub(crate) struct Workspace {
    scorer: Scorer,
    aligner: Aligner,
    sifter: Sifter,
    word_edits: Vec<WordEdit>,
}

/// Judges whether the first text may be removed for the second.
pub(crate) fn judge(
    texts: [&Tokens; 2],
    setting: Setting,
    reason: Reason,
    workspace: &mut Workspace,
) -> Judgement {
    let [removed, kept] = texts;
    let judgement = |score, rule| Judgement { score, rule, decisive: None };
    if texts.iter().any(|text| text.text().trim_start().is_empty()) {
        return judgement(0.0, Rule::Blank);
    }
    let same_tokens = !removed.is_empty() && removed[..] == kept[..];
    if removed.text() == kept.text() || same_tokens && setting != Setting::SameBytes {
        return judgement(1.0, Rule::Copy);
    }
    let overlap = workspace.scorer.overlap([removed, kept]);
    if let Some(rule) = overlap.refusal(setting) {
        return judgement(overlap.score(), rule);
    }

    workspace.word_edits.clear();
    let mut tally = Tally::new(texts, setting, &mut workspace.word_edits);
    let changes = workspace.aligner.align([removed, kept]);
    workspace.sifter.visit_while(texts, changes, |difference| {
        tally.add(&difference);
        reason == Reason::Weightiest || !tally.is_too_dear()
    });
    let (rule, decisive) = tally.conclude();
    Judgement { score: overlap.score(), rule, decisive }
}

fn count_tokens(text: &Tokens) -> HashMap<Token, usize> {
    let mut counts = HashMap::default();
    text.iter().for_each(|&token| *counts.entry(token).or_default() += 1);
    counts
}

/// A reason to keep both texts, and the place that gives it.
type Finding = (Rule, Option<Change>);

/// One word that was replaced, added or dropped.
struct WordEdit {
    words: [Option<Token>; 2],
    change: Change,
}

/// Changes that lie close together, and so may be one passage with a few words shared by chance.
#[derive(Default)]
struct Place {
    extent: Change,
    /// Each text's own words there, less the shared words in between.
    own_words: [f32; 2],
}

impl Place {
    fn size(&self) -> f32 {
        self.own_words[0].min(self.own_words[1])
    }

    /// Moves on to a change, which starts a new place if enough shared words came before it.
    fn reach(&mut self, change: &Change, first_text: &Tokens) {
        let between = &first_text[self.extent[0].end..change[0].start];
        // A passage has at most two tokens to a word. A longer shared stretch ends any place.
        let shared = match between.len() as f32 <= 2.0 * PASSAGE_WORDS {
            true => count_words(between.iter().copied()),
            false => f32::INFINITY,
        };
        self.own_words = self.own_words.map(|words| (words - shared).max(0.0));
        self.extent = match self.own_words {
            [0.0, 0.0] => change.clone(),
            _ => [0, 1].map(|side| self.extent[side].start..change[side].end),
        };
    }
}

/// The differences of two texts so far.
struct Tally<'a> {
    texts: [&'a Tokens; 2],
    words: [f32; 2],
    is_loose: bool,
    cost: f32,
    /// The highest single cost, and what it was for.
    dearest: (f32, Finding),
    place: Place,
    passage: Option<Change>,
    /// The words that the text to be removed has beyond the other's, summed over the changes.
    own_text: f32,
    differences: usize,
    facts: usize,
    first_fact: Finding,
    /// A place where one word stands in place of another.
    replacement: Option<Change>,
    /// For each text, a place where only it has a number.
    lone_numbers: [Option<Change>; 2],
    word_edits: &'a mut Vec<WordEdit>,
}

impl<'a> Tally<'a> {
    fn new(texts: [&'a Tokens; 2], setting: Setting, word_edits: &'a mut Vec<WordEdit>) -> Self {
        Self {
            texts,
            words: texts.map(|text| count_words(text.iter().copied())),
            is_loose: matches!(setting, Setting::Similar { .. }),
            cost: 0.0,
            dearest: (0.0, (Rule::Wording, None)),
            place: Place::default(),
            passage: None,
            own_text: 0.0,
            differences: 0,
            facts: 0,
            first_fact: (Rule::Wording, None),
            replacement: None,
            lone_numbers: [None, None],
            word_edits,
        }
    }

    fn shorter_words(&self) -> f32 {
        self.words[0].min(self.words[1])
    }

    fn is_too_dear(&self) -> bool {
        !self.is_loose && self.cost > (self.shorter_words() - BASE_COST).max(0.0)
    }

    fn charge(&mut self, cost: f32, rule: Rule, change: &Change) {
        self.cost += cost;
        if cost > self.dearest.0 {
            self.dearest = (cost, (rule, Some(change.clone())));
        }
    }

    fn count_facts(&mut self, count: usize, rule: Rule, change: &Change) {
        if self.facts == 0 {
            self.first_fact = (rule, Some(change.clone()));
        }
        self.facts += count;
    }

    fn add(&mut self, difference: &Difference<'_>) {
        let &Difference { change, own, words, slips, .. } = difference;
        self.charge(slips as f32 * TRIFLE_COST, Rule::Wording, change);
        if own.iter().all(|own| own.is_empty()) {
            return;
        }
        self.own_text += (words[0] - words[1]).max(0.0);
        self.add_to_place(difference);

        let (is_aside, most_words) = (difference.is_aside(), difference.most_words());
        // A short aside, such as a source or a forwarding note, is harmless even in a short text.
        if words.contains(&0.0) && !(is_aside && 3.0 * most_words <= self.shorter_words()) {
            self.charge((most_words * TRIFLE_COST).min(MOST_ADDITION_COST), Rule::Wording, change);
        }
        if !is_aside && !self.is_loose {
            self.differences += 1;
            self.add_facts(difference);
        }
    }

    fn add_to_place(&mut self, difference: &Difference<'_>) {
        self.place.reach(difference.change, self.texts[0]);
        let before = self.place.size();
        for (side, own_words) in self.place.own_words.iter_mut().enumerate() {
            // Under the loose preset, the times and codes in a line of a log make no passage.
            let counts = |token: &Token| !self.is_loose || token.kind() != Kind::Number;
            *own_words += count_words(difference.own_tokens(side).filter(counts));
        }

        let (size, extent) = (self.place.size(), self.place.extent.clone());
        self.charge(WORD_COST * (size * size - before * before), Rule::Wording, &extent);
        if before < PHRASE_WORDS && size >= PHRASE_WORDS {
            self.charge(FACT_COST, Rule::Template, &extent);
            self.count_facts(1, Rule::Template, &extent);
        }
        if size >= if self.is_loose { LOOSE_PASSAGE_WORDS } else { PASSAGE_WORDS } {
            self.passage = Some(extent);
        }
    }

    fn add_facts(&mut self, difference: &Difference<'_>) {
        let (change, is_small) = (difference.change, difference.most_words() <= PHRASE_WORDS);
        let fact = match difference.changes_number() {
            true => Some(Rule::Number),
            false => is_small.then(|| difference.other_fact()).flatten(),
        };
        if let Some(fact) = fact {
            self.charge(FACT_COST, fact, change);
            if is_small && !difference.may_be_incidental(fact) {
                self.count_facts(1, fact, change);
            }
        } else if difference.most_words() == 0.0 {
            self.charge(WORD_COST, Rule::Symbol, change);
        } else if let Some(side) = difference.side_with_number() {
            self.lone_numbers[side] = Some(change.clone());
        }

        if difference.words.iter().all(|&words| words >= 1.0) && !difference.is_contraction() {
            self.replacement = Some(change.clone());
        }
        if let Some(words) = difference.single_word_edit() {
            self.word_edits.push(WordEdit { words, change: change.clone() });
        }
    }

    /// Adds the words that were changed again and again in the same way, as "save" to "restore".
    fn add_repeated_edits(&mut self) {
        let mut edits = std::mem::take(self.word_edits);
        edits.sort_by_key(|edit| edit.words);
        let mut counts = None;
        for same in edits.chunk_by(|a, b| a.words == b.words).filter(|same| same.len() > 1) {
            // A common word can be edited twice by chance, but not in most of its places.
            let counts: &[_; 2] = counts.get_or_insert_with(|| self.texts.map(count_tokens));
            let is_in_most_places = |side: usize| {
                same[0].words[side].is_some_and(|word| 2 * same.len() > counts[side][&word])
            };
            if is_in_most_places(0) || is_in_most_places(1) {
                let (repeats, change) = (same.len() - 1, &same[0].change);
                self.charge(FACT_COST * repeats as f32 * repeats as f32, Rule::Subject, change);
                self.count_facts(repeats, Rule::Subject, change);
            }
        }
        *self.word_edits = edits;
    }

    fn conclude(mut self) -> Finding {
        if self.passage.is_some() {
            return (Rule::Template, self.passage);
        }
        if !self.is_loose {
            if let [Some(change), Some(_)] = std::mem::take(&mut self.lone_numbers) {
                self.charge(FACT_COST, Rule::Number, &change);
            }
            self.add_repeated_edits();
            // If one word is all that differs, it is likely what each record was written to say.
            // It then weighs as much as a phrase.
            if let (1, 0, Some(change)) = (self.differences, self.facts, self.replacement.take()) {
                self.charge(
                    WORD_COST * (PHRASE_WORDS * PHRASE_WORDS - 1.0),
                    Rule::Wording,
                    &change,
                );
            }
            if self.is_too_dear() {
                return self.dearest.1;
            }
            // Chance edits seldom hit facts. Where half of them do, they were meant.
            if self.facts > 0 && 2 * self.facts >= self.differences {
                return self.first_fact;
            }
        }
        if self.own_text > MOST_OWN_TEXT * self.words[0] {
            return (Rule::OwnText, None);
        }
        (if self.is_loose { Rule::SharedSubject } else { Rule::FewChanges }, None)
    }
}
