//! Telling JSON's own characters from those inside its strings, without parsing it.

/// What Python writes for numbers that JSON lacks, and the JSON that stands for each.
const PYTHON_NUMBERS: [(&str, &str); 2] = [("NaN", "null"), ("Infinity", "1e999")];

/// Where the last character was.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Quotes {
    #[default]
    Outside,
    Inside,
    AfterBackslash,
}

impl Quotes {
    /// Moves past a byte, and returns whether it lies between strings.
    #[inline]
    pub fn is_between(&mut self, byte: u8) -> bool {
        let before = *self;
        *self = match (before, byte) {
            (Self::Outside, b'"') | (Self::AfterBackslash, _) => Self::Inside,
            (Self::Inside, b'"') => Self::Outside,
            (Self::Inside, b'\\') => Self::AfterBackslash,
            _ => before,
        };
        before == Self::Outside && *self == Self::Outside
    }
}

/// Returns the JSON with Python's `NaN` and `Infinity` made valid.
pub(super) fn without_python_numbers(json: &str) -> String {
    let (mut mended, mut copied, mut quotes) = (String::new(), 0, Quotes::default());
    for (at, byte) in json.bytes().enumerate() {
        let starts_here =
            |(number, _): &(&str, _)| json.as_bytes()[at..].starts_with(number.as_bytes());
        if quotes.is_between(byte)
            && at >= copied
            && let Some((number, valid)) = PYTHON_NUMBERS.into_iter().find(starts_here)
        {
            mended.extend([&json[copied..at], valid]);
            copied = at + number.len();
        }
    }
    mended + &json[copied..]
}
