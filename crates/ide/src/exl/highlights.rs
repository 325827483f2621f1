//! Names coloured by what they mean.

use exl_analysis::Chunk;
use exl_analysis::annotations::Symbol;
use exl_model::diagnostic::Span;
use exl_syntax::ast::StatementKind;
use exl_syntax::scan;

use super::describe::kind;
use super::{Document, names_in};
use crate::ranges;
use crate::types::{Highlight, Kind};

pub(super) fn highlights(document: Document, range: Span) -> Vec<Highlight> {
    let chunks = document.analysis.chunks_in(document.file, range);
    document.analysis.settle(&chunks.iter().map(|chunk| chunk.id).collect::<Vec<_>>());
    let mut highlights = Vec::new();
    for chunk in &chunks {
        let own = of_chunk(document, chunk).into_iter();
        highlights.extend(own.map(|highlight| Highlight { span: highlight.span.shifted(chunk.start), ..highlight }));
    }
    highlights.retain(|highlight| ranges::overlap(highlight.span, range));
    highlights.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    highlights
}

fn of_chunk(document: Document, chunk: &Chunk) -> Vec<Highlight> {
    let statement = document.analysis.statement(chunk.id);
    let is_parameter = |span: Span| matches!(&statement.kind, StatementKind::Def { parameters, .. } if parameters.iter().any(|own| own.span == span));
    let highlight = |span, kind, is_definition| Highlight { span, kind, is_definition, is_builtin: false };
    let of_name = |(span, symbol)| {
        Some(match symbol {
            Symbol::Named(namespace, name) => highlight(span, kind(&document.defining(namespace, &name)?), false),
            Symbol::Builtin(_) => Highlight { is_builtin: true, ..highlight(span, Kind::Function, false) },
            Symbol::Dimension { is_definition, .. } => highlight(span, Kind::Dimension, is_definition),
            Symbol::Local(_) => highlight(span, Kind::Local, is_parameter(span)),
            Symbol::Type(_) => Highlight { is_builtin: true, ..highlight(span, Kind::Type, false) },
            Symbol::Option(_) => highlight(span, Kind::Field, false),
            Symbol::Path(_) => return None,
        })
    };
    let own = scan::outline(&chunk.text).defines.map(|own| highlight(own.span, kind(chunk), true));
    own.into_iter().chain(names_in(document.analysis, chunk).into_iter().filter_map(of_name)).collect()
}
