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
    let (chunk, _) = document.chunk_at(offset)?;
    if head(&chunk) == Head::Assertion {
        return assertion(document, &chunk, target);
    }
    document.composed(&[chunk.id], |composed| compiled(document, composed, slice::from_ref(&chunk), target).pop())
}

pub(super) fn compiled_in(document: Document, range: Span, target: Target) -> Vec<Compiled> {
    let mut chunks = document.analysis.chunks_in(document.file, range);
    chunks.truncate(MOST_STATEMENTS);
    let centre: Vec<_> = chunks.iter().map(|chunk| chunk.id).collect();
    let mut compiled = document.composed(&centre, |composed| compiled(document, composed, &chunks, target));
    let assertions = chunks.iter().filter(|chunk| head(chunk) == Head::Assertion);
    compiled.extend(assertions.filter_map(|chunk| assertion(document, chunk, target)));
    compiled.sort_by_key(|compiled| compiled.span);
    compiled.retain(|compiled| ranges::overlap(compiled.span, range));
    compiled
}

/// Its code reads each cube that it names as a table.
fn assertion(document: Document, chunk: &Chunk, target: Target) -> Option<Compiled> {
    let analysis = document.analysis;
    let mut members = analysis.used(chunk.id);
    members.retain(|used| head(&analysis.chunk(*used)) == Head::Mapping);
    members.push(chunk.id);
    let program = analysis.neighbourhood(&members);
    let name = program.assertions.first()?.name.to_string();
    let code = match exl_compile::assertion(&program, target) {
        Some(code) => code.map_err(|refusal| refusal.to_string()),
        None => Err(format!("one assertion cannot be shown alone; see `exl compile --target {}`", target.name())),
    };
    let span = analysis.statement(chunk.id).span.shifted(chunk.start);
    Some(Compiled { name, span, code, tgd: None, materialization: None })
}

/// Of the statements that are cubes without a mistake.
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
