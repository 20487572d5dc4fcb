//! What kind of difference a difference is. The rule decides what each kind costs.

use seen_text::{Token, Tokens};

use super::differences::Difference;
use super::lexicon::{self, is_break, is_capitalised};
use super::numbers;
use crate::Rule;

/// The first and the last of this many parts of a text are where dates and counters stand.
const MARGIN_PARTS: usize = 20;

/// No common unit has a longer name than "milligrams".
const LONGEST_UNIT: usize = 10;

const SIDES: [usize; 2] = [0, 1];

impl Difference<'_> {
    /// Returns, for each text, whether one of its own tokens passes a test.
    fn has(&self, test: fn(&Tokens, usize) -> bool) -> [bool; 2] {
        SIDES.map(|side| self.own[side].iter().any(|&index| test(self.texts[side], index)))
    }

    /// Returns whether each text has a number of its own here.
    pub fn changes_number(&self) -> bool {
        let adds_scale = || {
            self.own[0].len() + self.own[1].len() == 1 && self.has(numbers::is_scale) != [false; 2]
        };
        self.has(numbers::is_number) == [true; 2] || adds_scale()
    }

    /// Returns the text that alone has a number here, if one does.
    pub fn side_with_number(&self) -> Option<usize> {
        self.has(numbers::is_in_digits).iter().position(|&has_number| has_number)
    }

    /// Returns the fact that a difference of a few words changes, other than a number.
    pub fn other_fact(&self) -> Option<Rule> {
        let [negates_a, negates_b] = self.has(lexicon::is_negation);
        if negates_a != negates_b || self.one_for_one.is_some_and(lexicon::are_opposites) {
            Some(Rule::Negation)
        } else if self.words == [0.0; 2] {
            self.changes_symbol().then_some(Rule::Symbol)
        } else if self.changes_unit() {
            Some(Rule::Number)
        } else if self.changes_question() {
            Some(Rule::Question)
        } else {
            let changes_name = self.has(is_capitalised) == [true; 2] || self.is_within_identifier();
            (changes_name && !self.is_contraction()).then_some(Rule::Name)
        }
    }

    /// Returns whether symbols, which are all that differs here, are more than markup.
    fn changes_symbol(&self) -> bool {
        // A minus between two words was no token, because it could have been a dash.
        let has_symbol = |side: usize| {
            !self.own[side].is_empty()
                || self.texts[side].gap_before(self.change[side].start).contains('-')
        };
        let is_no_markup =
            |text: &Tokens, index| matches!(text.source(index..index + 1), "(" | ")" | "+" | "%");
        SIDES.into_iter().all(has_symbol) || self.has(is_no_markup) != [false; 2]
    }

    /// Returns whether one word stands for another right after a number, as "mg" for "mcg".
    fn changes_unit(&self) -> bool {
        let follows_digits = |text: &Tokens, index: usize| {
            index > 0
                && numbers::is_in_digits(text, index - 1)
                && !lexicon::starts_phrase(text, index)
        };
        self.one_for_one
            .is_some_and(|words| words.iter().all(|word| word.chars().count() <= LONGEST_UNIT))
            && self.has(follows_digits) == [true; 2]
            && !self.is_contraction()
    }

    /// Returns whether each text has words of its own in a question, and so asks something else.
    fn changes_question(&self) -> bool {
        SIDES.into_iter().all(|side| {
            self.own[side]
                .last()
                .is_some_and(|&last| lexicon::is_in_question(self.texts[side], last))
        })
    }

    /// Returns whether this changes part of a name such as `libfoo-dev` or `os.path`.
    fn is_within_identifier(&self) -> bool {
        SIDES.into_iter().all(|side| {
            let (text, tokens) = (self.texts[side], &self.change[side]);
            tokens.is_empty()
                || (lexicon::is_joined(text, tokens.start) || lexicon::is_joined(text, tokens.end))
                    && !text.source(tokens.clone()).contains(char::is_whitespace)
        })
    }

    /// Returns whether one text has a word here that may be short for the other's.
    pub fn is_contraction(&self) -> bool {
        self.one_for_one.is_some_and(lexicon::is_contraction)
    }

    /// Returns whether a number may only be a counter, or a capital may only start a sentence.
    pub fn may_be_incidental(&self, fact: Rule) -> bool {
        let (text, tokens) = (self.texts[0], &self.change[0]);
        let margin = text.len() / MARGIN_PARTS;
        match fact {
            Rule::Number => tokens.end <= margin || tokens.start >= text.len() - margin,
            Rule::Name => lexicon::starts_later_sentence(text, tokens.start),
            _ => false,
        }
    }

    /// Returns whether one text only adds something at an end, and sets it off from the rest.
    pub fn is_aside(&self) -> bool {
        let Some(side) = SIDES.into_iter().find(|&side| self.change[1 - side].is_empty()) else {
            return false;
        };
        let (text, added) = (self.texts[side], &self.change[side]);
        added.start == 0 && is_break(text, added.end)
            || added.end == text.len()
                && (is_break(text, added.start) || lexicon::starts_tag(text, added.start))
    }

    /// Returns the one word that was replaced, added or dropped here, if that is all.
    pub fn single_word_edit(&self) -> Option<[Option<Token>; 2]> {
        // A capitalised word that is added between sentences is a label, such as "Advertisement".
        let is_label = |side: usize| {
            let (text, start) = (self.texts[side], self.change[side].start);
            self.own[1 - side].is_empty() && is_break(text, start) && is_capitalised(text, start)
        };
        // "cts" is "cents" however often it comes, but "svn" is not "svnadmin".
        let is_abbreviation = self.is_contraction()
            && self.one_for_one.is_some_and(|[a, b]| a.chars().last() == b.chars().last());
        let is_single = self.most_words() == 1.0 && self.own.iter().all(|own| own.len() <= 1);
        (is_single && !is_abbreviation && !SIDES.into_iter().any(is_label))
            .then(|| SIDES.map(|side| self.own_tokens(side).next()))
    }
}
