//! The graph of cubes, mappings and tables around a statement, with what composition makes of them.

use std::collections::VecDeque;

use exl_analysis::meaning::{MappingType, Meaning};
use exl_analysis::{Analysis, Chunk, ChunkId, FileId, Role};
use exl_mappings::{Composition, Graph};
use exl_model::diagnostic::Namespace;
use exl_syntax::scan::Head;
use rustc_hash::FxHashMap;

use super::name_location;
use crate::exl::{Composed, Placement, brief};
use crate::types::{Lineage, LineageNode};

const MOST_NODES: usize = 300;

/// What is connected to the statement at the offset, nearest first, and then to the others of its file.
pub fn lineage(analysis: &Analysis, file: FileId, offset: Option<usize>) -> Lineage {
    let focus = offset.and_then(|offset| analysis.chunk_at(file, offset)).map(|chunk| chunk.id);
    let seeds = focus.into_iter().chain(analysis.chunks(file).into_iter().map(|chunk| chunk.id));
    let (members, is_truncated) = connected(analysis, seeds);
    let chunks: Vec<ChunkId> = members.iter().map(|chunk| chunk.id).collect();
    let ids: FxHashMap<ChunkId, usize> = chunks.iter().copied().zip(0..).collect();

    let statements = members.iter().filter(|chunk| matches!(chunk.role, Role::Statement(_)));
    let program = analysis.neighbourhood(&statements.map(|chunk| chunk.id).collect::<Vec<_>>());
    let graph = Graph::new(&program);
    let composed = Composed::new(analysis, analysis.project(file), Composition::new(&graph));
    let cube_id = |name: &str| ids.get(&analysis.definition(analysis.project(file), Namespace::Cube, name)?).copied();

    let node = |chunk: &Chunk| {
        let placement = composed.placement(chunk);
        Some(LineageNode {
            id: ids[&chunk.id],
            name: chunk.name.as_ref()?.1.to_string(),
            kind: kind(analysis, chunk)?,
            detail: match analysis.last_meaning(chunk.id) {
                Meaning::Cube(dims) | Meaning::Mapping(MappingType { dims, .. }) => brief(&dims),
                _ => String::new(),
            },
            location: name_location(analysis, chunk.id),
            composed_into: match &placement {
                Some(Placement::ComposedInto(Some(user))) => cube_id(user),
                _ => None,
            },
            materialization: placement.and_then(|placement| placement.reason()),
        })
    };
    let mut edges = Vec::new();
    for (id, chunk) in chunks.iter().enumerate() {
        edges.extend(analysis.used(*chunk).iter().filter_map(|used| Some((*ids.get(used)?, id))));
    }
    let focus = focus.and_then(|focus| ids.get(&focus).copied());
    Lineage { nodes: members.iter().filter_map(node).collect(), edges, focus, is_truncated }
}

/// The nodes that are reached first, and whether there are more.
fn connected(analysis: &Analysis, seeds: impl Iterator<Item = ChunkId>) -> (Vec<Chunk>, bool) {
    let mut members = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for seed in seeds {
        let mut queue = VecDeque::from([seed]);
        while let Some(id) = queue.pop_front() {
            if !seen.insert(id) {
                continue;
            }
            let chunk = analysis.chunk(id);
            let Some((namespace, name)) = &chunk.name else { continue };
            queue.extend(analysis.used(id));
            if kind(analysis, &chunk).is_none() {
                continue;
            } else if members.len() == MOST_NODES {
                return (members, true);
            }
            let users = analysis.mentioners(analysis.project(chunk.file), *namespace, name);
            queue.extend(users.into_iter().take(MOST_NODES));
            members.push(chunk);
        }
    }
    (members, false)
}

/// Nothing for a statement that holds no data.
fn kind(analysis: &Analysis, chunk: &Chunk) -> Option<&'static str> {
    Some(match chunk.role {
        Role::Wrangle => "table",
        Role::Statement(Head::Cube) => "source",
        Role::Statement(Head::Mapping) => "mapping",
        Role::Statement(Head::Assignment) if analysis.is_result(chunk.id) => "result",
        Role::Statement(Head::Assignment)
            if !matches!(analysis.last_meaning(chunk.id), Meaning::Constant(_) | Meaning::UnsetConstant) =>
        {
            "derived"
        }
        _ => return None,
    })
}
