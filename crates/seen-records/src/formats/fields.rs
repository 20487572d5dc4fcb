//! Finding fields by their names, and making a record's text of them.

use crate::{PART_SEPARATOR, Problem, RecordReader};

/// An error lists this many of the names that are there, and this many characters of each.
const NAMES_SHOWN: usize = 40;
const CHARS_SHOWN: usize = 60;

/// What a format finds in a record.
#[derive(Default)]
pub(super) struct Fields {
    pub id: Option<String>,
    pub text: String,
    pub rank: String,
}

/// What a record has in one field. A null is an empty text.
pub(super) enum Value {
    One(String),
    /// The field is a list or an object, with these texts in it.
    Many(Vec<String>),
}

/// The fields that a reader wants. `F` finds one in a record, such as by its name or its column.
pub(super) struct Wanted<F> {
    texts: Vec<F>,
    id: Option<F>,
    rank: Option<F>,
}

impl<F> Wanted<F> {
    /// Looks up each field that the reader names. The text is in `default` if it names none.
    pub fn new<'a>(
        reader: &'a RecordReader,
        default: &'a str,
        mut find: impl FnMut(&'a str) -> Result<F, Problem>,
    ) -> Result<Self, Problem> {
        let texts = match &reader.text_fields[..] {
            [] => vec![find(default)?],
            names => names.iter().map(|name| find(name)).collect::<Result<_, _>>()?,
        };
        let id = reader.id_field.as_deref().map(&mut find).transpose()?;
        Ok(Self { texts, id, rank: reader.rank_field.as_deref().map(find).transpose()? })
    }

    /// Returns the wanted fields of the record whose values `value_of` gives.
    pub fn gather(
        &self,
        mut value_of: impl FnMut(&F) -> Result<Value, Problem>,
    ) -> Result<Fields, Problem> {
        let mut single =
            |field: &Option<F>, role| match field.as_ref().map(&mut value_of).transpose()? {
                Some(Value::Many(_)) => Err(Problem::NotSingle(role)),
                Some(Value::One(value)) => Ok(Some(value)),
                None => Ok(None),
            };
        let (id, rank) = (single(&self.id, "id")?, single(&self.rank, "rank")?.unwrap_or_default());

        let mut text = String::new();
        for (position, field) in self.texts.iter().enumerate() {
            if position > 0 {
                text.push(PART_SEPARATOR);
            }
            match value_of(field)? {
                Value::One(value) if position == 0 => text = value,
                Value::One(value) => text.push_str(&value),
                Value::Many(values) => {
                    text.push_str(&values.join(PART_SEPARATOR.encode_utf8(&mut [0; 4])));
                    // An empty part shows where a list ends and the next field starts.
                    text.extend((position + 1 < self.texts.len()).then_some(PART_SEPARATOR));
                }
            }
        }
        Ok(Fields { id, text, rank })
    }
}

/// Returns the position of the field called `wanted`. An exact name wins over one in another case.
pub(super) fn find_field(
    names: &[String],
    wanted: &str,
    in_header: bool,
) -> Result<usize, Problem> {
    let positions = |is_wanted: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..names.len()).filter(|&position| is_wanted(&names[position])))
    };
    let mut found = positions(&|name| name == wanted);
    if found.is_empty() {
        found = positions(&|name| name.trim().to_lowercase() == wanted.to_lowercase());
    }
    match found[..] {
        [position] => Ok(position),
        [] => {
            let shown =
                names.iter().take(NAMES_SHOWN).map(|name| name.chars().take(CHARS_SHOWN).collect());
            Err(Problem::NoSuchField { wanted: wanted.into(), found: shown.collect(), in_header })
        }
        _ => Err(Problem::AmbiguousField(wanted.into())),
    }
}
