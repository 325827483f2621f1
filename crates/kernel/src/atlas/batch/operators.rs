//! The operators that work on whole columns. Each gives `None` for operands that need the general evaluator.

use std::borrow::Cow;

use exl_data::atlas::{Texts, Values};
use exl_model::atlas::{Arithmetic, Expr, Function, Op, SubqueryKind, Type};

use super::conditions::{TRUE, Truth, UNKNOWN};
use super::evaluation::Evaluation;
use super::rows_of;
use crate::atlas::memo::Memo;
use crate::atlas::scalars::{real_arithmetic, whole_arithmetic};
use crate::atlas::value::exactly;

impl<'b> Evaluation<'b, '_, '_> {
    pub(super) fn operator(&mut self, expr: &Expr) -> Option<Values> {
        Some(match (&expr.op, &expr.operands[..], expr.ty) {
            (Op::Convert, [operand], Type::Real) if operand.ty == Type::Int => {
                Values::Real(as_reals(&self.wholes(operand)?))
            }
            (Op::Convert, [operand], Type::Int) if operand.ty == Type::Real => {
                Values::Whole(as_wholes(&self.reals(operand)?)?, vec![])
            }
            (Op::Arithmetic(arithmetic), [left, right], Type::Int) => {
                Values::Whole(on_wholes(*arithmetic, &self.wholes(left)?, &self.wholes(right)?)?, vec![])
            }
            (Op::Arithmetic(arithmetic), [left, right], Type::Real) => {
                Values::Real(on_reals(*arithmetic, &self.reals(left)?, &self.reals(right)?)?)
            }
            (Op::Function(Function::Unary(unary)), [operand], Type::Real) => {
                Values::Real(self.reals(operand)?.iter().map(|real| unary.apply(*real)).collect())
            }
            (Op::Function(Function::Binary(binary)), [left, right], Type::Real) => {
                let (left, right) = (self.reals(left)?, self.reals(right)?);
                Values::Real(left.iter().zip(&*right).map(|(left, right)| binary.apply(*left, *right)).collect())
            }
            (Op::Case, operands, Type::Int) => Values::Whole(self.case(operands, Self::wholes)?, vec![]),
            (Op::Case, operands, Type::Real) => Values::Real(self.case(operands, Self::reals)?),
            (Op::Subquery(subquery), [operand], _) if subquery.kind == SubqueryKind::ByKey => {
                let wanted = self.column(operand)?;
                let Memo::ByKey(keys, values) = self.frame.remembered(subquery)? else { return None };
                rows_of(values, &keys.look_up_all(&[&wanted], self.batch.len))
            }
            (Op::Subquery(_) | Op::InColumn(..) | Op::Compare(_) | Op::IsNull, ..) => {
                let whole = |truth: Truth| if truth == UNKNOWN { Values::NULL } else { (truth == TRUE).into() };
                Values::Whole(self.test(expr)?.into_iter().map(whole).collect(), vec![])
            }
            (Op::Case, operands, Type::Text) => self.label_case(operands)?,
            (Op::Function(Function::Coalesce), operands, Type::Int) => {
                Values::Whole(self.coalesce(operands, Self::wholes, |whole| whole == Values::NULL)?, vec![])
            }
            (Op::Function(Function::Coalesce), operands, Type::Real) => {
                Values::Real(self.coalesce(operands, Self::reals, f64::is_nan)?)
            }
            _ => return None,
        })
    }

    /// Computes every branch for every row, and lets the earlier ones overwrite the later.
    fn case<T: Copy + 'b>(
        &mut self,
        operands: &[Expr],
        mut column: impl FnMut(&mut Self, &Expr) -> Option<Cow<'b, [T]>>,
    ) -> Option<Vec<T>> {
        let (branches, otherwise) = operands.as_chunks();
        let mut results = column(self, &otherwise[0])?.into_owned();
        for [condition, value] in branches.iter().rev() {
            let (truths, values) = (self.truths(condition)?, column(self, value)?);
            for ((result, truth), value) in results.iter_mut().zip(truths).zip(&*values) {
                *result = if truth == TRUE { *value } else { *result };
            }
        }
        Some(results)
    }

    /// A `CASE` whose results are all written out, such as the names of classes.
    fn label_case(&mut self, operands: &[Expr]) -> Option<Values> {
        let mut labels = vec![];
        let codes = self.case(operands, |this, result| {
            labels.push(match &result.op {
                Op::Text(text) => Some(text.clone()),
                Op::Null => None,
                _ => return None,
            });
            Some(vec![labels.len() as u32 - 1; this.batch.len].into())
        })?;
        Some(Values::Text(Texts { codes, labels: labels.into(), is_lasting: false }))
    }

    fn coalesce<T: Copy + 'b>(
        &mut self,
        operands: &[Expr],
        column: fn(&mut Self, &Expr) -> Option<Cow<'b, [T]>>,
        is_null: impl Fn(T) -> bool,
    ) -> Option<Vec<T>> {
        let mut results = column(self, &operands[0])?.into_owned();
        for operand in &operands[1..] {
            for (result, value) in results.iter_mut().zip(&*column(self, operand)?) {
                *result = if is_null(*result) { *value } else { *result };
            }
        }
        Some(results)
    }

    pub(super) fn wholes(&mut self, expr: &Expr) -> Option<Cow<'b, [i64]>> {
        match self.column(expr)? {
            Cow::Borrowed(Values::Whole(wholes, least)) if least.is_empty() => Some(wholes.into()),
            Cow::Owned(Values::Whole(wholes, least)) if least.is_empty() => Some(wholes.into()),
            _ => None,
        }
    }

    fn reals(&mut self, expr: &Expr) -> Option<Cow<'b, [f64]>> {
        if expr.op == Op::Null {
            return Some(vec![f64::NAN; self.batch.len].into());
        }
        match self.column(expr)? {
            Cow::Borrowed(Values::Real(reals)) => Some(reals.into()),
            Cow::Owned(Values::Real(reals)) => Some(reals.into()),
            _ => None,
        }
    }
}

pub(super) fn as_reals(wholes: &[i64]) -> Vec<f64> {
    wholes.iter().map(|whole| if *whole == Values::NULL { f64::NAN } else { *whole as f64 }).collect()
}

fn as_wholes(reals: &[f64]) -> Option<Vec<i64>> {
    let whole = |real: &f64| match real.is_finite() {
        true => exactly(*real).filter(|whole| *whole != Values::NULL),
        false => Some(Values::NULL),
    };
    reals.iter().map(whole).collect()
}

fn on_wholes(arithmetic: Arithmetic, left: &[i64], right: &[i64]) -> Option<Vec<i64>> {
    let mut fits = true;
    let apply = |(&left, &right): (&i64, &i64)| match (left, right) {
        (Values::NULL, _) | (_, Values::NULL) => Values::NULL,
        (_, 0) if arithmetic == Arithmetic::Remainder => Values::NULL,
        _ => {
            let whole = whole_arithmetic(arithmetic, left, right).unwrap_or(Values::NULL);
            fits &= whole != Values::NULL;
            whole
        }
    };
    let wholes = left.iter().zip(right).map(apply).collect();
    fits.then_some(wholes)
}

fn on_reals(arithmetic: Arithmetic, left: &[f64], right: &[f64]) -> Option<Vec<f64>> {
    let reals = Vec::from_iter(left.iter().zip(right).map(|(left, right)| real_arithmetic(arithmetic, *left, *right)));
    let has_overflow = reals.iter().fold(false, |found, real| found | real.is_infinite());
    (!has_overflow).then_some(reals)
}
