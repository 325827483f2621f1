//! Built-in aggregates over a window, at a cost per tuple that does not follow its size.

use std::collections::{BTreeSet, VecDeque};

use exl_model::Real;
use exl_model::atlas::{AggregateCall, Statistic};
use rustc_hash::FxHashMap;

use super::total::Total;
use super::window::Tick;
use crate::atlas::fault::Outcome;
use crate::atlas::value::Value;

pub enum Sliding {
    /// For counts and for sums of `Int`s, from which a value can be taken again without a trace.
    Exact(VecDeque<(i64, i64)>, i128),
    Stacks(Stacks),
    Distinct(VecDeque<(i64, Value)>, FxHashMap<Value, usize>),
    Median(Halves),
}

/// A queue made of two stacks. Nothing is ever subtracted, so a huge value leaves no error behind when it expires.
pub struct Stacks {
    empty: Total,
    /// The oldest on top, each with the total of itself and all beneath it.
    older: Vec<(i64, Total)>,
    newer: Vec<(i64, Value)>,
    newer_total: Total,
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
            Statistic::Median => Sliding::Median(Halves::default()),
            Statistic::Count if call.is_distinct => Sliding::Distinct(VecDeque::new(), FxHashMap::default()),
            _ if matches!(empty, Total::Count(_) | Total::Wholes(..)) => Sliding::Exact(VecDeque::new(), 0),
            _ => Sliding::Stacks(Stacks { newer_total: empty.clone(), empty, older: vec![], newer: vec![] }),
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
            Sliding::Stacks(stacks) => stacks.push(tick, value),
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
            Sliding::Stacks(stacks) => {
                let mut total = stacks.newer_total.clone();
                stacks.older.last().inspect(|(_, older)| total.merge(older));
                total.result(statistic)
            }
            Sliding::Distinct(_, counts) => Ok(Value::Int(counts.len() as i64)),
            Sliding::Median(Halves { low, high, .. }) => {
                let middle = low.last().into_iter().chain(high.first().filter(|_| high.len() == low.len()));
                Total::All(middle.map(|(value, _)| value.0).collect()).result(statistic)
            }
        }
    }
}

impl Stacks {
    fn push(&mut self, tick: Tick, value: &Value) {
        while self.older.pop_if(|(time, _)| *time < tick.oldest).is_some() {}
        if self.newer.first().is_some_and(|(time, _)| *time < tick.oldest) {
            let mut total = self.empty.clone();
            for (time, value) in self.newer.drain(..).rev().take_while(|(time, _)| *time >= tick.oldest) {
                total.add(&value);
                self.older.push((time, total.clone()));
            }
            self.newer_total = self.empty.clone();
        }
        self.newer.push((tick.now, value.clone()));
        self.newer_total.add(value);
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
