//! Which of a statement's dimensions of one name are the same dimension.
//!
//! Operands are matched by name, so an expression and its operands share a dimension. A new scope opens inside an
//! expression that lacks it, as `sum(X)` does, or that makes its own, as `rename(X, a as b)` does.

use exl_analysis::annotations::{Annotations, Symbol};
use exl_analysis::{Analysis, Chunk, Role};
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::operator::{self, Builtin};
use exl_model::{Name, names};
use exl_syntax::ast::{Argument, Call, ExprKind, Statement, StatementKind};
use exl_syntax::scan::Head;
use rustc_hash::FxHashMap;

/// Scope 0 is that of the statement's own cube. A `def` has no other, since its dimensions come with each call.
pub(super) type Scope = usize;

#[derive(Default)]
pub(super) struct Scopes {
    pub sites: Vec<(Scope, Site)>,
    /// The cubes and functions named in each scope, with the mappings that a `spread` in it goes through.
    pub links: Vec<(Scope, Namespace, Name)>,
}

#[derive(Clone, Copy)]
pub(super) enum Site {
    Written {
        span: Span,
        is_definition: bool,
    },
    /// A group that is named after its function.
    Implied {
        function: Span,
        group_end: usize,
    },
    /// The coarse operand of a `spread`, whose dimension is reached through the mapping of its name.
    Spread(Span),
}

/// Wraps an operand in `rename`.
pub(super) fn renaming(operand: Span, from: &str, to: &str) -> [Edit; 2] {
    let (from, to) = (names::written(from), names::written(to));
    [Edit::insert(operand.start, "rename("), Edit::insert(operand.end, format!(", {from} as {to})"))]
}

pub(super) fn of(analysis: &Analysis, chunk: &Chunk, name: &Name) -> Scopes {
    let (statement, annotations) = (analysis.statement(chunk.id), analysis.annotations(chunk.id));
    let has_it = annotations.cubes.iter().map(|(span, dims)| (*span, dims.named(name).is_some())).collect();
    let is_mapping = &|function: &str| {
        let definition = analysis.definition(analysis.project(chunk.file), Namespace::Function, function);
        definition.is_some_and(|chunk| analysis.chunk(chunk).role == Role::Statement(Head::Mapping))
    };
    let mut walk =
        Walk { statement: &statement, annotations: &annotations, name, has_it, is_mapping, found: Scopes::default() };
    match &statement.kind {
        StatementKind::Declaration(declaration) => {
            let keys = declaration.structure.iter().flat_map(|structure| &structure.keys);
            keys.for_each(|key| walk.symbol(0, key.name.span));
        }
        _ => walk.expressions(),
    }
    walk.found
}

struct Walk<'a> {
    statement: &'a Statement,
    annotations: &'a Annotations,
    name: &'a Name,
    /// For each expression that is a cube.
    has_it: FxHashMap<Span, bool>,
    is_mapping: &'a dyn Fn(&str) -> bool,
    found: Scopes,
}

impl Walk<'_> {
    fn expressions(&mut self) {
        let statement = self.statement;
        let is_def = matches!(statement.kind, StatementKind::Def { .. });
        let mut scopes = vec![0; statement.exprs.len()];
        for (index, expr) in statement.exprs.iter().enumerate().rev() {
            let outer = scopes[index];
            let makes_it = matches!(&expr.kind, ExprKind::Call(call) if self.makes_it(call));
            let opens_scope = !is_def && (makes_it || self.has_it.get(&expr.span) == Some(&false));
            let inner = if opens_scope { index + 1 } else { outer };
            expr.kind.children().into_iter().for_each(|child| scopes[child.0 as usize] = inner);
            match &expr.kind {
                ExprKind::Name(_) => self.symbol(inner, expr.span),
                ExprKind::Call(call) => self.call(call, expr.span, outer, inner),
                _ => {}
            }
        }
    }

    fn symbol(&mut self, scope: Scope, span: Span) {
        let symbols = &self.annotations.symbols;
        match symbols.binary_search_by_key(&span, |(span, _)| *span).map(|index| &symbols[index].1) {
            Ok(Symbol::Dimension { name, is_definition, .. }) if name == self.name => {
                self.found.sites.push((scope, Site::Written { span, is_definition: *is_definition }));
            }
            Ok(Symbol::Named(namespace, name)) => self.found.links.push((scope, *namespace, name.clone())),
            _ => {}
        }
    }

    fn call(&mut self, call: &Call, span: Span, outer: Scope, inner: Scope) {
        // A called mapping takes its arguments by position. Only `spread` cares what it calls them.
        if !(self.is_mapping)(&call.function.name) {
            self.symbol(inner, call.function.span);
        }
        for argument in &call.arguments {
            argument.alias.iter().for_each(|alias| self.symbol(outer, alias.span));
            if let Some(function) = self.implied_by(argument) {
                self.found.sites.push((outer, Site::Implied { function, group_end: argument.span.end }));
            }
        }
        if let (Some(Builtin::Spread), [coarse, _]) = (builtin(call), call.arguments.as_slice()) {
            let mappings = &self.annotations.spread_through;
            let coarse = self.statement[coarse.value].span;
            if self.has_it.get(&span) == Some(&true) {
                self.found.links.extend(mappings.iter().map(|mapping| (inner, Namespace::Function, mapping.clone())));
            } else if self.has_it.get(&coarse) == Some(&true) && mappings.contains(self.name) {
                self.found.sites.push((inner, Site::Spread(coarse)));
            }
        }
    }

    fn makes_it(&self, call: &Call) -> bool {
        let names_it = |argument: &Argument| {
            argument.alias.as_ref().is_some_and(|alias| alias.name == *self.name) || self.implied_by(argument).is_some()
        };
        builtin(call) != Some(&Builtin::Rank) && call.arguments.iter().any(names_it)
    }

    /// The name of the function that a group takes the dimension's name from.
    fn implied_by(&self, argument: &Argument) -> Option<Span> {
        let value = &self.statement[self.statement.unbracketed(argument.value)];
        let ExprKind::Call(call) = &value.kind else { return None };
        let is_implied =
            self.annotations.implied_names.iter().any(|(span, name)| *span == value.span && name == self.name);
        is_implied.then_some(call.function.span)
    }
}

fn builtin(call: &Call) -> Option<&'static Builtin> {
    operator::find(&call.function.name).map(|operator| &operator.builtin)
}
