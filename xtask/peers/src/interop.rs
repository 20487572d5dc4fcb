//! The real Guava and the `parquet` crate read our bytes, and we read theirs. Arrow C++ reads ours.
//!
//! Their files stay in `target/scratch`; those in `tests/golden` are copies of them.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use bloom::guava::{self, GuavaFilter};
use bloom::parquet::ParquetFilter;
use parquet::bloom_filter::Sbbf;

use crate::tools;

fn guava() -> Result<()> {
    let texts = Vec::from_iter((-50..50).map(|i| format!("布隆 {i}")));
    let funnels: [(&str, Vec<guava::Value<'_>>); 4] = [
        ("utf8", texts.iter().map(Into::into).collect()),
        ("utf16", texts.iter().map(|text| guava::Value::Utf16(text)).collect()),
        ("int", (-50..50i32).map(Into::into).collect()),
        ("long", (-50..50i64).map(Into::into).collect()),
    ];
    let filled = |mut filter: GuavaFilter, values: &[guava::Value<'_>]| {
        values.iter().for_each(|&value| _ = filter.insert(value));
        filter
    };
    for (name, values) in &funnels {
        fs::write(
            tools::scratch(&format!("{name}.ours"))?,
            filled(GuavaFilter::new(100, 1e-3)?, values).to_bytes(),
        )?;
    }
    let jar = tools::path("debian/usr/share/java/guava.jar")?;
    tools::output(
        Command::new("java").arg("-cp").arg(jar).args(["rivals/Guava.java", &tools::scratch("")?]),
    )?;
    for (name, values) in &funnels {
        let theirs =
            GuavaFilter::from_bytes(&fs::read(tools::scratch(&format!("guava-{name}.bin"))?)?)?;
        ensure!(
            filled(GuavaFilter::with_size(theirs.bits(), theirs.hashes())?, values) == theirs,
            "{name} differs from Guava's"
        );
    }
    Ok(())
}

fn parquet() -> Result<()> {
    let mut theirs = Sbbf::new_with_num_of_bytes(1024);
    // The second has a size that is no power of two.
    let mut ours = [ParquetFilter::with_size_in_bytes(1024)?, ParquetFilter::smallest(500, 0.01)?];
    macro_rules! each_value {
        (|$value:ident| $body:expr) => {
            for i in -50..50 {
                {
                    let $value = &i;
                    $body
                }
                {
                    let $value = &i64::from(i);
                    $body
                }
                {
                    let $value = &(i as f32 / 4.0);
                    $body
                }
                {
                    let $value = &(f64::from(i) / 4.0);
                    $body
                }
                {
                    let text = format!("布隆 {i}");
                    let $value = &text.as_str();
                    $body
                }
            }
        };
    }
    each_value!(|value| {
        theirs.insert(value);
        ours.iter_mut().for_each(|filter| _ = filter.insert(*value));
    });
    let mut bytes = Vec::new();
    theirs.write(&mut bytes)?;
    fs::write(tools::scratch("parquet.bin")?, &bytes)?;
    ensure!(
        ours[0].to_bytes() == bytes && ParquetFilter::from_bytes(&bytes)? == ours[0],
        "our bytes differ from parquet's"
    );

    let read_back = Sbbf::from_bytes(&ours[1].to_bytes())?;
    each_value!(|value| ensure!(read_back.check(value), "parquet lacks {value}"));
    ensure!(
        (0..100_000).all(|i| read_back.check(&i) == ours[1].contains(i)),
        "parquet answers differently"
    );
    Ok(())
}

/// Builds a program on the C++ library that pyarrow ships, and gives it our filters.
fn arrow() -> Result<()> {
    let script = "import pyarrow; pyarrow.create_library_symlinks(); print(pyarrow.get_library_dirs()[0], end='')";
    let folder = String::from_utf8(tools::output(
        Command::new(tools::path("python/bin/python")?).args(["-c", script]),
    )?)?;
    let (program, file) = (tools::scratch("arrow")?, tools::scratch("for-arrow.bin")?);
    let places =
        [format!("-I{folder}/include"), format!("-L{folder}"), format!("-Wl,-rpath,{folder}")];
    tools::output(
        Command::new("c++")
            .args(["-std=c++20", "rivals/arrow.cpp", "-o", &program])
            .args(places)
            .args(["-lparquet", "-larrow"]),
    )?;
    let found_by_arrow = |mut filter: ParquetFilter| -> Result<String> {
        (0..500i64).for_each(|number| _ = filter.insert(number));
        fs::write(&file, filter.to_bytes())?;
        let theirs = String::from_utf8(tools::output(Command::new(&program).arg(&file))?)?;
        let ours = (0..1000i64).filter(|&number| filter.contains(number)).count();
        Ok(if theirs == ours.to_string() { "the same".into() } else { theirs })
    };
    for capacity in [1, 500, 12_345, 100_000_000] {
        let answer = found_by_arrow(ParquetFilter::new(capacity, 0.01)?)?;
        ensure!(answer == "the same", "Arrow C++ on a filter for {capacity}: {answer}");
    }
    let answer = found_by_arrow(ParquetFilter::smallest(500, 0.01)?)?;
    ensure!(
        answer.starts_with("refused"),
        "Arrow C++ now takes any size, so the docs are out of date"
    );
    Ok(())
}

pub fn run() -> Result<()> {
    guava()?;
    parquet()?;
    arrow()?;
    println!(
        "\nGuava and the parquet crate read our filters, and we read theirs. Arrow C++ reads ours."
    );
    Ok(())
}
