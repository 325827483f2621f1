//! Values: literals, arithmetic, `CASE` and subqueries.

use exl_model::atlas::{Arithmetic, Expr, Function, Op, Query, Slot, Subquery, SubqueryKind, Type};
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::function::{Binary, Unary};
use exl_model::limits;
use exl_syntax::atlas::ast::{self, ExprKind, Operator};

use super::Checker;
use super::types::{self, a};

/// Where a subquery's own slots, and the columns that it names, begin.
pub struct SubqueryStart {
    slot: Slot,
    read: usize,
    size: usize,
}

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let loose = self.scope().groups.as_ref().map_or(0, |groups| groups.loose.len());
        let value = exl_syntax::deeper(|| self.expr_as_written(expr));
        self.current.size += 1;
        self.as_key(value, expr.span, loose)
    }

    fn expr_as_written(&mut self, expr: &ast::Expr) -> Expr {
        match &expr.kind {
            ExprKind::Null => Expr::null(),
            ExprKind::Int(whole) => Expr::leaf(Op::Int(*whole), Type::Int),
            ExprKind::Real(real) => Expr::leaf(Op::Real((*real).into()), Type::Real),
            ExprKind::Text(text) => Expr::leaf(Op::Text(text.clone()), Type::Text),
            ExprKind::Timestamp(micros) => Expr::leaf(Op::Int(*micros), Type::Timestamp),
            ExprKind::Column { table, name } => self.column(table.as_ref(), name),
            ExprKind::Call(call) => self.call(call, expr.span),
            ExprKind::Cast(operand, ty) => self.cast(operand, *ty),
            ExprKind::Case { subject, branches, otherwise } => {
                self.case(subject.as_deref(), branches, otherwise.as_deref())
            }
            ExprKind::Row(_) => {
                self.error(Code::BadArgument, expr.span, "a row of values can only be used with `=`, `<>` or IN");
                Expr::null()
            }
            ExprKind::Subquery(query) => self.scalar_subquery(query),
            ExprKind::Exists(query) => {
                let start = self.start_subquery();
                let query = self.query(query, false).query;
                self.subquery(start, SubqueryKind::Exists, query, vec![])
            }
            ExprKind::InQuery(row, query) => self.in_query(row, query),
            ExprKind::Operator(operator, operands) => self.operator(*operator, operands, expr.span),
        }
    }

    fn operator(&mut self, operator: Operator, operands: &[ast::Expr], span: Span) -> Expr {
        let function = match operator {
            Operator::Negate => Function::Unary(Unary::Negate),
            Operator::Power => Function::Binary(Binary::Power),
            Operator::Concatenate => Function::Concatenate,
            Operator::Like => Function::Like,
            Operator::Arithmetic(arithmetic) => return self.arithmetic(arithmetic, &operands[0], &operands[1]),
            _ => return self.predicate(operator, operands, span),
        };
        let given = operands.iter().map(|operand| (self.expr(operand), operand.span)).collect();
        self.function(function, given)
    }

    fn arithmetic(&mut self, arithmetic: Arithmetic, left: &ast::Expr, right: &ast::Expr) -> Expr {
        use Arithmetic::{Add, Divide, Subtract};
        let (one, other) = (self.expr(left), self.expr(right));
        let (operands, ty) = match (one.ty, arithmetic, other.ty) {
            (Type::Timestamp, Subtract, Type::Timestamp) => (vec![one, other], Type::Real),
            (Type::Null, Subtract, Type::Timestamp) | (Type::Timestamp, Subtract, Type::Null) => return Expr::null(),
            (Type::Timestamp, Add | Subtract, _) => (vec![one, self.number(other, right.span)], Type::Timestamp),
            (_, Add, Type::Timestamp) => (vec![other, self.number(one, left.span)], Type::Timestamp),
            _ => {
                let operands = [self.number(one, left.span), self.number(other, right.span)];
                let ty = match operands.each_ref().map(|operand| operand.ty) {
                    [Type::Null, _] | [_, Type::Null] => Type::Null,
                    [Type::Int, Type::Int] if arithmetic != Divide => Type::Int,
                    _ => Type::Real,
                };
                (operands.map(|operand| types::converted(operand, ty)).into(), ty)
            }
        };
        Expr::new(Op::Arithmetic(arithmetic), operands, ty)
    }

    fn cast(&mut self, operand: &ast::Expr, ty: Type) -> Expr {
        let value = self.expr(operand);
        if [value.ty, ty].contains(&Type::Timestamp) && (value.ty.is_number() || ty.is_number()) {
            let error =
                Diagnostic::new(Code::TypeMismatch, operand.span, format!("{} cannot become {}", a(value.ty), a(ty)));
            self.report(error.with_help("add seconds to `TIMESTAMP '1970-01-01'`, or subtract that from a Timestamp"));
            return Expr::null();
        }
        Expr { ty, ..types::converted(value, ty) }
    }

    fn case(
        &mut self,
        subject: Option<&ast::Expr>,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
    ) -> Expr {
        let subject = subject.map(|subject| self.expr(subject));
        let (mut conditions, mut values) = (vec![], vec![]);
        for (when, then) in branches {
            conditions.push(match &subject {
                Some(subject) => {
                    let (subject, value) = (self.repeated(subject, when.span), self.expr(when));
                    self.compare(Comparison::Equal, subject, value, when.span)
                }
                None => self.condition(when),
            });
            values.push((self.expr(then), then.span));
        }
        values.push(otherwise.map_or((Expr::null(), Span::default()), |value| (self.expr(value), value.span)));
        let (mut values, ty) = self.unified(values);
        let last = values.pop();
        let pairs = conditions.into_iter().zip(values).flat_map(|(condition, value)| [condition, value]);
        Expr::new(Op::Case, pairs.chain(last).collect(), ty)
    }

    /// A copy of a value that is used several times. Copies of copies could grow without bound.
    pub(super) fn repeated(&mut self, value: &Expr, span: Span) -> Expr {
        if self.may_repeat(self.size(value), span) { value.clone() } else { Expr::null() }
    }

    /// Counts so many more expressions against the statement's limit.
    pub(super) fn may_repeat(&mut self, size: usize, span: Span) -> bool {
        if self.current.is_too_large {
            return false;
        }
        self.current.size += size;
        if self.current.size > limits::OPERATORS {
            self.current.is_too_large = true;
            self.error(
                Code::Limit,
                span,
                format!("this statement expands to more than {} operators", limits::OPERATORS),
            );
        }
        !self.current.is_too_large
    }

    pub(super) fn start_subquery(&self) -> SubqueryStart {
        SubqueryStart { slot: self.current.next_slot, read: self.current.read_slots.len(), size: self.current.size }
    }

    pub(super) fn subquery(
        &mut self,
        start: SubqueryStart,
        kind: SubqueryKind,
        query: Query,
        operands: Vec<Expr>,
    ) -> Expr {
        let mut outer: Vec<Slot> =
            self.current.read_slots[start.read..].iter().copied().filter(|slot| *slot < start.slot).collect();
        outer.sort_unstable();
        outer.dedup();
        self.current.subquery_sizes.insert(query.first, 1 + self.current.size - start.size);
        let ty = if kind == SubqueryKind::Scalar { query.columns[0].ty } else { Type::Int };
        let subquery = Subquery { kind, query, outer, reads_only_sources: false };
        self.for_all_keys(&subquery).unwrap_or_else(|| Expr::new(Op::Subquery(Box::new(subquery)), operands, ty))
    }

    pub(super) fn scalar_subquery(&mut self, query: &ast::Query) -> Expr {
        let start = self.start_subquery();
        let bound = self.query(query, false);
        match bound.query.columns.len() {
            _ if bound.is_open => {}
            1 => return self.subquery(start, SubqueryKind::Scalar, bound.query, vec![]),
            width => self.error(
                Code::BadArgument,
                query.span,
                format!("this has {width} columns, but one value is needed here"),
            ),
        }
        Expr::null()
    }

    pub(super) fn size(&self, value: &Expr) -> usize {
        let own = match &value.op {
            Op::Subquery(subquery) => self.current.subquery_sizes[&subquery.query.first],
            _ => 1,
        };
        own + value.operands.iter().map(|operand| self.size(operand)).sum::<usize>()
    }
}
