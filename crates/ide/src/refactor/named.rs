//! Cubes, parameters, `def`s, mappings and checks, and the parameters of a `def`.

use exl_analysis::{Analysis, Chunk, FileId, ProjectId, Role};
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::{Name, names, operator};
use exl_syntax::ast::{ExprKind, StatementKind};
use exl_syntax::scan::Head;

use super::changes::Changes;
use super::meaning::{rehearse, title};
use super::subject::{Subject, in_statement};
use super::{Occurrence, columns, scopes};
use crate::wrangle::in_document;

pub(super) fn occurrences(
    analysis: &Analysis,
    project: ProjectId,
    namespace: Namespace,
    name: &Name,
    only: Option<FileId>,
) -> Vec<Occurrence> {
    let mut chunks = analysis.mentioners(project, namespace, name);
    let definition = analysis.definition(project, namespace, name);
    chunks.retain(|chunk| Some(*chunk) != definition);
    chunks.extend(definition);
    chunks.retain(|chunk| only.is_none_or(|file| analysis.chunk(*chunk).file == file));
    analysis.settle(&chunks);
    let wanted = Subject::Named(namespace, name.clone());
    let mut found = Vec::new();
    for chunk in chunks.into_iter().map(|chunk| analysis.chunk(chunk)) {
        let user_function = analysis.user_function_span(project, name).filter(|_| chunk.role.defines_user_functions());
        let own = user_function.unwrap_or_else(|| analysis.name_span(chunk.id)).span;
        let own = Span::new(own.start - chunk.start, own.end - chunk.start);
        let spans: Vec<Span> = match chunk.role {
            Role::Statement(_) => {
                let subjects = in_statement(analysis, &chunk).into_iter();
                subjects.filter(|(_, subject)| *subject == wanted).map(|(span, _)| span).collect()
            }
            _ if Some(chunk.id) == definition => vec![own],
            Role::Atlas | Role::Settings => Vec::new(),
            Role::Wrangle => in_document(analysis, &chunk, |document| {
                let labels: Vec<_> = match namespace {
                    Namespace::Function => document.file.calls().map(|call| &call.function).collect(),
                    _ => document.file.tables().iter().collect(),
                };
                labels.into_iter().filter(|label| label.text == *name).map(|label| label.span).collect()
            }),
        };
        let is_definition = |span| span == own && Some(chunk.id) == definition;
        found.extend(spans.into_iter().map(|span| Occurrence {
            chunk: chunk.clone(),
            span,
            is_definition: is_definition(span),
        }));
    }
    found
}

pub(super) fn rename(
    analysis: &Analysis,
    project: ProjectId,
    namespace: Namespace,
    old: &Name,
    new: &Name,
) -> Result<Changes, String> {
    refuse_clash(analysis, project, namespace, Some(old), new)?;
    let mut changes = Changes::default();
    let mut is_mapping = false;
    for Occurrence { chunk, span, is_definition } in occurrences(analysis, project, namespace, old, None) {
        let is_in_path = chunk.text[..span.start].ends_with('{');
        if is_in_path && !(new.starts_with(names::is_name_start) && new.chars().all(names::is_name_part)) {
            let user = title(analysis, chunk.id);
            return Err(format!("it stands in a path of {user}, where a name has only letters, digits and `_`"));
        }
        changes.add(&chunk, [Edit::replace(span, if is_in_path { new.as_str().into() } else { names::written(new) })]);
        if is_definition && chunk.role == Role::Statement(Head::Mapping) {
            is_mapping = true;
            changes.add(&chunk, columns::keep_mapping_column(analysis, &chunk, old));
        } else if namespace == Namespace::Function {
            changes.add(&chunk, keep_implied_name(analysis, &chunk, span, old));
        }
    }
    if is_mapping {
        follow_spreads(analysis, project, old, new, &mut changes);
    }
    for chunk in analysis.mentioners(project, namespace, new).into_iter().map(|chunk| analysis.chunk(chunk)) {
        if columns::has_bare_word(analysis, &chunk, new) && is_parameter(analysis, project, old) {
            return Err(format!(
                "{} has the word `{new}`, which would become this parameter",
                title(analysis, chunk.id)
            ));
        }
        changes.add(&chunk, []);
    }
    rehearse(analysis, &changes, Some((namespace, old, new)))?;
    if let Some((settings, key)) = analysis.pin(project, old).filter(|_| namespace == Namespace::Cube) {
        changes.add(&settings, [Edit::replace(key, exl_analysis::toml_key(new))]);
    }
    Ok(changes)
}

