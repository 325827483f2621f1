//! Keeps a declaration reading the same columns while names change.

use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_analysis::{Analysis, Chunk, Product};
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::schema::DimType;
use exl_model::source::{Column, Structure, matching_columns};
use exl_model::{Name, names};
use exl_syntax::ast::{ClauseKind, Declaration, ExprId, ExprKind, SourceKind, Statement, StatementKind};
use exl_syntax::print;

use super::changes::Changes;
use crate::types::{Action, ActionKind};

fn declaration(statement: &Statement) -> Option<&Declaration> {
    if let StatementKind::Declaration(declaration) = &statement.kind { Some(declaration) } else { None }
}

fn inferred(analysis: &Analysis, chunk: &Chunk) -> Option<Structure> {
    let Some(Product::Source(source)) = &analysis.checked(chunk.id).product else { return None };
    source.structure.clone()
}

/// The headings of a declaration's data, if they are known.
fn headings(analysis: &Analysis, chunk: &Chunk, declaration: &Declaration) -> Option<Vec<String>> {
    if let Some(Facts::Inspection(_, inspection)) = analysis.facts(chunk.id).as_deref() {
        return Some(inspection.columns.clone()).filter(|columns| !columns.is_empty());
    }
    let SourceKind::Table(table) = &declaration.sources.first()?.kind else { return None };
    let Meaning::Table(record) = analysis.meaning(analysis.project(chunk.file), Namespace::Table, table) else {
        return None;
    };
    Some(record.fields()?.names().map(str::to_owned).collect())
}

fn finds(name: &str, heading: &str) -> bool {
    !matching_columns(name, &[heading]).is_empty()
}

fn binding(after: Span, column: &str) -> Edit {
    Edit::insert(after.end, format!(" = {}", names::quoted(column)))
}

/// The text of a column that is given by its name.
fn column_name(statement: &Statement, column: ExprId) -> Option<&str> {
    match &statement[column].kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Text(name) => Some(name),
        _ => None,
    }
}

/// The left sides of the comparisons in `where`.
fn filtered(statement: &Statement, declaration: &Declaration) -> Vec<ExprId> {
    let clause = declaration.clauses.iter().find(|clause| matches!(clause.kind, ClauseKind::Where(_)));
    let inside = statement.exprs.iter().filter(|expr| clause.is_some_and(|clause| clause.span.covers(expr.span)));
    let left_side = |kind: &ExprKind| match kind {
        ExprKind::Compare(_, left, _) | ExprKind::In { value: left, .. } => Some(*left),
        _ => None,
    };
    inside.filter_map(|expr| left_side(&expr.kind)).collect()
}

pub(super) fn write_out_structure(analysis: &Analysis, chunk: &Chunk) -> Option<Action> {
    let statement = analysis.statement(chunk.id);
    let declaration = declaration(&statement).filter(|declaration| declaration.structure.is_none())?;
    let edit = Edit::insert(declaration.name.span.end, print::structure(&inferred(analysis, chunk)?));
    let title = format!("Write out the inferred structure of `{}`", declaration.name.name);
    Some(Changes::of(chunk, [edit]).into_action(analysis, ActionKind::QuickFix, title))
}

/// The edits that a declaration needs, beside the new name itself, when one of its dimensions is renamed.
pub(super) fn keep_key_column(analysis: &Analysis, chunk: &Chunk, old: &Name, new: &Name) -> Result<Vec<Edit>, String> {
    let statement = analysis.statement(chunk.id);
    let Some(declaration) = declaration(&statement).filter(|found| !found.has_only_values()) else {
        return Ok(Vec::new());
    };
    let (cube, headings) = (&declaration.name, headings(analysis, chunk, declaration));
    let is_column = |name: &str| headings.as_ref().map(|headings| !matching_columns(name, headings).is_empty());
    let mut edits = Vec::new();
    let mut has_own_column = true;
    match &declaration.structure {
        Some(structure) => {
            let Some(key) = structure.keys.iter().find(|key| key.name.name == *old) else { return Ok(edits) };
            let is_time = DimType::from_name(&key.ty.name).is_some_and(|ty| ty.frequency().is_some());
            match key.column {
                Some(column) => has_own_column = column_name(&statement, column).is_some_and(|name| finds(old, name)),
                // A time dimension without a column of its name is found by the file's format.
                None if is_time && is_column(old) == Some(false) => refuse_column(&cube.name, new, is_column(new))?,
                None => edits.push(binding(key.ty.span, old)),
            }
        }
        None => {
            let unknown = || format!("the structure of `{}` is not known, since its data has not been read", cube.name);
            let mut structure = inferred(analysis, chunk).ok_or_else(unknown)?;
            for key in structure.keys.iter_mut().filter(|key| key.dimension.name == *old) {
                key.dimension.name = new.clone();
                if key.column == Column::Implied {
                    key.column = Column::Named(old.to_string());
                }
            }
            edits.push(Edit::insert(cube.span.end, print::structure(&structure)));
        }
    }
    // In `where`, a name that is no column's stands for a dimension.
    if !is_column(old).unwrap_or(has_own_column) {
        for side in
            filtered(&statement, declaration).into_iter().filter(|side| column_name(&statement, *side) == Some(old))
        {
            refuse_column(&cube.name, new, is_column(new))?;
            edits.push(Edit::replace(statement[side].span, names::written(new)));
        }
    }
    Ok(edits)
}

