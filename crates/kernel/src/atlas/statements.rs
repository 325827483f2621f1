//! Statements, and the blocks of routines.

use exl_model::atlas::{Action, Change, Insert, RECURSION, Routine, Slot, Statement};
use exl_model::report::grouped;

use super::fault::{Outcome, Stop};
use super::machine::{Frame, Machine, Return, Sink, deeper};
use super::scan::Rows;
use super::value::Value;

impl Frame {
    #[inline]
    pub fn begin(&mut self, statement: &Statement) {
        (self.place, self.is_stable) = ((statement.span, statement.line), statement.is_stable);
    }
}

impl Machine<'_> {
    /// Runs statements of a routine in its frame. Each row that they return goes to the caller's slots from `first` on.
    pub fn call(
        &mut self,
        caller: &mut Frame,
        own: &mut Frame,
        routine: &Routine,
        statements: &[Statement],
        first: Slot,
        sink: Sink<'_>,
    ) -> Outcome {
        if statements.is_empty() {
            return Ok(());
        }
        if self.depth == RECURSION {
            let cause =
                format!("the recursion of `{}` is more than {} calls deep", routine.name, grouped(RECURSION as u64));
            return Err(
                Stop::new(cause).with_help("give it a condition that ends it, or keep the work to do in a table")
            );
        }
        let mut returned = |machine: &mut Machine<'_>, row: &mut [Value]| {
            caller.slots[first..][..row.len()].swap_with_slice(row);
            deeper(|| sink(machine, caller)).map_err(|stop| stop.at(caller.place))
        };
        self.depth += 1;
        let outcome =
            deeper(|| statements.iter().try_for_each(|statement| self.execute(own, statement, &mut returned)));
        self.depth -= 1;
        outcome
    }

    pub fn execute(&mut self, frame: &mut Frame, statement: &Statement, returned: Return<'_>) -> Outcome {
        frame.begin(statement);
        let mut has_rows = false;
        let outcome = match &statement.action {
            Action::Select(query) => self.query(frame, query, |_, _| {
                has_rows = true;
                Ok(())
            }),
            Action::Insert(insert) => self.insert(frame, insert, returned, &mut has_rows),
            Action::Change(change) => self.change(frame, change, &mut has_rows),
        };
        frame.memos.clear();
        if !matches!(statement.action, Action::Insert(Insert { is_filling: true, .. })) {
            frame.has_succeeded = has_rows;
        }
        outcome.map_err(|stop| stop.at(frame.place))
    }

    fn insert(&mut self, frame: &mut Frame, insert: &Insert, returned: Return<'_>, has_rows: &mut bool) -> Outcome {
        let mut cells = vec![];
        self.query(frame, &insert.query, |machine, frame| {
            *has_rows = true;
            machine.values(frame, &insert.values, &mut cells)?;
            match insert.table {
                Some(_) if insert.is_deferred => return Ok(()),
                Some(table) => machine.store(frame, table).insert(cells.drain(..)),
                None => returned(machine, &mut cells)?,
            }
            cells.clear();
            Ok(())
        })?;
        if let Some(table) = insert.table {
            let store = self.store(frame, table);
            cells.chunks_mut(insert.values.len()).for_each(|row| store.insert(row.iter_mut().map(std::mem::take)));
        }
        Ok(())
    }

    fn change(&mut self, frame: &mut Frame, change: &Change, has_rows: &mut bool) -> Outcome {
        let (mut deleted, mut assigned) = (vec![], vec![]);
        // The slots keep a row's old values, so a column can be set before the next one is computed.
        self.scan(frame, Rows::Table(change.table), &change.scan, &mut |machine, frame, row| {
            if !machine.all_hold(frame, &change.scan.filters)? {
                return Ok(());
            }
            *has_rows = true;
            for (column, value) in &change.assignments {
                match machine.value(frame, value)? {
                    value if change.is_deferred => assigned.push((row, *column, value)),
                    value => machine.store(frame, change.table).set(row, *column, value),
                }
            }
            deleted.extend(change.assignments.is_empty().then_some(row));
            Ok(())
        })?;
        let store = self.store(frame, change.table);
        assigned.into_iter().for_each(|(row, column, value)| store.set(row, column, value));
        deleted.into_iter().for_each(|row| store.delete(row));
        store.compact();
        Ok(())
    }
}
