//! Feeding a `SELECT` with batches: by columns as far as its clauses allow, and from there row by row.

use super::{Run, emit};
use crate::atlas::batch::{BATCH_ROWS, Batch, Evaluation, Lookup, columns_of};
use crate::atlas::fault::Outcome;
use crate::atlas::machine::{Frame, Machine, deeper};
use crate::atlas::taker::Taker;

const FEWEST_STORED: usize = 1000;

impl<'q> Run<'q> {
    /// Takes rows of the first table.
    pub fn feed_batch(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        batch: &Batch<'_>,
        taker: &mut dyn Taker,
    ) -> Outcome {
        if self.select.window.is_some() {
            let mut slid = batch.view();
            if let Some(groups) = &mut self.groups
                && let Some(outcome) = groups.slide_all(machine, frame, &mut self.clocks, &mut slid)
            {
                return self.give_all(machine, frame, slid, taker).and(outcome);
            }
        } else if let Some(joined) = self.joined(machine, frame, batch.view())? {
            return match self.groups {
                Some(_) => self.group_all(machine, frame, joined, taker),
                None => self.give_all(machine, frame, joined, taker),
            };
        }
        batch.give_rows(machine, frame, &mut |machine, frame| self.feed(machine, frame, taker))
    }

    /// Whether its first table, which is this one and is read once, is worth turning into columns.
    pub(super) fn takes_stored(&self, machine: &Machine<'_>, frame: &Frame, table: usize) -> bool {
        let is_scanned = self.select.from[0].scan.lookup.is_none() && machine.program.tables[table].source.is_none();
        is_scanned && frame.is_stable && machine.tables[table].len() >= FEWEST_STORED
    }

    pub(super) fn feed_stored(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        table: usize,
        taker: &mut dyn Taker,
    ) -> Outcome {
        let (scan, store) = (&self.select.from[0].scan, &machine.tables[table]);
        let columns = Vec::from_iter(columns_of(store, &machine.program.tables[table].columns, &scan.used));
        let rows = Vec::from_iter(0..store.len() as u32);
        rows.chunks(BATCH_ROWS)
            .try_for_each(|rows| self.feed_batch(machine, frame, &Batch::of_table(&columns, scan, rows), taker))
    }

    /// The rows that `FROM` and `WHERE` make of these, if they can be found by columns.
    fn joined<'t>(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        mut batch: Batch<'t>,
    ) -> Outcome<Option<Batch<'t>>> {
        if batch.filter(machine, frame, &self.select.from[0].scan.filters).is_none() {
            return Ok(None);
        }
        for (position, join) in self.select.from[1..].iter().enumerate() {
            if batch.len == 0 {
                break;
            }
            if position == self.lookups.len() {
                // A query that runs again and again would not repay the making of a lookup.
                self.lookups.push(if batch.is_sole_pass() {
                    Lookup::new(machine, frame, join, &mut self.kept[position])?
                } else {
                    None
                });
            }
            if self.lookups[position].as_mut().and_then(|lookup| lookup.join(machine, frame, &mut batch)).is_none() {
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
        taker: &mut dyn Taker,
    ) -> Outcome
    where
        'q: 't,
    {
        let Run { select, first, groups: Some(groups), tail, .. } = self else { return Ok(()) };
        if batch.len == 0 {
            return Ok(());
        }
        batch.compute(machine, frame, groups.inputs());
        if groups.add_to_builtins(&batch).is_some() {
            return Ok(());
        }
        let mut emit = |machine: &mut Machine<'_>, frame: &mut Frame| emit(machine, frame, select, *first, tail, taker);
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
            groups.push(machine, frame, None, &mut emit).map_err(|stop| batch.locate(stop, machine, row))?;
            row += 1;
        }
    }

    /// Makes results of rows that have passed all but `HAVING`.
    pub(super) fn give_all(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        batch: Batch<'_>,
        taker: &mut dyn Taker,
    ) -> Outcome {
        let Run { select, first, tail, .. } = self;
        let (mut kept, having) = (batch.view(), select.grouping.iter().flat_map(|grouping| &grouping.having));
        if batch.len > 0
            && kept.filter(machine, frame, having).is_some()
            && let Some(results) = Evaluation::new(&kept, machine, frame).columns(&select.items)
        {
            return tail.push_all(machine, frame, kept.with_columns((*first..).zip(results).collect()), taker);
        }
        batch.give_rows(machine, frame, &mut |machine, frame| emit(machine, frame, select, *first, tail, taker))
    }
}

/// A query that takes the rows of the one at the head of its `FROM`.
pub struct Outer<'r, 'q> {
    pub run: &'r mut Run<'q>,
    pub taker: &'r mut dyn Taker,
}

impl Taker for Outer<'_, '_> {
    fn row(&mut self, machine: &mut Machine<'_>, frame: &mut Frame) -> Outcome {
        deeper(|| self.run.feed(machine, frame, self.taker))
    }

    fn batch(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, batch: &Batch<'_>) -> Outcome {
        deeper(|| self.run.feed_batch(machine, frame, batch, self.taker))
    }
}
