//! Comparisons and their combinations. `BETWEEN`, and `IN` with a list, are written out as comparisons.

use exl_model::atlas::{Body, Expr, Join, Op, Query, Relation, Select, SubqueryKind, Type};
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Span};
use exl_model::report::counted;
use exl_syntax::atlas::ast::{self, ExprKind, Operator};

use super::Checker;

fn logical(op: Op, mut operands: Vec<Expr>) -> Expr {
    if operands.len() == 1 && matches!(op, Op::And | Op::Or) {
        operands.remove(0)
    } else {
        Expr::new(op, operands, Type::Int)
    }
}

impl Checker<'_> {
    pub(super) fn condition(&mut self, condition: &ast::Expr) -> Expr {
        let value = self.expr(condition);
        self.truth(value, condition.span)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Expr, right: Expr, span: Span) -> Expr {
        logical(Op::Compare(comparison), self.comparable(left, right, span).into())
    }

    /// A single value is a row of one.
    fn row(&mut self, expr: &ast::Expr) -> Vec<Expr> {
        match &expr.kind {
            ExprKind::Row(values) => values.iter().map(|value| self.expr(value)).collect(),
            _ => vec![self.expr(expr)],
        }
    }

    fn are_as_wide(&mut self, left: usize, right: usize, span: Span) -> bool {
        if left != right {
            let (left, right) = (counted(left as u64, "value"), counted(right as u64, "value"));
            self.error(Code::BadArgument, span, format!("{left} cannot be compared with {right}"));
        }
        left == right
    }

    fn rows_equal(&mut self, left: Vec<Expr>, right: &ast::Expr, span: Span) -> Expr {
        let right = self.row(right);
        if !self.are_as_wide(left.len(), right.len(), span) {
            return Expr::null();
        }
        let pairs = left.into_iter().zip(right).map(|(left, right)| self.compare(Comparison::Equal, left, right, span));
        logical(Op::And, pairs.collect())
    }

    pub(super) fn predicate(&mut self, operator: Operator, operands: &[ast::Expr], span: Span) -> Expr {
        let first = &operands[0];
        match operator {
            Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))
                if matches!(first.kind, ExprKind::Row(_)) =>
            {
                let left = self.row(first);
                let equal = self.rows_equal(left, &operands[1], span);
                if comparison == Comparison::Equal { equal } else { logical(Op::Not, vec![equal]) }
            }
            Operator::Compare(comparison) => {
                let (left, right) = (self.expr(first), self.expr(&operands[1]));
                self.compare(comparison, left, right, span)
            }
            Operator::IsNull => logical(Op::IsNull, vec![self.expr(first)]),
            Operator::Between => {
                let (value, low, high) = (self.expr(first), self.expr(&operands[1]), self.expr(&operands[2]));
                let copy = self.repeated(&value, span);
                let is_above = self.compare(Comparison::GreaterOrEqual, copy, low, span);
                logical(Op::And, vec![is_above, self.compare(Comparison::LessOrEqual, value, high, span)])
            }
            Operator::InList => {
                let row = self.row(first);
                let is_equal = |candidate: &ast::Expr| {
                    let copy = row.iter().map(|value| self.repeated(value, span)).collect();
                    self.rows_equal(copy, candidate, candidate.span)
                };
                logical(Op::Or, operands[1..].iter().map(is_equal).collect())
            }
            _ => {
                let op = match operator {
                    Operator::And => Op::And,
                    Operator::Or => Op::Or,
                    _ => Op::Not,
                };
                logical(op, operands.iter().map(|operand| self.condition(operand)).collect())
            }
        }
    }

    pub(super) fn in_query(&mut self, row: &ast::Expr, query: &ast::Query) -> Expr {
        let values = self.row(row);
        let start = self.start_subquery();
        let bound = self.query(query, false);
        if bound.is_open || !self.are_as_wide(values.len(), bound.query.columns.len(), query.span) {
            return Expr::null();
        }
        let pairs = values.into_iter().zip(bound.query.results());
        let (values, results): (Vec<Expr>, Vec<Expr>) =
            pairs.map(|(value, result)| <(Expr, Expr)>::from(self.comparable(value, result, row.span))).unzip();
        let query = self.projected(bound.query, results);
        match whole_column(&query) {
            Some(op) => logical(op, values),
            None => self.subquery(start, SubqueryKind::In, query, values),
        }
    }
}

/// For a query that is no more than `SELECT column FROM table`.
fn whole_column(query: &Query) -> Option<Op> {
    let Query { body: Body::Select(select), limit: None, offset: None, .. } = query else { return None };
    let Select { guard, from, window: None, grouping: None, items } = &**select else { return None };
    match (&from[..], &items[..]) {
        ([Join { relation: Relation::Table { table, .. }, scan, .. }], [Expr { op: Op::Slot(slot), .. }])
            if guard.is_empty() && scan.filters.is_empty() && scan.slots().contains(slot) =>
        {
            Some(Op::InColumn(*table, slot - scan.first))
        }
        _ => None,
    }
}
