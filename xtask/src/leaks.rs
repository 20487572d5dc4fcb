//! `cargo xtask leaks`: how many test items are found once they have been placed in real articles.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use seen_passages::Items;

const PROMPT: &str =
    "Answer the following question, and show each step of your reasoning. Question:";

#[derive(clap::Args)]
pub struct Options {
    /// The items: JSON Lines with "text", or else plain lines
    items: PathBuf,
    /// Articles that hold none of them, in the same way
    #[arg(required = true)]
    articles: Vec<PathBuf>,
}

fn read(path: &Path) -> Result<Vec<String>> {
    let file = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    if path.extension().is_none_or(|extension| extension != "jsonl") {
        return Ok(file.lines().map(String::from).collect());
    }
    let text_of = |line| {
        let record: serde_json::Value = serde_json::from_str(line)?;
        record["text"].as_str().map(String::from).context("a record has no text")
    };
    file.lines().map(text_of).collect()
}

/// Cuts a text into words with their spaces. Where there are no spaces, each character is a word.
fn words(text: &str) -> Vec<&str> {
    text.split_inclusive(|c: char| c.is_whitespace() || c >= '\u{3000}').collect()
}

/// Changes a text's case, spacing, punctuation and line breaks.
fn reformed(text: &str, random: &mut Rng) -> String {
    let reform = |c: char| match (c, random.u8(..10)) {
        (' ', 0) => "\r\n".into(),
        (' ', 1) => "  ".into(),
        (' ', 2) => String::new(),
        (_, 0..5) if !c.is_alphanumeric() && c != ' ' => String::new(),
        (_, 5..8) if !c.is_alphanumeric() && c != ' ' => " – ".into(),
        ('\u{3000}'.., 0) => format!("{c}\n"),
        _ => c.to_uppercase().collect::<String>(),
    };
    text.chars().map(reform).collect()
}

/// Replaces, drops or adds a tenth of a text's words. The new ones come from `source`.
fn edited(text: &str, source: &[&str], random: &mut Rng) -> String {
    let mut words = Vec::from_iter(words(text).into_iter().map(String::from));
    let count = (words.len() + 5) / 10;
    for position in random.choose_multiple(0..words.len(), count) {
        let other = source[random.usize(..source.len())];
        words[position] = [other.into(), String::new(), format!("{other}{}", words[position])]
            [random.usize(..3)]
        .clone();
    }
    words.concat()
}

pub fn run(options: &Options) -> Result<()> {
    let texts = read(&options.items)?;
    let articles =
        options.articles.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?.concat();
    ensure!(!articles.is_empty(), "there are no articles");
    let items = Items::new(&texts)?;
    let judged = Vec::from_iter(
        (0..texts.len()).filter(|item| items.unjudged().binary_search(item).is_err()),
    );
    let source = Vec::from_iter(texts.iter().flat_map(|text| words(text)));
    println!("{} items, {} too short to judge", texts.len(), items.unjudged().len());

    type Change<'a> = &'a dyn Fn(&str, &mut Rng) -> String;
    let changes: [(&str, Change<'_>); 2] = [
        ("in another form, behind a prompt", &|text, random| {
            format!("{PROMPT} {}", reformed(text, random))
        }),
        ("with a tenth of the words edited", &|text, random| edited(text, &source, random)),
    ];
    for (name, change) in changes {
        let random = &mut Rng::with_seed(1);
        let is_found = |&&item: &&usize| {
            let article = &articles[random.usize(..articles.len())];
            let (before, after) =
                article.split_at(article.floor_char_boundary(random.usize(..=article.len())));
            let leaks = items.find(&format!("{before} {} {after}", change(&texts[item], random)));
            leaks.iter().any(|leak| leak.item == item)
        };
        let found = judged.iter().filter(is_found).count();
        println!("{name}: {:.2}% of the others found", 100.0 * found as f64 / judged.len() as f64);
    }

    let leaks = items.find_many(&articles);
    let flagged = Vec::from_iter(
        articles.iter().zip(&leaks).filter_map(|(article, leaks)| Some((article, leaks.first()?))),
    );
    println!("{} of {} articles flagged as they are", flagged.len(), articles.len());
    for (article, leak) in flagged {
        println!("  {:?} for {:?}", &article[leak.place.clone()], texts[leak.item]);
    }
    Ok(())
}
