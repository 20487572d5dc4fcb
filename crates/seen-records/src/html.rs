//! The text of an HTML page.

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// A browser does not show the content of these elements.
const HIDDEN: [&[u8]; 3] = [b"script", b"style", b"noscript"];
/// These elements can stand within a word, so their tags add no space.
const INLINE: [&[u8]; 12] = [
    b"a", b"b", b"code", b"em", b"font", b"i", b"mark", b"small", b"span", b"strong", b"u", b"wbr",
];

/// Returns the text that a browser would show.
pub(crate) fn strip(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut text, mut hidden) = (Vec::new(), false);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        let (name, opens) = match token {
            Token::StartTag(tag) => (tag.name, true),
            Token::EndTag(tag) => (tag.name, false),
            Token::String(string) if !hidden => {
                text.extend_from_slice(&string);
                continue;
            }
            _ => continue,
        };
        if HIDDEN.contains(&name.as_slice()) {
            hidden = opens;
        }
        if !INLINE.contains(&name.as_slice()) {
            text.push(b' ');
        }
    }
    // A page without text stays as it is, so that it matches only its exact copies.
    if text.trim_ascii().is_empty() { html.into() } else { String::from_utf8_lossy(&text).into() }
}
