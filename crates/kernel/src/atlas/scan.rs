//! Going through the rows of a table, a subquery or a table function.

use exl_model::atlas::{Join, Lookup, Query, Relation, Scan, TableId};

use super::fault::Outcome;
use super::machine::{Frame, Machine, Sink, deeper};
use super::store::{Cursor, Store};
use super::value::Value;

pub enum Rows<'r> {
    Table(TableId),
    /// The rows of a subquery.
    Kept(&'r mut Store),
}

/// Takes the number of a row whose columns are in the frame.
type Visit<'v> = &'v mut dyn FnMut(&mut Machine<'_>, &mut Frame, usize) -> Outcome;

impl Rows<'_> {
    #[inline]
    fn store<'s>(&'s mut self, tables: &'s mut [Store], locals: &'s mut [Store]) -> &'s mut Store {
        match self {
            Rows::Table(TableId::Global(index)) => &mut tables[*index],
            Rows::Table(TableId::Local(index)) => &mut locals[*index],
            Rows::Kept(store) => store,
        }
    }
}

impl Machine<'_> {
    /// Visits the rows that the scan's lookup leaves. Its filters are the caller's to test.
    pub fn scan(&mut self, frame: &mut Frame, mut rows: Rows<'_>, scan: &Scan, visit: Visit<'_>) -> Outcome {
        if let Rows::Table(table) = rows {
            self.hold(table)?;
        }
        let mut cursor = self.cursor(frame, &mut rows, scan.lookup.as_ref())?;
        rows.store(&mut self.tables, &mut frame.tables).scans += 1;
        let mut outcome = Ok(());
        while outcome.is_ok() {
            let store = rows.store(&mut self.tables, &mut frame.tables);
            let Some(number) = store.next(&mut cursor) else { break };
            let row = store.row(number);
            scan.used.iter().for_each(|column| frame.slots[scan.first + column].clone_from(&row[*column]));
            outcome = visit(self, frame, number).map_err(|stop| match rows {
                Rows::Table(TableId::Global(table)) if let Some(held) = &self.held[table] => {
                    stop.reading(|| held.place(number))
                }
                _ => stop,
            });
        }
        rows.store(&mut self.tables, &mut frame.tables).scans -= 1;
        outcome
    }

    #[inline]
    fn cursor(&mut self, frame: &mut Frame, rows: &mut Rows<'_>, lookup: Option<&Lookup>) -> Outcome<Cursor> {
        let store = rows.store(&mut self.tables, &mut frame.tables);
        Ok(match lookup.filter(|_| !store.is_small()) {
            None => store.all(),
            Some(Lookup::Equal { columns, values }) => {
                let mut key = vec![];
                self.values(frame, values, &mut key)?;
                if key.iter().any(Value::is_null) {
                    return Ok(Cursor::All(0..0));
                }
                rows.store(&mut self.tables, &mut frame.tables).equal(columns, &key)
            }
            Some(Lookup::Range { column, low, high }) => {
                let low = low.as_ref().map(|low| self.value(frame, low)).transpose()?;
                let high = high.as_ref().map(|high| self.value(frame, high)).transpose()?;
                if low.iter().chain(&high).any(Value::is_null) {
                    return Ok(Cursor::All(0..0));
                }
                rows.store(&mut self.tables, &mut frame.tables).between(*column, low, high)
            }
        })
    }

    /// Gives the rows of a relation, unfiltered. A subquery is computed once, into `kept`.
    pub fn relation(&mut self, frame: &mut Frame, join: &Join, kept: &mut Option<Store>, sink: Sink<'_>) -> Outcome {
        let rows = match &join.relation {
            Relation::Table { table, .. } => Rows::Table(*table),
            Relation::Query(query) => Rows::Kept(self.kept_rows(frame, query, kept)?),
            Relation::Function { routine, arguments } => {
                let routine = &self.program.routines[*routine];
                let mut own = Frame::of(routine);
                for (slot, argument) in own.slots.iter_mut().zip(arguments) {
                    *slot = self.value(frame, argument)?;
                }
                return self.call(frame, &mut own, routine, &routine.initialize, join.scan.first, sink);
            }
        };
        self.scan(frame, rows, &join.scan, &mut |machine, frame, _| sink(machine, frame))
    }

    pub fn kept_rows<'k>(
        &mut self,
        frame: &mut Frame,
        query: &Query,
        kept: &'k mut Option<Store>,
    ) -> Outcome<&'k mut Store> {
        if let Some(store) = kept {
            return Ok(store);
        }
        let store = kept.insert(Store::new(query.columns.len()));
        let keep = |_: &mut Machine<'_>, frame: &mut Frame| {
            store.insert(frame.slots[query.slots()].iter().cloned());
            Ok(())
        };
        deeper(|| self.query(frame, query, keep))?;
        Ok(store)
    }

    /// Joins the current row with these tables in turn. `kept` has an entry for each.
    #[inline]
    pub fn join(&mut self, frame: &mut Frame, joins: &[Join], kept: &mut [Option<Store>], sink: Sink<'_>) -> Outcome {
        match (joins.split_first(), kept.split_first_mut()) {
            (Some((join, joins)), Some((own, kept))) => self.join_next(frame, join, own, &mut |machine, frame| {
                if machine.all_hold(frame, &join.after)? { machine.join(frame, joins, kept, sink) } else { Ok(()) }
            }),
            _ => sink(self, frame),
        }
    }

    fn join_next(&mut self, frame: &mut Frame, join: &Join, kept: &mut Option<Store>, sink: Sink<'_>) -> Outcome {
        let mut has_match = false;
        self.relation(frame, join, kept, &mut |machine, frame| {
            if !machine.all_hold(frame, &join.scan.filters)? {
                return Ok(());
            }
            has_match = true;
            sink(machine, frame)
        })?;
        if has_match || !join.is_outer {
            return Ok(());
        }
        frame.slots[join.scan.slots()].fill(Value::Null);
        sink(self, frame)
    }
}
