//! From the places where two texts differ to what each says there that the other does not.
//!
//! These are only a matter of form: spacing, phrases that moved whole, and how a word or a number
//! is spelled.

use std::ops::Range;

use foldhash::HashMap;
use seen_text::{Kind, Token, Tokens};

use super::align::Change;
use super::lexicon::{self, Variant, is_capitalised, starts_phrase};
use super::numbers::are_one_number;

/// Spellings are compared only where each text has at most this many tokens.
const MOST_RESPELLED: usize = 6;
/// This many capitalised words in a row, with a comma among them, are a list of names.
const LEAST_LISTED_NAMES: usize = 4;

/// A place where two texts differ, less what is only a matter of form.
pub(super) struct Difference<'a> {
    pub texts: [&'a Tokens; 2],
    pub change: &'a Change,
    /// For each text, the indices of the tokens that are its own.
    pub own: [&'a [usize]; 2],
    /// How many words those tokens make.
    pub words: [f32; 2],
    /// How many pairs of tokens were taken for one word with a slip in it.
    pub slips: usize,
    /// The spellings of the own tokens, if each text has exactly one.
    pub one_for_one: Option<[&'a str; 2]>,
}

impl Difference<'_> {
    pub fn most_words(&self) -> f32 {
        self.words[0].max(self.words[1])
    }

    pub fn own_tokens(&self, side: usize) -> impl Iterator<Item = Token> {
        self.own[side].iter().map(move |&index| self.texts[side][index])
    }
}

/// Finds differences, in buffers that are kept from one pair of texts to the next.
#[derive(Default)]
pub(super) struct Sifter {
    /// For each text, how often each token stands in a change, could move, and is not yet paired.
    movable: [HashMap<Token, usize>; 2],
    own: [Vec<usize>; 2],
    spellings: [String; 2],
}

impl Sifter {
    /// Visits the difference that each change makes, in order, for as long as `visit` returns true.
    pub fn visit_while(
        &mut self,
        texts: [&Tokens; 2],
        changes: &[Change],
        mut visit: impl FnMut(Difference<'_>) -> bool,
    ) {
        self.count_movable(texts, changes);
        for change in changes {
            if self.differ_only_in_spacing(texts, change) {
                continue;
            }
            (0..2).for_each(|side| self.gather_unmoved(texts[side], change[side].clone(), side));
            let slips = self.drop_variants(texts);
            let one_for_one = self.own.iter().all(|own| own.len() == 1);
            let difference = Difference {
                texts,
                change,
                own: self.own.each_ref().map(Vec::as_slice),
                words: [0, 1].map(|side| {
                    count_words(self.own[side].iter().map(|&index| texts[side][index]))
                }),
                slips,
                one_for_one: one_for_one.then(|| {
                    let [a, b] = &mut self.spellings;
                    [spell(texts[0], self.own[0][0], a), spell(texts[1], self.own[1][0], b)]
                }),
            };
            if !visit(difference) {
                return;
            }
        }
    }

    fn count_movable(&mut self, texts: [&Tokens; 2], changes: &[Change]) {
        for (side, (movable, text)) in self.movable.iter_mut().zip(texts).enumerate() {
            movable.clear();
            // Clearing costs as much as the largest pair so far.
            movable.shrink_to(256);
            for change in changes {
                for (index, _) in mobility(text, change[side].clone()).filter(|token| token.1) {
                    *movable.entry(text[index]).or_default() += 1;
                }
            }
        }
    }

    /// Returns whether both sides of a change spell the same, as "e-mail" and "email" do.
    fn differ_only_in_spacing(&mut self, texts: [&Tokens; 2], [a, b]: &Change) -> bool {
        let lens = [a.len(), b.len()];
        if lens == [1, 1] || lens.iter().any(|len| !(1..=MOST_RESPELLED).contains(len)) {
            return false;
        }
        for ((spelling, text), tokens) in self.spellings.iter_mut().zip(texts).zip([a, b]) {
            spelling.clear();
            for index in tokens.clone() {
                // The space in "1 2" matters.
                let starts_with_digit =
                    || text.source(index..index + 1).starts_with(char::is_numeric);
                if spelling.ends_with(char::is_numeric) && starts_with_digit() {
                    spelling.push(' ');
                }
                text.push_spelling(index, spelling);
            }
        }
        self.spellings[0] == self.spellings[1]
    }

    fn gather_unmoved(&mut self, text: &Tokens, tokens: Range<usize>, side: usize) {
        let (own, elsewhere) = (&mut self.own[side], &mut self.movable[1 - side]);
        own.clear();
        if elsewhere.is_empty() {
            return own.extend(tokens);
        }
        for (index, can_move) in mobility(text, tokens) {
            match elsewhere.get_mut(&text[index]) {
                Some(count @ 1..) if can_move => *count -= 1,
                _ => own.push(index),
            }
        }
    }

    /// Takes out the tokens that are spellings of one another, and returns how many were slips.
    fn drop_variants(&mut self, texts: [&Tokens; 2]) -> usize {
        let ([own_a, own_b], [buffer_a, buffer_b]) = (&mut self.own, &mut self.spellings);
        if own_b.is_empty() || own_a.len().max(own_b.len()) > MOST_RESPELLED {
            return 0;
        }
        if are_one_number(texts, [own_a, own_b]) {
            self.own.iter_mut().for_each(Vec::clear);
            return 0;
        }
        let mut slips = 0;
        own_a.retain(|&a| {
            let spelling_a = spell(texts[0], a, buffer_a);
            let partner = own_b.iter().enumerate().find_map(|(place, &b)| {
                let spellings = [spelling_a, spell(texts[1], b, buffer_b)];
                Some((place, lexicon::variant(texts, [a, b], spellings)?))
            });
            let Some((place, variant)) = partner else { return true };
            own_b.remove(place);
            slips += usize::from(variant == Variant::Slip);
            false
        });
        slips
    }
}

pub(super) fn count_words(tokens: impl Iterator<Item = Token>) -> f32 {
    tokens.map(|token| token.kind().half_words()).sum::<usize>() as f32 / 2.0
}

fn spell<'a>(text: &Tokens, index: usize, buffer: &'a mut String) -> &'a str {
    buffer.clear();
    text.push_spelling(index, buffer);
    buffer
}

