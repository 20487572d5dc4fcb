//! Keys to time the filters with.

use hashkit::mix;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Integer,
    Word,
    Url,
    Long,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Integer, Self::Word, Self::Url, Self::Long];

    pub fn name(self) -> &'static str {
        ["u64", "words", "URLs", "long keys"][self as usize]
    }

    /// The key of this number, for the shapes that are text.
    pub fn text(self, number: u64) -> String {
        let random = mix(number);
        match self {
            Self::Integer | Self::Word => {
                let letters =
                    (0..6 + random % 7).map(|i| b'a' + ((random >> (4 + 5 * i)) % 26) as u8);
                letters.map(char::from).collect()
            }
            Self::Url => format!(
                "https://site{}.example.com/{}/{number}",
                random % 9973,
                Self::Word.text(random)
            ),
            Self::Long => Self::Url.text(number).repeat(6),
        }
    }
}

/// Keys of one shape. Texts lie end to end, as they would in a buffer that was read from a file.
pub struct KeyList {
    integers: Vec<u64>,
    text: String,
}

/// A borrowed [`KeyList`].
pub enum Keys<'a> {
    Integers(&'a [u64]),
    Texts(Vec<&'a str>),
}

impl KeyList {
    pub fn new(shape: Shape, numbers: impl Iterator<Item = u64>) -> Self {
        match shape {
            Shape::Integer => Self { integers: numbers.map(mix).collect(), text: String::new() },
            _ => Self {
                integers: Vec::new(),
                text: numbers.map(|number| shape.text(number) + "\n").collect(),
            },
        }
    }

    pub fn keys(&self) -> Keys<'_> {
        if self.text.is_empty() {
            Keys::Integers(&self.integers)
        } else {
            Keys::Texts(self.texts())
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.text.lines().collect()
    }
}

/// Runs one body on either kind of key, compiled for each.
macro_rules! with_keys {
    ($keys:expr, |$slice:ident| $body:expr) => {
        match $keys {
            $crate::keys::Keys::Integers($slice) => $body,
            $crate::keys::Keys::Texts($slice) => $body,
        }
    };
}
pub(crate) use with_keys;

impl Keys<'_> {
    pub fn len(&self) -> usize {
        with_keys!(self, |keys| keys.len())
    }
}

/// How many keys `test` is true for: the loop that every one-key contender is timed in.
#[inline(always)]
pub fn count<K>(keys: &[K], mut test: impl FnMut(&K) -> bool) -> usize {
    let mut count = 0;
    for key in keys {
        count += usize::from(test(key));
    }
    count
}
