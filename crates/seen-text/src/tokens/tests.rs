use super::*;

fn spelled(text: &str) -> String {
    let tokens = Tokens::new(text);
    Vec::from_fn(tokens.len(), |index| tokens.spelling(index)).join(" ")
}

#[test]
fn what_is_a_token() {
    for (text, expected) in [
        ("It's over - and \"done\"... well-known!", "it s over and done well known"),
        ("1,250,000.50 or 3,5 or 1,2345 or .5", "1250000.50 or 3 5 or 1 2345 or .5"),
        ("-5, −5, a-5, 2024-03-01, 0..5, 温度-5", "-5 -5 a 5 2024 03 01 0 5 温 度 -5"),
        ("12 - 7, 12+7, 12/7, 10², ½", "12 - 7 12 + 7 12 / 7 10 2 1⁄2"),
        ("if (!a && b != -c) { d -= e; }", "if ! a && b != - c d -= e"),
        ("(1+2)*3 and f(x)", "1 + 2 ) * 3 and f x"),
        ("C++ C# $100 €100 5% 😍🤮", "c ++ c # $ 100 € 100 5 % 😍 🤮"),
        ("8GB web01 v1.2.3 snake_case", "8gb web01 v1.2.3 snake case"),
        ("駅のﾊﾟﾝ屋は６時", "駅 の パ ン 屋 は 6 時"),
        ("ที่นี่ 한국", "ที่ นี่ 한 국"),
        ("?! … \u{200b}", ""),
    ] {
        assert_eq!(spelled(text), expected, "{text}");
    }
}

#[test]
fn forms_of_one_text_have_equal_tokens() {
    for [a, b] in [
        ["Große STRAẞE", "GROSSE strasse"],
        ["İstanbul KALKIYOR", "istanbul kalkıyor"],
        ["١٥ ๓ ९ إلى", "15 3 9 الى"],
        ["ΣΟΦΟΣ", "σοφος"],
        ["cafe\u{301} ﬁne soft\u{ad}ware", "Café fine software"],
        ["\u{1112}\u{1161}\u{11ab}か\u{3099}", "한が"],
        ["ذَهَبَ الوَلَـــدُ", "ذهب الولد"],
        ["Ｒｕｓｔ １，０００．５ ＋ ❤\u{fe0f}", "rust 1000.5 + ❤"],
        ["INTERNATIONALISATION", "internationalisation"],
    ] {
        assert_eq!(Tokens::new(a)[..], Tokens::new(b)[..], "{a}");
    }
    assert_ne!(Tokens::new("किला")[..], Tokens::new("कील")[..]);
}

#[test]
fn shortcuts_change_nothing_at_any_level() {
    let long = "x".repeat(70);
    let pieces = [
        " ",
        "a",
        "Word",
        " ",
        "sixteen_",
        "Sixteenlettersxx",
        ", ",
        ".",
        "7",
        "123",
        "(",
        ")",
        "+",
        &long,
        "é",
        "\u{301}",
        "İ",
        "ß",
        "漢",
        "ｶ",
        "ﾞ",
        "ᄀ",
        "ᅡ",
        "，",
        "７",
        "😀",
        "𠮷",
        "\u{ad}",
        "ก",
        "\u{e48}",
        "\0",
        "-",
        ",",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for level in crate::levels() {
        let mut tokens = Tokens { level, ..Tokens::default() };
        for _ in 0..4000 {
            let choices = random.usize(1..=pieces.len());
            let text = String::from_iter((0..random.usize(..60)).map(|_| match random.u8(..12) {
                0 => char::from(random.u8(..128)).into(),
                _ => pieces[random.usize(..choices)].to_owned(),
            }));
            tokens.read(&text);
            let mut plain = Tokens { padded: tokens.padded.clone(), ..Tokens::default() };
            scan::scan_plainly(&mut plain);
            assert_eq!((&tokens.tokens, &tokens.spans), (&plain.tokens, &plain.spans), "{text:?}");

            let mut rebuilt = String::new();
            for (index, token) in tokens.iter().enumerate() {
                let (source, mut spelling) = (tokens.source(index..index + 1), String::new());
                chars::push_spelling_plainly(&source.replace([',', '，'], ""), &mut spelling);
                let hash = hash::of_spelling(spelling.as_bytes());
                assert_eq!(*token, Token::new(token.kind(), hash), "{source:?}");
                rebuilt.extend([tokens.gap_before(index), source]);
            }
            assert_eq!(rebuilt + tokens.gap_before(tokens.len()), text);
        }
    }
}
