//! Finding a field by its name.

use crate::Problem;

/// An error lists this many of the names that are there, and this many characters of each.
const NAMES_SHOWN: usize = 40;
const CHARS_SHOWN: usize = 60;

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
