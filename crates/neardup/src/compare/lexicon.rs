//! What the rule knows about writing: negations, names, punctuation and spellings.

use std::sync::LazyLock;

use foldhash::HashSet;
use irg_kvariants::{KVARIANTS, KVariantClass};
use seen_text::{Kind, Token, Tokens};
use unicode_normalization::UnicodeNormalization;

use super::numbers::is_number;

/// Negations that are one token. A word that is common in another sense elsewhere does no harm
/// here, since it only makes the rule keep more.
pub(crate) const NEGATION_WORDS: [&str; 8] = [
    "not no never none nor neither nothing nobody without cannot non false", // English
    "dont doesnt didnt cant wont isnt arent wasnt",
    "nicht nie niemals kein keine keinen keinem keiner ohne niet geen nooit zonder", // Germanic
    "inte ikke ej aldrig",
    "pas jamais sans aucun aucune nunca sin ningún ninguna não sem senza mai nu", // Romance
    "не нет ни без ні ne bez nem ei δεν μην değil yok", // the rest of Europe, and Turkish
    "لا لم لن ليس غير לא אין نیست नहीं मत না tidak bukan không chưa", // Asia
    "不 没 沒 未 无 無 非 别 別 勿 莫 否 안 않 못 없",
];

static NEGATIONS: LazyLock<HashSet<Token>> =
    LazyLock::new(|| Tokens::new(&NEGATION_WORDS.join(" ")).iter().copied().collect());

/// Negations in scripts whose tokens are single letters.
const SPELLED_NEGATIONS: [&str; 6] = ["ない", "なかっ", "なく", "ません", "ず", "ไม่"];

pub(super) fn is_capitalised(text: &Tokens, index: usize) -> bool {
    text.source(index..index + 1).starts_with(char::is_uppercase)
}

/// Returns whether a sentence ends before a token. The stop after "Dr" or an initial ends none.
pub(super) fn starts_later_sentence(text: &Tokens, index: usize) -> bool {
    let gap = text.gap_before(index);
    index > 0 && gap.len() > 1 && gap.contains(['.', '!', '?']) && !is_capitalised(text, index - 1)
}

/// Returns whether a token starts a hashtag, a link or a run of emoji.
pub(super) fn starts_tag(text: &Tokens, index: usize) -> bool {
    let source = text.source(index..index + 1);
    let is_emoji = text[index].kind() == Kind::Symbol && source >= "☀";
    !text.gap_before(index).is_empty() && (is_emoji || matches!(source, "#" | "http" | "https"))
}

/// Returns whether a token is joined to the one before, as in `libfoo-dev` or `os.path`.
pub(super) fn is_joined(text: &Tokens, index: usize) -> bool {
    (1..text.len()).contains(&index) && matches!(text.gap_before(index), "_" | "-" | "." | "::")
}

pub(super) fn is_negation(text: &Tokens, index: usize) -> bool {
    let source = text.source(index..index + 1);
    match text[index].kind() {
        // An alignment may have matched part of the ending, so the token can be anywhere in it.
        Kind::Letter => {
            let around = text.source(index.saturating_sub(2)..text.len().min(index + 3));
            SPELLED_NEGATIONS
                .iter()
                .any(|ending| ending.contains(source) && around.contains(ending))
        }
        // The tokens of "can't" are "can" and "t".
        Kind::Word if matches!(source, "t" | "T") => matches!(text.gap_before(index), "'" | "’"),
        Kind::Symbol => matches!(source, "!" | "-" | "¬"),
        _ => NEGATIONS.contains(&text[index]),
    }
}

/// Returns whether punctuation, a line break or an end of the text stands before a token.
pub(super) fn is_break(text: &Tokens, index: usize) -> bool {
    let gap = text.gap_before(index);
    let joins = matches!(gap, "-" | "_" | "'" | "’")
        || gap.trim_matches([' ', '\u{a0}', '\u{3000}']).is_empty();
    index == 0 || index == text.len() || !joins
}

/// Returns whether a sentence, a line or an item of a list ends before a token.
pub(super) fn starts_phrase(text: &Tokens, index: usize) -> bool {
    let ends_phrase = |c| {
        matches!(
            c,
            ',' | ';'
                | '.'
                | '!'
                | '?'
                | '\n'
                | '，'
                | '；'
                | '。'
                | '！'
                | '？'
                | '、'
                | '،'
                | '।'
        )
    };
    index == 0 || index == text.len() || text.gap_before(index).contains(ends_phrase)
}

/// Returns whether two spellings are one stem behind different prefixes, as most opposites are:
/// able and unable, import and export, hypertension and hypotension.
pub(super) fn are_opposites([a, b]: [&str; 2]) -> bool {
    const LEAST_STEM: usize = 4;
    let stem = a.chars().rev().zip(b.chars().rev()).take_while(|(a, b)| a == b).count();
    stem >= LEAST_STEM && 2 * stem > a.chars().count().max(b.chars().count())
}

