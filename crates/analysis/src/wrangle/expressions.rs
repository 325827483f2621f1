//! The types of literals and operators.

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::{Code, Diagnostic, Severity};
use exl_model::wrangle::{Kind, Literal, NodeId, Op, Operator, Traversal, Type};
use exl_syntax::deeper;
use exl_syntax::wrangle::ast::{ExprId, ExprKind};

use super::Checker;
use super::mismatch::{Operand, Want};

impl Checker<'_> {
    pub(super) fn expr(&mut self, id: ExprId) -> NodeId {
        deeper(|| self.checked_expr(id)).unwrap_or_else(|| self.unknown())
    }

    pub(super) fn operand(&mut self, expr: ExprId) -> Operand {
        let node = self.expr(expr);
        Operand { expr, span: self.file[expr].span, node, ty: self.ty(node).clone() }
    }

    /// `None` after a mistake, which has been reported.
    fn checked_expr(&mut self, id: ExprId) -> Option<NodeId> {
        match &self.file[id].kind {
            ExprKind::Literal(literal) => Some(self.literal(literal.clone())),
            ExprKind::Select(selector) => Some(self.select(id, selector)),
            ExprKind::Parenthesized(inner) => Some(self.expr(*inner)),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Each(traversal, array, body) => self.each(*traversal, *array, *body),
            ExprKind::Not(operand) => {
                let operand = self.operand(*operand);
                let ty = Type::from(Kind::Boolean).optional_if(operand.ty.is_optional);
                self.expect(&operand, Want::Boolean, "not").then(|| self.node(Op::Not(operand.node), ty))
            }
            ExprKind::Negate(operand) => {
                let operand = self.operand(*operand);
                self.expect(&operand, Want::Number, "-")
                    .then(|| self.node(Op::Negate(operand.node), computed(&operand.ty)))
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.operand(*left), self.operand(*right));
                self.binary(*operator, left, right, operator.symbol())
            }
            ExprKind::If(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|expr| self.operand(*expr));
                self.expect(&condition, Want::Boolean, "if");
                let ty = self.common(&then, &otherwise, "if")?.optional_if(condition.ty.is_optional);
                Some(self.node(Op::If(condition.node, then.node, otherwise.node), ty))
            }
        }
    }

    fn literal(&mut self, literal: Literal) -> NodeId {
        let kind = match literal {
            Literal::Null => Kind::Null,
            Literal::Bool(_) => Kind::Boolean,
            Literal::Int(_) => Kind::Int,
            Literal::Double(_) => Kind::Double,
            Literal::Text(_) => Kind::String,
            Literal::Timestamp(_) => Kind::Timestamp,
        };
        self.node(Op::Literal(literal), kind.into())
    }

    pub(super) fn each(&mut self, traversal: Traversal, array: ExprId, body: ExprId) -> Option<NodeId> {
        let array = self.operand(array);
        let is_array = self.expect(&array, Want::Array, traversal.name());
        let element = array.ty.element().unwrap_or_default();
        let outer = self.element.replace(element.clone());
        let body = self.operand(body);
        self.element = outer;
        let (want, element) = match traversal {
            Traversal::Iterate => (None, body.ty.clone()),
            Traversal::Filter => (Some(Want::Boolean), element),
            Traversal::SortBy => (Some(Want::Scalar), element),
            Traversal::GroupBy => {
                (None, Type::record([("key".into(), body.ty.clone()), ("items".into(), Type::array(element))]))
            }
        };
        let is_sound = want.is_none_or(|want| self.expect(&body, want, traversal.name())) && is_array;
        let ty = Type::array(element).optional_if(array.ty.is_optional);
        is_sound.then(|| self.node(Op::Each(traversal, array.node, body.node), ty))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        mut left: Operand,
        mut right: Operand,
        user: &str,
    ) -> Option<NodeId> {
        let is_optional = left.ty.is_optional || right.ty.is_optional;
        let both = |checker: &mut Self, want: Want| {
            (checker.expect(&left, want, user) & checker.expect(&right, want, user)).then_some(())
        };
        let ty = match operator {
            Operator::Default => {
                Type { is_optional: left.ty.is_optional && right.ty.is_optional, ..self.common(&left, &right, user)? }
            }
            Operator::And | Operator::Or => {
                both(self, Want::Boolean)?;
                Type::from(Kind::Boolean).optional_if(is_optional)
            }
            Operator::Compare(_) => {
                both(self, Want::Scalar)?;
                self.prepare_comparison(&mut left, &right)?;
                self.prepare_comparison(&mut right, &left)?;
                if !(left.ty.is_time() && right.ty.is_time()) {
                    self.common(&left, &right, user)?;
                }
                Type::from(Kind::Boolean).optional_if(is_optional)
            }
            Operator::Subtract => {
                both(self, Want::NumberOrTime)?;
                let operands = match (left.ty.is_time() && right.ty.is_time(), left.ty.kind == right.ty.kind) {
                    (true, false) => Kind::Timestamp.into(),
                    _ => self.common(&left, &right, user)?,
                };
                difference(&operands).optional_if(is_optional)
            }
            Operator::Add | Operator::Multiply | Operator::Remainder => {
                both(self, Want::Number)?;
                computed(&left.ty.merge(&right.ty))
                    .optional_if(operator == Operator::Remainder && self.may_be_zero(&right))
            }
            Operator::Divide => {
                both(self, Want::Number)?;
                Type::from(Kind::Double).optional_if(is_optional || self.may_be_zero(&right))
            }
        };
        Some(self.node(Op::Binary(operator, left.node, right.node), ty))
    }

    fn may_be_zero(&self, operand: &Operand) -> bool {
        match self.checked.draft[operand.node].op {
            Op::Literal(Literal::Int(number)) => number == 0,
            Op::Literal(Literal::Double(number)) => number == 0.0,
            _ => true,
        }
    }

    /// Reads a string that is compared with a date as one, and warns of a comparison that is never true.
    fn prepare_comparison(&mut self, operand: &mut Operand, other: &Operand) -> Option<()> {
        const PATTERNS: [&str; 3] = ["yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSS"];
        let mismatch = |message: &str| Diagnostic::new(Code::TypeMismatch, operand.span, message);
        match &self.file[operand.expr].kind {
            ExprKind::Literal(Literal::Null) => {
                let warning = mismatch("a comparison with null is null, and never true");
                self.report(Diagnostic {
                    severity: Severity::Warning,
                    ..warning.with_help("test for a value with `defined(…)`")
                });
            }
            ExprKind::Literal(Literal::Text(text)) if other.ty.is_time() => {
                let read = |pattern: &&str| DatePattern::new(pattern).ok()?.read(text.as_bytes());
                let Some(moment) = PATTERNS.iter().find_map(read) else {
                    self.report(mismatch(
                        "a date is compared with a string such as \"2018-01-31\" or \"2018-01-31T09:30:00\"",
                    ));
                    return None;
                };
                operand.node = self.literal(Literal::Timestamp(moment.timestamp()));
                operand.ty = Kind::Timestamp.into();
            }
            _ => {}
        }
        Some(())
    }
}

/// The same type for another value, to which the examples no longer apply.
pub fn computed(ty: &Type) -> Type {
    Type::from(ty.kind.clone()).optional_if(ty.is_optional)
}

/// The type of a difference. Between times it is in seconds.
pub fn difference(operands: &Type) -> Type {
    match operands.kind {
        Kind::Date => Kind::Int.into(),
        Kind::Timestamp => Kind::Double.into(),
        _ => computed(operands),
    }
}
