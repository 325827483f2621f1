//! A join on equal keys.

use std::borrow::Cow;

use exl_data::atlas::Values;
use exl_model::atlas::{self, Expr, Join, Relation, Slot, TableId};

use super::columns::{columns_of, kept_rows, picked, rows_of};
use super::{Batch, Evaluation, UNMATCHED};
use crate::atlas::fault::Outcome;
use crate::atlas::keys::KeySet;
use crate::atlas::machine::{Frame, Machine};
use crate::atlas::store::Store;
use crate::atlas::value::Value;

/// A batch that would grow past this goes row by row, which needs no room.
const MOST_ROWS: usize = 1 << 20;

pub struct Lookup<'q> {
    join: &'q Join,
    /// What each row of a batch looks for.
    wanted: &'q [Expr],
    /// The table, if it is one.
    source: Option<usize>,
    keys: KeySet,
    /// Where the rows of each key start, then those for a key that is absent, and then the end.
    starts: Vec<u32>,
    /// The table's rows in the order of their keys.
    numbers: Vec<u32>,
    columns: Vec<(Slot, Values)>,
    /// The conditions besides the equality of keys.
    others: Vec<&'q Expr>,
}

impl<'q> Lookup<'q> {
    /// `kept` is for the rows of a subquery.
    pub fn new(
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        join: &'q Join,
        kept: &mut Option<Store>,
    ) -> Outcome<Option<Lookup<'q>>> {
        let scan = &join.scan;
        let Some(atlas::Lookup::Equal { columns: key, values: wanted }) = &scan.lookup else { return Ok(None) };
        let is_key_equality = |condition: &Expr| {
            key.iter().zip(wanted).any(|(column, value)| condition.equates(scan.first + column, value))
        };
        let others = Vec::from_iter(scan.filters.iter().filter(|condition| !is_key_equality(condition)));
        if join.is_outer && !others.is_empty() {
            return Ok(None);
        }
        let (source, len, own): (_, _, Vec<Cow<Values>>) = match &join.relation {
            Relation::Table { table: TableId::Global(table), .. }
                if machine.program.tables[*table].source.is_some() =>
            {
                let held = &*machine.hold_columns(*table)?;
                (Some(*table), held.len, scan.used.iter().map(|column| Cow::Borrowed(held.column(*column))).collect())
            }
            // Otherwise the table may change while the query runs.
            Relation::Table { table: TableId::Global(table), .. } if frame.is_stable => {
                let store = &machine.tables[*table];
                (
                    None,
                    store.len(),
                    columns_of(store, &machine.program.tables[*table].columns, &scan.used).map(Cow::Owned).collect(),
                )
            }
            Relation::Query(query) => {
                let store = machine.kept_rows(frame, query, kept)?;
                (None, store.len(), columns_of(store, &query.columns, &scan.used).map(Cow::Owned).collect())
            }
            Relation::Table { .. } | Relation::Function { .. } => return Ok(None),
        };
        let key = Vec::from_iter(key.iter().map(|column| &*own[scan.used.partition_point(|used| used < column)]));
        let (keys, mut starts, mut numbers) = by_key(&key, len);
        let sorted =
            scan.used.iter().zip(&own).map(|(column, values)| (scan.first + column, rows_of(values, &numbers)));
        let mut columns = Vec::from_iter(sorted);
        if join.is_outer {
            numbers.push(UNMATCHED);
            columns.iter_mut().for_each(|(_, values)| push_null(values));
        }
        starts.push(numbers.len() as u32);
        Ok(Some(Lookup { join, wanted, source, keys, starts, numbers, columns, others }))
    }

    pub fn join(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, batch: &mut Batch<'_>) -> Option<()> {
        let wanted = Evaluation::new(batch, machine, frame).columns(self.wanted)?;
        let keys = self.keys.look_up_all(&Vec::from_iter(wanted.iter().map(|values| &**values)), batch.len);
        let range_of = |key: &u32| self.starts[*key as usize]..self.starts[*key as usize + 1];
        let ranges = Vec::from_iter(keys.iter().map(range_of));
        let count: usize = ranges.iter().map(ExactSizeIterator::len).sum();
        if count > MOST_ROWS.max(batch.len) {
            return None;
        }
        let matches = if ranges.iter().all(|range| range.len() <= 1) {
            let mut matches = Vec::from_iter(ranges.iter().map(|range| range.start));
            if count < batch.len {
                let kept = kept_rows(batch.len, |row| !ranges[row].is_empty());
                matches = picked(&matches, &kept);
                batch.pick(kept);
            }
            matches
        } else {
            let (mut rows, mut matches) = (Vec::with_capacity(count), Vec::with_capacity(count));
            for (row, range) in (0..).zip(ranges) {
                for number in range {
                    rows.push(row);
                    matches.push(number);
                }
            }
            batch.pick(rows);
            matches
        };
        self.columns.iter().for_each(|(slot, values)| batch.add(*slot, rows_of(values, &matches)));
        if let Some(table) = self.source {
            batch.origin.matches = Some((table, picked(&self.numbers, &matches).into()));
        }
        batch.filter(machine, frame, self.others.iter().copied().chain(&self.join.after))
    }
}

/// The keys that have no null, where the rows of each start and the last end, and the rows in that order.
fn by_key(key: &[&Values], count: usize) -> (KeySet, Vec<u32>, Vec<u32>) {
    let rows = kept_rows(count, |row| !key.iter().any(|column| Value::is_null_at(column, row)));
    let key = Vec::from_iter(key.iter().map(|column| rows_of(column, &rows)));
    let mut keys = KeySet::default();
    let numbers = keys.insert_all(&Vec::from_iter(&key), rows.len());
    keys.forget_columns();
    let mut starts = vec![0; keys.len() + 1];
    numbers.iter().for_each(|number| starts[*number as usize] += 1);
    (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
    let mut sorted = vec![0; rows.len()];
    for (row, number) in rows.iter().zip(numbers).rev() {
        starts[number as usize] -= 1;
        sorted[starts[number as usize] as usize] = *row;
    }
    (keys, starts, sorted)
}

fn push_null(values: &mut Values) {
    match values {
        Values::Whole(wholes, _) => wholes.push(Values::NULL),
        Values::Real(reals) => reals.push(f64::NAN),
        Values::Text(texts) => {
            texts.codes.push(texts.labels.len() as u32);
            std::sync::Arc::make_mut(&mut texts.labels).push(None);
        }
    }
}
