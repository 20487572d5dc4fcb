//! Records from a state of version 1, of which only the words and pairs of words are known.
//!
//! A new text shows which of its own pairs such a record has. From that comes a *stand-in* for the
//! record's text: the new one, with an unknown word wherever the record may differ. The rule then
//! judges the stand-in. Where the features leave a doubt, it is given the dearer reading.

use std::ops::Range;

use fearless_simd::Level;
use foldhash::HashSet;
use hashkit::{KeyHasher, mix};
use seen_core::parallel;
use seen_core::parts::{has_parts, is_blank};
use seen_text::{Extractor, Kind, Tokens};

use super::directory::Directory;
use crate::Rule;
use crate::compare::{NEGATION_WORDS, Overlap, Reason, Setting, Workspace, is_number_word, judge};
use crate::stages::confirm::Link;
use crate::stages::effort::Effort;
use crate::stages::signature::Signature;
use crate::stages::sketch::Sketch;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct FeaturedRecord {
    /// The distinct words and then the distinct pairs, each in the order in which they first came.
    pub features: Box<[u32]>,
    pub digest: [u64; 2],
}

impl FeaturedRecord {
    /// Reduces a text as `docs/formats.md` specifies for version 1.
    pub fn of(text: &str, extractor: &mut Extractor) -> Self {
        let features = features_of(text, extractor).collect();
        let hash_of = |text: &str| {
            let hash = KeyHasher::DEFAULT.hash(text).to_u128();
            [hash as u64, (hash >> 64) as u64]
        };
        let digest = match extractor.features() {
            [] => hash_of(text),
            few if few.len() < 6 => hash_of(&seen_text::words(text).join(" ")),
            hashes => hashes.iter().zip(0..).fold([0u64; 2], |[a, b], (&hash, place)| {
                [a.wrapping_add(mix(hash ^ place)), b.wrapping_add(hash)]
            }),
        };
        Self { features, digest }
    }

    pub fn sketch(&self) -> Sketch {
        // A record without words needs a key too, to be found by its digest.
        let tokens = self.features.len() / 2 + 1;
        Sketch {
            signature: Signature::new(Level::new(), &self.features, tokens),
            tokens_hash: self.digest[0],
            parity: None,
        }
    }
}

fn features_of<'a>(
    text: &str,
    extractor: &'a mut Extractor,
) -> impl Iterator<Item = u32> + use<'a> {
    extractor.find_words_and_pairs(text);
    extractor.drop_repeats();
    extractor.features().iter().map(|&hash| ((hash >> 32) as u32).max(1))
}

/// Returns, for each text, a link to the record that it matches best.
pub(super) fn find_matches(
    records: &[FeaturedRecord],
    texts: &[&str],
    setting: Setting,
) -> Vec<Option<Link<usize>>> {
    if records.is_empty() {
        return vec![None; texts.len()];
    }
    let sketches = parallel::map(records, || (), |(), record| record.sketch());
    let directory = Directory::new(sketches, setting, Effort::LEAST);
    parallel::map(texts, FeaturedJudge::default, |judge, &text| {
        let own = judge.reduce(text);
        let candidates = directory.candidates(&own.sketch());
        Link::best(
            candidates.filter_map(|to| judge.link((text, &own), (to, &records[to]), setting)),
        )
    })
}

/// Judges texts against such records, in buffers that are kept from one to the next.
#[derive(Default)]
pub(crate) struct FeaturedJudge {
    extractor: Extractor,
    workspace: Workspace,
}

impl FeaturedJudge {
    pub fn reduce(&mut self, text: &str) -> FeaturedRecord {
        FeaturedRecord::of(text, &mut self.extractor)
    }

    /// Returns a link from a text, which comes with its reduced form, to a record that it matches.
    pub fn link<R>(
        &mut self,
        (text, own): (&str, &FeaturedRecord),
        (to, record): (R, &FeaturedRecord),
        setting: Setting,
    ) -> Option<Link<R>> {
        // Features cannot show that bytes are equal, and these records have one part each.
        if setting == Setting::SameBytes || is_blank(text) || has_parts(text) {
            return None;
        }
        if record == own {
            return Some(Link { to, score: 1.0, rule: Rule::Copy });
        }
        let features = HashSet::from_iter(record.features.iter().copied());
        let shared = own.features.iter().filter(|feature| features.contains(*feature)).count();
        let overlap = Overlap { features: [own.features.len(), record.features.len()], shared };
        if overlap.refusal(setting).is_some() {
            return None;
        }
        let (tokens, mut known) =
            (Tokens::new(text), Known { record, features, extractor: &mut self.extractor });
        let stand_in = Tokens::new(&known.stand_in(&tokens, own, shared)?);
        let rule = judge([&tokens, &stand_in], setting, Reason::Any, &mut self.workspace).rule;
        // A stand-in that is a copy has missed whatever it is that differs.
        (rule.is_match() && rule != Rule::Copy).then_some(Link { to, score: overlap.score(), rule })
    }
}

