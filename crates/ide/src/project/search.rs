//! Finding definitions by a part of their name.

use exl_analysis::{Analysis, ChunkId, ProjectId};
use exl_model::diagnostic::Namespace;

use super::located_symbol;
use crate::types::{Location, Symbol};

const MOST_FOUND: usize = 256;

/// The definitions of every project that match the query, the best first.
pub fn search(analysis: &Analysis, query: &str) -> Vec<(Location, Symbol)> {
    let namespaces = [Namespace::Cube, Namespace::Function, Namespace::Table, Namespace::Check];
    let scopes = analysis.projects().flat_map(|project| namespaces.map(|namespace| (project, namespace)));
    let chunks = scopes.flat_map(|(project, namespace)| matching(analysis, project, namespace, query, MOST_FOUND));
    let mut found: Vec<_> = chunks.filter_map(|chunk| located_symbol(analysis, &analysis.chunk(chunk))).collect();
    let query = query.to_lowercase();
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
    let holds_letters = |name: &str| {
        let mut letters = name.chars();
        typed.chars().all(|wanted| letters.any(|letter| letter == wanted)) && !name.starts_with(&typed)
    };
    found.extend(analysis.defined(project, namespace, "", limit - found.len(), holds_letters));
    found
}
