//! Which lines are cut, and what stays around them.

use std::assert_matches;

use seen_core::parts::PART_SEPARATOR;
use seen_passages::{Error, Trimmer};

const FOOTER: &str = "Sign up for our newsletter, and never miss another sailing.";

/// Trims a text in which each F is a paragraph that has been seen, and | parts two fields.
fn trim(text: &str) -> String {
    let mut trimmer = Trimmer::new();
    trimmer.trim(FOOTER).unwrap();
    let text = text.replace('F', FOOTER).replace('|', &PART_SEPARATOR.to_string());
    trimmer.trim(&text).unwrap().text().replace(PART_SEPARATOR, "|")
}

#[test]
fn a_paragraph_goes_with_the_line_breaks_that_it_leaves_to_spare() {
    let cases = [
        ("a\nF\nb", "a\nb"),
        ("a\n\nF\n\nb", "a\n\nb"),
        ("a\nF\n\nb", "a\n\nb"),
        ("a\n\nF\nF\nb\n\n\nc", "a\n\nb\n\n\nc"),
        ("\nF\n\na", "\na"),
        ("a\n\nF\n", "a\n"),
        ("a\r\n\r\n  F \r\nF", "a"),
        ("F\n\nF\n", ""),
        ("a\nF|F|F\nb\n|c", "a||b\n|c"),
    ];
    for (text, expected) in cases {
        assert_eq!(trim(text), expected, "{text:?}");
    }
    assert_eq!(trim("F!"), format!("{FOOTER}!"));
}

#[test]
fn short_lines_and_a_texts_own_repeats_stay() {
    let short = "## Frequently asked questions\n    }\n|------------------------|------------------------|\n第一章　安装与配置";
    let (chinese, japanese) =
        ("本文版权归作者所有，未经许可不得转载。", "この記事の無断転載を固く禁じます。");
    let text = [short, FOOTER, chinese, FOOTER, japanese].join("\n");
    let texts = [&text; 2];
    let trimmed = Trimmer::new().trim_many(&texts).unwrap();
    assert_eq!((&*trimmed[0].text(), &*trimmed[1].text()), (&*text, short));
    assert_eq!(trimmed[1].paragraphs(), [FOOTER, chinese, FOOTER, japanese]);
    let trimmed = Trimmer::new().min_letters(1).trim_many(&["oh yes\n}", "oh yes\n}"]).unwrap();
    assert_eq!(trimmed[1].text(), "}");
}

#[test]
fn values_that_are_no_prose_stay() {
    let url = "https://example.com/images/ferries/harbour-at-night.png";
    let call = format!("{{\n  \"query\": \"{FOOTER}\"\n}}");
    let chat = [url, &call, FOOTER].join(&PART_SEPARATOR.to_string());
    assert_eq!(Trimmer::new().trim_many(&[&chat; 2]).unwrap()[1].paragraphs(), [FOOTER]);
}

#[test]
fn no_new_paragraph_is_cut_as_the_filter_grows() {
    let texts = Vec::from_iter((0..400_000).map(|n| format!("{FOOTER} {n}")));
    let mut trimmer = Trimmer::new();
    assert!(trimmer.trim_many(&texts).unwrap().iter().all(|trimmed| trimmed.lines().is_empty()));
    assert!(trimmer.trim_many(&texts).unwrap().iter().all(|trimmed| trimmed.is_emptied()));
    assert_eq!(trimmer.rate(), 1e-9);
}

#[test]
fn a_named_batch_can_be_run_again() {
    let (mut trimmer, texts) = (Trimmer::new(), [format!("a\n{FOOTER}"), format!("b\n{FOOTER}")]);
    let first = trimmer.trim_named(&["1", "2"], &texts).unwrap();
    assert_eq!([first[0].text(), first[1].text()], [&*texts[0], "b"]);
    let mut trimmer = Trimmer::from_bytes(&trimmer.to_bytes()).unwrap();
    assert_eq!(trimmer.trim_named(&["1", "2"], &texts).unwrap(), first);
    assert_eq!(trimmer.trim_named(&["3"], &texts[..1]).unwrap()[0].text(), "a");
}

#[test]
fn a_filter_of_keys_is_refused() {
    let keys = scalable_bloom::ScalableBloomFilter::new(0.01).unwrap();
    assert_matches!(Trimmer::from_bytes(&keys.to_bytes()), Err(Error::NotParagraphs));
}
