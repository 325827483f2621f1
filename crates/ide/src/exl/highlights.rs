//! Names coloured by what they mean.

use exl_analysis::Chunk;
use exl_analysis::annotations::Symbol;
use exl_model::diagnostic::Span;
use exl_syntax::ast::StatementKind;
use exl_syntax::scan;

use super::describe::kind;
use super::{Document, names_in};
use crate::types::{Highlight, Kind};

pub(super) fn highlights(document: Document, range: Span) -> Vec<Highlight> {
    let chunks = document.analysis.chunks_in(document.file, range);
    document.analysis.settle(&chunks.iter().map(|chunk| chunk.id).collect::<Vec<_>>());
    let mut highlights = Vec::new();
    for chunk in &chunks {
        let own = of_chunk(document, chunk).into_iter();
        highlights.extend(own.map(|highlight| Highlight { span: highlight.span.shifted(chunk.start), ..highlight }));
    }
    highlights.retain(|highlight| highlight.span.overlaps(range));
    highlights.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    highlights
}

fn of_chunk(document: Document, chunk: &Chunk) -> Vec<Highlight> {
    let statement = document.analysis.statement(chunk.id);
    let is_parameter = |span: Span| match &statement.kind {
        StatementKind::Def { parameters, .. } => parameters.iter().any(|own| own.span == span),
        _ => false,
    };
    let of_name = |(span, symbol)| {
        Some(match symbol {
            Symbol::Named(namespace, name) => Highlight::new(span, kind(&document.defining(namespace, &name)?), false),
            Symbol::Builtin(_) => Highlight::builtin(span, Kind::Function),
            Symbol::Dimension { is_definition, .. } => Highlight::new(span, Kind::Dimension, is_definition),
            Symbol::Local(_) => Highlight::new(span, Kind::Local, is_parameter(span)),
            Symbol::Type(_) => Highlight::builtin(span, Kind::Type),
            Symbol::Option(_) => Highlight::new(span, Kind::Field, false),
            Symbol::Path(_) => return None,
        })
    };
    let own = scan::outline(&chunk.text).defines.map(|own| Highlight::new(own.span, kind(chunk), true));
    own.into_iter().chain(names_in(document.analysis, chunk).into_iter().filter_map(of_name)).collect()
}
