//! Finding definitions by a part of their name.

use exl_analysis::{Analysis, ChunkId, FileSpan, ProjectId};
use exl_model::diagnostic::Namespace;

use super::located_symbol;
use crate::types::{Kind, Location, Symbol};

const MOST_FOUND: usize = 256;

/// The definitions of every project that match the query, the best first.
pub fn search(analysis: &Analysis, query: &str) -> Vec<(Location, Symbol)> {
    let namespaces = [Namespace::Cube, Namespace::Function, Namespace::Table, Namespace::Check];
    let scopes = analysis.projects().flat_map(|project| namespaces.map(|namespace| (project, namespace)));
    let chunks = scopes.flat_map(|(project, namespace)| matching(analysis, project, namespace, query, MOST_FOUND));
    let mut found: Vec<_> = chunks.filter_map(|chunk| located_symbol(analysis, &analysis.chunk(chunk))).collect();
    let query = query.to_lowercase();
    found.extend(analysis.projects().flat_map(|project| user_functions(analysis, project, &query)));
    found.sort_by_cached_key(|(_, symbol)| {
        let name = symbol.name.to_lowercase();
        (name != query, !name.starts_with(&query), !name.contains(&query))
    });
    found.truncate(MOST_FOUND);
    found
}

/// Up to `limit` definitions: those whose names start with what is typed, then those that hold its letters in order.
pub(crate) fn matching(
    analysis: &Analysis,
    project: ProjectId,
    namespace: Namespace,
    typed: &str,
    limit: usize,
) -> Vec<ChunkId> {
    let typed = typed.to_lowercase();
    let starts_alike =
        |chunk: &ChunkId| analysis.chunk(*chunk).name.is_some_and(|(_, name)| name.to_lowercase().starts_with(&typed));
    let mut found = analysis.defined(project, namespace, &typed, limit, |_| true);
    found.truncate(found.partition_point(starts_alike));
    let is_other_match = |name: &str| holds_letters(name, &typed) && !name.starts_with(&typed);
    found.extend(analysis.defined(project, namespace, "", limit - found.len(), is_other_match));
    found
}

fn holds_letters(name: &str, typed: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|letter| letter == wanted))
}

/// Those of `exl.toml` and of ATLaS files, where one chunk defines many.
fn user_functions(analysis: &Analysis, project: ProjectId, query: &str) -> Vec<(Location, Symbol)> {
    let located = |name: &str| {
        let FileSpan { file, span } = analysis.user_function_span(project, name)?;
        let symbol = Symbol::new(name, Kind::Function, span, span);
        Some((Location { file: analysis.path(file).to_path_buf(), span }, symbol))
    };
    let functions = analysis.user_functions(project).into_iter();
    functions.filter(|it| holds_letters(&it.name.to_lowercase(), query)).filter_map(|it| located(&it.name)).collect()
}
