//! A query whose aggregates are all built in gives nothing before its end, so it takes and gives whole batches.

use exl_data::atlas::Values;

use super::Groups;
use super::call::State;
use super::total::Total;
use crate::atlas::batch::{BATCH_ROWS, Batch, column_of};
use crate::atlas::value::Value;

/// Fewer groups are quicker to give one by one.
const FEWEST_GROUPS: usize = 64;

impl Groups<'_> {
    fn has_only_totals(&self) -> bool {
        self.select.window.is_none() && self.calls.iter().all(|call| matches!(call.state, State::Totals(..)))
    }

    /// Takes all the rows, or gives `None` and takes none.
    pub fn add_to_builtins(&mut self, batch: &Batch<'_>) -> Option<()> {
        if !self.has_only_totals() {
            return None;
        }
        let inputs: Vec<&Values> = self.inputs().map(|input| batch.column(input)).collect::<Option<_>>()?;
        let (keys, arguments) = inputs.split_at(self.grouping.keys.len());
        let groups = if keys.is_empty() { vec![0; batch.len] } else { self.keys.insert_all(keys, batch.len) };
        self.count = self.keys.len().max(1);
        for (call, argument) in self.calls.iter_mut().zip(arguments) {
            let State::Totals(statistic, totals) = &mut call.state else { continue };
            totals.resize(self.count, Total::new(*statistic, call.plan.arguments[0].ty));
            if !call.plan.is_distinct {
                Total::add_all(totals, &groups, argument, 0);
                continue;
            }
            let numbers = Values::Whole(groups.iter().map(|group| i64::from(*group)).collect(), vec![]);
            let is_new = call.seen.firsts(&[argument, &numbers], batch.len);
            for row in (0..batch.len).filter(|row| is_new[*row]) {
                totals[groups[row] as usize].add(&Value::at(argument, row));
            }
        }
        Some(())
    }

    /// The keys and aggregates of some groups from `first` on. `None` leaves the rest to `finish`.
    pub fn results_from(&mut self, first: usize) -> Option<Batch<'static>> {
        let groups = first..self.count.min(first + BATCH_ROWS);
        if groups.len() < FEWEST_GROUPS || !self.has_only_totals() {
            return None;
        }
        let mut batch = Batch::of_columns(std::iter::empty(), groups.len(), 0);
        for (part, (key, slot)) in self.grouping.keys.iter().enumerate() {
            let cells = Vec::from_iter(groups.clone().map(|group| self.keys.key(group)[part].clone()));
            batch.add(*slot, column_of(&cells, key.ty, false));
        }
        for call in &mut self.calls {
            let mut results = call.column_for_results();
            let State::Totals(statistic, totals) = &mut call.state else { continue };
            for total in &mut totals[groups.clone()] {
                results.push(&total.result(*statistic).ok()?);
            }
            batch.add(call.plan.first, results.finish(false));
        }
        Some(batch)
    }
}
