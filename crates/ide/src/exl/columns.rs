//! The columns of a declaration's data, be it a file or a wrangle table.

use exl_analysis::Chunk;
use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::Namespace;
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{ColumnSample, matching_columns};
use exl_model::wrangle::{Field, Kind};
use exl_syntax::scan;

use super::Document;

/// The latest sample of a file outlasts the typing that breaks its declaration.
pub(super) fn columns(document: Document, declaration: &Chunk) -> Vec<ColumnSample> {
    let mentions = scan::outline(&declaration.text).mentions;
    if let Some(table) = mentions.iter().find(|mention| mention.namespace == Namespace::Table)
        && let Meaning::Table(record) = document.meaning(Namespace::Table, &table.name)
    {
        return record.fields().into_iter().flat_map(|fields| &fields.named).filter_map(attribute).collect();
    }
    match document.analysis.facts(declaration.id).as_deref() {
        Some(Facts::Inspection(_, inspection)) => inspection.contents.clone(),
        _ => Vec::new(),
    }
}

/// The column that a name in the declaration finds.
pub(super) fn column(document: Document, declaration: &Chunk, name: &str) -> Option<ColumnSample> {
    let mut columns = columns(document, declaration);
    let headings: Vec<&str> = columns.iter().map(|column| column.heading.as_str()).collect();
    let position = *matching_columns(name, &headings).first()?;
    Some(columns.swap_remove(position))
}

/// Nothing for an array or a struct, which no cube can read.
fn attribute(field: &Field) -> Option<ColumnSample> {
    let ty = match field.ty.kind {
        Kind::Array(_) | Kind::Struct(_) => return None,
        Kind::Int => DimType::Int,
        Kind::Date | Kind::Timestamp => DimType::Time(Frequency::Day),
        _ => DimType::Text,
    };
    let whole = field.ty.examples.iter().filter(|example| !example.ends_with('…'));
    Some(ColumnSample {
        heading: field.name.to_string(),
        dimension: Dimension::new(field.name.clone(), ty),
        could_be_measure: matches!(field.ty.kind, Kind::Int | Kind::Double),
        cells: whole.map(|example| example.trim().to_owned()).collect(),
    })
}
