//! Expressions.

use exl_model::atlas::{Expr, Function, Op};

use super::fault::Outcome;
use super::machine::{Frame, Machine};
use super::scalars;
use super::value::Value;

impl Machine<'_> {
    #[inline(always)]
    pub fn value(&mut self, frame: &mut Frame, expr: &Expr) -> Outcome<Value> {
        match &expr.op {
            Op::Slot(slot) => Ok(frame.slots[*slot].clone()),
            Op::Int(whole) => Ok(Value::Int(*whole)),
            _ => self.computed(frame, expr),
        }
    }

    /// Adds the values to a row.
    #[inline]
    pub fn values(&mut self, frame: &mut Frame, exprs: &[Expr], row: &mut Vec<Value>) -> Outcome {
        for expr in exprs {
            row.push(self.value(frame, expr)?);
        }
        Ok(())
    }

    fn computed(&mut self, frame: &mut Frame, expr: &Expr) -> Outcome<Value> {
        let operands = &expr.operands;
        match &expr.op {
            Op::Null => Ok(Value::Null),
            Op::Slot(_) | Op::Int(_) => self.value(frame, expr),
            Op::Real(real) => Ok(Value::Real(real.0)),
            Op::Text(text) => Ok(Value::Text(text.clone())),
            Op::Sqlcode => Ok(Value::Int((!frame.has_succeeded).into())),
            Op::Arithmetic(arithmetic) => {
                let (left, right) = (self.value(frame, &operands[0])?, self.value(frame, &operands[1])?);
                scalars::arithmetic(*arithmetic, expr, &left, &right)
            }
            Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::IsNull => self.truth(frame, expr).map(Value::truth),
            Op::Case => {
                let (branches, otherwise) = operands.as_chunks();
                for [condition, value] in branches {
                    if self.truth(frame, condition)? == Some(true) {
                        return self.value(frame, value);
                    }
                }
                self.value(frame, &otherwise[0])
            }
            Op::Convert => scalars::convert(self.value(frame, &operands[0])?, operands[0].ty, expr.ty),
            Op::ParseNumber => scalars::parse_number(self.value(frame, &operands[0])?),
            Op::Function(function) => self.function(frame, *function, operands),
            Op::Subquery(subquery) => self.subquery(frame, subquery, operands),
            Op::InColumn(table, column) => {
                let wanted = self.value(frame, &operands[0])?;
                self.is_in_column(frame, *table, *column, wanted).map(Value::truth)
            }
        }
    }

    fn function(&mut self, frame: &mut Frame, function: Function, operands: &[Expr]) -> Outcome<Value> {
        let mut first = self.value(frame, &operands[0])?;
        match function {
            Function::Coalesce => {
                for operand in &operands[1..] {
                    if first.is_null() {
                        first = self.value(frame, operand)?;
                    }
                }
                Ok(first)
            }
            Function::Least | Function::Greatest => operands[1..].iter().try_fold(first, |best, operand| {
                let other = self.value(frame, operand)?;
                Ok(match best.compare(&other) {
                    Some(order) if order.is_gt() == (function == Function::Least) => other,
                    Some(_) => best,
                    None => Value::Null,
                })
            }),
            _ => {
                let mut arguments = [first, Value::Null, Value::Null];
                for (argument, operand) in arguments.iter_mut().zip(operands).skip(1) {
                    *argument = self.value(frame, operand)?;
                }
                scalars::function(function, &arguments[..operands.len()])
            }
        }
    }

    /// `None` is unknown.
    pub fn truth(&mut self, frame: &mut Frame, expr: &Expr) -> Outcome<Option<bool>> {
        let operands = &expr.operands;
        Ok(match &expr.op {
            Op::Compare(comparison) => {
                let (left, right) = (self.value(frame, &operands[0])?, self.value(frame, &operands[1])?);
                left.compare(&right).map(|order| comparison.holds(order))
            }
            Op::And | Op::Or => {
                let decisive = matches!(expr.op, Op::Or);
                let mut otherwise = Some(!decisive);
                for operand in operands {
                    match self.truth(frame, operand)? {
                        Some(truth) if truth == decisive => return Ok(Some(decisive)),
                        Some(_) => {}
                        None => otherwise = None,
                    }
                }
                otherwise
            }
            Op::Not => self.truth(frame, &operands[0])?.map(|truth| !truth),
            Op::IsNull => Some(self.value(frame, &operands[0])?.is_null()),
            _ => self.value(frame, expr)?.compare(&Value::Int(0)).map(|order| order.is_ne()),
        })
    }

    #[inline]
    pub fn all_hold(&mut self, frame: &mut Frame, conditions: &[Expr]) -> Outcome<bool> {
        for condition in conditions {
            if self.truth(frame, condition)? != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
