//! Which items are found, and where.

use fastrand::Rng;
use seen_passages::{Items, Leak};

const BAKER: &str = "A baker packs 14 rolls into each crate and loads 9 crates onto a van every morning. \
                     If 17 rolls are crushed on the way, how many good rolls reach the market?";
const CHINESE: &str =
    "一个水池有两根进水管，单开甲管六小时注满，单开乙管四小时注满，两管同时打开需要几小时？";
const JAPANESE: &str =
    "太郎さんは分速八十メートルで家から駅まで歩きました。駅に着くまでに何分かかりますか。";
const INSTRUCTION: &str = "The following is a question from a school examination. Read it with care, think step by \
                           step, show all of your working, and give the final answer on a line of its own.";

fn words(random: &mut Rng, count: usize) -> Vec<String> {
    (0..count).map(|_| (0..random.usize(2..8)).map(|_| random.lowercase()).collect()).collect()
}

fn found(items: &Items, text: &str) -> Vec<usize> {
    items.find(text).iter().map(|leak| leak.item).collect()
}

#[test]
fn an_item_is_found_in_any_form_with_its_place() {
    let items = Items::new(&[BAKER, CHINESE, JAPANESE]).unwrap();
    let forms = [
        (0, BAKER.to_uppercase().replace(' ', "\r\n")),
        (
            0,
            BAKER
                .replace([' ', '.', ','], "")
                .replace("morning", "mor\u{ad}n-\ning")
                .replace("14", "１４"),
        ),
        (1, CHINESE.replace('，', ",\n").replace('管', " 管 ")),
        (2, JAPANESE.replace("メートル", "ﾒｰﾄﾙ").replace('で', "て\u{3099}")),
    ];
    for (item, form) in forms {
        let text = format!("Ǆ é 問題： {form} 答え：ﬁn");
        let [leak] = &items.find(&text)[..] else { panic!("{text}") };
        assert_eq!((leak.item, leak.share), (item, 1.0));
        assert_eq!(&text[leak.place.clone()], form.trim_end_matches(['?', '？', '。']));
        assert_eq!(Leak::in_characters(std::slice::from_ref(leak), &text).next().unwrap().start, 8);
    }
    assert_eq!(found(&items, &format!("{JAPANESE} {BAKER} {BAKER} {CHINESE}")), [2, 0, 1]);
}

#[test]
fn an_item_is_found_with_every_tenth_word_edited() {
    let random = &mut Rng::with_seed(1);
    let han = |random: &mut Rng| random.char('\u{4e00}'..'\u{5000}').to_string();
    let mut originals = Vec::from_iter((15..215).map(|len| words(random, len)));
    originals.extend((20..220).map(|len| Vec::from_iter((0..len).map(|_| han(random)))));
    let items = Items::new(&Vec::from_iter(originals.iter().map(|words| words.join(" ")))).unwrap();
    for (item, mut edited) in originals.into_iter().enumerate() {
        for word in edited.iter_mut().skip(item % 10).step_by(10) {
            *word = ["".into(), han(random), format!("{word} more")][random.usize(..3)].clone();
        }
        let text = [words(random, 50), edited, words(random, 50)].concat().join(" ");
        assert_eq!(found(&items, &text), [item], "{text}");
    }
}

#[test]
fn a_part_or_scattered_parts_of_an_item_flag_nothing() {
    let (items, half) = (Items::new(&[BAKER]).unwrap(), &BAKER[..BAKER.len() / 2]);
    let far = words(&mut Rng::with_seed(2), 200).join(" ");
    assert_eq!(found(&items, &half.repeat(9)), []);
    assert_eq!(found(&items, &format!("{half} {far} {}", &BAKER[half.len()..])), []);
    let share = items.min_share(0.4).unwrap().find(half)[0].share;
    assert!((0.45..0.55).contains(&share), "{share}");
}

#[test]
fn what_many_items_share_flags_nothing_by_itself() {
    let random = &mut Rng::with_seed(3);
    for count in [3, 10, 500] {
        let questions = Vec::from_iter((0..count).map(|_| words(random, 12).join(" ")));
        let prompted =
            Vec::from_iter(questions.iter().map(|question| format!("{INSTRUCTION} {question}")));
        let items = Items::new(&prompted).unwrap();
        assert_eq!(found(&items, &format!("{INSTRUCTION} {BAKER}")), []);
        assert_eq!(found(&items, &prompted[1]), [1]);
        if count > 3 {
            assert_eq!(found(&items, &format!("Q: {}", questions[2])), [2]);
        }
    }
}

#[test]
fn items_that_cannot_be_judged_are_listed() {
    let mut texts = vec!["What is 2 + 2?", BAKER, "", "今天几号？", BAKER];
    texts.extend([INSTRUCTION; 17]);
    let items = Items::new(&texts).unwrap();
    assert_eq!(items.unjudged(), Vec::from_iter([0, 2, 3].into_iter().chain(5..22)));
    assert_eq!(found(&items, &texts.join(" ")), [1, 4]);
    assert_eq!(found(&Items::new(&[""; 0]).unwrap(), BAKER), []);
}

#[test]
fn items_with_little_of_their_own_are_listed_and_found_whole() {
    let texts = Vec::from_iter((10..60).map(|n| format!("{INSTRUCTION} What is {n} squared?")));
    let items = Items::new(&texts).unwrap();
    assert_eq!((items.unjudged().len(), items.mostly_shared().len()), (0, 50));
    assert_eq!((found(&items, INSTRUCTION), found(&items, &texts[7]).contains(&7)), (vec![], true));
}

#[test]
fn repetitive_items_and_texts_are_found() {
    let items = Items::new(&["0 ".repeat(5000), "ab ".repeat(40)]).unwrap();
    assert_eq!(
        found(&items, &format!("{} {}", "0,".repeat(500_000), "AB".repeat(500_000))),
        [0, 1]
    );
    assert_eq!(found(&items, &"0,".repeat(1000)), []);
}
