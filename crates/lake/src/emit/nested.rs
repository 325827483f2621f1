//! The wrangle files that turn nested JSON into rows: one for each array on the way to them.

use exl_data::census::{Leaf, Nesting};
use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_model::names::{quoted, written};
use exl_model::source::ReadOptions;
use exl_model::wrangle::{Step, selector};

use super::{Writer, text};

/// A column that a cube reads.
pub struct Attribute<'a> {
    pub name: String,
    pub leaf: &'a Leaf,
    pub is_measure: bool,
}

fn select(path: &[Name]) -> String {
    selector(&Vec::from_iter(path.iter().cloned().map(Step::Key)))
}

impl Attribute<'_> {
    fn definition(&self) -> String {
        let value = select(&self.leaf.path);
        let value = match self.leaf {
            Leaf { is_number: false, .. } if self.is_measure => format!("try({value} -> toDouble)"),
            Leaf { is_varied: true, .. } => format!("{value} -> toString"),
            _ => value,
        };
        format!("{} << {value}", quoted(&self.name))
    }
}

impl Writer<'_> {
    /// Gives the name of the table of rows. An attribute is renamed where it would hide a field that is needed.
    pub(super) fn unnest(
        &mut self,
        stem: &str,
        path: &str,
        options: &ReadOptions,
        nesting: &Nesting,
        attributes: &mut [Attribute<'_>],
    ) -> String {
        let paths = Vec::from_iter(attributes.iter().map(|attribute| &attribute.leaf.path).chain(&nesting.arrays));
        for attribute in attributes.iter_mut() {
            let hides =
                |name: &str, path: &[Name]| path.first().is_some_and(|key| key == name) && *path != attribute.leaf.path;
            while paths.iter().any(|path| hides(&attribute.name, path)) {
                attribute.name.push('_');
            }
        }
        let at = nesting.arrays.first().filter(|array| {
            nesting.is_one_document && !array.is_empty() && attributes.iter().all(|attribute| attribute.leaf.depth > 0)
        });
        let at_clause = at.map(|array| format!(" at {}", select(array))).unwrap_or_default();
        let mut from = format!("{path}{at_clause}{}", text::with(options).replace('\n', " "));
        let (start, end) = (usize::from(at.is_some()), nesting.arrays.len());
        let defined_at = |depth: usize| {
            attributes.iter().filter(move |attribute| attribute.leaf.depth == depth).map(Attribute::definition)
        };
        // No dimension has a space in its name.
        let array_name = |depth: usize| format!("level {}", depth + 1);

        for depth in start..end.max(start + 1) {
            let copy = |attribute: &Attribute<'_>| {
                format!("{} << {}", quoted(&attribute.name), select(&[attribute.name.as_str().into()]))
            };
            let mut statements: Vec<String> = match depth == start {
                true => defined_at(depth).collect(),
                false => attributes.iter().filter(|attribute| attribute.leaf.depth <= depth).map(copy).collect(),
            };
            if depth < end {
                let array =
                    if depth == start { select(&nesting.arrays[depth]) } else { select(&[array_name(depth).into()]) };
                let inner = nesting
                    .arrays
                    .get(depth + 1)
                    .map(|inner| format!("{} << {}", quoted(&array_name(depth + 1)), select(inner)));
                let fields = text::list(defined_at(depth + 1).chain(inner));
                let name = quoted(&format!("rows of {}", array_name(depth)));
                statements.push(format!("{name} << {array} iterate struct{fields}\n\nexplode {name}"));
            }
            let table = self.new_name(Namespace::Table, &stem.to_lowercase());
            let file = exl_syntax::wrangle::format(&format!("from {from}\n\n{}\n", statements.join("\n")));
            self.program.wrangle_files.push((format!("{table}.wrangle"), file));
            from = written(&table).into_owned();
        }
        from
    }
}
