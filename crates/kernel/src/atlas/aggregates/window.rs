//! Time in the partitions of a window, and the tuples that are in it.

use std::collections::VecDeque;

use exl_data::atlas::Values;
use exl_model::atlas::{Expr, TIME_COLUMN, Type, Window};
use exl_model::date_pattern::MICROS_PER_SECOND;

use super::call::of_group;
use crate::atlas::fault::{Outcome, Stop};
use crate::atlas::keys::KeySet;
use crate::atlas::machine::{Frame, Machine};
use crate::atlas::scalars;
use crate::atlas::value::Value;

/// A tuple's arrival in its partition.
#[derive(Clone, Copy)]
pub struct Tick {
    pub partition: usize,
    pub now: i64,
    /// Tuples from before this time have expired.
    pub oldest: i64,
}

#[derive(Default)]
pub struct Clocks {
    partitions: KeySet,
    times: Vec<i64>,
    key: Vec<Value>,
}

impl Clocks {
    pub fn tick(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, window: &Window) -> Outcome<Tick> {
        self.key.clear();
        machine.values(frame, &window.partition, &mut self.key)?;
        let partition = self.partitions.insert(&self.key).0;
        let time = window.time.as_ref().map(|time| machine.value(frame, time)).transpose()?;
        self.advance(window, partition, time)
    }

    /// The partition of each row.
    pub fn partitions(&mut self, columns: &[&Values], count: usize) -> Vec<u32> {
        self.partitions.insert_all(columns, count)
    }

    #[inline]
    pub fn advance(&mut self, window: &Window, partition: usize, time: Option<Value>) -> Outcome<Tick> {
        let before = *of_group(&mut self.times, partition, || i64::MIN);
        let now = match (time, &window.time) {
            (Some(value), Some(time)) => time_of(value, time, before)?,
            _ => before.max(0) + 1,
        };
        self.times[partition] = now;
        Ok(Tick { partition, now, oldest: now.saturating_sub(window.reach) })
    }
}

fn time_of(value: Value, time: &Expr, before: i64) -> Outcome<i64> {
    let now = match (&value, time.ty) {
        (Value::Null, _) => {
            return Err(Stop::new(format!("`{TIME_COLUMN}` is null, so the tuple has no place in the window")));
        }
        (Value::Int(micros), Type::Timestamp) => *micros,
        _ => scalars::micros(&value).ok_or_else(|| {
            Stop::new(format!("`{TIME_COLUMN}` is {}, too many seconds to be a time", value.text(time.ty)))
        })?,
    };
    if now >= before {
        return Ok(now);
    }
    let before = if time.ty == Type::Timestamp {
        Value::Int(before)
    } else {
        Value::Real(before as f64 / MICROS_PER_SECOND as f64)
    };
    let cause =
        format!("time runs backwards: {} comes after {} in its partition", value.text(time.ty), before.text(time.ty));
    Err(Stop::new(cause).with_help("sort the input by time, or partition it by what keeps its own clock"))
}

/// The arguments of an aggregate for each tuple in the window.
#[derive(Default)]
pub struct Queue {
    times: VecDeque<i64>,
    cells: VecDeque<Value>,
    /// Whether a tuple has ever expired.
    pub has_overflowed: bool,
}

impl Queue {
    /// Adds a tuple, and counts those that expire. The caller must `pop` their values.
    pub fn push(&mut self, tick: Tick, arguments: &[Value]) -> usize {
        let expired = self.times.iter().take_while(|time| **time < tick.oldest).count();
        self.times.drain(..expired);
        self.has_overflowed |= expired > 0;
        self.times.push_back(tick.now);
        self.cells.extend(arguments.iter().cloned());
        expired
    }

    pub fn pop(&mut self) -> Value {
        self.cells.pop_front().unwrap_or_default()
    }

    pub fn try_for_each(&mut self, width: usize, mut visit: impl FnMut(&[Value]) -> Outcome) -> Outcome {
        let cells = self.cells.make_contiguous();
        (0..self.times.len()).try_for_each(|tuple| visit(&cells[tuple * width..][..width]))
    }
}
