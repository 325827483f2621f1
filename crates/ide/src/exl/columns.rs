//! The columns of a declaration's data, be it a file or a wrangle table.

use exl_analysis::Chunk;
use exl_analysis::annotations::Expectation;
use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{ColumnSample, matching_columns};
use exl_model::wrangle::{Field, Kind};
use exl_syntax::ast::StatementKind;
use exl_syntax::lexer;

use super::Document;
use crate::ranges;

/// The latest sample of a file outlasts the typing that breaks its declaration.
pub(super) fn columns(document: Document, declaration: &Chunk) -> Vec<ColumnSample> {
    let first_source = lexer::code_tokens(&declaration.text).skip_while(|token| token.text != "from").nth(1);
    if let Some(table) = first_source.filter(|token| token.kind == lexer::Kind::Name)
        && let Meaning::Table(record) = document.meaning(Namespace::Table, &lexer::name_of(table.text))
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

/// The name of a column that is written at an offset of a declaration, or the measure that stands for one.
pub(super) fn column_at(document: Document, declaration: &Chunk, offset: usize) -> Option<(Span, String)> {
    let statement = document.analysis.statement(declaration.id);
    let StatementKind::Declaration(written) = &statement.kind else { return None };
    let implied =
        written.structure.iter().filter(|structure| structure.measure_column.is_none() && !written.is_mapping);
    let expectations = &document.analysis.annotations(declaration.id).expectations;
    let named = expectations.iter().filter(|(_, expected)| *expected == Expectation::Column).map(|(span, _)| *span);
    named.chain(implied.map(|structure| structure.measure.span)).find(|span| span.touches(offset))?;
    let token = ranges::token_at(lexer::tokens(&declaration.text), offset)?;
    let is_string = token.kind == lexer::Kind::String;
    Some((token.span(), if is_string { lexer::text_of(token.text) } else { lexer::name_of(token.text).into() }))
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
