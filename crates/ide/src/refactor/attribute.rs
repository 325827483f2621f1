//! A wrangle file's attribute, with the cubes and the other wrangle files that read it.

use exl_analysis::{Analysis, Chunk, Role};
use exl_model::Name;
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::wrangle::{Root, Step};
use exl_syntax::ast::StatementKind;

use super::Occurrence;
use super::changes::Changes;
use super::columns::{self, Reading};
use super::meaning::title;
use crate::wrangle::{Document, in_document};

pub(super) fn occurrences(analysis: &Analysis, table: &Chunk, span: Span, name: &Name) -> Vec<Occurrence> {
    let own = in_document(analysis, table, |document| document.references(span.start)).into_iter();
    let own =
        own.map(|own| Occurrence { chunk: table.clone(), span: own.location.span, is_definition: own.is_definition });
    let mut found: Vec<Occurrence> = own.collect();
    for reader in readers(analysis, table, name) {
        let span = |reading| match reading {
            Reading::Named(column) => analysis.statement(reader.id)[column].span,
            Reading::Implied { name, .. } => name,
        };
        let spans = match reader.role {
            Role::Wrangle => in_document(analysis, &reader, |document| selections(document, name)),
            _ => columns::readings(analysis, &reader, name).into_iter().map(span).collect(),
        };
        found.extend(spans.into_iter().map(|span| Occurrence { chunk: reader.clone(), span, is_definition: false }));
    }
    found
}

/// Tables that are read as one must agree, so the attribute is renamed in all of them.
pub(super) fn rename(analysis: &Analysis, table: &Chunk, old: &Name, new: &Name) -> Result<Changes, String> {
    let project = analysis.project(table.file);
    let (mut changes, mut pending) = (Changes::default(), vec![table.clone()]);
    let (mut renamed, mut adapted) = (vec![table.id], Vec::new());
    while let Some(table) = pending.pop() {
        changes.add(&table, in_document(analysis, &table, |document| rename_in(document, old, new))?);
        for reader in readers(analysis, &table, old) {
            if adapted.contains(&reader.id) {
                continue;
            }
            adapted.push(reader.id);
            let (edits, siblings) = adapt(analysis, &reader, old, new)?;
            changes.add(&reader, edits);
            for sibling in siblings.iter().filter_map(|name| analysis.definition(project, Namespace::Table, name)) {
                if !renamed.contains(&sibling) {
                    renamed.push(sibling);
                    pending.push(analysis.chunk(sibling));
                }
            }
        }
    }
    Ok(changes)
}

fn rename_in(document: Document, old: &Name, new: &Name) -> Result<Vec<Edit>, String> {
    let (table, checked) = (&document.checked.draft, document.checked);
    let position = table.attributes.iter().position(|attribute| attribute.name == *old);
    let position = position.ok_or_else(|| format!("`{}` is read with it, and has no attribute `{old}`", table.name))?;
    if has_column(document, old) && has_column(document, new) {
        return Err(format!("`{}` already has a column `{new}`", table.name));
    }
    document.rename(checked.definitions[position].start, new)
}

fn has_column(document: Document, name: &str) -> bool {
    document.checked.output.fields().is_some_and(|fields| fields.names().any(|column| column == name))
}

/// The chunks that read the table, if the attribute is one of its columns.
fn readers(analysis: &Analysis, table: &Chunk, attribute: &Name) -> Vec<Chunk> {
    let is_read = in_document(analysis, table, |document| {
        let attributes = &document.checked.draft.attributes;
        has_column(document, attribute) && attributes.iter().any(|own| own.name == *attribute && own.is_in_target)
    });
    let Some((namespace, name)) = table.name.as_ref().filter(|_| is_read) else { return Vec::new() };
    let readers = analysis.mentioners(analysis.project(table.file), *namespace, name).into_iter();
    readers.filter(|reader| *reader != table.id).map(|reader| analysis.chunk(reader)).collect()
}

/// The edits that a reader needs, and all the tables that it reads.
fn adapt(analysis: &Analysis, reader: &Chunk, old: &Name, new: &Name) -> Result<(Vec<Edit>, Vec<Name>), String> {
    let own = title(analysis, reader.id);
    if reader.role == Role::Wrangle {
        return in_document(analysis, reader, |document| {
            let spans = selections(document, old);
            let attributes = document.checked.draft.attributes.iter().zip(&document.checked.definitions);
            let hides = |defined: &Span| {
                let end = document.file.statement_at(defined.end).map_or(0, |statement| statement.span.end);
                spans.iter().any(|span| span.start > end)
            };
            if attributes.filter(|(attribute, _)| attribute.name == *new).any(|(_, defined)| hides(defined)) {
                return Err(format!("{own} has an attribute `{new}`, which would hide it"));
            }
            let edits = spans.iter().flat_map(|span| document.rename_step(*span, old, new)).collect();
            Ok((edits, document.file.tables().iter().map(|table| table.text.clone()).collect()))
        });
    }
    let statement = analysis.statement(reader.id);
    let (edits, (tables, has_file)) = (columns::follow_column(analysis, reader, old, new), columns::tables(&statement));
    if matches!(statement.kind, StatementKind::Broken(_)) {
        Err(format!("{own} reads this table, and has a syntax error"))
    } else if has_file && !edits.is_empty() {
        Err(format!("{own} reads the same column from a file"))
    } else {
        Ok((edits, tables))
    }
}

/// The steps that select a field of the source's records.
fn selections(document: Document, field: &Name) -> Vec<Span> {
    let from_record = document.selectors().filter(|(_, selection)| selection.root == Root::Record);
    let first_steps = from_record.filter_map(|(selector, _)| selector.steps.first());
    first_steps.filter(|(step, _)| *step == Step::Key(field.clone())).map(|(_, span)| *span).collect()
}
