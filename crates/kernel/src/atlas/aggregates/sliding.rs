//! Built-in aggregates over a window, at a cost per tuple that does not follow its size.

use std::collections::{BTreeSet, VecDeque};

use exl_model::Real;
use exl_model::atlas::{AggregateCall, Statistic};
use rustc_hash::FxHashMap;

use super::total::Total;
use super::window::Tick;
use crate::atlas::fault::Outcome;
use crate::atlas::value::Value;
use crate::operators::sum::Sum;

pub enum Sliding {
    /// For counts and for sums of `Int`s, from which a value can be taken again without a trace.
    Exact(VecDeque<(i64, i64)>, i128),
    /// Such sums are common, and a `Total` would be twice their size.
    Reals(Stacks<Sum>),
    /// With the total of no values.
    Totals(Box<Stacks<Total>>, Box<Total>),
    Distinct(VecDeque<(i64, Value)>, FxHashMap<Value, usize>),
    Median(Box<Halves>),
}

/// A queue that works as two stacks. Nothing is ever subtracted, so a huge value leaves no error behind when it expires.
pub struct Stacks<T> {
    /// Each of the older entries has the total of itself and the older ones after it. A newer one has only its own.
    queue: VecDeque<(i64, T)>,
    older: usize,
    /// `None` without newer entries.
    newer_total: Option<T>,
}

/// The window's values in order, split in the middle. Each has a serial number, to tell equal ones apart.
#[derive(Default)]
pub struct Halves {
    queue: VecDeque<(i64, (Real, u64))>,
    low: BTreeSet<(Real, u64)>,
    high: BTreeSet<(Real, u64)>,
    serial: u64,
}

impl Sliding {
    pub fn new(statistic: Statistic, call: &AggregateCall) -> Sliding {
        let empty = Total::new(statistic, call.arguments[0].ty);
        match statistic {
            Statistic::Median => Sliding::Median(Box::default()),
            Statistic::Count if call.is_distinct => Sliding::Distinct(VecDeque::new(), FxHashMap::default()),
            _ if matches!(empty, Total::Count(_) | Total::Wholes(..)) => Sliding::Exact(VecDeque::new(), 0),
            _ if matches!(empty, Total::Reals(..)) => Sliding::Reals(Stacks::new()),
            _ => Sliding::Totals(Box::new(Stacks::new()), Box::new(empty)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, tick: Tick, value: &Value) {
        match self {
            Sliding::Exact(queue, sum) => {
                while let Some((_, old)) = queue.pop_front_if(|(time, _)| *time < tick.oldest) {
                    *sum -= i128::from(old);
                }
                if !value.is_null() {
                    let whole = if let Value::Int(whole) = value { *whole } else { 0 };
                    queue.push_back((tick.now, whole));
                    *sum += i128::from(whole);
                }
            }
            Sliding::Reals(stacks) => {
                stacks.push(tick, (!value.is_null()).then(|| Sum::default().plus(value.number())), Sum::merged)
            }
            Sliding::Totals(stacks, empty) => {
                let mut own = Total::clone(empty);
                own.add(value);
                stacks.push(tick, Some(own), merged);
            }
            Sliding::Median(halves) => halves.push(tick, value),
            Sliding::Distinct(queue, counts) => {
                if !value.is_null() {
                    queue.push_back((tick.now, value.clone()));
                    *counts.entry(value.clone()).or_default() += 1;
                }
                while let Some((_, old)) = queue.pop_front_if(|(time, _)| *time < tick.oldest) {
                    match counts.get_mut(&old) {
                        Some(count @ 2..) => *count -= 1,
                        _ => _ = counts.remove(&old),
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn result(&self, statistic: Statistic) -> Outcome<Value> {
        match self {
            Sliding::Exact(queue, _) if statistic == Statistic::Count => Ok(Value::Int(queue.len() as i64)),
            Sliding::Exact(queue, sum) => Total::Wholes(*sum, queue.len() as i64).result(statistic),
            Sliding::Reals(stacks) => {
                Total::Reals(stacks.total(Sum::merged).unwrap_or_default(), stacks.queue.len() as i64).result(statistic)
            }
            Sliding::Totals(stacks, _) => {
                stacks.total(merged).map_or(Ok(Value::Null), |mut total| total.result(statistic))
            }
            Sliding::Distinct(_, counts) => Ok(Value::Int(counts.len() as i64)),
            Sliding::Median(halves) => {
                let Halves { low, high, .. } = &**halves;
                let middle = low.last().into_iter().chain(high.first().filter(|_| high.len() == low.len()));
                Total::All(middle.map(|(value, _)| value.0).collect()).result(statistic)
            }
        }
    }
}

fn merged(mut one: Total, other: Total) -> Total {
    one.merge(&other);
    one
}

impl<T: Clone> Stacks<T> {
    fn new() -> Stacks<T> {
        Stacks { queue: VecDeque::new(), older: 0, newer_total: None }
    }

    #[inline(always)]
    fn push(&mut self, tick: Tick, own: Option<T>, merge: impl Fn(T, T) -> T) {
        let mut expired = 0;
        while self.queue.pop_front_if(|(time, _)| *time < tick.oldest).is_some() {
            expired += 1;
        }
        if expired > self.older {
            self.queue.iter_mut().map(|(_, total)| total).rev().reduce(|later, total| {
                *total = merge(later.clone(), total.clone());
                total
            });
            (self.older, self.newer_total) = (self.queue.len(), None);
        } else {
            self.older -= expired;
        }
        if let Some(own) = own {
            self.queue.push_back((tick.now, own.clone()));
            self.newer_total = Some(match self.newer_total.take() {
                Some(total) => merge(total, own),
                None => own,
            });
        }
    }

    #[inline(always)]
    fn total(&self, merge: impl Fn(T, T) -> T) -> Option<T> {
        let older = self.queue.front().filter(|_| self.older > 0).map(|(_, total)| total.clone());
        self.newer_total.clone().into_iter().chain(older).reduce(merge)
    }
}

impl Halves {
    fn push(&mut self, tick: Tick, value: &Value) {
        while let Some((_, old)) = self.queue.pop_front_if(|(time, _)| *time < tick.oldest) {
            _ = self.low.remove(&old) || self.high.remove(&old);
        }
        if !value.is_null() {
            self.serial += 1;
            let entry = (value.number().into(), self.serial);
            self.queue.push_back((tick.now, entry));
            if self.high.first().is_some_and(|least| entry > *least) { &mut self.high } else { &mut self.low }
                .insert(entry);
        }
        while self.low.len() > self.high.len() + 1 {
            self.high.extend(self.low.pop_last());
        }
        while self.high.len() > self.low.len() {
            self.low.extend(self.high.pop_first());
        }
    }
}
