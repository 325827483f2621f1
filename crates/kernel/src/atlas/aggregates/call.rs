//! One call of an aggregate in one query, with its state for each group.

use exl_model::atlas::{Aggregate, AggregateCall, Statistic, Type};

use super::invocations::Invocations;
use super::sliding::Sliding;
use super::total::Total;
use super::window::{Queue, Tick};
use crate::atlas::batch::Gathered;
use crate::atlas::fault::Outcome;
use crate::atlas::keys::KeySet;
use crate::atlas::machine::{Frame, Machine, Sink};
use crate::atlas::value::Value;

pub struct Call<'q> {
    pub plan: &'q AggregateCall,
    /// The columns that it returns.
    pub width: usize,
    pub state: State,
    /// Rows that wait for those of the query's other aggregates.
    pub returned: Vec<Value>,
    arguments: Vec<Value>,
    /// For `DISTINCT`, the arguments so far, each with its group.
    pub seen: KeySet,
}

pub enum State {
    Totals(Statistic, Vec<Total>),
    Sliding(Statistic, Vec<Sliding>),
    Invoked(Invocations),
    Revised(Invocations, Vec<Queue>),
    /// Computed afresh from the window for each tuple.
    Recomputed(Vec<Queue>),
}

/// The state of a group, which is new if it is the next.
#[inline]
pub fn of_group<T>(states: &mut Vec<T>, group: usize, new: impl FnOnce() -> T) -> &mut T {
    if group == states.len() {
        states.push(new());
    }
    &mut states[group]
}

impl<'q> Call<'q> {
    pub fn new(machine: &Machine<'_>, plan: &'q AggregateCall, is_windowed: bool) -> Call<'q> {
        let (width, state) = match plan.aggregate {
            Aggregate::Builtin(statistic) if !is_windowed => (1, State::Totals(statistic, vec![])),
            Aggregate::Builtin(statistic) if statistic.slides(plan.is_distinct) => {
                (1, State::Sliding(statistic, vec![]))
            }
            Aggregate::Builtin(_) => (1, State::Recomputed(vec![])),
            Aggregate::Routine(index) => {
                let routine = &machine.program.routines[index];
                let state = match routine.revise {
                    _ if !is_windowed => State::Invoked(Invocations::new(index)),
                    Some(_) => State::Revised(Invocations::new(index), vec![]),
                    None => State::Recomputed(vec![]),
                };
                (routine.returns.len(), state)
            }
        };
        Call { plan, width, state, returned: vec![], arguments: vec![], seen: KeySet::default() }
    }

    #[inline]
    pub fn is_builtin(&self) -> bool {
        matches!(self.plan.aggregate, Aggregate::Builtin(_))
    }

    /// For a built-in aggregate.
    pub fn column_for_results(&self) -> Gathered {
        Gathered::new(match self.plan.aggregate {
            Aggregate::Builtin(statistic) => statistic.result_type(self.plan.arguments[0].ty),
            Aggregate::Routine(_) => Type::Null,
        })
    }

    /// Runs `work` with a sink that adds rows to `returned`.
    #[inline]
    pub fn keeping_rows(&mut self, work: impl FnOnce(&mut Self, Sink<'_>) -> Outcome) -> Outcome {
        let (mut returned, slots) = (std::mem::take(&mut self.returned), self.plan.first..self.plan.first + self.width);
        let outcome = work(self, &mut |_, frame| {
            returned.extend_from_slice(&frame.slots[slots.clone()]);
            Ok(())
        });
        self.returned = returned;
        outcome
    }

    /// Takes the tuple in the frame.
    #[inline]
    pub fn step(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        group: usize,
        tick: Option<Tick>,
        sink: Sink<'_>,
    ) -> Outcome {
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.clear();
        machine.values(frame, &self.plan.arguments, &mut arguments)?;
        let outcome = match tick {
            Some(tick) => self.slide(machine, frame, group, tick, &arguments, sink),
            None => self.add(machine, frame, group, &arguments, sink),
        };
        self.arguments = arguments;
        outcome
    }

    #[inline]
    fn add(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        group: usize,
        arguments: &[Value],
        sink: Sink<'_>,
    ) -> Outcome {
        if self.plan.is_distinct && !self.seen.insert(&[arguments, &[Value::Int(group as i64)]].concat()).1 {
            return Ok(());
        }
        match &mut self.state {
            State::Totals(statistic, totals) => {
                of_group(totals, group, || Total::new(*statistic, self.plan.arguments[0].ty)).add(&arguments[0]);
                Ok(())
            }
            State::Invoked(invocations) => invocations.step(machine, frame, group, arguments, self.plan.first, sink),
            State::Sliding(..) | State::Revised(..) | State::Recomputed(_) => Ok(()),
        }
    }

    fn slide(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        group: usize,
        tick: Tick,
        arguments: &[Value],
        sink: Sink<'_>,
    ) -> Outcome {
        let plan = self.plan;
        match &mut self.state {
            State::Sliding(statistic, windows) => {
                of_group(windows, group, || Sliding::new(*statistic, plan)).push(tick, &arguments[0]);
                Ok(())
            }
            State::Revised(invocations, queues) => {
                let queue = of_group(queues, group, Queue::default);
                let expired = queue.push(tick, arguments);
                if !queue.has_overflowed {
                    return invocations.step(machine, frame, group, arguments, plan.first, sink);
                }
                invocations.set_expired(machine, group, expired, || queue.pop());
                invocations.revise(machine, frame, group, arguments, plan.first, sink)
            }
            State::Recomputed(queues) => {
                let queue = of_group(queues, group, Queue::default);
                let expired = queue.push(tick, arguments);
                (0..expired * arguments.len()).for_each(|_| drop(queue.pop()));
                let mut fresh = Call::new(machine, plan, false);
                queue.try_for_each(arguments.len(), |arguments| fresh.add(machine, frame, 0, arguments, sink))?;
                if !fresh.is_builtin() {
                    return fresh.terminate(machine, frame, 0, sink);
                }
                fresh.fill_in(frame, 0).and_then(|()| sink(machine, frame))
            }
            State::Totals(..) | State::Invoked(_) => Ok(()),
        }
    }

    pub fn terminate(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, group: usize, sink: Sink<'_>) -> Outcome {
        match &mut self.state {
            State::Invoked(invocations) | State::Revised(invocations, _) => {
                invocations.terminate(machine, frame, group, self.plan.first, sink)
            }
            State::Totals(..) | State::Sliding(..) | State::Recomputed(_) => Ok(()),
        }
    }

    /// Puts a built-in's value so far in its slot, or else nulls.
    #[inline]
    pub fn fill_in(&mut self, frame: &mut Frame, group: usize) -> Outcome {
        let slots = &mut frame.slots[self.plan.first..][..self.width];
        match &mut self.state {
            State::Totals(statistic, totals) => {
                slots[0] =
                    of_group(totals, group, || Total::new(*statistic, self.plan.arguments[0].ty)).result(*statistic)?;
            }
            State::Sliding(statistic, windows) => slots[0] = windows[group].result(*statistic)?,
            State::Invoked(_) | State::Revised(..) | State::Recomputed(_) => slots.fill(Value::Null),
        }
        Ok(())
    }
}
