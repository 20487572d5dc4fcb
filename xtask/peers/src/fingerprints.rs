//! Fingerprints against gaoya and the PyPI package, on one thread.

use anyhow::Result;
use gaoya::simhash::{SimHash, SimSipHasher64};
use gaoya::text::{shingle_text, whitespace_split};
use simhash::{Features, IdfModel, Scheme, SimHasher, Weights};

use crate::report::{Table, VERSUS, figure, nanoseconds_each};
use crate::tools;

pub fn run() -> Result<()> {
    let gaoya = SimHash::<SimSipHasher64, u64, 64>::new(SimSipHasher64::new(1, 2));
    for (name, english) in [
        ("english-pages", true),
        ("english-short", true),
        ("cjk-pages", false),
        ("cjk-short", false),
    ] {
        let corpus = tools::corpus(name)?;
        let texts = Vec::from_iter(corpus.lines());
        let mean = corpus.len() / texts.len();
        let table = Table::new(
            &format!(
                "Fingerprints, {name} ({:.1} MB, {mean} bytes a text): ns a byte",
                corpus.len() as f64 / 1e6
            ),
            VERSUS,
        );
        let time = |hash: &mut dyn FnMut(&str) -> u64| {
            nanoseconds_each(corpus.len(), || texts.iter().fold(0, |all, text| all ^ hash(text)))
        };
        let ours = |mut hasher: SimHasher| time(&mut |text| hasher.fingerprint(text).to_words()[0]);
        let of = |scheme| SimHasher::new(scheme).map(ours);
        let grams = time(&mut |text| gaoya.create_signature(shingle_text(text, 4)));

        let goal = |goal| english.then_some(goal);
        table.versus(
            "default",
            of(Scheme::DEFAULT)?,
            "gaoya, 4-grams",
            grams,
            goal(8.0).or(Some(4.0)),
        );
        table.versus(
            "default, 256 bits",
            of(Scheme::DEFAULT.with_bits(256)?)?,
            "gaoya, 4-grams",
            grams,
            None,
        );
        table.versus(
            "4-grams",
            of(Scheme::new(Features::CharNgrams(4), Weights::Count)?)?,
            "gaoya, 4-grams",
            grams,
            goal(15.0),
        );
        if english {
            let words = time(&mut |text| gaoya.create_signature(whitespace_split(text)));
            table.versus(
                "words",
                of(Scheme::new(Features::WordNgrams(1), Weights::Count)?)?,
                "gaoya, words",
                words,
                Some(3.0),
            );
        }
        let python =
            tools::python(&["simhash", &tools::path(&format!("{name}.txt"))?.to_string_lossy()])?
                [0];
        // A new hasher for each round, so that its cache does not remember the texts.
        let cold = nanoseconds_each(corpus.len(), || {
            SimHasher::new(Scheme::PYTHON_SIMHASH)
                .map(|mut hasher| Vec::from_iter(texts.iter().map(|text| hasher.fingerprint(text))))
        });
        table.versus("`python-simhash`", cold, "PyPI simhash", python, goal(30.0));

        let alone = |case: &str, time: f64| {
            table.row(&[case.into(), figure(time), String::new(), String::new(), String::new()])
        };
        let mut model = IdfModel::new(Features::default())?;
        alone("`python-hashes`", of(Scheme::PYTHON_HASHES)?);
        alone("fitting IDF", nanoseconds_each(corpus.len(), || model.insert_many(&texts)));
        alone("default with IDF", ours(SimHasher::with_idf(Scheme::DEFAULT, model)?));
        alone(
            "default, two threads",
            nanoseconds_each(corpus.len(), || SimHasher::default().fingerprint_many(&texts)),
        );
    }
    Ok(())
}
