//! A statement's code for a target, with its tgd.

use std::collections::VecDeque;
use std::slice;
use std::sync::Arc;

use exl_analysis::{Chunk, ChunkId};
use exl_compile::Target;
use exl_model::diagnostic::Span;
use exl_model::program::{Assertion, Program};
use exl_syntax::scan::Head;
use rustc_hash::FxHashSet;

use super::describe::own_name;
use super::{Document, head};
use crate::types::Compiled;

/// Of the cubes that stand in for a statement without code of its own.
const MOST_STAND_INS: usize = 20;

pub(super) fn compiled_at(document: Document, offset: usize, target: Target) -> Option<Compiled> {
    let (chunk, _) = document.chunk_at(offset)?;
    match head(&chunk) {
        Head::Assignment | Head::Cube => cubes(document, slice::from_ref(&chunk), target).pop(),
        Head::Def | Head::Param | Head::Output => through_cubes(document, &chunk, target),
        _ => alone(document, &chunk, target),
    }
}

/// A statement that only shows the code of others is left out.
pub(super) fn compiled_in(document: Document, range: Span, target: Target) -> Vec<Compiled> {
    let mut chunks = document.analysis.chunks_in(document.file, range);
    chunks.truncate(Compiled::MOST);
    let mut compiled = cubes(document, &chunks, target);
    compiled.extend(chunks.iter().filter_map(|chunk| alone(document, chunk, target)));
    compiled.sort_by_key(|compiled| compiled.span);
    compiled.retain(|compiled| compiled.span.overlaps(range));
    compiled
}

fn span_of(document: Document, chunk: &Chunk) -> Span {
    document.analysis.statement(chunk.id).span.shifted(chunk.start)
}

/// Of the statements that are cubes without a mistake.
fn cubes(document: Document, chunks: &[Chunk], target: Target) -> Vec<Compiled> {
    let centre: Vec<ChunkId> = chunks.iter().map(|chunk| chunk.id).collect();
    document.composed(&centre, |composed| {
        let sound = chunks.iter().filter(|chunk| composed.lists(chunk));
        let (chunks, names): (Vec<&Chunk>, Vec<&str>) =
            sound.filter_map(|chunk| Some((chunk, own_name(chunk)?.as_str()))).unzip();
        let codes = exl_compile::statements(composed.program(), &names, target);
        let compiled = chunks.into_iter().zip(names).zip(codes).map(|((chunk, name), code)| Compiled {
            tgd: composed.tgd(name),
            materialization: composed.placement(chunk).map(|placement| placement.sentence(str::to_owned)),
            ..Compiled::new(name, span_of(document, chunk), code)
        });
        compiled.collect()
    })
}

/// A mapping, an assertion or a test. Its code reads each cube that it names as a table.
fn alone(document: Document, chunk: &Chunk, target: Target) -> Option<Compiled> {
    let analysis = document.analysis;
    let name = own_name(chunk).filter(|_| matches!(head(chunk), Head::Mapping | Head::Assertion | Head::Test))?;
    let mut members = analysis.used(chunk.id);
    members.retain(|used| head(&analysis.chunk(*used)) == Head::Mapping);
    members.push(chunk.id);
    let mut program = analysis.neighbourhood(&members);
    tests_to_assertions(&mut program);
    let code = match head(chunk) {
        Head::Mapping if !program.mappings.is_empty() => exl_compile::mapping(&program, target),
        _ if !program.assertions.is_empty() => exl_compile::assertion(&program, target),
        _ => return None,
    };
    let refusal = || format!("this statement cannot be shown alone; see `exl compile --target {}`", target.name());
    let code = code.ok_or_else(refusal).and_then(|code| code.map_err(|refusal| refusal.to_string()));
    Some(Compiled::new(name.as_str(), span_of(document, chunk), code))
}

fn tests_to_assertions(program: &mut Program) {
    for test in program.tests.drain(..) {
        let check = Arc::new(test.equality.as_check());
        program.assertions.push(Assertion { name: test.name, origin: test.origin, is_fatal: true, check });
    }
}

/// A `def` or a parameter is written into the cubes that use it, and an `output` names cubes.
fn through_cubes(document: Document, chunk: &Chunk, target: Target) -> Option<Compiled> {
    let analysis = document.analysis;
    analysis.checked(chunk.id).product.as_ref()?;
    let (name, mut stand_ins, otherwise) = match own_name(chunk) {
        Some(name) => (name.as_str(), users(document, chunk), "it has no code, since no cube uses it"),
        None => {
            let results = analysis.used(chunk.id).into_iter().map(|used| analysis.chunk(used));
            ("output", results.collect(), "none of these cubes can be computed")
        }
    };
    let note = match stand_ins.len() > MOST_STAND_INS {
        true => vec![target.comment(&format!("Only the first {MOST_STAND_INS} cubes are shown."))],
        false => Vec::new(),
    };
    stand_ins.truncate(MOST_STAND_INS);
    let text = |cube: Compiled| cube.code.unwrap_or_else(|refusal| target.comment(&refusal));
    let codes: Vec<String> = cubes(document, &stand_ins, target).into_iter().map(text).collect();
    let code = if codes.is_empty() { Err(otherwise) } else { Ok([note, codes].concat().join("\n")) };
    Some(Compiled::new(name, span_of(document, chunk), code))
}

/// The nearest cubes that use a `def` or a parameter, also through others. It stops at one more than are shown.
fn users(document: Document, chunk: &Chunk) -> Vec<Chunk> {
    let analysis = document.analysis;
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = VecDeque::from([chunk.clone()]);
    while let Some(used) = pending.pop_front() {
        let Some((namespace, name)) = &used.name else { continue };
        for user in analysis.mentioners(document.project, *namespace, name) {
            let user = analysis.chunk(user);
            match head(&user) {
                _ if found.len() > MOST_STAND_INS => return found,
                _ if !seen.insert(user.id) => {}
                Head::Assignment | Head::Cube => found.push(user),
                Head::Def | Head::Param => pending.push_back(user),
                _ => {}
            }
        }
    }
    found
}
