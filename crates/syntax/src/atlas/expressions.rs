//! Lowering expressions.

use exl_model::atlas::{Arithmetic, timestamp};
use tree_sitter::Node;

use super::ast::*;
use super::lower::Lowering;
use crate::tree::{self, Lowered, child, field, parts};

impl Lowering<'_> {
    pub fn exprs(&mut self, node: Node) -> Lowered<Vec<Expr>> {
        parts(node).into_iter().map(|part| self.expr(part)).collect()
    }

    pub fn expr(&mut self, node: Node) -> Lowered<Expr> {
        let span = self.source.span(node);
        let expr = Expr { kind: self.nested(node, |this| this.expr_kind(node))?, span };
        let is_negated = matches!(node.kind(), "is_null" | "like" | "between" | "in") && child(node, "not").is_some();
        Ok(if is_negated { Expr { kind: ExprKind::Operator(Operator::Not, vec![expr]), span } } else { expr })
    }

    fn boxed(&mut self, node: Node) -> Lowered<Box<Expr>> {
        self.expr(node).map(Box::new)
    }

    fn expr_kind(&mut self, node: Node) -> Lowered<ExprKind> {
        let inner = parts(node);
        Ok(match node.kind() {
            "null" => ExprKind::Null,
            "number" => self.number(node, "")?,
            "string" => ExprKind::Text(self.label(node).text),
            "typed_literal" => self.timestamp(inner[0], inner[1])?,
            "column" => ExprKind::Column {
                table: node.child_by_field_name("table").map(|table| self.label(table)),
                name: self.label(field(node, "name")),
            },
            "call" => ExprKind::Call(self.call(node)?),
            "cast" => ExprKind::Cast(self.boxed(inner[0])?, self.ty(inner[1])?),
            "case" => self.case(node)?,
            "list" if inner.len() == 1 => self.expr(inner[0])?.kind,
            "list" => ExprKind::Row(self.exprs(node)?),
            "subquery" => ExprKind::Subquery(Box::new(self.query(node)?)),
            "exists" => ExprKind::Exists(Box::new(self.query(inner[0])?)),
            "unary" if child(node, "not").is_some() => ExprKind::Operator(Operator::Not, self.exprs(node)?),
            "unary" if child(node, "+").is_some() => self.expr(inner[0])?.kind,
            "unary" if inner[0].kind() == "number" => self.number(inner[0], "-")?,
            "unary" => ExprKind::Operator(Operator::Negate, self.exprs(node)?),
            "is_null" => ExprKind::Operator(Operator::IsNull, vec![self.expr(inner[0])?]),
            "like" => ExprKind::Operator(Operator::Like, self.exprs(node)?),
            "between" => ExprKind::Operator(Operator::Between, self.exprs(node)?),
            "in" if inner[1].kind() == "subquery" => {
                ExprKind::InQuery(self.boxed(inner[0])?, Box::new(self.query(inner[1])?))
            }
            "in" => {
                let mut operands = vec![self.expr(inner[0])?];
                operands.extend(self.exprs(inner[1])?);
                ExprKind::Operator(Operator::InList, operands)
            }
            _ => self.binary(node)?,
        })
    }

    fn number(&self, node: Node, sign: &str) -> Lowered<ExprKind> {
        let text = format!("{sign}{}", self.source.text(node));
        match (text.parse(), text.parse::<f64>()) {
            (Ok(whole), _) => Ok(ExprKind::Int(whole)),
            _ if !text.contains(['.', 'e', 'E']) => {
                self.refuse(node, format!("this does not fit an Int of 64 bits; a Real is written `{text}.0`"))
            }
            (_, Ok(real)) if real.is_finite() => Ok(ExprKind::Real(real)),
            _ => self.refuse(node, "this does not fit a Real"),
        }
    }

    fn timestamp(&self, ty: Node, text: Node) -> Lowered<ExprKind> {
        if !["timestamp", "date"].iter().any(|name| name.eq_ignore_ascii_case(self.source.text(ty))) {
            return self.refuse(text, "an operator is missing before this text");
        }
        match timestamp::parse(self.label(text).text.trim()) {
            Some(micros) => Ok(ExprKind::Timestamp(micros)),
            None => self.refuse(text, "this is not a time in the calendar, written as in '2018-01-31 09:30:00'"),
        }
    }

    fn case(&mut self, node: Node) -> Lowered<ExprKind> {
        let (mut subject, mut branches, mut otherwise) = (None, vec![], None);
        for part in parts(node) {
            match (part.kind(), &parts(part)[..]) {
                ("when", &[when, then]) => branches.push((self.expr(when)?, self.expr(then)?)),
                ("else", &[value]) => otherwise = Some(self.boxed(value)?),
                _ => subject = Some(self.boxed(part)?),
            }
        }
        Ok(ExprKind::Case { subject, branches, otherwise })
    }

    fn binary(&mut self, node: Node) -> Lowered<ExprKind> {
        let symbol = field(node, "operator").kind();
        let operator = match symbol {
            "and" => Operator::And,
            "or" => Operator::Or,
            "+" => Operator::Arithmetic(Arithmetic::Add),
            "-" => Operator::Arithmetic(Arithmetic::Subtract),
            "*" => Operator::Arithmetic(Arithmetic::Multiply),
            "/" => Operator::Arithmetic(Arithmetic::Divide),
            "%" => Operator::Arithmetic(Arithmetic::Remainder),
            "^" => Operator::Power,
            _ if let Some(comparison) = tree::comparison(symbol) => Operator::Compare(comparison),
            _ => Operator::Concatenate,
        };
        // A chain of `AND`s or `OR`s is one level, however long.
        let is_flat = matches!(operator, Operator::And | Operator::Or);
        let mut operands = parts(node);
        operands.reverse();
        while let Some(left) =
            operands.pop_if(|left| is_flat && left.kind() == "binary" && child(*left, symbol).is_some())
        {
            operands.extend(parts(left).into_iter().rev());
        }
        let operands = operands.into_iter().rev().map(|operand| self.expr(operand));
        Ok(ExprKind::Operator(operator, operands.collect::<Lowered<_>>()?))
    }

    pub fn call(&mut self, node: Node) -> Lowered<Call> {
        let arguments = match &parts(node)[1..] {
            [] if child(node, "*").is_some() => Arguments::Star,
            [query] if query.kind() == "query" => Arguments::Query(Box::new(self.query(*query)?)),
            values => Arguments::Values {
                values: values.iter().map(|value| self.expr(*value)).collect::<Lowered<_>>()?,
                is_distinct: child(node, "distinct").is_some(),
            },
        };
        Ok(Call { function: self.label(field(node, "function")), arguments })
    }
}
