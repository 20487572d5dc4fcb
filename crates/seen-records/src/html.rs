//! The text of an HTML page, which is parsed as a browser parses it.

use std::borrow::Cow;

use ego_tree::iter::Edge;
use html5ever::tendril::TendrilSink;
use html5ever::{Parser, TokenizerResult};
use scraper::node::Element;
use scraper::{Html, HtmlTreeSink, Node};

use crate::error::require;
use crate::{Encoding, Problem};

/// A browser does not show the content of these elements.
const HIDDEN: [&str; 14] = [
    "audio", "canvas", "datalist", "desc", "iframe", "metadata", "noembed", "noframes", "noscript",
    "rp", "script", "style", "template", "video",
];
/// These elements stand apart from the text around them. Any other can stand within a word.
#[rustfmt::skip]
const APART: [&str; 54] = [
    "address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd",
    "details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer",
    "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "img", "input", "legend",
    "li", "listing", "main", "menu", "nav", "ol", "option", "p", "plaintext", "pre", "search",
    "section", "summary", "table", "td", "text", "textarea", "th", "title", "tr", "ul", "xmp",
];

/// The parser's work for each tag grows with the depth, so a deeper page is refused.
const MOST_DEPTH: usize = 4096;
/// The depth is checked each time that this many bytes have been parsed.
const PIECE_BYTES: usize = 1024;
/// A page must declare its encoding within this many bytes. The standard asks for 1,024.
const DECLARATION_BYTES: usize = 1 << 14;

fn new_parser() -> Parser<HtmlTreeSink> {
    html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default())
}

/// Returns the encoding that a page's `meta` element declares.
pub(crate) fn declared_encoding(page: &[u8]) -> Option<Encoding> {
    let (parser, start) = (new_parser(), &page[..page.len().min(DECLARATION_BYTES)]);
    parser.input_buffer.push_back(String::from_utf8_lossy(start).as_ref().into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::Done => return None,
            TokenizerResult::Script(_) => {}
            TokenizerResult::EncodingIndicator(name) => match Encoding::named(&name) {
                // A declaration that could be read as ASCII is not in UTF-16.
                Some(encoding) if encoding.is_utf_16() => return Some(Encoding::UTF_8),
                Some(encoding) => return Some(encoding),
                None => {}
            },
        }
    }
}

fn parse(mut page: &str) -> Result<Html, Problem> {
    let (mut parser, mut parsed) = (new_parser(), 0);
    while !page.is_empty() {
        let (piece, rest) = page.split_at(page.ceil_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        (page, parsed) = (rest, parsed + piece.len());

        let document = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = document.tree.nodes();
        // Unclosed formatting tags are opened again in each paragraph, which multiplies the nodes.
        let is_in_proportion = nodes.len() <= MOST_DEPTH + parsed;
        let is_shallow =
            nodes.next_back().is_none_or(|last| last.ancestors().count() <= MOST_DEPTH);
        require(is_in_proportion && is_shallow, Problem::HtmlTooDeep(MOST_DEPTH))?;
    }
    Ok(parser.finish())
}

fn is_hidden(element: &Element) -> bool {
    let is_hiding = |declaration: &str| {
        let declaration = declaration.to_ascii_lowercase().replace(char::is_whitespace, "");
        matches!(declaration.trim_end_matches("!important"), "display:none" | "visibility:hidden")
    };
    // A search of the page unfolds what is hidden "until-found", so that is part of its text.
    HIDDEN.contains(&element.name())
        || element.attr("hidden").is_some_and(|value| !value.eq_ignore_ascii_case("until-found"))
        || element.name() == "dialog" && element.attr("open").is_none()
        || element.attr("style").is_some_and(|style| style.split(';').any(is_hiding))
}

/// Returns the text that a browser would show.
pub(crate) fn strip(page: &str) -> Result<Cow<'_, str>, Problem> {
    let (document, mut text, mut hiding) = (parse(page)?, String::new(), None);
    for edge in document.tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (node.value(), edge, hiding) {
            (_, Edge::Close(_), Some(hidden)) if hidden == node.id() => hiding = None,
            (_, _, Some(_)) => {}
            (Node::Text(shown), Edge::Open(_), _) => text.push_str(shown),
            // Pages hide their whole body until a script has run.
            (Node::Element(element), ..) if matches!(element.name(), "html" | "body") => {}
            (Node::Element(element), ..) if is_hidden(element) => hiding = Some(node.id()),
            (Node::Element(element), ..) if APART.contains(&element.name()) => text.push(' '),
            _ => {}
        }
    }
    // A page without text stays as it is, so that it matches only its copies.
    Ok(if text.trim().is_empty() { page.into() } else { text.into() })
}
