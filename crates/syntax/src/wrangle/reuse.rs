//! Taking a statement from the tree of an earlier text.

use exl_model::diagnostic::Span;

use super::ast::*;
use crate::reuse::{Shift, Unchanged, shift_fields};

pub struct Earlier<'a> {
    pub file: &'a File,
    pub unchanged: Unchanged,
}

impl Earlier<'_> {
    /// The statement whose text is now at `span`, if it had no mistake. Its expressions are added to `exprs`.
    pub fn statement(&self, span: Span, exprs: &mut Vec<Expr>) -> Option<StatementKind> {
        let (start, statements) = (self.unchanged.earlier_start(span)?, &self.file.statements);
        let statement = &statements[statements.binary_search_by_key(&start, |own| own.span.start).ok()?];
        if statement.span.range().len() != span.range().len() {
            return None;
        }
        let (by, mut kind) = (span.start as isize - start as isize, statement.kind.clone());
        match &mut kind {
            StatementKind::Attribute { name, value: Ok(value), .. } => {
                name.shift(by);
                *value = self.copy(*value, start, by, exprs);
            }
            StatementKind::Where(condition) => *condition = self.copy(*condition, start, by, exprs),
            // A file has few of the others.
            _ => return None,
        }
        Some(kind)
    }

    /// The expressions of the statement at `start` lie together, and end with its root.
    fn copy(&self, root: ExprId, start: usize, by: isize, exprs: &mut Vec<Expr>) -> ExprId {
        let so_far = &self.file.exprs[..=root.0];
        let first = so_far.iter().rposition(|expr| expr.span.start < start).map_or(0, |before| before + 1);
        let new_first = exprs.len();
        let renumber = |id: &mut ExprId| id.0 = id.0 - first + new_first;
        for mut expr in so_far[first..].iter().cloned() {
            expr.span.shift(by);
            match &mut expr.kind {
                ExprKind::Literal(_) => {}
                ExprKind::Select(selector) => selector.steps.iter_mut().for_each(|(_, span)| span.shift(by)),
                ExprKind::Parenthesized(operand) | ExprKind::Not(operand) | ExprKind::Negate(operand) => {
                    renumber(operand)
                }
                ExprKind::Binary(_, left, right) | ExprKind::Each(_, left, right) => {
                    [left, right].into_iter().for_each(renumber)
                }
                ExprKind::If(condition, then, otherwise) => [condition, then, otherwise].into_iter().for_each(renumber),
                ExprKind::Call(call) => {
                    call.shift(by);
                    call.arguments.iter_mut().for_each(|argument| renumber(&mut argument.value));
                }
            }
            exprs.push(expr);
        }
        ExprId(exprs.len() - 1)
    }
}

shift_fields! {
    Label: span;
    Call: function, arguments, brackets;
    Argument: name;
}
