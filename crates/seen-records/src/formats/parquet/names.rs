//! The names of Parquet's columns as people write them: `messages.content`, and not
//! `messages.list.element.content`.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{SchemaDescriptor, Type};

use crate::Problem;
use crate::formats::fields::find_field;

/// Every field of a schema at any depth, with the leaves that lie under it.
#[derive(Default)]
pub(super) struct Names {
    paths: Vec<String>,
    leaves: Vec<Range<usize>>,
    leaves_so_far: usize,
}

impl Names {
    pub fn of(schema: &SchemaDescriptor) -> Self {
        let mut names = Self::default();
        schema.root_schema().get_fields().iter().for_each(|field| names.add(field, ""));
        names
    }

    /// Returns the leaves that hold a field.
    pub fn leaves_of(&self, field: &str) -> Result<Range<usize>, Problem> {
        Ok(self.leaves[find_field(&self.paths, field, false)?].clone())
    }

    fn add(&mut self, field: &Type, prefix: &str) {
        let (position, path) = (self.paths.len(), format!("{prefix}{}", field.name()));
        self.paths.push(path.clone());
        self.leaves.push(self.leaves_so_far..self.leaves_so_far);
        match item_of(field) {
            Type::PrimitiveType { .. } => self.leaves_so_far += 1,
            group => {
                group.get_fields().iter().for_each(|child| self.add(child, &format!("{path}.")));
            }
        }
        self.leaves[position].end = self.leaves_so_far;
    }
}

/// Returns the type of a list's items, at any depth of lists, or else the type itself.
fn item_of(field: &Type) -> &Type {
    let is_list =
        field.is_group() && field.get_basic_info().converted_type() == ConvertedType::LIST;
    let (true, [repeated]) = (is_list, children_of(field)) else { return field };
    // The format's rules for old files say when the repeated level is the item itself.
    let is_old_style = repeated.name() == "array" || repeated.name().ends_with("_tuple");
    match children_of(repeated) {
        [item] if !is_old_style && item.get_basic_info().repetition() != Repetition::REPEATED => {
            item_of(item)
        }
        _ => item_of(repeated),
    }
}

fn children_of(field: &Type) -> &[parquet::schema::types::TypePtr] {
    if field.is_group() { field.get_fields() } else { &[] }
}
