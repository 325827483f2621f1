//! Conditions on whole columns.

use std::cmp::Ordering;

use exl_data::atlas::{Texts, Values};
use exl_model::atlas::{Expr, Function, Op};
use exl_model::condition::Comparison;

use super::evaluation::{Evaluation, Reads};
use super::operators::as_reals;
use crate::atlas::memo::Memo;
use crate::atlas::scalars::like;
use crate::atlas::value::Value;

/// False is 0. In this order, `AND` is the least of its operands and `OR` the greatest.
pub type Truth = u8;
pub const UNKNOWN: Truth = 1;
pub const TRUE: Truth = 2;

fn truth(is_known: bool, holds: bool) -> Truth {
    if is_known { TRUE * Truth::from(holds) } else { UNKNOWN }
}

impl Evaluation<'_, '_, '_> {
    pub(super) fn truths(&mut self, condition: &Expr) -> Option<Vec<Truth>> {
        if matches!(self.reads(condition, Reads::Nothing), Reads::More)
            && let Some(truths) = self.test(condition)
        {
            return Some(truths);
        }
        Some(self.wholes(condition)?.iter().map(|whole| truth(*whole != Values::NULL, *whole != 0)).collect())
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Option<Vec<Truth>> {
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