/// Returns whether the sentence that a token stands in ends soon, and in a question mark.
pub(super) fn is_in_question(text: &Tokens, index: usize) -> bool {
    const MOST_TOKENS: usize = 24;
    let last = (index + MOST_TOKENS).min(text.len());
    let has_mark =
        |part: &str| part.contains('?') || !part.is_ascii() && part.contains(['？', '؟']);
    // Most texts have no question here at all, and one search shows that.
    (has_mark(text.source(index..last)) || has_mark(text.gap_before(last)))
        && (index + 1..=last)
            .map(|next| text.gap_before(next))
            .find(|gap| has_mark(gap) || gap.contains(['.', '。', '!', '！']))
            .is_some_and(has_mark)
}

/// Returns whether one spelling may be short for the other, as "Jan" and "cts" are.
pub(super) fn is_contraction([a, b]: [&str; 2]) -> bool {
    const MOST_LETTERS: usize = 4;
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let mut letters = long.chars();
    short.chars().next() == long.chars().next()
        && short.chars().count() <= MOST_LETTERS
        && short.chars().count() + 2 <= long.chars().count()
        && short.chars().all(|c| c.is_alphabetic() && letters.any(|letter| letter == c))
}

/// How two tokens can be one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    /// Both are right, as a name and its initial are, or two forms of a Han character.
    Form,
    /// One looks like a slip for the other, but in a very short text it may be meant.
    Slip,
}

/// Returns how two tokens are one word, if they are likely to be.
pub(super) fn variant(
    texts: [&Tokens; 2],
    indices: [usize; 2],
    spellings: [&str; 2],
) -> Option<Variant> {
    let both = |is: fn(&Tokens, usize) -> bool| [0, 1].map(|side| is(texts[side], indices[side]));
    let [a, b] = spellings.map(|spelling| spelling.chars().next().unwrap_or_default());
    let abbreviates = |side: usize| {
        spellings[1 - side].starts_with(spellings[side])
            && is_abbreviation(texts[side], indices[side])
    };
    // Equal tokens that the alignment did not match have changed places.
    let variant = match [0, 1].map(|side| texts[side][indices[side]].kind()) {
        _ if spellings[0] == spellings[1] => return None,
        [Kind::Character, Kind::Character] if standard_form(a) == standard_form(b) => {
            return Some(Variant::Form);
        }
        [Kind::Letter, Kind::Letter] if modern_kana(a) == modern_kana(b) => {
            return Some(Variant::Slip);
        }
        [Kind::Word, Kind::Word] if a == b && (abbreviates(0) || abbreviates(1)) => Variant::Form,
        [Kind::Word, Kind::Word]
            if a == b && is_slip(spellings) || differ_in_accents(spellings) =>
        {
            Variant::Slip
        }
        _ => return None,
    };
    let [negates_a, negates_b] = both(is_negation);
    (negates_a == negates_b && both(is_number) != [true; 2]).then_some(variant)
}

/// Returns whether one edit turns a spelling into the other, and is unlikely to make another word.
fn is_slip([a, b]: [&str; 2]) -> bool {
    /// Comparing takes quadratic time, and no word is longer than this.
    const MOST_LETTERS: usize = 40;
    let [len_a, len_b] = [a, b].map(|spelling| spelling.chars().count());
    // Replacing a letter makes another word more easily than dropping one: horse, house.
    let least_letters = if len_a == len_b { 6 } else { 5 };
    len_a.abs_diff(len_b) <= 1
        && (least_letters..=MOST_LETTERS).contains(&len_a.max(len_b))
        && strsim::osa_distance(a, b) == 1
}

/// Returns whether a token is an initial, or has a full stop after it inside the text.
fn is_abbreviation(text: &Tokens, index: usize) -> bool {
    let is_initial =
        is_capitalised(text, index) && text.source(index..index + 1).chars().count() == 1;
    is_initial || index + 1 < text.len() && text.gap_before(index + 1).starts_with('.')
}

fn differ_in_accents(spellings: [&str; 2]) -> bool {
    let [a, b] = spellings.map(|word| word.nfd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)));
    !spellings.iter().all(|word| word.is_ascii()) && a.eq(b)
}

/// Returns the usual form of a Han character, such as 爲 for 為. Simplified characters stay as they
/// are, because corpora often hold a text in both scripts on purpose.
fn standard_form(c: char) -> char {
    let variant =
        KVARIANTS.get(&c).filter(|variant| variant.classification != KVariantClass::Simplified);
    variant.map_or(c, |variant| variant.destination_ideograph)
}

/// Returns the kana that the spelling reform of 1946 wrote for this one, at full size.
fn modern_kana(c: char) -> char {
    const OLD: &str = "ゐゑをはひふへほぢづっゃゅょヰヱヲヂヅッャュョァィゥェォ";
    const NEW: &str = "いえおわいうえおじずつやゆよイエオジズツヤユヨアイウエオ";
    OLD.chars().zip(NEW.chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
}
