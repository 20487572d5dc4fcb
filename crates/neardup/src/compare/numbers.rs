//! Numbers in digits and in words, so that "ten" is 10 and "3.1 million" is 3,086,386.

use std::sync::LazyLock;

use foldhash::HashMap;
use seen_text::{Kind, Token, Tokens};

/// The meaning of a word that names a number.
#[derive(Clone, Copy)]
enum Numeral {
    /// It adds this much, as "five" does.
    Count(f64),
    /// It multiplies what precedes it, as "hundred" does.
    Scale(f64),
    /// It is a quantity that digits do not spell, such as "twice".
    Other,
}

static NUMERALS: LazyLock<HashMap<Token, Numeral>> = LazyLock::new(|| {
    let mut numerals = HashMap::default();
    let mut define = |words: &str, meaning: &dyn Fn(f64) -> Numeral| {
        numerals.extend(
            Tokens::new(words).iter().zip(0..).map(|(&word, n)| (word, meaning(f64::from(n)))),
        );
    };
    define("zero one two three four five six seven eight nine ten", &Numeral::Count);
    define("eleven twelve thirteen fourteen fifteen", &|n| Numeral::Count(11.0 + n));
    define("sixteen seventeen eighteen nineteen", &|n| Numeral::Count(16.0 + n));
    define("twenty thirty forty fifty sixty seventy eighty ninety", &|n| {
        Numeral::Count(20.0 + 10.0 * n)
    });
    define("〇 一 二 三 四 五 六 七 八 九", &Numeral::Count);
    define("零", &Numeral::Count);
    define("两 兩", &|_| Numeral::Count(2.0));
    for (words, scale) in [
        ("十", 1e1),
        ("hundred 百", 1e2),
        ("thousand 千", 1e3),
        ("万 萬", 1e4),
        ("million mln", 1e6),
        ("亿 億", 1e8),
        ("billion bn", 1e9),
        ("trillion", 1e12),
    ] {
        define(words, &|_| Numeral::Scale(scale));
    }
    define("half quarter dozen once twice double triple 半", &|_| Numeral::Other);
    define("first second third fourth fifth sixth seventh eighth ninth tenth", &|_| Numeral::Other);
    numerals
});

pub(super) fn is_in_digits(text: &Tokens, index: usize) -> bool {
    text[index].kind() == Kind::Number
}

pub(super) fn is_number(text: &Tokens, index: usize) -> bool {
    is_in_digits(text, index) || is_number_word(text, index)
}

pub(crate) fn is_number_word(text: &Tokens, index: usize) -> bool {
    NUMERALS.contains_key(&text[index])
}

/// Returns whether a token multiplies the number before it.
pub(super) fn is_scale(text: &Tokens, index: usize) -> bool {
    index > 0
        && is_number(text, index - 1)
        && matches!(NUMERALS.get(&text[index]), Some(Numeral::Scale(_)))
}

/// Returns whether some tokens of each text are one number, in digits here and with words there.
pub(super) fn are_one_number(texts: [&Tokens; 2], tokens: [&[usize]; 2]) -> bool {
    let is_plain =
        |side: usize| matches!(tokens[side], &[index] if is_in_digits(texts[side], index));
    let has_word =
        |side: usize| tokens[side].iter().any(|&index| !is_in_digits(texts[side], index));
    let Some(plain) = (0..2).find(|&side| is_plain(side) && has_word(1 - side)) else {
        return false;
    };
    let worded = 1 - plain;
    let Some((rounded, unit)) = value(texts[worded], tokens[worded]) else { return false };
    value(texts[plain], tokens[plain])
        .is_some_and(|(exact, _)| (exact - rounded).abs() <= unit / 2.0)
}

/// Returns the number that some tokens spell, and the unit of its last digit.
fn value(text: &Tokens, tokens: &[usize]) -> Option<(f64, f64)> {
    // "Two thousand five hundred" leaves 2000 and 500 here.
    let (mut terms, mut unit) = (Vec::new(), None);
    for &index in tokens {
        if is_in_digits(text, index) {
            let digits = text.spelling(index);
            terms.push(digits.parse().ok()?);
            let decimals = digits.split_once('.').map_or("", |parts| parts.1);
            unit = Some(decimals.bytes().fold(1.0, |unit, _| unit / 10.0));
            continue;
        }
        match *NUMERALS.get(&text[index])? {
            Numeral::Count(count) => {
                terms.push(count);
                unit = Some(1.0);
            }
            Numeral::Scale(scale) => {
                let smaller =
                    terms.iter().rposition(|&term| term >= scale).map_or(0, |larger| larger + 1);
                let factor = terms.drain(smaller..).reduce(|a, b| a + b).unwrap_or(1.0);
                terms.push(factor * scale);
                // People round to millions, but "two hundred" is exact.
                unit = Some(if scale >= 1e4 { unit.unwrap_or(1.0) * scale } else { 1.0 });
            }
            Numeral::Other => return None,
        }
    }
    Some((terms.iter().sum(), unit?))
}