/// What can be learnt about one record's text.
struct Known<'a> {
    record: &'a FeaturedRecord,
    features: HashSet<u32>,
    extractor: &'a mut Extractor,
}

impl Known<'_> {
    /// Returns whether the record has these words, one after the other.
    fn has(&mut self, words: &str) -> bool {
        features_of(words, self.extractor).all(|feature| self.features.contains(&feature))
    }

    /// Returns a stand-in for the record's text, unless the features say too little about it.
    fn stand_in(&mut self, text: &Tokens, own: &FeaturedRecord, shared: usize) -> Option<String> {
        let words = words_of(text);
        // In a grid of digits, every pair stands somewhere.
        if words.len() > 2 * own.features.len() {
            return None;
        }
        let source = |word: usize| text.source(words[word].clone());
        // `joined[n]` says whether the record has word n right after word n - 1.
        let mut joined = vec![false; words.len() + 1];
        for word in 1..words.len() {
            joined[word] = self.has(text.source(words[word - 1].start..words[word].end));
        }
        let core = joined.iter().position(|&is| is)? - 1..joined.iter().rposition(|&is| is)? + 1;
        let starts_alike = features_of(source(core.start), self.extractor).next()
            == self.record.features.first().copied();
        let ends_alike =
            self.record.features.last().is_some_and(|last| own.features.contains(last));
        let unknown_words =
            " qqq".repeat(self.record.features.len().saturating_sub(shared).div_ceil(2));
        let negations = Vec::from_iter(
            NEGATION_WORDS
                .iter()
                .flat_map(|words| words.split(' '))
                .chain(["t"])
                .filter(|word| self.has(word)),
        );

        let mut stand_in = String::new();
        if !starts_alike && core.start == 0 {
            stand_in = format!("{unknown_words} ");
        }
        let (first, end) = (
            if starts_alike { core.start } else { 0 },
            if ends_alike { core.end } else { words.len() },
        );
        for word in first..end {
            // Symbols and punctuation left no trace, and are taken to be the same.
            for token in if word == first { words[word].start } else { words[word - 1].end }
                ..words[word].start
            {
                stand_in.extend([text.gap_before(token), text.source(token..token + 1)]);
            }
            stand_in.push_str(text.gap_before(words[word].start));
            let follows_gap = word > core.start && !joined[word] && joined[word - 1];
            if follows_gap
                && negations
                    .iter()
                    .any(|negation| self.has(&format!("{} {negation}", source(word - 1))))
            {
                stand_in.push_str(" not ");
            }
            match follows_gap || !joined[word] && !joined[word + 1] {
                true if is_number_word(text, words[word].start) => stand_in.push_str(" 0.1 "),
                true => stand_in.extend(source(word).chars().map(unknown_like)),
                false => stand_in.push_str(source(word)),
            }
        }
        stand_in.push_str(text.gap_before(words[end - 1].end));
        if !ends_alike && core.end == words.len() {
            stand_in.push_str(&unknown_words);
        }
        Some(stand_in)
    }
}

/// Returns the ranges of tokens that are words to a fingerprint, which has no symbols.
fn words_of(text: &Tokens) -> Vec<Range<usize>> {
    // Thai and its neighbours, which lie below the kana, make one word of a whole run of letters.
    let is_thai_like = |index: usize| {
        text[index].kind() == Kind::Letter && text.source(index..index + 1) < "\u{3000}"
    };
    let mut words: Vec<Range<usize>> = Vec::new();
    for index in (0..text.len()).filter(|&index| text[index].kind() != Kind::Symbol) {
        match words.last_mut() {
            Some(word)
                if is_thai_like(index)
                    && is_thai_like(index - 1)
                    && text.gap_before(index).is_empty() =>
            {
                word.end += 1;
            }
            _ => words.push(index..index + 1),
        }
    }
    words
}

/// Returns another character of the same sort, so that a number stays a number and a name a name.
fn unknown_like(c: char) -> char {
    let other = |first: char, count: u32| {
        char::from_u32(u32::from(first) + (u32::from(c) + 1) % count).unwrap_or(first)
    };
    match c {
        _ if c.is_numeric() => other('0', 10),
        _ if c.is_uppercase() => other('A', 26),
        '\u{3000}'.. if c.is_alphabetic() => other('\u{3400}', 4096),
        _ if c.is_alphabetic() => other('a', 26),
        _ => c,
    }
}
