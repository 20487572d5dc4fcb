//! `seen overlap` and `seen trim` beside Dolma's deduper.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::json;

use crate::command::{Cost, SEEN, measure, write_lines};
use crate::larger::translated;
use crate::report::{Table, VERSUS, figure};
use crate::tools;

const ITEMS: usize = 100_000;
const PARAGRAPHS_IN_A_PAGE: usize = 30;
/// A corpus is the real text this many times.
const REPEATS: usize = 6;

/// Writes texts as two shards in the layout that Dolma wants, and returns their folder.
fn write_shards(name: &str, texts: &[String]) -> Result<String> {
    let folder = tools::scratch(&format!("{name}/documents"))?;
    fs::create_dir_all(&folder)?;
    for (shard, texts) in texts.chunks(texts.len().div_ceil(2)).enumerate() {
        let record =
            |(line, text)| json!({ "id": format!("{shard}-{line}"), "text": text }).to_string();
        write_lines(
            &format!("{name}/documents/{shard}.jsonl"),
            texts.iter().enumerate().map(record),
        )?;
    }
    Ok(folder)
}

/// Returns pages of the paragraphs, of which one in a hundred has an item too.
fn pages(paragraphs: &[&str], items: &[String], separator: &str) -> Vec<String> {
    let page = |(number, paragraphs): (usize, &[&str])| match number % 100 {
        0 => format!("{} {}", paragraphs.join(separator), items[number % items.len()]),
        _ => paragraphs.join(separator),
    };
    (0..REPEATS)
        .flat_map(|_| paragraphs.chunks(PARAGRAPHS_IN_A_PAGE))
        .enumerate()
        .map(page)
        .collect()
}

fn on_one_core(table: &Table, name: &str, items: &[String], texts: Vec<String>) -> Result<()> {
    let (with, records) = (write_lines("items", items.iter().cloned())?, texts.len());
    let path = write_lines("corpus", texts.into_iter())?;
    let arguments = ["overlap", "--quiet", "--threads", "1", "--with", &with];
    let command = format!("{SEEN} {}", arguments.join(" "));
    let indexing = measure(&command, "/dev/null", 2)?.seconds;
    let Cost { seconds, peak_megabytes: peak, .. } = measure(&command, &path, 2)?;
    let rows = String::from_utf8(tools::output(Command::new(SEEN).args(arguments).arg(&path))?)?;
    let flagged =
        HashSet::<&str>::from_iter(rows.lines().filter_map(|row| row.split('\t').next())).len();
    let megabytes = fs::metadata(&path)?.len() as f64 / 1e6;
    table.row(&[
        name.into(),
        figure(megabytes),
        format!("{:.1}%", 100.0 * flagged as f64 / records as f64),
        figure(seconds),
        figure(indexing),
        figure(peak),
        table.figure_with_goal(megabytes / seconds, Some(200.0)),
    ]);
    Ok(fs::remove_file(path)?)
}

fn against_dolma(items: &[String], others: &[&str]) -> Result<()> {
    let table = Table::new("Passages in two shards of JSON Lines, on two cores: seconds", VERSUS);
    let row = |name, arguments: &str, rival: &[&str]| -> Result<()> {
        let ours = measure(&format!("{SEEN} {arguments} --quiet"), "/dev/null", 3)?.seconds;
        let theirs: [f64; 1] = tools::script("dolma_deduper", rival)?;
        table.versus(name, ours, "Dolma", theirs[0], Some(2.0));
        Ok(())
    };
    let mut pages = pages(others, items, "\n");
    let (with, corpus) = (write_shards("test", items)?, write_shards("train", &pages)?);
    let ngrams = items.iter().map(|item| item.split(' ').count()).sum::<usize>().to_string();
    row(
        "`overlap`",
        &format!("overlap --with {with} {corpus}"),
        &["overlap", &corpus, &with, &ngrams],
    )?;

    // Each repeat is in a language of its own, and each page ends in one of a hundred footers.
    let in_a_repeat = pages.len() / REPEATS;
    for (number, page) in pages.iter_mut().enumerate() {
        *page =
            format!("{}\n{}", translated(page, (number / in_a_repeat) as u32), items[number % 100]);
    }
    let (corpus, paragraphs) =
        (write_shards("train", &pages)?, (REPEATS * others.len()).to_string());
    row("`trim`", &format!("trim {corpus}"), &["trim", &corpus, &paragraphs])?;
    Ok(fs::remove_dir_all(corpus)?)
}

/// Draws items from some paragraphs, and shuffles the others.
fn draw_items(paragraphs: &mut Vec<&str>, count: usize) -> Vec<String> {
    paragraphs.sort_unstable();
    paragraphs.dedup();
    Rng::with_seed(1).shuffle(paragraphs);
    let is_like_a_question = |text: &mut &str| (60..600).contains(&text.len());
    paragraphs.extract_if(.., is_like_a_question).take(count).map(String::from).collect()
}

pub fn run() -> Result<()> {
    let corpus = tools::corpus("paragraphs")?;
    let (mut cjk, mut latin): (Vec<_>, Vec<_>) =
        corpus.lines().partition(|text| text.len() > 2 * text.chars().count());
    // The corpus starts with the manuals of Python and Linux, and the dictionaries come later.
    let (mut later, mut later_cjk) =
        (latin.split_off(latin.len() / 4), cjk.split_off(cjk.len() / 3));
    let mut items = draw_items(&mut cjk, ITEMS / 20);
    items.extend(draw_items(&mut latin, ITEMS - items.len()));
    ensure!(items.len() == ITEMS, "there are only {} items", items.len());
    draw_items(&mut later, 0);
    draw_items(&mut later_cjk, 0);
    let later_cjk = Vec::from_iter(later_cjk.into_iter().cycle().take(later.len()));

    let columns =
        ["corpus", "MB", "flagged", "seconds", "of those, indexing", "peak MB", "MB/s (goal)"];
    let table = Table::new("Leaks of 100,000 items, by `seen overlap` on one core", &columns);
    on_one_core(&table, "pages", &items, pages(&later, &items, " "))?;
    on_one_core(&table, "Chinese and Japanese pages", &items, pages(&later_cjk, &items, ""))?;
    on_one_core(
        &table,
        "short lines",
        &items,
        later.repeat(REPEATS).into_iter().map(String::from).collect(),
    )?;
    let mut same_books = later.clone();
    let drawn = draw_items(&mut same_books, ITEMS);
    on_one_core(&table, "pages of the items' own books", &drawn, pages(&same_books, &drawn, " "))?;
    against_dolma(&items, &later)
}
