//! The tag that says what type of value a file holds.

use core::fmt;
use core::hash::{Hash, Hasher};

/// The type of value that a file holds. Each saved type declares its own kind, and two kinds with
/// one code are equal.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    code: u32,
    description: Option<&'static str>,
    relatives: &'static [Kind],
}

impl Kind {
    /// Declares a kind by its code in files and a description for errors, such as "an IDF model".
    pub const fn new(code: u32, description: &'static str) -> Self {
        Self { code, description: Some(description), relatives: &[] }
    }

    /// Adds kinds that people may open in place of this one, so that an error can describe them.
    pub const fn with_relatives(self, relatives: &'static [Kind]) -> Self {
        Self { relatives, ..self }
    }

    /// Returns the kind with this code among some known ones, or else one without a description.
    pub fn from_code(code: u32, known: &[Kind]) -> Self {
        let unknown = Self { code, description: None, relatives: &[] };
        known.iter().copied().find(|kind| kind.code == code).unwrap_or(unknown)
    }

    /// Returns the number that stands for this kind in files.
    pub const fn code(self) -> u32 {
        self.code
    }

    pub(super) const fn relatives(self) -> &'static [Kind] {
        self.relatives
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Eq for Kind {}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.description {
            Some(description) => f.write_str(description),
            None => write!(f, "data of kind {}", self.code),
        }
    }
}
