//! The readers of lines, JSON, tables and pages, and the cutter. What is written back whole must
//! read as the same records.
#![no_main]

use std::path::Path;

use seen_records::{
    Chunk, Cutter, Encoding, Error, Format, KeyReader, RecordReader, RecordWriter, Replay, Writing,
};

const FORMATS: [Option<Format>; 6] = [
    None,
    Some(Format::Lines),
    Some(Format::Json),
    Some(Format::Csv),
    Some(Format::Tsv),
    Some(Format::Files),
];
const ENCODINGS: [&str; 5] = ["utf-8", "utf-16le", "utf-16be", "shift_jis", "iso-2022-jp"];

fn reader_for([format, encoding, flags]: [u8; 3]) -> RecordReader {
    let (mut reader, flag) = (RecordReader::default(), |bit: u8| flags >> bit & 1 == 1);
    reader.format = FORMATS[usize::from(format) % FORMATS.len()];
    reader.encoding = Encoding::named(ENCODINGS[usize::from(encoding) % ENCODINGS.len()]);
    (reader.lossy, reader.skip_bad, reader.strip_html) = (flag(0), flag(1), flag(2));
    (reader.has_header, reader.quoting, reader.title_lines) = (!flag(3), !flag(4), flag(5).into());
    reader.text_fields.extend(flag(6).then(|| ["1".into(), "a.b".into()]).into_iter().flatten());
    reader.text_fields.extend(flag(7).then(|| "1".into()));
    reader.max_record_bytes = 1 << 16;
    reader
}

/// Returns a file's texts, and the file that they make when all are kept.
fn copy(reader: &RecordReader, path: &Path) -> Result<(Vec<String>, Vec<u8>), Error> {
    // Some files fit in this memory, and the others are read again.
    let mut replay = Replay::new(reader, &reader.inputs(&[path])?, Writing::OneFile, 1000);
    let (mut texts, mut written) = (Vec::new(), Vec::new());
    replay.read(|chunk| {
        texts.extend(chunk.records.iter().map(|record| record.text.clone()));
        Ok::<(), Error>(())
    })?;
    replay
        .write_kept(|| Ok::<_, Error>(true), RecordWriter::new(&mut written))
        .expect("what was read can be written");
    Ok((texts, written))
}

/// Writes a file's records without their first and third lines.
fn cut(reader: &RecordReader, path: &Path) -> Result<(), Error> {
    let Ok(mut cutter) = Cutter::new(reader) else { return Ok(()) };
    let lines = |chunk: &Chunk<'_>| Ok::<_, Error>(vec![vec![0, 2]; chunk.records.len()]);
    let inputs = cutter.inputs(&[path])?;
    inputs.iter().try_for_each(|input| cutter.write_shard(input, &mut Vec::new(), lines))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The settings come last, so that a seed starts as its format does.
    let Some((content, &settings)) = bytes.split_last_chunk() else { return };
    let (reader, file) = (reader_for(settings), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, content).unwrap();
    _ = KeyReader::default().read(&[&file], |_| Ok::<(), Error>(()));
    _ = cut(&reader, file.path());

    let Ok((texts, written)) = copy(&reader, file.path()) else { return };
    let can_be_read_again = match reader.format {
        // Files come out as their paths.
        Some(Format::Files) => false,
        // Blank rows are dropped, and may have decided the separator.
        Some(Format::Csv | Format::Tsv) => written.len() == content.len(),
        _ => !texts.is_empty(),
    };
    if can_be_read_again {
        std::fs::write(&file, written).unwrap();
        assert_eq!(copy(&reader, file.path()).expect("what was written can be read").0, texts);
    }
});
