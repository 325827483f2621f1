//! Turns the values of each group into one.

use exl_model::expr::Aggregate;
use rayon::prelude::*;

use super::statistics;
use crate::blocks::{self, TASK};
use crate::keys::Places;
use crate::operators::defined;
use crate::operators::sum::Sum;

/// The running state of `sum`, `avg` and `count`.
#[derive(Clone, Copy, Default)]
pub struct Total {
    sum: Sum,
    count: u64,
}

impl Total {
    #[inline(always)]
    pub fn plus(self, value: f64) -> Total {
        Total { sum: self.sum.plus(value), count: self.count + 1 }
    }

    fn merged(self, other: Total) -> Total {
        Total { sum: self.sum.merged(other.sum), count: self.count + other.count }
    }

    pub fn outcome(self, function: &Aggregate) -> f64 {
        match function {
            _ if self.count == 0 => f64::NAN,
            Aggregate::Count => self.count as f64,
            Aggregate::Avg => defined(self.sum.value() / self.count as f64),
            _ => defined(self.sum.value()),
        }
    }
}

/// Rows assigned to groups.
pub(crate) struct Groups<'a> {
    pub places: &'a Places,
    pub count: usize,
}

impl Groups<'_> {
    /// The outcome for each group: NaN if it has no value, and `UNDEFINED` if the aggregate has none.
    pub fn reduce(&self, function: &Aggregate, values: &[f64]) -> Vec<f64> {
        let whole = |statistic: &(dyn Fn(&mut [f64]) -> f64 + Sync)| {
            self.reduce_whole(values.len(), |row| Some(values[row]).filter(|value| !value.is_nan()), statistic)
        };
        let earlier = |earlier: f64, later: f64| if earlier.is_nan() { later } else { earlier };
        let later = |earlier: f64, later: f64| if later.is_nan() { earlier } else { later };
        match function {
            Aggregate::Sum | Aggregate::Avg | Aggregate::Count => {
                let totals = self.fold(values, Total::default(), Total::plus, Total::merged);
                totals.into_iter().map(|total| total.outcome(function)).collect()
            }
            Aggregate::Min => self.fold(values, f64::NAN, f64::min, f64::min),
            Aggregate::Max => self.fold(values, f64::NAN, f64::max, f64::max),
            Aggregate::First => self.fold(values, f64::NAN, earlier, earlier),
            Aggregate::Last => self.fold(values, f64::NAN, later, later),
            Aggregate::Median => whole(&|values| statistics::quantile(values, 0.5)),
            Aggregate::Quantile(probability) => whole(&|values| statistics::quantile(values, probability.0)),
            Aggregate::Variance => whole(&|values| statistics::variance(values)),
            Aggregate::Stddev => whole(&|values| statistics::variance(values).sqrt()),
            Aggregate::User(function) => unreachable!("`{}` is called, and may fail", function.name),
            Aggregate::WeightedAvg | Aggregate::Slope | Aggregate::Intercept | Aggregate::Corr => {
                unreachable!("`{}` has two operands", function.name())
            }
        }
    }

    pub fn reduce_pairs(&self, function: &Aggregate, first: &[f64], second: &[f64]) -> Vec<f64> {
        let pair = |row: usize| Some((first[row], second[row])).filter(|pair| !pair.0.is_nan() && !pair.1.is_nan());
        self.reduce_whole(first.len(), pair, &|pairs| {
            let moments = || statistics::Moments::of(pairs.iter().copied());
            match function {
                Aggregate::WeightedAvg => statistics::weighted_mean(pairs),
                Aggregate::Slope => moments().slope(),
                Aggregate::Intercept => moments().intercept(),
                Aggregate::Corr => moments().correlation(),
                _ => unreachable!("`{}` has one operand", function.name()),
            }
        })
    }

    /// For aggregates with a running state. Rows are added in order.
    fn fold<S: Copy + Send + Sync>(
        &self,
        values: &[f64],
        empty: S,
        add: impl Fn(S, f64) -> S + Sync,
        merge: impl Fn(S, S) -> S,
    ) -> Vec<S> {
        let add_all = |state: S, values: &[f64]| values.iter().copied().filter(|v| !v.is_nan()).fold(state, &add);
        let Places::Rows(places) = self.places else {
            return values.chunks(1).map(|value| add_all(empty, value)).collect();
        };
        // Each part has a state for every group, so there are many parts only where there are few groups.
        let part_length = (16 * self.count).max(4 * TASK);
        let fold_part = |(places, mut values): (&[u32], &[f64])| {
            let mut states = vec![empty; self.count];
            // Where neighbours are in different groups, looking for runs would cost more than adding.
            if places.first() != places.get(1) {
                for (&place, &value) in places.iter().zip(values).filter(|(_, value)| !value.is_nan()) {
                    states[place as usize] = add(states[place as usize], value);
                }
                return states;
            }
            for run in places.chunk_by(|place, next| place == next) {
                let state = &mut states[run[0] as usize];
                *state = add_all(*state, values.split_off(..run.len()).expect("a value for each row"));
            }
            states
        };
        let parts: Vec<Vec<S>> =
            places.par_chunks(part_length).zip(values.par_chunks(part_length)).map(fold_part).collect();
        let merge_parts = |mut all: Vec<S>, part: Vec<S>| {
            all.iter_mut().zip(part).for_each(|(state, later)| *state = merge(*state, later));
            all
        };
        parts.into_iter().reduce(merge_parts).unwrap_or_default()
    }

    /// For aggregates that need all of a group's values at once.
    fn reduce_whole<T: Copy + Default + Send>(
        &self,
        rows: usize,
        item: impl Fn(usize) -> Option<T>,
        statistic: &(dyn Fn(&mut [T]) -> f64 + Sync),
    ) -> Vec<f64> {
        let (mut items, lengths) = self.gather(rows, item);
        let groups = blocks::split(&mut items, lengths.into_iter()).into_par_iter();
        groups.map(|group| if group.is_empty() { f64::NAN } else { defined(statistic(group)) }).collect()
    }

    /// The items of the rows that have one, group after group in the order of the rows, and each group's length.
    pub fn gather<T: Copy + Default>(&self, rows: usize, item: impl Fn(usize) -> Option<T>) -> (Vec<T>, Vec<usize>) {
        let mut lengths = vec![0; self.count];
        (0..rows).for_each(|row| lengths[self.places.of(row)] += usize::from(item(row).is_some()));
        let mut total = 0;
        let start = |length: &usize| {
            total += length;
            total - length
        };
        let mut next: Vec<usize> = lengths.iter().map(start).collect();
        let mut items = vec![T::default(); total];
        for row in 0..rows {
            if let Some(item) = item(row) {
                let slot = &mut next[self.places.of(row)];
                items[*slot] = item;
                *slot += 1;
            }
        }
        (items, lengths)
    }
}
