//! Expressions. Every value is written so that it needs no brackets as an operand.

use exl_model::atlas::{Arithmetic, Expr, Function, Op, SubqueryKind, Type};
use exl_model::condition::Comparison;
use exl_model::function::{Binary, Unary};

use super::{Array, Writer, Written, column_name, joined, type_name};
use crate::sql::arithmetic::Value;
use crate::sql::dialect::POSTGRES;
use crate::sql::tree::Sql;

/// Guards repeat an operand, so nesting multiplies a length.
const LONGEST: usize = 1 << 20;

/// Texts are ordered by their code points.
pub fn collated(value: &str, ty: Type) -> String {
    if ty == Type::Text { format!("({value} COLLATE \"C\")") } else { value.into() }
}

impl Writer<'_> {
    pub(super) fn values(&mut self, exprs: &[Expr]) -> Written {
        Ok(joined(self.each(exprs)?))
    }

    fn each(&mut self, exprs: &[Expr]) -> Written<Vec<String>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn all(&mut self, conditions: &[Expr]) -> Written {
        if conditions.is_empty() { Ok("true".into()) } else { self.connected(conditions, " AND ") }
    }

    fn connected(&mut self, conditions: &[Expr], operator: &str) -> Written {
        Ok(conditions.iter().map(|condition| self.condition(condition)).collect::<Written<Vec<_>>>()?.join(operator))
    }

    fn condition(&mut self, expr: &Expr) -> Written {
        Ok(match self.predicate(expr)? {
            Some(predicate) => format!("({predicate})"),
            None => format!("({} <> 0)", self.value(expr)?),
        })
    }

    /// The expression as a boolean, if it is one by nature.
    fn predicate(&mut self, expr: &Expr) -> Written<Option<String>> {
        let operands = &expr.operands;
        Ok(Some(match &expr.op {
            Op::Compare(comparison) => {
                let is_ordering = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                let left = collated(&self.value(&operands[0])?, if is_ordering { operands[0].ty } else { Type::Null });
                format!("{left} {} {}", comparison.symbol(), self.value(&operands[1])?)
            }
            Op::And => self.connected(operands, " AND ")?,
            Op::Or => self.connected(operands, " OR ")?,
            Op::Not => format!("NOT {}", self.condition(&operands[0])?),
            Op::IsNull => format!("{} IS NULL", self.value(&operands[0])?),
            Op::Function(Function::Like) => {
                format!("{} LIKE {} ESCAPE ''", self.value(&operands[0])?, self.value(&operands[1])?)
            }
            Op::Subquery(subquery) if subquery.kind == SubqueryKind::Exists => {
                format!("EXISTS ({})", self.query(&subquery.query)?)
            }
            Op::Subquery(subquery) if subquery.kind == SubqueryKind::In => {
                format!("({}) IN ({})", self.values(operands)?, self.query(&subquery.query)?)
            }
            Op::InColumn(table, column) => {
                let value = self.value(&operands[0])?;
                let Array { variable, columns, .. } = self.array(Some(*table));
                format!("{value} IN (SELECT q.{} FROM unnest({variable}) AS q)", column_name(&columns[*column]))
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Written {
        if let Some(predicate) = self.predicate(expr)? {
            return Ok(format!("({predicate})::integer::bigint"));
        }
        let operands = &expr.operands;
        let text = match &expr.op {
            _ if expr.ty == Type::Null => "NULL".into(),
            Op::Int(micros) if expr.ty == Type::Timestamp => {
                format!("(timestamp '1970-01-01' + interval '{micros} microseconds')")
            }
            Op::Int(whole @ 0..) => format!("{whole}::bigint"),
            Op::Int(whole) => format!("({whole})::bigint"),
            Op::Real(real) => format!("'{:?}'::float8", real.0),
            Op::Text(text) => format!("{}::text", POSTGRES.string(text)),
            Op::Slot(slot) => self.slots[slot].clone(),
            Op::Sqlcode => "sqlcode".into(),
            Op::Arithmetic(arithmetic) => {
                arithmetic_text(*arithmetic, expr, &self.value(&operands[0])?, &self.value(&operands[1])?)
            }
            Op::Case => {
                let (branches, otherwise) = operands.as_chunks();
                let branch = |[condition, value]: &[Expr; 2]| {
                    Ok(format!("WHEN {} THEN {} ", self.condition(condition)?, self.value(value)?))
                };
                format!(
                    "(CASE {}ELSE {} END)",
                    branches.iter().map(branch).collect::<Written>()?,
                    self.value(&otherwise[0])?
                )
            }
            Op::Convert => match (operands[0].ty, expr.ty) {
                (Type::Real, Type::Int) => format!("exl_whole({})", self.value(&operands[0])?),
                (Type::Timestamp, _) => format!("replace({}::text, ' ', 'T')", self.value(&operands[0])?),
                (_, ty) => format!("{}::{}", self.value(&operands[0])?, type_name(ty)),
            },
            Op::ParseNumber => format!("nullif(trim({}), '')::numeric", self.value(&operands[0])?),
            Op::Function(function) => function_text(*function, expr.ty, &self.each(operands)?),
            Op::Subquery(subquery) => format!("({})", self.query(&subquery.query)?),
            _ => format!("NULL::{}", type_name(expr.ty)),
        };
        if text.len() > LONGEST { Err("has an expression that is too large") } else { Ok(text) }
    }
}

fn arithmetic_text(arithmetic: Arithmetic, expr: &Expr, left: &str, right: &str) -> String {
    let symbol = arithmetic.symbol();
    match (expr.operands[0].ty, arithmetic, expr.ty) {
        (Type::Timestamp, _, Type::Real) => format!("extract(epoch FROM {left} - {right})::float8"),
        (Type::Timestamp, ..) => format!("({left} {symbol} {right} * interval '1 second')"),
        (_, Arithmetic::Remainder, Type::Real) => format!("({left} - {right} * trunc({left} / nullif({right}, 0)))"),
        (_, Arithmetic::Divide | Arithmetic::Remainder, _) => format!("({left} {symbol} nullif({right}, 0))"),
        _ => format!("({left} {symbol} {right})"),
    }
}

fn function_text(function: Function, ty: Type, arguments: &[String]) -> String {
    let (x, y, all) = (&arguments[0], &arguments[arguments.len() - 1], arguments.join(", "));
    let real = |text: &str| Value::nullable(Sql::atom(format!("{text}::float8")));
    let bracketed = |value: Value| format!("({})", value.sql.text(false));
    match function {
        Function::Unary(Unary::Negate) => format!("(-{x})"),
        Function::Unary(Unary::Abs) => format!("abs({x})"),
        Function::Unary(unary) => bracketed(POSTGRES.unary(unary, &real(x))),
        Function::Binary(Binary::Power) => {
            format!("(CASE WHEN NOT ({x} = 0 AND {y} < 0 OR {x} < 0 AND {y} <> floor({y})) THEN power({x}, {y}) END)")
        }
        Function::Binary(Binary::Round) => format!("(sign({x}) * floor(abs({x}) * 10 ^ {y} + 0.5) / 10 ^ {y})"),
        Function::Binary(binary) => bracketed(POSTGRES.binary(binary, &real(x), &real(y))),
        Function::Least | Function::Greatest => {
            let name = if function == Function::Least { "least" } else { "greatest" };
            format!(
                "(CASE WHEN num_nulls({all}) = 0 THEN {name}({}) END)",
                joined(arguments.iter().map(|value| collated(value, ty)))
            )
        }
        Function::Coalesce => format!("coalesce({all})"),
        Function::Nullif => format!("nullif({all})"),
        Function::Upper => format!("upper({x})"),
        Function::Lower => format!("lower({x})"),
        Function::Trim => format!("trim({x})"),
        Function::Length => format!("length({x})::bigint"),
        Function::Substr => {
            format!("substr({x}, {})", joined(arguments[1..].iter().map(|number| format!("{number}::integer"))))
        }
        Function::Concatenate => format!("({x}::text || {y}::text)"),
        Function::Like => format!("({x} LIKE {y} ESCAPE '')"),
    }
}
