//! Definitions in a line or a paragraph, as hovers, lists and outlines show them.

use exl_analysis::meaning::Meaning;
use exl_analysis::{Analysis, Chunk};
use exl_model::operator::{Class, Distribution, Operator};
use exl_model::schema::{Dimension, Dims};
use exl_model::{Name, names};
use exl_syntax::ast::StatementKind;
use exl_syntax::scan::Head;

use super::head;
use crate::markdown;
use crate::types::Kind;

/// What follows a name in a list.
pub(super) fn detail(meaning: &Meaning) -> Option<String> {
    Some(match meaning {
        Meaning::Cube(dims) => dims.to_string(),
        Meaning::Constant(number) => format!("= {number}"),
        Meaning::Parameter(parameter) => parameter.value.type_name().to_owned(),
        Meaning::Def(_) => format!("({})", parameters(meaning)?.join(", ")),
        Meaning::Mapping(mapping) => format!("{} -> {}", mapping.dims, mapping.ty),
        Meaning::Table(record) => record.abridged(60),
        _ => return None,
    })
}

/// Of a `def` or a mapping.
pub(super) fn parameters(meaning: &Meaning) -> Option<Vec<String>> {
    match meaning {
        Meaning::Def(def) => {
            let StatementKind::Def { parameters, .. } = &def.statement.kind else { return None };
            Some(parameters.iter().map(|parameter| names::written(&parameter.name).into()).collect())
        }
        Meaning::Mapping(mapping) => Some(mapping.dims.iter().map(Dimension::to_string).collect()),
        _ => None,
    }
}

/// The names, with a type only where it is a frequency that the name does not tell.
pub(crate) fn brief(dims: &Dims) -> String {
    let brief = |dimension: &Dimension| match dimension.ty.frequency() {
        Some(frequency) if frequency.name() != dimension.name => dimension.to_string(),
        _ => names::written(&dimension.name).into(),
    };
    format!("({})", dims.iter().map(brief).collect::<Vec<_>>().join(", "))
}

pub(super) fn kind(chunk: &Chunk) -> Kind {
    match head(chunk) {
        Head::Assignment | Head::Cube | Head::Output => Kind::Cube,
        Head::Param => Kind::Parameter,
        Head::Def | Head::Mapping => Kind::Function,
        Head::Assertion | Head::Test => Kind::Check,
        Head::Other if chunk.role == exl_analysis::Role::Wrangle => Kind::Table,
        _ => Kind::Function,
    }
}

pub(super) fn own_name(chunk: &Chunk) -> Option<&Name> {
    chunk.name.as_ref().map(|(_, name)| name)
}

/// A statement's `///` comments, as Markdown.
pub(super) fn documentation(analysis: &Analysis, chunk: &Chunk) -> String {
    let is_documented = head(chunk) != Head::Other && chunk.text.contains("///");
    let text = is_documented.then(|| analysis.statement(chunk.id).documentation.clone()).flatten();
    markdown::text(&text.unwrap_or_default())
}

/// An operator's documentation, with what it means for composition.
pub(super) fn operator_documentation(operator: &Operator) -> String {
    let composition = match (operator.class(), operator.distribution) {
        (Class::Series, _) => "It works on each series along the cube's one time dimension.",
        (_, Distribution::Scaling) => "It composes into `* c`, `/ c` and a minus sign.",
        (_, Distribution::ScalingAndOffsets) => "It composes into `+ c`, `- c`, `* c`, `/ c` and a minus sign.",
        (_, Distribution::OrderPreserving) => {
            "It composes into `+ c` and `- c`, and `*` or `/` by a positive constant."
        }
        (_, Distribution::Nothing) => "",
    };
    markdown::sections([operator.documentation.to_owned(), composition.to_owned()])
}
