//! A join with a source that has at most one row for each key, such as a list of codes.

use exl_data::atlas::Values;
use exl_model::atlas::{self, Expr, Join, Op, Relation, Slot, TableId};
use exl_model::condition::Comparison;

use super::{Batch, column_of, rows_of};
use crate::atlas::fault::Outcome;
use crate::atlas::keys::KeySet;
use crate::atlas::machine::{Frame, Machine};
use crate::atlas::value::Value;

pub struct Lookup<'q> {
    join: &'q Join,
    /// What each row of a batch looks for.
    wanted: &'q [Expr],
    keys: KeySet,
    table: usize,
    /// The table's row for each key.
    numbers: Vec<usize>,
    /// A row for each key, then one of nulls.
    columns: Vec<(Slot, Values)>,
    /// The conditions besides the equality of keys.
    others: Vec<&'q Expr>,
}

impl<'q> Lookup<'q> {
    pub fn new(machine: &mut Machine<'_>, join: &'q Join) -> Outcome<Option<Lookup<'q>>> {
        let Join { relation: Relation::Table { table: TableId::Global(index), .. }, scan, .. } = join else {
            return Ok(None);
        };
        let Some(atlas::Lookup::Equal { columns: key, values: wanted }) = &scan.lookup else { return Ok(None) };
        let is_key_equality = |condition: &Expr| {
            let equates = |(column, value): (&usize, &Expr)| {
                condition.operands.contains(value)
                    && condition.operands.iter().any(|side| side.op == Op::Slot(scan.first + column))
            };
            condition.op == Op::Compare(Comparison::Equal) && key.iter().zip(wanted).any(equates)
        };
        let others = Vec::from_iter(scan.filters.iter().filter(|condition| !is_key_equality(condition)));
        // Any other table may change while the query runs.
        if machine.program.tables[*index].source.is_none() || join.is_outer && !others.is_empty() {
            return Ok(None);
        }
        machine.hold(TableId::Global(*index))?;
        let store = &machine.tables[*index];
        let (mut keys, mut numbers) = (KeySet::default(), vec![]);
        for number in 0..store.len() {
            let own = Vec::from_iter(key.iter().map(|column| store.row(number)[*column].clone()));
            if own.iter().any(Value::is_null) {
                continue;
            }
            if !keys.insert(&own).1 {
                return Ok(None);
            }
            numbers.push(number);
        }
        let column = |column: &usize| {
            let cells = numbers.iter().map(|number| &store.row(*number)[*column]).chain([&Value::Null]);
            (scan.first + column, column_of(cells, true))
        };
        let columns = scan.used.iter().map(column).collect();
        Ok(Some(Lookup { join, wanted, keys, table: *index, numbers, columns, others }))
    }

    /// Where the match of the row in the frame was read.
    pub fn place(&self, machine: &mut Machine<'_>, frame: &mut Frame) -> Option<String> {
        let mut key = vec![];
        machine.values(frame, self.wanted, &mut key).ok()?;
        Some(machine.held[self.table].as_ref()?.place(self.numbers[self.keys.find(&key)?]))
    }

    pub fn join(&mut self, batch: &mut Batch<'_>) -> Option<()> {
        let wanted = batch.evaluate_all(self.wanted)?;
        let wanted = Vec::from_iter(wanted.iter().map(|values| &**values));
        let missing = self.keys.len() as u32;
        let (mut rows, mut next) = (vec![missing; batch.len], 0);
        while next < batch.len {
            next += self.keys.find_all(&wanted, next, &mut rows[next..]) + 1;
        }
        if !self.join.is_outer {
            batch.keep(rows.iter().map(|row| *row != missing))?;
            rows.retain(|row| *row != missing);
        }
        for (slot, values) in &self.columns {
            batch.add(*slot, rows_of(values, &rows)?);
        }
        batch.filter(self.others.iter().copied().chain(&self.join.after))
    }
}
