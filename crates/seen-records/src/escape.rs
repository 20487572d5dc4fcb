//! Writing people's text where it must stay text: in a row, or in a message.

/// Returns whether a character is a control, separates lines, or reorders the text around it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns the text with the chosen characters written as in Rust, such as `\t` and `\u{1b}`.
pub fn escape(text: &str, is_chosen: impl Fn(char) -> bool) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut escaped, c| {
        if is_chosen(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
        escaped
    })
}

/// Returns the text on one line and without controls, for people to read.
pub fn printable(text: &str) -> String {
    escape(text, is_control)
}

/// Returns the text as a cell of a row for programs. Backslashes are doubled, so it can be undone.
pub fn cell(text: &str) -> String {
    escape(text, |c| is_control(c) || c == '\\')
}
