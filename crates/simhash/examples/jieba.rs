//! Fingerprints Chinese sentences by their words, as jieba-rs cuts them, weighted by IDF.

use simhash::{Features, IdfModel, Scheme, SimHasher};

fn main() -> Result<(), simhash::Error> {
    let jieba = jieba_rs::Jieba::new();
    let texts = [
        "图书馆周末延长开放时间，方便市民借阅图书",
        "市图书馆周末延长开放时间，方便市民借阅",
        "明天沿海地区有大风，渔船请及时回港",
    ];
    let tokens =
        texts.map(|text| Vec::from_iter(jieba.cut(text, true).iter().map(|token| token.word)));

    let mut model = IdfModel::new(Features::default())?;
    tokens.iter().for_each(|tokens| model.insert_tokens(tokens));
    let mut hasher = SimHasher::with_idf(Scheme::DEFAULT.with_bits(256)?, model)?;

    let first = hasher.fingerprint_tokens(&tokens[0]);
    for tokens in &tokens {
        println!(
            "{:3} bits: {}",
            first.distance(hasher.fingerprint_tokens(tokens))?,
            tokens.join(" ")
        );
    }
    Ok(())
}
