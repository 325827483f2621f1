//! Built-in aggregates over a window, on a whole batch, for a query that gives one row for each tuple.

use super::call::{State, of_group};
use super::sliding::Sliding;
use super::{Clocks, Groups};
use crate::atlas::batch::{Batch, Evaluation};
use crate::atlas::fault::Outcome;
use crate::atlas::machine::{Frame, Machine};
use crate::atlas::value::Value;

impl Groups<'_> {
    /// Adds the aggregates to the batch as columns, or gives `None` and changes nothing. After a fault, the batch ends
    /// before the row that had it.
    pub fn slide_all(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        clocks: &mut Clocks,
        batch: &mut Batch<'_>,
    ) -> Option<Outcome> {
        let (Some(window), [only]) = (&self.select.window, &self.select.from[..]) else { return None };
        let has_every_tuple = window.filter.is_none() && only.scan.filters.is_empty();
        let all_slide = self.calls.iter().all(|call| matches!(call.state, State::Sliding(..)));
        if !(has_every_tuple && all_slide && self.grouping.keys.is_empty()) {
            return None;
        }
        let mut evaluation = Evaluation::new(batch, machine, frame);
        let (keys, times) = (evaluation.columns(&window.partition)?, evaluation.columns(&window.time)?);
        let arguments = evaluation.columns(self.calls.iter().map(|call| &call.plan.arguments[0]))?;
        let partitions = clocks.partitions(&Vec::from_iter(keys.iter().map(|key| &**key)), batch.len);

        let (mut results, mut done) = (Vec::from_iter(self.calls.iter().map(|call| call.column_for_results())), 0);
        let outcome = partitions.iter().map(|partition| *partition as usize).try_for_each(|partition| {
            let tick = clocks.advance(window, partition, times.first().map(|times| Value::at(times, done)))?;
            // Each partition is one group.
            if partition == self.count {
                self.count = self.keys.insert(&[Value::Int(partition as i64)]).0 + 1;
            }
            for ((call, argument), results) in self.calls.iter_mut().zip(&arguments).zip(&mut results) {
                let State::Sliding(statistic, windows) = &mut call.state else { continue };
                let own = of_group(windows, partition, || Sliding::new(*statistic, call.plan));
                own.push(tick, &Value::at(argument, done));
                results.push(&own.result(*statistic)?);
            }
            done += 1;
            Ok(())
        });
        let outcome = outcome.map_err(|stop| batch.locate(stop, machine, done));
        for (call, results) in self.calls.iter().zip(results) {
            batch.add(call.plan.first, results.finish(false));
        }
        if outcome.is_err() {
            batch.keep(|row| row < done);
        }
        Some(outcome)
    }
}
