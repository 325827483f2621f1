//! Feeding a `SELECT` with a source's tuples: by columns as far as its clauses allow, and from there row by row.

use exl_data::atlas::{Places, Tuples, Values};

use super::{Run, emit};
use crate::atlas::batch::{Batch, Lookup};
use crate::atlas::fault::{Outcome, Stop};
use crate::atlas::machine::{Frame, Machine, Sink};

/// Takes so many rows of a result at once.
pub type ColumnSink<'s> = &'s mut dyn FnMut(&mut Machine<'_>, &[&Values], usize) -> Outcome;

impl<'q> Run<'q> {
    /// Each row goes to one of the two sinks.
    pub fn feed_tuples(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        tuples: &Tuples,
        sink: Sink<'_>,
        by_columns: Option<ColumnSink<'_>>,
    ) -> Outcome {
        let (first, places) = (self.select.from[0].scan.first, &tuples.places);
        if self.select.window.is_some() {
            let mut batch = Batch::new(tuples, first);
            if let Some(outcome) =
                self.groups.as_mut().and_then(|groups| groups.slide_all(&mut self.clocks, &mut batch))
            {
                let row = batch.len;
                self.give_all(machine, frame, batch, places, sink, by_columns)?;
                return outcome.map_err(|stop| stop.reading(|| places.of(row)));
            }
        } else if let Some(batch) = self.joined(machine, tuples)? {
            return match self.groups {
                Some(_) => self.group_all(machine, frame, batch, places, sink),
                None => self.give_all(machine, frame, batch, places, sink, by_columns),
            };
        }
        let batch = Batch::new(tuples, first);
        (0..batch.len).try_for_each(|row| {
            batch.load(frame, row);
            self.feed(machine, frame, sink).map_err(|stop| stop.reading(|| places.of(row)))
        })
    }

    /// The rows that `FROM` and `WHERE` make of these tuples, if they can be found by columns.
    fn joined<'t>(&mut self, machine: &mut Machine<'_>, tuples: &'t Tuples) -> Outcome<Option<Batch<'t>>> {
        let scan = &self.select.from[0].scan;
        let mut batch = Batch::new(tuples, scan.first);
        if batch.filter(&scan.filters).is_none() {
            return Ok(None);
        }
        for (position, join) in self.select.from[1..].iter().enumerate() {
            if batch.len == 0 {
                break;
            }
            if position == self.lookups.len() {
                self.lookups.push(Lookup::new(machine, join)?);
            }
            if self.lookups[position].as_mut().and_then(|lookup| lookup.join(&mut batch)).is_none() {
                return Ok(None);
            }
        }
        Ok(Some(batch))
    }

    fn group_all<'t>(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        mut batch: Batch<'t>,
        places: &Places,
        sink: Sink<'_>,
    ) -> Outcome
    where
        'q: 't,
    {
        let Run { select, first, lookups, groups: Some(groups), tail, .. } = self else { return Ok(()) };
        let mut emit = |machine: &mut Machine<'_>, frame: &mut Frame| emit(machine, frame, select, *first, tail, sink);
        batch.compute(groups.inputs());
        let shortcut = groups.shortcut(machine.codes, &batch);
        let mut row = 0;
        loop {
            if let Some(shortcut) = &shortcut {
                row = groups.absorb(shortcut, row..batch.len);
            }
            if row == batch.len {
                return Ok(());
            }
            batch.load(frame, row);
            groups
                .push(machine, frame, None, &mut emit)
                .map_err(|stop| located(stop, machine, frame, lookups, &batch, row, places))?;
            row += 1;
        }
    }

    fn give_all<'t>(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        mut batch: Batch<'t>,
        places: &Places,
        sink: Sink<'_>,
        by_columns: Option<ColumnSink<'_>>,
    ) -> Outcome
    where
        'q: 't,
    {
        let select = self.select;
        let has_having = select.grouping.as_ref().is_some_and(|grouping| grouping.having.is_some());
        if let Some(by_columns) = by_columns.filter(|_| self.tail.passes_all() && !has_having && batch.len > 0) {
            batch.compute(&select.items);
            if let Some(columns) = select.items.iter().map(|item| batch.column(item)).collect::<Option<Vec<_>>>() {
                return by_columns(machine, &columns, batch.len);
            }
        }
        (0..batch.len).try_for_each(|row| {
            batch.load(frame, row);
            emit(machine, frame, select, self.first, &mut self.tail, sink)
                .map_err(|stop| located(stop, machine, frame, &self.lookups, &batch, row, places))
        })
    }
}

/// Adds where a row, and its match in the last table, were read.
#[cold]
fn located(
    stop: Stop,
    machine: &mut Machine<'_>,
    frame: &mut Frame,
    lookups: &[Option<Lookup<'_>>],
    batch: &Batch<'_>,
    row: usize,
    places: &Places,
) -> Stop {
    batch.load(frame, row);
    let joined = lookups.iter().flatten().last().and_then(|lookup| lookup.place(machine, frame));
    joined.into_iter().chain([places.of(batch.origin(row))]).fold(stop, |stop, place| stop.reading(|| place))
}