/// Returns each of some changed tokens, and whether it could stand elsewhere and mean the same.
///
/// Whole phrases and the names in a list can. "From Leeds to York" cannot turn round, and neither
/// can the arguments of a call or the rows of a grid.
fn mobility(text: &Tokens, tokens: Range<usize>) -> impl Iterator<Item = (usize, bool)> {
    let mut breaks =
        (tokens.start..=tokens.end).filter(|&index| tokens.len() > 1 && starts_phrase(text, index));
    let phrases = breaks.next().zip(breaks.next_back()).map(|(start, end)| start..end);
    let is_wording = |token: &Token| !matches!(token.kind(), Kind::Number | Kind::Symbol);
    let phrases = phrases
        .filter(|phrases| {
            text[phrases.clone()].iter().filter(|token| is_wording(token)).nth(1).is_some()
        })
        .unwrap_or_default();
    tokens.map(move |index| (index, phrases.contains(&index) || is_in_list_of_names(text, index)))
}

fn is_in_list_of_names(text: &Tokens, index: usize) -> bool {
    let is_name = |&index: &usize| is_capitalised(text, index);
    is_name(&index) && {
        let before = (0..index).rev().take(LEAST_LISTED_NAMES).take_while(is_name).count();
        let after = (index + 1..text.len()).take(LEAST_LISTED_NAMES).take_while(is_name).count();
        let names = index - before..index + after + 1;
        names.len() >= LEAST_LISTED_NAMES && text.source(names).contains([',', ';'])
    }
}
