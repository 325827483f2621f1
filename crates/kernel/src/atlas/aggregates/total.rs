//! The running state of a built-in aggregate. Two states can be merged, which is what windows are built on.

use exl_data::atlas::Values;
use exl_model::atlas::{Statistic, Type};

use crate::atlas::fault::Outcome;
use crate::atlas::scalars::overflow;
use crate::atlas::value::Value;
use crate::operators::aggregate::statistics::quantile;
use crate::operators::sum::Sum;

#[derive(Clone)]
pub enum Total {
    Count(i64),
    /// Each sum has its count.
    Wholes(i128, i64),
    Reals(Sum, i64),
    Least(Value),
    Greatest(Value),
    Spread {
        count: f64,
        mean: f64,
        squares: f64,
    },
    All(Vec<f64>),
}

impl Total {
    pub fn new(statistic: Statistic, ty: Type) -> Total {
        match statistic {
            Statistic::Count => Total::Count(0),
            Statistic::Sum | Statistic::Avg if ty == Type::Int => Total::Wholes(0, 0),
            Statistic::Sum | Statistic::Avg => Total::Reals(Sum::default(), 0),
            Statistic::Min => Total::Least(Value::Null),
            Statistic::Max => Total::Greatest(Value::Null),
            Statistic::Variance | Statistic::Stddev => Total::Spread { count: 0.0, mean: 0.0, squares: 0.0 },
            Statistic::Median => Total::All(vec![]),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, value: &Value) {
        match (&mut *self, value) {
            (_, Value::Null) => {}
            (Total::Count(count), _) => *count += 1,
            (Total::Wholes(sum, count), Value::Int(whole)) => (*sum, *count) = (*sum + i128::from(*whole), *count + 1),
            (Total::Reals(sum, count), _) => (*sum, *count) = (sum.plus(value.number()), *count + 1),
            (Total::Least(best), _) if value.compare(best).is_none_or(|order| order.is_lt()) => best.clone_from(value),
            (Total::Greatest(best), _) if value.compare(best).is_none_or(|order| order.is_gt()) => {
                best.clone_from(value)
            }
            (Total::Spread { .. }, _) => self.merge(&Total::Spread { count: 1.0, mean: value.number(), squares: 0.0 }),
            (Total::All(values), _) => values.push(value.number()),
            (Total::Wholes(..) | Total::Least(_) | Total::Greatest(_), _) => {}
        }
    }

    /// Adds the rows from `start`, each to the total of its group.
    pub fn add_all(totals: &mut [Total], groups: &[u32], column: &Values, start: usize) {
        let groups = groups.iter().map(|group| *group as usize);
        // Each loop knows the type of its values, which spares `add` most of its choices.
        match column {
            Values::Whole(wholes, least) if least.is_empty() => {
                let known = groups.zip(&wholes[start..]).filter(|(_, whole)| **whole != Values::NULL);
                known.for_each(|(group, whole)| totals[group].add(&Value::Int(*whole)));
            }
            Values::Real(reals) => {
                let known = groups.zip(&reals[start..]).filter(|(_, real)| real.is_finite());
                known.for_each(|(group, real)| totals[group].add(&Value::Real(*real)));
            }
            _ => groups.zip(start..).for_each(|(group, row)| totals[group].add(&Value::at(column, row))),
        }
    }

    /// Adds the values of another total of the same kind.
    pub fn merge(&mut self, other: &Total) {
        match (&mut *self, other) {
            (Total::Count(count), Total::Count(more)) => *count += more,
            (Total::Wholes(sum, count), Total::Wholes(other, more)) => (*sum, *count) = (*sum + other, *count + more),
            (Total::Reals(sum, count), Total::Reals(other, more)) => {
                (*sum, *count) = (sum.merged(*other), *count + more)
            }
            (_, Total::Least(best) | Total::Greatest(best)) => self.add(best),
            (Total::Spread { count, mean, squares }, Total::Spread { count: more, mean: other, squares: theirs })
                if *more > 0.0 =>
            {
                let (gap, share) = (other - *mean, more / (*count + more));
                *squares += theirs + gap * *count * gap * share;
                (*mean, *count) = (*mean + gap * share, *count + more);
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn result(&mut self, statistic: Statistic) -> Outcome<Value> {
        let real = match self {
            Total::Count(count) => return Ok(Value::Int(*count)),
            Total::Least(best) | Total::Greatest(best) => return Ok(best.clone()),
            Total::Wholes(_, 0) | Total::Reals(_, 0) | Total::Spread { count: ..2.0, .. } => return Ok(Value::Null),
            Total::All(values) if values.is_empty() => return Ok(Value::Null),
            Total::Wholes(sum, _) if statistic == Statistic::Sum => {
                return i64::try_from(*sum).map(Value::Int).map_err(|_| overflow(&format!("the sum {sum}"), Type::Int));
            }
            Total::Wholes(sum, count) => *sum as f64 / *count as f64,
            Total::Reals(sum, _) if statistic == Statistic::Sum => sum.value(),
            Total::Reals(sum, count) => sum.value() / *count as f64,
            Total::Spread { count, squares, .. } if statistic == Statistic::Variance => *squares / (*count - 1.0),
            Total::Spread { count, squares, .. } => (*squares / (*count - 1.0)).sqrt(),
            Total::All(values) => quantile(values, 0.5),
        };
        if real.is_finite() { Ok(Value::Real(real)) } else { Err(overflow("a sum", Type::Real)) }
    }
}
