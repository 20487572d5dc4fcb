//! Parquet, in and out.

use std::fs::File;

use parquet::data_type::{ByteArray, ByteArrayType, Int32Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::Shell;

const SCHEMA: &str = "message rows {
    required int32 day (DATE);
    optional binary text (STRING);
    optional group messages (LIST) { repeated group list { optional group element { optional binary content (STRING); } } }
}";

/// A row's text, and its messages. Its day is its position in the row group.
type Row<'a> = (Option<&'a str>, &'a [&'a str]);

const ROWS: [&[Row]; 3] = [
    &[(Some("one"), &["hello", "dogs"]), (None, &[]), (Some("one"), &["hello", "cats"])],
    &[(Some("ONE"), &["hello"])],
    &[(None, &[]), (Some("two"), &["hello", "dogs"])],
];

fn write(shell: &Shell, name: &str) {
    let properties = WriterProperties::builder()
        .set_compression(parquet::basic::Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![KeyValue::new("origin".into(), "a test".to_owned())]));
    let (file, schema) =
        (File::create(shell.0.path().join(name)).unwrap(), parse_message_type(SCHEMA).unwrap());
    let mut writer =
        SerializedFileWriter::new(file, schema.into(), properties.build().into()).unwrap();
    for rows in ROWS {
        let mut group = writer.next_row_group().unwrap();
        let mut days = group.next_column().unwrap().unwrap();
        days.typed::<Int32Type>()
            .write_batch(&Vec::from_iter(0..rows.len() as i32), None, None)
            .unwrap();
        days.close().unwrap();

        let mut texts = group.next_column().unwrap().unwrap();
        for (text, _) in rows {
            let values = Vec::from_iter(text.map(ByteArray::from));
            texts
                .typed::<ByteArrayType>()
                .write_batch(&values, Some(&[values.len() as i16]), None)
                .unwrap();
        }
        texts.close().unwrap();

        let mut contents = group.next_column().unwrap().unwrap();
        for (_, messages) in rows {
            let values = Vec::from_iter(messages.iter().copied().map(ByteArray::from));
            let definitions = if values.is_empty() { vec![1] } else { vec![4; values.len()] };
            let repetitions =
                Vec::from_iter((0..definitions.len()).map(|slot| i16::from(slot > 0)));
            contents
                .typed::<ByteArrayType>()
                .write_batch(&values, Some(&definitions), Some(&repetitions))
                .unwrap();
        }
        contents.close().unwrap();
        group.close().unwrap();
    }
    writer.close().unwrap();
}

#[test]
fn the_kept_rows_come_out_with_all_columns_and_the_schema() {
    let shell = Shell::new();
    shell.ok("mkdir in");
    write(&shell, "in/a.parquet");
    let open =
        |name| SerializedFileReader::new(File::open(shell.0.path().join(name)).unwrap()).unwrap();
    let rows_of = |name| Vec::from_iter(open(name).into_iter().map(Result::unwrap));
    let (all, input) = (rows_of("in/a.parquet"), open("in/a.parquet"));
    for (script, output) in [
        ("seen dedup in/a.parquet > b", "b"),
        ("gzip -c in/a.parquet | seen dedup > c", "c"),
        ("seen dedup in --output-dir out", "out/a.parquet"),
    ] {
        shell.ok(script);
        assert_eq!(rows_of(output), [0, 1, 4, 5].map(|row| all[row].clone()), "{script}");
        let output = open(output);
        let [before, after] = [&input, &output].map(|file| {
            let (whole, first_column) =
                (file.metadata().file_metadata(), file.metadata().row_group(0).column(0));
            (whole.schema(), whole.key_value_metadata(), first_column.compression())
        });
        assert_eq!(before, after);
    }
    shell.ok("seen uniq --rate 1e-9 --field text in/a.parquet in/a.parquet > d");
    assert_eq!(rows_of("d"), [0, 1, 3, 4, 5, 1, 4].map(|row| all[row].clone()));
}

#[test]
fn any_column_can_be_compared_or_ranked() {
    let shell = Shell::new();
    write(&shell, "a.parquet");
    assert_eq!(shell.groups("a.parquet --field messages.content"), "1 2 3 4 5 1");
    assert_eq!(shell.groups("a.parquet --keep max:day"), "3 2 3 3 5 6");
    shell.fails(
        "seen near a.parquet --field body",
        r#"only ["day", "text", "messages", "messages.content"]"#,
    );
    shell.fails("seen uniq --rate 1e-9 a.parquet", "it is Parquet, not text");
    shell.fails("head -c 100 a.parquet | seen near", "cannot be read as Parquet");
}

#[test]
fn categories_keep_their_order_and_binary_keys_their_bytes() {
    let shell = Shell::new();
    let schema =
        parse_message_type("message rows { required binary key; optional binary level (STRING); }")
            .unwrap();
    let pandas = r#"{"columns": [{"field_name": "level", "pandas_type": "categorical"}]}"#;
    let properties = WriterProperties::builder()
        .set_key_value_metadata(Some(vec![KeyValue::new("pandas".into(), pandas.to_owned())]));
    let path = |name| shell.0.path().join(name);
    let mut writer = SerializedFileWriter::new(
        File::create(path("a")).unwrap(),
        schema.into(),
        properties.build().into(),
    )
    .unwrap();
    let mut group = writer.next_row_group().unwrap();
    // Each key comes twice, and every third row has no level.
    let keys = Vec::from_iter(
        (0..2000u16).map(|row| [&[0xff], &(row / 2).to_le_bytes()[..]].concat().into()),
    );
    let levels = Vec::from_iter(
        ["low", "middle", "high"].map(ByteArray::from).into_iter().cycle().take(1334),
    );
    let definitions = Vec::from_iter((0..2000).map(|row| i16::from(row % 3 != 2)));
    for (values, definitions) in [(keys, None), (levels, Some(&definitions[..]))] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, definitions, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.close().unwrap();

    shell.ok("seen dedup a --field key --keep last > b");
    let [(rows_before, dictionary_before), (rows_after, dictionary_after)] =
        ["a", "b"].map(|name| {
            let file = SerializedFileReader::new(File::open(path(name)).unwrap()).unwrap();
            let first_page =
                file.get_row_group(0).unwrap().get_column_page_reader(1).unwrap().next();
            (
                Vec::from_iter(file.into_iter().map(Result::unwrap)),
                first_page.unwrap().unwrap().buffer().clone(),
            )
        });
    assert_eq!(rows_after, Vec::from_iter(rows_before.into_iter().skip(1).step_by(2)));
    assert_eq!(dictionary_after, dictionary_before);
}
