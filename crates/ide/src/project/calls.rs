//! Lineage as a call hierarchy: a statement calls what it reads.

use exl_analysis::annotations::Symbol as Annotated;
use exl_analysis::{Analysis, Chunk, FileId, Role};
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::operator::Builtin;

use super::located_symbol;
use crate::exl;
use crate::types::{Call, Location, Symbol};

const MOST_CALLS: usize = 1000;

/// The definition that is named at the offset, or else the one that holds it.
pub fn call_item(analysis: &Analysis, file: FileId, offset: usize) -> Option<(Location, Symbol)> {
    located_symbol(analysis, &subject(analysis, file, offset)?)
}

/// The statements that read the call item at the offset.
pub fn callers(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Call> {
    let Some(own) = subject(analysis, file, offset).and_then(|chunk| chunk.name) else { return Vec::new() };
    let project = analysis.project(file);
    let mut users = analysis.mentioners(project, own.0, &own.1);
    if own.0 == Namespace::Function {
        // `spread` finds a mapping without naming it.
        let spreading = analysis.spreaders(project).into_iter().take(MOST_CALLS);
        let is_unnamed_user = |user: &_| !users.contains(user) && analysis.checked(*user).uses.contains(&own);
        users.extend(spreading.filter(is_unnamed_user).collect::<Vec<_>>());
    }
    let call = |user: Chunk| {
        let sites = sites(&named_in(analysis, &user), &own);
        let (location, symbol) = located_symbol(analysis, &user)?;
        (!sites.is_empty()).then_some(Call { location, symbol, sites })
    };
    users.into_iter().filter_map(|user| call(analysis.chunk(user))).take(MOST_CALLS).collect()
}

/// The statements that the call item at the offset reads.
pub fn callees(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Call> {
    let Some(user) = subject(analysis, file, offset) else { return Vec::new() };
    let named = named_in(analysis, &user);
    let mut distinct: Vec<&(Namespace, Name)> = Vec::new();
    for (_, key) in &named {
        if distinct.len() < MOST_CALLS && !distinct.contains(&key) {
            distinct.push(key);
        }
    }
    let call = |key: &(Namespace, Name)| {
        let used = analysis.definition(analysis.project(file), key.0, &key.1)?;
        let (location, symbol) = located_symbol(analysis, &analysis.chunk(used))?;
        Some(Call { location, symbol, sites: sites(&named, key) })
    };
    distinct.into_iter().filter_map(call).collect()
}

fn subject(analysis: &Analysis, file: FileId, offset: usize) -> Option<Chunk> {
    let chunk = analysis.chunk_at(file, offset)?;
    let named = named_in(analysis, &chunk).into_iter().find(|(span, _)| span.touches(offset));
    let defined =
        named.and_then(|(_, (namespace, name))| analysis.definition(analysis.project(file), namespace, &name));
    Some(defined.map_or(chunk, |defined| analysis.chunk(defined)))
}

type Named = (Span, (Namespace, Name));

fn sites(named: &[Named], key: &(Namespace, Name)) -> Vec<Span> {
    named.iter().filter(|(_, other)| other == key).map(|(span, _)| *span).collect()
}

/// The other definitions that a chunk names, with their spans in its file.
fn named_in(analysis: &Analysis, chunk: &Chunk) -> Vec<Named> {
    if chunk.role == Role::Wrangle {
        let analysed = analysis.wrangle_file(chunk.id);
        let tables = analysed.syntax.tables().iter();
        return tables.map(|table| (table.span, (Namespace::Table, table.text.clone()))).collect();
    }
    let Role::Statement(_) = chunk.role else { return Vec::new() };
    let mut named = Vec::new();
    for (span, symbol) in exl::names_in(analysis, chunk) {
        let span = span.shifted(chunk.start);
        match symbol {
            Annotated::Named(namespace, name) => named.push((span, (namespace, name))),
            Annotated::Builtin(operator) if operator.builtin == Builtin::Spread => {
                let mappings = analysis.annotations(chunk.id).spread_through.clone();
                named.extend(mappings.into_iter().map(|mapping| (span, (Namespace::Function, mapping))));
            }
            _ => {}
        }
    }
    named
}
