//! Expressions on whole columns. Each function gives `None` for one that needs the general evaluator.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use exl_data::atlas::{Texts, Values};
use exl_model::atlas::{Arithmetic, Expr, Function, Op, Type};
use exl_model::condition::Comparison;

use super::Batch;
use crate::atlas::scalars::{real_arithmetic, whole_arithmetic};
use crate::atlas::value::Value;

/// In this order, `AND` is the least of its operands and `OR` the greatest.
type Truth = u8;
const FALSE: Truth = 0;
const UNKNOWN: Truth = 1;
pub const TRUE: Truth = 2;

fn truth(is_known: bool, holds: bool) -> Truth {
    if is_known { TRUE * Truth::from(holds) } else { UNKNOWN }
}

impl Batch<'_> {
    pub(super) fn evaluate(&self, expr: &Expr) -> Option<Cow<'_, Values>> {
        let values = match (&expr.op, &expr.operands[..], expr.ty) {
            (Op::Slot(_), ..) => return self.column(expr).map(Cow::Borrowed),
            (Op::Text(text), ..) => {
                let labels = Arc::new(vec![Some(text.clone())]);
                Values::Text(Texts { codes: vec![0; self.len], labels, is_lasting: true })
            }
            (Op::Int(whole), ..) if *whole != Values::NULL => Values::Whole(vec![*whole; self.len], vec![]),
            (Op::Real(real), ..) => Values::Real(vec![real.0; self.len]),
            (Op::Convert, [operand], Type::Real) => Values::Real(as_reals(&self.wholes(operand)?)),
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
            (Op::Case, operands, Type::Int) => Values::Whole(self.case(operands, |expr| self.wholes(expr))?, vec![]),
            (Op::Case, operands, Type::Real) => Values::Real(self.case(operands, |expr| self.reals(expr))?),
            _ => return None,
        };
        Some(Cow::Owned(values))
    }

    /// Computes every branch for every row, and lets the earlier ones overwrite the later.
    fn case<'v, T: Copy + 'v>(
        &self,
        operands: &[Expr],
        column: impl Fn(&Expr) -> Option<Cow<'v, [T]>>,
    ) -> Option<Vec<T>> {
        let (branches, otherwise) = operands.as_chunks();
        let mut results = column(&otherwise[0])?.into_owned();
        for [condition, value] in branches.iter().rev() {
            for ((result, truth), value) in results.iter_mut().zip(self.truths(condition)?).zip(&*column(value)?) {
                *result = if truth == TRUE { *value } else { *result };
            }
        }
        Some(results)
    }

    fn wholes(&self, expr: &Expr) -> Option<Cow<'_, [i64]>> {
        if expr.op == Op::Null {
            return Some(vec![Values::NULL; self.len].into());
        }
        match self.evaluate(expr)? {
            Cow::Borrowed(Values::Whole(wholes, least)) if least.is_empty() => Some(wholes.into()),
            Cow::Owned(Values::Whole(wholes, _)) => Some(wholes.into()),
            _ => None,
        }
    }

    fn reals(&self, expr: &Expr) -> Option<Cow<'_, [f64]>> {
        if expr.op == Op::Null {
            return Some(vec![f64::NAN; self.len].into());
        }
        match self.evaluate(expr)? {
            Cow::Borrowed(Values::Real(reals)) => Some(reals.into()),
            Cow::Owned(Values::Real(reals)) => Some(reals.into()),
            _ => None,
        }
    }

    /// The `AND` of the conditions, or else their `OR`.
    pub(super) fn combined<'e>(
        &self,
        mut conditions: impl Iterator<Item = &'e Expr>,
        is_and: bool,
    ) -> Option<Vec<Truth>> {
        let mut truths = self.truths(conditions.next()?)?;
        for condition in conditions {
            for (truth, other) in truths.iter_mut().zip(self.truths(condition)?) {
                *truth = if is_and { other.min(*truth) } else { other.max(*truth) };
            }
        }
        Some(truths)
    }

    fn truths(&self, condition: &Expr) -> Option<Vec<Truth>> {
        Some(match (&condition.op, &condition.operands[..]) {
            (Op::And | Op::Or, operands) => self.combined(operands.iter(), condition.op == Op::And)?,
            (Op::Not, [operand]) => self.truths(operand)?.into_iter().map(|truth| TRUE - truth).collect(),
            (Op::IsNull, [operand]) => {
                let values = self.evaluate(operand)?;
                (0..self.len).map(|row| if Value::at(&values, row).is_null() { TRUE } else { FALSE }).collect()
            }
            (Op::Compare(comparison), [left, right]) => {
                self.compare(*comparison, &*self.evaluate(left)?, &*self.evaluate(right)?)
            }
            _ => return None,
        })
    }

    fn compare(&self, comparison: Comparison, left: &Values, right: &Values) -> Vec<Truth> {
        let is_exact = |wholes: &[i64]| wholes.iter().all(|whole| whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS);
        let of_order = |order: Option<Ordering>| order.map_or(UNKNOWN, |order| truth(true, comparison.holds(order)));
        match (left, right) {
            (Values::Whole(left, least), Values::Whole(right, others)) if least.is_empty() && others.is_empty() => {
                pairwise(comparison, left, right, |whole| whole != Values::NULL)
            }
            (Values::Real(left), Values::Real(right)) => pairwise(comparison, left, right, |real| !real.is_nan()),
            (Values::Real(left), Values::Whole(right, _)) if is_exact(right) => {
                pairwise(comparison, left, &as_reals(right), |real| !real.is_nan())
            }
            (Values::Text(left), Values::Text(right)) => (0..self.len)
                .map(|row| of_order(left.at(row).zip(right.at(row)).map(|(one, other)| one.cmp(other))))
                .collect(),
            _ => (0..self.len).map(|row| of_order(Value::at(left, row).compare(&Value::at(right, row)))).collect(),
        }
    }
}

/// Compares without branches, which data in no order would mispredict.
fn pairwise<T: PartialOrd + Copy>(
    comparison: Comparison,
    left: &[T],
    right: &[T],
    is_known: impl Fn(T) -> bool,
) -> Vec<Truth> {
    let [if_less, if_equal, if_greater] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| comparison.holds(order));
    let test = |(&one, &other): (&T, &T)| {
        let holds = (if_less & (one < other)) | (if_equal & (one == other)) | (if_greater & (one > other));
        truth(is_known(one) & is_known(other), holds)
    };
    left.iter().zip(right).map(test).collect()
}

fn as_reals(wholes: &[i64]) -> Vec<f64> {
    wholes.iter().map(|whole| if *whole == Values::NULL { f64::NAN } else { *whole as f64 }).collect()
}

fn on_wholes(arithmetic: Arithmetic, left: &[i64], right: &[i64]) -> Option<Vec<i64>> {
    let apply = |(&left, &right): (&i64, &i64)| match (left, right) {
        (Values::NULL, _) | (_, Values::NULL) => Some(Values::NULL),
        (_, 0) if arithmetic == Arithmetic::Remainder => Some(Values::NULL),
        _ => whole_arithmetic(arithmetic, left, right).filter(|whole| *whole != Values::NULL),
    };
    left.iter().zip(right).map(apply).collect()
}

fn on_reals(arithmetic: Arithmetic, left: &[f64], right: &[f64]) -> Option<Vec<f64>> {
    let reals = Vec::from_iter(left.iter().zip(right).map(|(left, right)| real_arithmetic(arithmetic, *left, *right)));
    let has_overflow = reals.iter().fold(false, |found, real| found | real.is_infinite());
    (!has_overflow).then_some(reals)
}
