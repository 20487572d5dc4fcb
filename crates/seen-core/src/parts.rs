//! Texts that have several parts, such as the fields of a record or the messages of a chat.

/// The character that stands between two parts of a text. Unicode keeps it for a program's own use.
pub const PART_SEPARATOR: char = '\u{ffff}';

/// Returns whether a text has more than one part.
#[inline]
pub fn has_parts(text: &str) -> bool {
    // The search for a string uses vectors, and that for a character does not.
    text.contains("\u{ffff}")
}

/// Returns whether every part of a text is empty or white space.
#[inline]
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == PART_SEPARATOR)
}
