//! The shape of a file: symbols, folds, selections and lenses. Those for the whole file need only its tokens.

use exl_analysis::{Analysis, Chunk, ChunkId};
use exl_model::diagnostic::Span;
use exl_syntax::ast::{ClauseKind, ExprKind, Key, Statement, StatementKind};
use exl_syntax::lexer;
use exl_syntax::scan::{self, Head};

use super::describe::{detail, kind};
use super::{Document, head};
use crate::ranges;
use crate::types::{Fold, Kind, Lens, LensKind, Symbol};

pub(super) fn symbols(document: Document) -> Vec<Symbol> {
    let analysis = document.analysis;
    let chunks = analysis.chunks(document.file);
    analysis.settle(&chunks.iter().map(|chunk| chunk.id).collect::<Vec<_>>());
    let with_children = |chunk| Some(Symbol { children: dimensions(analysis, chunk), ..symbol(analysis, chunk)? });
    chunks.iter().filter_map(with_children).collect()
}

pub(crate) fn symbol(analysis: &Analysis, chunk: &Chunk) -> Option<Symbol> {
    let outline = scan::outline(&chunk.text);
    let own = outline.defines.filter(|own| !own.name.trim().is_empty())?;
    let (span, name_span) = (outline.span.shifted(chunk.start), own.span.shifted(chunk.start));
    let detail = detail(&analysis.last_meaning(chunk.id));
    Some(Symbol { detail, ..Symbol::new(own.name, kind(chunk), span, name_span) })
}

/// Those that a declaration writes out.
fn dimensions(analysis: &Analysis, chunk: &Chunk) -> Vec<Symbol> {
    if !matches!(head(chunk), Head::Cube | Head::Mapping) {
        return Vec::new();
    }
    let statement = analysis.statement(chunk.id);
    let named = keys(&statement).iter().filter(|key| !key.name.name.trim().is_empty());
    let symbol = |key: &Key| {
        let (span, name_span) = (key_span(&statement, key).shifted(chunk.start), key.name.span.shifted(chunk.start));
        let detail = Some(key.ty.name.to_string());
        Symbol { detail, ..Symbol::new(key.name.name.as_str(), Kind::Dimension, span, name_span) }
    };
    named.map(symbol).collect()
}

fn keys(statement: &Statement) -> &[Key] {
    match &statement.kind {
        StatementKind::Declaration(declaration) => declaration.structure.as_ref().map_or(&[], |written| &written.keys),
        _ => &[],
    }
}

fn key_span(statement: &Statement, key: &Key) -> Span {
    Span::new(key.name.span.start, key.column.map_or(key.ty.span, |column| statement[column].span).end)
}

pub(super) fn folds(document: Document) -> Vec<Fold> {
    let of_chunk = |chunk: Chunk| {
        let folds = ranges::folds(&chunk.text, lexer::tokens(&chunk.text), code_span(&chunk.text));
        folds.into_iter().map(move |fold| Fold { span: fold.span.shifted(chunk.start), ..fold })
    };
    document.analysis.chunks(document.file).into_iter().flat_map(of_chunk).collect()
}

fn code_span(text: &str) -> Option<Span> {
    lexer::code_tokens(text).map(|token| token.span()).reduce(|first, last| Span::new(first.start, last.end))
}

pub(super) fn selections(document: Document, offset: usize) -> Vec<Span> {
    let Some((chunk, offset)) = document.chunk_at(offset) else { return Vec::new() };
    let statement = document.analysis.statement(chunk.id);
    let with_comments = Span::new(chunk.text.len() - chunk.text.trim_start().len(), chunk.text.trim_end().len());
    let mut spans = vec![statement.span, with_comments];
    spans.extend(ranges::token_at(lexer::tokens(&chunk.text), offset).map(|token| token.span()));
    spans.extend(keys(&statement).iter().map(|key| key_span(&statement, key)));
    for expr in &statement.exprs {
        spans.push(expr.span);
        if let ExprKind::Call(call) = &expr.kind {
            spans.extend(call.arguments.iter().map(|argument| argument.span));
        }
    }
    if let StatementKind::Declaration(declaration) = &statement.kind {
        spans.extend(declaration.sources.iter().map(|source| source.span));
        for clause in &declaration.clauses {
            spans.push(clause.span);
            if let ClauseKind::With(options) = &clause.kind {
                spans
                    .extend(options.iter().map(|(name, value)| Span::new(name.span.start, statement[*value].span.end)));
            }
        }
    }
    ranges::nested(spans, offset).into_iter().map(|span| span.shifted(chunk.start)).collect()
}

pub(super) fn lenses(document: Document, range: Span) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for chunk in &document.analysis.chunks_in(document.file, range) {
        let Some(first) = lexer::code_tokens(&chunk.text).next() else { continue };
        let span = first.span().shifted(chunk.start);
        lenses.extend(lens_kinds(chunk).iter().map(|kind| Lens { span, kind: *kind }));
    }
    lenses
}

fn lens_kinds(chunk: &Chunk) -> &'static [LensKind] {
    match head(chunk) {
        Head::Output => &[LensKind::ShowSql],
        _ if chunk.name.is_none() => &[],
        Head::Assignment | Head::Cube => &[LensKind::ShowSql, LensKind::Preview],
        Head::Assertion | Head::Test => &[LensKind::ShowSql, LensKind::RunCheck],
        Head::Mapping | Head::Param | Head::Def => &[LensKind::ShowSql],
        Head::Other => &[],
    }
}

pub(super) fn preview_target(document: Document, offset: usize) -> Option<(ChunkId, Span)> {
    let can_run = |chunk: &Chunk| lens_kinds(chunk).iter().any(|kind| *kind != LensKind::ShowSql);
    let (chunk, _) = document.chunk_at(offset).filter(|(chunk, _)| can_run(chunk))?;
    Some((chunk.id, code_span(&chunk.text)?.shifted(chunk.start)))
}