/// Whether the span is the name of a definition that comes too late to count.
pub(super) fn is_duplicate(analysis: &Analysis, chunk: &Chunk, span: Span) -> bool {
    let first = chunk
        .name
        .as_ref()
        .and_then(|(namespace, name)| analysis.definition(analysis.project(chunk.file), *namespace, name));
    first != Some(chunk.id) && analysis.name_span(chunk.id).span == span.shifted(chunk.start)
}

/// The uses stay with the first definition.
pub(super) fn rename_duplicate(
    analysis: &Analysis,
    chunk: &Chunk,
    span: Span,
    namespace: Namespace,
    old: &Name,
    new: &Name,
) -> Result<Changes, String> {
    refuse_clash(analysis, analysis.project(chunk.file), namespace, None, new)?;
    let column = columns::keep_mapping_column(analysis, chunk, old).filter(|_| namespace == Namespace::Function);
    Ok(Changes::of(chunk, column.into_iter().chain([Edit::replace(span, names::written(new))])))
}

fn is_parameter(analysis: &Analysis, project: ProjectId, name: &Name) -> bool {
    let definition = analysis.definition(project, Namespace::Cube, name);
    definition.is_some_and(|chunk| analysis.chunk(chunk).role == Role::Statement(Head::Param))
}

/// `freed` is a name that will no longer be defined.
fn refuse_clash(
    analysis: &Analysis,
    project: ProjectId,
    namespace: Namespace,
    freed: Option<&Name>,
    new: &Name,
) -> Result<(), String> {
    if namespace == Namespace::Function && operator::find(new).is_some() {
        return Err(format!("`{new}` is a built-in function"));
    }
    if analysis.definition(project, namespace, new).is_some() {
        return Err(format!("`{new}` is already defined"));
    }
    match analysis.twin(project, namespace, new).filter(|twin| Some(twin) != freed) {
        Some(twin) => Err(format!("`{new}` would differ from `{twin}` only in case")),
        None => Ok(()),
    }
}

/// A group that took its name from the function called at `span` keeps that name.
fn keep_implied_name(analysis: &Analysis, chunk: &Chunk, span: Span, old: &Name) -> Option<Edit> {
    let annotations = analysis.annotations(chunk.id);
    let (call, _) = annotations.implied_names.iter().find(|(call, _)| call.start == span.start)?;
    let statement = analysis.statement(chunk.id);
    let calls =
        statement.exprs.iter().filter_map(|expr| if let ExprKind::Call(call) = &expr.kind { Some(call) } else { None });
    let mut groups = calls.flat_map(|call| &call.arguments);
    let group = groups.find(|group| statement[statement.unbracketed(group.value)].span == *call)?;
    Some(Edit::insert(group.span.end, format!(" as {}", names::written(old))))
}

/// `spread` finds a mapping by the name of a dimension, so that dimension takes the new name on its way in.
fn follow_spreads(analysis: &Analysis, project: ProjectId, old: &Name, new: &Name, changes: &mut Changes) {
    for chunk in analysis.spreaders(project).into_iter().map(|chunk| analysis.chunk(chunk)) {
        for (_, site) in scopes::of(analysis, &chunk, old).sites {
            if let scopes::Site::Spread(operand) = site {
                changes.add(&chunk, scopes::renaming(operand, old, new));
            }
        }
    }
}

pub(super) fn local_occurrences(analysis: &Analysis, chunk: &Chunk, name: &Name) -> Vec<Occurrence> {
    let statement = analysis.statement(chunk.id);
    let StatementKind::Def { parameters, .. } = &statement.kind else { return Vec::new() };
    let occurrence = |(span, _)| {
        let is_definition = parameters.iter().any(|parameter| parameter.span == span);
        Occurrence { chunk: chunk.clone(), span, is_definition }
    };
    let wanted = Subject::Local(name.clone());
    in_statement(analysis, chunk).into_iter().filter(|(_, subject)| *subject == wanted).map(occurrence).collect()
}

pub(super) fn rename_local(analysis: &Analysis, chunk: &Chunk, old: &Name, new: &Name) -> Result<Changes, String> {
    let is_hidden = |subject: &Subject| match subject {
        Subject::Named(Namespace::Cube, name) | Subject::Local(name) | Subject::Dimension(name) => name == new,
        _ => false,
    };
    if in_statement(analysis, chunk).iter().any(|(_, subject)| is_hidden(subject)) {
        return Err(format!("`{new}` already means something in {}", title(analysis, chunk.id)));
    }
    let occurrences = local_occurrences(analysis, chunk, old).into_iter();
    let changes = Changes::of(chunk, occurrences.map(|found| Edit::replace(found.span, names::written(new))));
    rehearse(analysis, &changes, None)?;
    Ok(changes)
}
