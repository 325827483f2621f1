//! A statement's code for a target, with its tgd.

use exl_analysis::Chunk;
use exl_compile::Target;
use exl_model::diagnostic::Span;
use exl_syntax::scan::Head;

use super::describe::own_name;
use super::{Composed, Document, head};
use crate::ranges;
use crate::types::Compiled;

const MOST_STATEMENTS: usize = 200;

pub(super) fn compiled_at(document: Document, offset: usize, target: Target) -> Option<Compiled> {
    let (chunk, _) = document.chunk_at(offset).filter(|(chunk, _)| is_cube(chunk))?;
    document.composed(&[chunk.id], |composed| compiled(document, composed, &chunk, target))
}

pub(super) fn compiled_in(document: Document, range: Span, target: Target) -> Vec<Compiled> {
    let cubes = document.analysis.chunks_in(document.file, range).into_iter().filter(is_cube);
    let cubes: Vec<Chunk> = cubes.take(MOST_STATEMENTS).collect();
    document.composed(&cubes.iter().map(|chunk| chunk.id).collect::<Vec<_>>(), |composed| {
        let all = cubes.iter().filter_map(|chunk| compiled(document, composed, chunk, target));
        all.filter(|compiled| ranges::overlap(compiled.span, range)).collect()
    })
}

fn is_cube(chunk: &Chunk) -> bool {
    matches!(head(chunk), Head::Assignment | Head::Cube)
}

/// Nothing for a cube with a mistake.
pub(super) fn compiled(document: Document, composed: &Composed, chunk: &Chunk, target: Target) -> Option<Compiled> {
    let name = own_name(chunk).filter(|_| composed.lists(chunk))?;
    Some(Compiled {
        name: name.to_string(),
        span: document.analysis.statement(chunk.id).span.shifted(chunk.start),
        code: exl_compile::statement(composed.program(), name, target).map_err(|refusal| refusal.to_string()),
        tgd: composed.tgd(name),
        materialization: composed.placement(chunk).map(|placement| placement.sentence(str::to_owned)),
    })
}
