//! The operators that work on whole columns. Each gives `None` for operands that need the general evaluator.

use std::borrow::Cow;
use std::cmp::Ordering;

use exl_data::atlas::{Texts, Values};
use exl_model::atlas::{Arithmetic, Expr, Function, Op, SubqueryKind, Type};
use exl_model::condition::Comparison;

use super::evaluation::{Evaluation, Reads};
use super::rows_of;
use crate::atlas::scalars::{like, real_arithmetic, whole_arithmetic};
use crate::atlas::subqueries::Memo;
use crate::atlas::value::Value;

/// False is 0. In this order, `AND` is the least of its operands and `OR` the greatest.
type Truth = u8;
const UNKNOWN: Truth = 1;
pub const TRUE: Truth = 2;

fn truth(is_known: bool, holds: bool) -> Truth {
    if is_known { TRUE * Truth::from(holds) } else { UNKNOWN }
}

impl<'b> Evaluation<'b, '_, '_> {
    pub(super) fn operator(&mut self, expr: &Expr) -> Option<Values> {
        Some(match (&expr.op, &expr.operands[..], expr.ty) {
            (Op::Convert, [operand], Type::Real) if operand.ty == Type::Int => {
                Values::Real(as_reals(&self.wholes(operand)?))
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

    fn wholes(&mut self, expr: &Expr) -> Option<Cow<'b, [i64]>> {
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

    pub(super) fn truths(&mut self, condition: &Expr) -> Option<Vec<Truth>> {
        if matches!(self.reads(condition, Reads::Nothing), Reads::More)
            && let Some(truths) = self.test(condition)
        {
            return Some(truths);
        }
        Some(self.wholes(condition)?.iter().map(|whole| truth(*whole != Values::NULL, *whole != 0)).collect())
    }

    fn test(&mut self, condition: &Expr) -> Option<Vec<Truth>> {
        Some(match (&condition.op, &condition.operands[..]) {
            (Op::And | Op::Or, [first, others @ ..]) => {
                let (mut truths, is_and) = (self.truths(first)?, condition.op == Op::And);
                for operand in others {
                    for (truth, other) in truths.iter_mut().zip(self.truths(operand)?) {
                        *truth = if is_and { other.min(*truth) } else { other.max(*truth) };
                    }
                }
                truths
            }
            (Op::Not, [operand]) => self.truths(operand)?.into_iter().map(|truth| TRUE - truth).collect(),
            (Op::IsNull, [operand]) => {
                let values = self.column(operand)?;
                (0..self.batch.len).map(|row| truth(true, Value::is_null_at(&values, row))).collect()
            }
            (Op::Compare(comparison), [left, right]) => {
                let (left, right) = (self.column(left)?, self.column(right)?);
                self.compare(*comparison, &left, &right)
            }
            (Op::Function(Function::Like), [operand, Expr { op: Op::Text(pattern), .. }]) => {
                let (Values::Text(texts), is_like) = (&*self.column(operand)?, like(pattern)) else { return None };
                (0..self.batch.len)
                    .map(|row| texts.at(row).map_or(UNKNOWN, |text| truth(true, is_like(text))))
                    .collect()
            }
            (Op::Subquery(_) | Op::InColumn(..), [operand]) => self.is_among(condition, operand)?,
            _ => return None,
        })
    }

    /// `IN`, once its set is known.
    fn is_among(&mut self, condition: &Expr, operand: &Expr) -> Option<Vec<Truth>> {
        // Codes of several columns would be mixed up in one set.
        let wanted =
            self.column(operand).filter(|wanted| !matches!(**wanted, Values::Text(Texts { is_lasting: true, .. })))?;
        let members = match &condition.op {
            Op::Subquery(subquery) if let Memo::Rows(rows, _) = self.frame.remembered(subquery)? => rows,
            Op::InColumn(table, column) => self.machine.source_columns.get_mut(&(*table, *column))?,
            _ => return None,
        };
        let (absent, has_null) = (members.len() as u32, members.find(&[Value::Null]).is_some());
        let found = members.look_up_all(&[&wanted], self.batch.len).into_iter().enumerate();
        let of_row = |(row, number): (usize, u32)| {
            let is_known = if Value::is_null_at(&wanted, row) { absent == 0 } else { (number != absent) | !has_null };
            truth(is_known, number != absent)
        };
        Some(found.map(of_row).collect())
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
            (Values::Text(left), Values::Text(right)) => (0..self.batch.len)
                .map(|row| of_order(left.at(row).zip(right.at(row)).map(|(one, other)| one.cmp(other))))
                .collect(),
            _ => {
                (0..self.batch.len).map(|row| of_order(Value::at(left, row).compare(&Value::at(right, row)))).collect()
            }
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
