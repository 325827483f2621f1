//! Grouping by hash, and how the rows of a query's aggregates are put together.

mod builtins;
mod call;
mod invocations;
mod moving;
mod shortcut;
mod sliding;
mod total;
mod window;

use exl_model::atlas::{Aggregate, Grouping, Select};

use self::call::Call;
pub use self::invocations::Invocations;
pub use self::window::Clocks;
use self::window::Tick;
use super::fault::Outcome;
use super::keys::KeySet;
use super::machine::{Frame, Machine, Sink};
use super::value::Value;

pub struct Groups<'q> {
    select: &'q Select,
    grouping: &'q Grouping,
    /// On a window, the number of the partition is the last part of a key.
    keys: KeySet,
    /// The groups so far. Without keys there is at most one.
    count: usize,
    key: Vec<Value>,
    calls: Vec<Call<'q>>,
    /// The calls that have already had the next tuple.
    served: usize,
}

impl<'q> Groups<'q> {
    pub fn new(machine: &Machine<'_>, select: &'q Select, grouping: &'q Grouping) -> Groups<'q> {
        let calls = grouping.calls.iter().map(|call| Call::new(machine, call, select.window.is_some())).collect();
        Groups { select, grouping, keys: KeySet::default(), count: 0, key: vec![], calls, served: 0 }
    }

    /// Whether built-in aggregates, or a `GROUP BY` alone, ask for a row.
    fn has_own_row(&self) -> bool {
        self.calls.is_empty() || self.calls.iter().any(Call::is_builtin)
    }

    pub fn push(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        tick: Option<Tick>,
        emit: Sink<'_>,
    ) -> Outcome {
        self.key.clear();
        for (key, slot) in &self.grouping.keys {
            frame.slots[*slot] = machine.value(frame, key)?;
            self.key.push(frame.slots[*slot].clone());
        }
        self.key.extend(tick.map(|tick| Value::Int(tick.partition as i64)));
        let group = if self.key.is_empty() { 0 } else { self.keys.insert(&self.key).0 };
        self.count = self.count.max(group + 1);

        let served = std::mem::take(&mut self.served);
        if let [call] = &mut self.calls[..]
            && !call.is_builtin()
        {
            return call.step(machine, frame, group, tick, emit);
        }
        for call in &mut self.calls[served..] {
            call.keeping_rows(|call, keep| call.step(machine, frame, group, tick, keep))?;
        }
        let is_due = tick.is_some() && self.has_own_row();
        self.combine(machine, frame, group, is_due, emit)
    }

    /// Ends the groups from `first` on.
    pub fn finish(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, first: usize, emit: Sink<'_>) -> Outcome {
        let is_windowed = self.select.window.is_some();
        let returns_at_end = |call: &Call<'_>| match call.plan.aggregate {
            Aggregate::Builtin(_) => true,
            Aggregate::Routine(routine) => machine.program.routines[routine].is_blocking(),
        };
        let is_due = !is_windowed && self.has_own_row() && self.calls.iter().all(returns_at_end);
        self.select.from.iter().for_each(|join| frame.slots[join.scan.slots()].fill(Value::Null));
        if self.count == 0 && self.grouping.keys.is_empty() {
            return self.combine(machine, frame, 0, is_due, emit);
        }
        for group in first..self.count {
            for (part, (_, slot)) in self.grouping.keys.iter().enumerate() {
                frame.slots[*slot] = self.keys.key(group)[part].clone();
            }
            match &mut self.calls[..] {
                [call] if !call.is_builtin() => call.terminate(machine, frame, group, emit)?,
                calls => {
                    for call in calls {
                        call.keeping_rows(|call, keep| call.terminate(machine, frame, group, keep))?;
                    }
                    self.combine(machine, frame, group, is_due, emit)?;
                }
            }
        }
        Ok(())
    }

    /// Gives every combination of the rows just returned. An aggregate that returned none counts as a row of nulls,
    /// and a built-in gives its value so far.
    #[inline]
    fn combine(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        group: usize,
        is_due: bool,
        emit: Sink<'_>,
    ) -> Outcome {
        if !is_due && self.calls.iter().all(|call| call.returned.is_empty()) {
            return Ok(());
        }
        let mut combinations = 1usize;
        for call in &mut self.calls {
            call.fill_in(frame, group)?;
            combinations = combinations.saturating_mul((call.returned.len() / call.width).max(1));
        }
        for mut combination in 0..combinations {
            for call in self.calls.iter().rev().filter(|call| !call.returned.is_empty()) {
                let rows = call.returned.len() / call.width;
                frame.set(call.plan.first, &call.returned[combination % rows * call.width..][..call.width]);
                combination /= rows;
            }
            emit(machine, frame)?;
        }
        self.calls.iter_mut().for_each(|call| call.returned.clear());
        Ok(())
    }
}
