//! Finding fields by their names, and making a record's text of them.

use crate::record::{Origin, Place};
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
    pub origins: Vec<Origin>,
}

impl Fields {
    /// Returns the fields of a record that is one text and nothing else.
    pub fn bare(reader: &RecordReader, text: String, place: Place) -> Self {
        let origins =
            Vec::from_iter(reader.is_for_cutting.then_some(Origin { text: 0..text.len(), place }));
        Self { text, origins, ..Self::default() }
    }
}

/// One text in a field, and where it stands unless it cannot be cut.
#[derive(Default)]
pub(super) struct Part(pub String, pub Option<Place>);

/// What a record has in one field. A null is an empty text.
pub(super) enum Value {
    One(Part),
    /// The field is a list or an object, with these texts in it.
    Many(Vec<Part>),
}

/// The fields that a reader wants. `F` finds one in a record, such as by its name or its column.
pub(super) struct Wanted<F> {
    texts: Vec<F>,
    id: Option<F>,
    rank: Option<F>,
    with_origins: bool,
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
        let rank = reader.rank_field.as_deref().map(find).transpose()?;
        Ok(Self { texts, id, rank, with_origins: reader.is_for_cutting })
    }

    /// Returns the wanted fields of the record whose values `value_of` gives.
    pub fn gather(
        &self,
        mut value_of: impl FnMut(&F) -> Result<Value, Problem>,
    ) -> Result<Fields, Problem> {
        let mut single =
            |field: &Option<F>, role| match field.as_ref().map(&mut value_of).transpose()? {
                Some(Value::Many(_)) => Err(Problem::NotSingle(role)),
                Some(Value::One(Part(value, _))) => Ok(Some(value)),
                None => Ok(None),
            };
        let (id, rank) = (single(&self.id, "id")?, single(&self.rank, "rank")?.unwrap_or_default());

        let (mut text, mut origins, mut is_first) = (String::new(), Vec::new(), true);
        let mut append = |Part(part, place)| {
            let len = part.len();
            if std::mem::take(&mut is_first) {
                text = part;
            } else {
                text.push(PART_SEPARATOR);
                text.push_str(&part);
            }
            let place = place.filter(|_| self.with_origins);
            origins.extend(place.map(|place| Origin { text: text.len() - len..text.len(), place }));
        };
        for (position, field) in self.texts.iter().enumerate() {
            match value_of(field)? {
                Value::One(part) => append(part),
                Value::Many(parts) => {
                    let stand_in = parts.is_empty().then(Part::default);
                    // An empty part shows where a list ends and the next field starts.
                    let end = (position + 1 < self.texts.len()).then(Part::default);
                    parts.into_iter().chain(stand_in).chain(end).for_each(&mut append);
                }
            }
        }
        Ok(Fields { id, text, rank, origins })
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
