//! Symbols, folding and selection ranges.

use exl_ide::types::{self as ide, Symbol};
use exl_model::diagnostic::Span;
use lsp_types::*;

use crate::convert::symbol_kind;
use crate::positions::Lines;
use crate::server::Server;

pub fn symbols(server: &mut Server, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    Some(nested(exl_ide::symbols(server.analysis(), file), &lines).into())
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
fn nested(symbols: Vec<Symbol>, lines: &Lines) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: shown_name(symbol.name),
        detail: symbol.detail,
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: lines.range(symbol.span),
        selection_range: lines.range(symbol.name_span),
        children: (!symbol.children.is_empty()).then(|| nested(symbol.children, lines)),
    };
    symbols.into_iter().map(convert).collect()
}

/// The protocol forbids a blank name.
pub fn shown_name(name: String) -> String {
    if name.trim().is_empty() { format!("{name:?}") } else { name }
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
pub fn search(server: &mut Server, params: WorkspaceSymbolParams) -> Option<Vec<SymbolInformation>> {
    while server.load_next() {}
    let convert = |(location, symbol): (ide::Location, Symbol)| {
        Some(SymbolInformation {
            name: shown_name(symbol.name),
            kind: symbol_kind(symbol.kind),
            tags: None,
            deprecated: None,
            location: server.location(&location)?,
            container_name: None,
        })
    };
    Some(exl_ide::search(server.analysis(), &params.query).into_iter().filter_map(convert).collect())
}

pub fn folds(server: &mut Server, params: FoldingRangeParams) -> Option<Vec<FoldingRange>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let convert = |fold: ide::Fold| FoldingRange {
        start_line: lines.position(fold.span.start).line,
        end_line: lines.position(fold.span.end).line,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..FoldingRange::default()
    };
    let folds = exl_ide::folds(server.analysis(), file).into_iter().map(convert);
    Some(folds.filter(|fold| fold.start_line < fold.end_line).collect())
}

pub fn selections(server: &mut Server, params: SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let around = |position: Position| {
        let offset = lines.offset(position);
        let inside = |parent: Option<SelectionRange>, span: Span| {
            Some(SelectionRange { range: lines.range(span), parent: parent.map(Box::new) })
        };
        let innermost = exl_ide::selections(server.analysis(), file, offset).into_iter().rev().fold(None, inside);
        innermost.unwrap_or_else(|| SelectionRange { range: lines.range(Span::empty(offset)), parent: None })
    };
    Some(params.positions.into_iter().map(around).collect())
}