fn refuse_column(cube: &str, new: &str, is_column: Option<bool>) -> Result<(), String> {
    match is_column {
        Some(true) => Err(format!("the data of `{cube}` has another column called `{new}`")),
        _ => Ok(()),
    }
}

/// A mapping's values come from the column of its own name, unless it names another.
pub(super) fn keep_mapping_column(analysis: &Analysis, chunk: &Chunk, old: &Name) -> Option<Edit> {
    let statement = analysis.statement(chunk.id);
    let declaration = declaration(&statement).filter(|found| !found.has_only_values())?;
    let structure = declaration.structure.as_ref().filter(|structure| structure.measure_column.is_none())?;
    let is_column =
        headings(analysis, chunk, declaration).is_none_or(|headings| !matching_columns(old, &headings).is_empty());
    is_column.then(|| binding(structure.measure.span, old))
}

/// Whether a declaration has this word as a column or an option's value, where a parameter would take its place.
pub(super) fn has_bare_word(analysis: &Analysis, chunk: &Chunk, word: &Name) -> bool {
    let statement = analysis.statement(chunk.id);
    let Some(declaration) = declaration(&statement) else { return false };
    let filtered = filtered(&statement, declaration);
    statement.expr_ids().any(|id| statement[id].kind == ExprKind::Name(word.clone()) && !filtered.contains(&id))
}

/// A place where a declaration reads a column.
pub(super) enum Reading {
    Named(ExprId),
    /// By the name of a dimension or the measure. A column is written after `end`.
    Implied {
        name: Span,
        end: Span,
    },
}

pub(super) fn readings(analysis: &Analysis, chunk: &Chunk, column: &str) -> Vec<Reading> {
    let statement = analysis.statement(chunk.id);
    let Some(declaration) = declaration(&statement) else { return Vec::new() };
    let headings = headings(analysis, chunk, declaration).unwrap_or_default();
    let is_it = |name: &str| matching_columns(name, &headings).first().is_some_and(|found| headings[*found] == column);
    let (mut named, mut readings) = (filtered(&statement, declaration), Vec::new());
    if let Some(structure) = &declaration.structure {
        let measure = if declaration.is_mapping { &declaration.name } else { &structure.measure };
        let keys = structure.keys.iter().map(|key| (&key.name, key.ty.span, key.column));
        for (name, end, written) in keys.chain([(measure, structure.measure.span, structure.measure_column)]) {
            match written {
                Some(written) => named.extend(statement[written].kind.children().into_iter().chain([written])),
                None if is_it(&name.name) => readings.push(Reading::Implied { name: name.span, end }),
                None => {}
            }
        }
    }
    for clause in &declaration.clauses {
        if let ClauseKind::With(options) = &clause.kind {
            named.extend(options.iter().filter(|(option, _)| option.name == "scale").map(|(_, value)| *value));
        }
    }
    readings.extend(named.into_iter().filter(|id| column_name(&statement, *id).is_some_and(is_it)).map(Reading::Named));
    readings
}

/// The edits that a declaration needs when a column of its table is renamed. Its own names stay.
pub(super) fn follow_column(analysis: &Analysis, chunk: &Chunk, old: &str, new: &str) -> Vec<Edit> {
    let statement = analysis.statement(chunk.id);
    let edit = |reading| match reading {
        Reading::Named(id) => Edit::replace(statement[id].span, names::quoted(new)),
        Reading::Implied { end, .. } => binding(end, new),
    };
    let mut edits: Vec<Edit> = readings(analysis, chunk, old).into_iter().map(edit).collect();
    let bare = declaration(&statement).filter(|declaration| declaration.structure.is_none());
    if let Some((declaration, mut structure)) = bare.zip(inferred(analysis, chunk)) {
        let keys = structure.keys.iter_mut().map(|key| (&key.dimension.name, &mut key.column));
        for (name, column) in keys.chain([(&structure.measure.name, &mut structure.measure.column)]) {
            if *column == Column::Named(old.to_owned()) || (*column == Column::Implied && name == old) {
                *column = Column::Named(new.to_owned());
            }
        }
        edits.push(Edit::insert(declaration.name.span.end, print::structure(&structure)));
    }
    edits
}

/// The tables among a declaration's sources, and whether it has any other source with columns.
pub(super) fn tables(statement: &Statement) -> (Vec<Name>, bool) {
    let sources = declaration(statement).into_iter().flat_map(|declaration| &declaration.sources);
    let table = |kind: &SourceKind| if let SourceKind::Table(name) = kind { Some(name.clone()) } else { None };
    let has_file = sources.clone().any(|source| matches!(source.kind, SourceKind::Path(_)));
    (sources.filter_map(|source| table(&source.kind)).collect(), has_file)
}
