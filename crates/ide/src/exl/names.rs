//! What the names in a statement stand for, even if it does not parse.

use exl_analysis::annotations::Symbol;
use exl_analysis::{Analysis, Chunk};
use exl_model::diagnostic::{Namespace, Span};
use exl_model::{Name, operator};
use exl_syntax::ast::{Expr, ExprKind, Statement, StatementKind};
use exl_syntax::scan::{self, Mention};

/// In the order of the text, without the statement's own name.
pub(crate) fn names_in(analysis: &Analysis, chunk: &Chunk) -> Vec<(Span, Symbol)> {
    if !matches!(analysis.statement(chunk.id).kind, StatementKind::Broken(_)) {
        return analysis.annotations(chunk.id).symbols.clone();
    }
    let project = analysis.project(chunk.file);
    let guess = |Mention { namespace, name, span }: Mention| match operator::find(&name) {
        Some(operator) if namespace == Namespace::Function => Some((span, Symbol::Builtin(operator))),
        _ => analysis.definition(project, namespace, &name).map(|_| (span, Symbol::Named(namespace, name))),
    };
    scan::outline(&chunk.text).mentions.into_iter().filter_map(guess).collect()
}

/// The innermost name at an offset of the chunk, its own included.
pub(super) fn name_at(analysis: &Analysis, chunk: &Chunk, offset: usize) -> Option<(Span, Symbol)> {
    let own = scan::outline(&chunk.text).defines.map(|own| (own.span, Symbol::Named(own.namespace, own.name)));
    let names = own.into_iter().chain(names_in(analysis, chunk));
    names.filter(|(span, _)| span.touches(offset)).min_by_key(|(span, _)| span.range().len())
}

/// The cubes that a dimension at the offset may belong to: those in the innermost call around it that names any.
pub(super) fn operands_at(statement: &Statement, names: &[(Span, Symbol)], offset: usize) -> Vec<Name> {
    let cubes_in = |scope: Span| -> Vec<Name> {
        let cube = |(span, symbol): &(Span, Symbol)| match symbol {
            Symbol::Named(Namespace::Cube, name) if scope.covers(*span) && !span.touches(offset) => Some(name.clone()),
            _ => None,
        };
        names.iter().filter_map(cube).collect()
    };
    let is_scope = |expr: &&Expr| matches!(expr.kind, ExprKind::Call(_)) && expr.span.touches(offset);
    let scopes = statement.exprs.iter().filter(is_scope).map(|expr| expr.span).chain([statement.span]);
    scopes.map(cubes_in).find(|cubes| !cubes.is_empty()).unwrap_or_default()
}
