//! A statement's code for a target, with its tgd.

use std::slice;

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
    document.composed(&[chunk.id], |composed| compiled(document, composed, slice::from_ref(&chunk), target).pop())
}

pub(super) fn compiled_in(document: Document, range: Span, target: Target) -> Vec<Compiled> {
    let cubes = document.analysis.chunks_in(document.file, range).into_iter().filter(is_cube);
    let cubes: Vec<Chunk> = cubes.take(MOST_STATEMENTS).collect();
    let centre: Vec<_> = cubes.iter().map(|chunk| chunk.id).collect();
    let mut compiled = document.composed(&centre, |composed| compiled(document, composed, &cubes, target));
    compiled.retain(|compiled| ranges::overlap(compiled.span, range));
    compiled
}

fn is_cube(chunk: &Chunk) -> bool {
    matches!(head(chunk), Head::Assignment | Head::Cube)
}

/// A cube with a mistake is left out.
pub(super) fn compiled(document: Document, composed: &Composed, cubes: &[Chunk], target: Target) -> Vec<Compiled> {
    let sound = cubes.iter().filter(|chunk| composed.lists(chunk));
    let (chunks, names): (Vec<&Chunk>, Vec<&str>) = sound.filter_map(|it| Some((it, own_name(it)?.as_str()))).unzip();
    let codes = exl_compile::statements(composed.program(), &names, target);
    let compiled = chunks.into_iter().zip(names).zip(codes).map(|((chunk, name), code)| Compiled {
        name: name.to_owned(),
        span: document.analysis.statement(chunk.id).span.shifted(chunk.start),
        code: code.map_err(|refusal| refusal.to_string()),
        tgd: composed.tgd(name),
        materialization: composed.placement(chunk).map(|placement| placement.sentence(str::to_owned)),
    });
    compiled.collect()
}
