//! Queries inside expressions.

use exl_data::atlas::Values;
use exl_model::atlas::{Expr, Query, Subquery, SubqueryKind, TableId};

use super::batch::{Batch, Gathered};
use super::fault::{Outcome, Stop, caught};
use super::keys::KeySet;
use super::machine::{Frame, Machine, deeper};
use super::memo::Memo;
use super::taker::Taker;
use super::value::Value;

/// A stream may have no end of different inputs.
const MOST_INPUTS: usize = 1 << 18;

/// SQL's equality of two rows.
fn rows_equal(one: &[Value], other: &[Value]) -> Option<bool> {
    let mut orders = one.iter().zip(other).map(|(one, other)| one.compare(other));
    if orders.clone().any(|order| order.is_some_and(|order| order.is_ne())) {
        return Some(false);
    }
    orders.all(|order| order.is_some()).then_some(true)
}

fn is_in_set(wanted: &[Value], rows: &KeySet, with_nulls: &[usize]) -> Option<bool> {
    let might_be = |row: &[Value]| rows_equal(wanted, row).is_none();
    if wanted.iter().any(Value::is_null) {
        return (!rows.keys().any(might_be)).then_some(false);
    }
    let is_unknown = || with_nulls.iter().any(|number| might_be(rows.key(*number)));
    if rows.find(wanted).is_some() { Some(true) } else { (!is_unknown()).then_some(false) }
}

struct Distinct<'q> {
    query: &'q Query,
    rows: KeySet,
}

impl Taker for Distinct<'_> {
    fn row(&mut self, _: &mut Machine<'_>, frame: &mut Frame) -> Outcome {
        self.rows.insert(&frame.slots[self.query.slots()]);
        Ok(())
    }

    fn batch(&mut self, _: &mut Machine<'_>, _: &mut Frame, batch: &Batch<'_>) -> Outcome {
        self.rows.insert_all(&batch.columns(), batch.len);
        Ok(())
    }
}

fn of_key(wanted: &[Value], keys: &KeySet, values: &Values) -> Value {
    Value::at(values, keys.find(wanted).unwrap_or(keys.len()))
}

impl Machine<'_> {
    pub fn subquery(&mut self, frame: &mut Frame, subquery: &Subquery, operands: &[Expr]) -> Outcome<Value> {
        let query = &subquery.query;
        let mut wanted = vec![];
        self.values(frame, operands, &mut wanted)?;
        let known = frame.memo(subquery);
        match known.map(|known| &frame.memos[known].1) {
            Some(Memo::Value(value)) => return Ok(value.clone()),
            Some(Memo::Rows(rows, with_nulls)) => return Ok(Value::truth(is_in_set(&wanted, rows, with_nulls))),
            Some(Memo::ByKey(keys, values)) => return Ok(of_key(&wanted, keys, values)),
            Some(Memo::Seen | Memo::ByInputs(..)) | None => {}
        }
        let (is_fixed, is_top_level) = (frame.is_stable || subquery.reads_only_sources, self.depth == 0);
        if !is_fixed || !subquery.outer.is_empty() && !is_top_level {
            return self.compute(frame, subquery, &wanted);
        }
        if !subquery.outer.is_empty() {
            return self.by_inputs(frame, subquery, &wanted);
        }
        frame.sole_run = is_top_level.then_some(query.first);
        let (value, memo) = match subquery.kind {
            SubqueryKind::In if is_top_level || known.is_some() => {
                let rows = deeper(|| self.distinct_rows(frame, query))?;
                let with_nulls: Vec<usize> =
                    (0..rows.len()).filter(|number| rows.key(*number).iter().any(Value::is_null)).collect();
                (Value::truth(is_in_set(&wanted, &rows, &with_nulls)), Memo::Rows(rows, with_nulls))
            }
            SubqueryKind::In => (self.compute(frame, subquery, &wanted)?, Memo::Seen),
            SubqueryKind::ByKey => {
                let (keys, values) = deeper(|| self.by_key(frame, query))?;
                (of_key(&wanted, &keys, &values), Memo::ByKey(keys, values))
            }
            SubqueryKind::Scalar | SubqueryKind::Exists => {
                self.compute(frame, subquery, &wanted).map(|value| (value.clone(), Memo::Value(value)))?
            }
        };
        match known {
            Some(known) => frame.memos[known].1 = memo,
            None => frame.memos.push((query.first, memo)),
        }
        Ok(value)
    }

    fn compute(&mut self, frame: &mut Frame, subquery: &Subquery, wanted: &[Value]) -> Outcome<Value> {
        deeper(|| match subquery.kind {
            SubqueryKind::Scalar => self.only_value(frame, &subquery.query),
            SubqueryKind::Exists | SubqueryKind::In => self.has_row(frame, &subquery.query, wanted),
            SubqueryKind::ByKey => {
                self.by_key(frame, &subquery.query).map(|(keys, values)| of_key(wanted, &keys, &values))
            }
        })
    }

    /// Without this, comparing each row with the mean of its group would scan the group for each row.
    fn by_inputs(&mut self, frame: &mut Frame, subquery: &Subquery, wanted: &[Value]) -> Outcome<Value> {
        let key = Vec::from_iter(subquery.outer.iter().map(|slot| &frame.slots[*slot]).chain(wanted).cloned());
        let memo = frame.memo(subquery).unwrap_or_else(|| {
            frame.memos.push((subquery.query.first, Memo::ByInputs(KeySet::default(), vec![])));
            frame.memos.len() - 1
        });
        if let Memo::ByInputs(keys, values) = &frame.memos[memo].1
            && let Some(number) = keys.find(&key)
        {
            return Ok(values[number].clone());
        }
        let value = self.compute(frame, subquery, wanted)?;
        if let Memo::ByInputs(keys, values) = &mut frame.memos[memo].1
            && keys.len() < MOST_INPUTS
        {
            keys.insert(&key);
            values.push(value.clone());
        }
        Ok(value)
    }

    /// A null key equals none, so it is left out.
    fn by_key(&mut self, frame: &mut Frame, query: &Query) -> Outcome<(KeySet, Values)> {
        let (mut keys, mut values) = (KeySet::default(), Gathered::new(query.columns[1].ty));
        self.query(frame, query, |_, frame| {
            let (key, value) = frame.slots[query.slots()].split_at(1);
            if !key[0].is_null() {
                keys.insert(key);
                values.push(&value[0]);
            }
            Ok(())
        })?;
        values.push(&Value::Null);
        Ok((keys, values.finish(false)))
    }

    pub fn distinct_rows(&mut self, frame: &mut Frame, query: &Query) -> Outcome<KeySet> {
        let mut distinct = Distinct { query, rows: KeySet::default() };
        self.query_to(frame, query, &mut distinct)?;
        distinct.rows.forget_columns();
        Ok(distinct.rows)
    }

    fn only_value(&mut self, frame: &mut Frame, query: &Query) -> Outcome<Value> {
        let mut only = None;
        self.query(frame, query, |_, frame| match only.replace(frame.slots[query.first].clone()) {
            None => Ok(()),
            Some(_) => Err(Stop::new("a subquery gives more than one row where one value is needed")
                .with_help("add `LIMIT 1`, or use an aggregate")),
        })?;
        Ok(only.unwrap_or_default())
    }

    /// Whether a row starts with these values, of which there may be none.
    fn has_row(&mut self, frame: &mut Frame, query: &Query, wanted: &[Value]) -> Outcome<Value> {
        let mut truth = Some(false);
        let outcome = self.query(frame, query, |_, frame| {
            let is_equal = rows_equal(wanted, &frame.slots[query.slots()]);
            if is_equal != Some(false) {
                truth = is_equal;
            }
            if truth == Some(true) { Err(Stop::Enough) } else { Ok(()) }
        });
        caught(outcome, true).map(|()| Value::truth(truth))
    }

    pub fn is_in_column(
        &mut self,
        frame: &mut Frame,
        table: TableId,
        column: usize,
        wanted: Value,
    ) -> Outcome<Option<bool>> {
        if let TableId::Global(source) = table
            && self.program.tables[source].source.is_some()
        {
            let members = self.source_column(source, column)?;
            let null = members.find(&[Value::Null]);
            return Ok(is_in_set(&[wanted], members, null.as_slice()));
        }
        let store = self.store(frame, table);
        if wanted.is_null() {
            return Ok((store.len() == 0).then_some(false));
        }
        let mut has = |value: Value| {
            let mut cursor = store.equal(&[column], std::slice::from_ref(&value));
            std::iter::from_fn(|| store.next(&mut cursor)).any(|number| store.row(number)[column] == value)
        };
        Ok(if has(wanted) { Some(true) } else { (!has(Value::Null)).then_some(false) })
    }

    fn source_column(&mut self, table: usize, column: usize) -> Outcome<&KeySet> {
        let place = (TableId::Global(table), column);
        if !self.source_columns.contains_key(&place) {
            let (held, mut members) = (self.hold_columns(table)?, KeySet::default());
            members.insert_all(&[held.column(column)], held.len);
            members.forget_columns();
            self.source_columns.insert(place, members);
        }
        Ok(&self.source_columns[&place])
    }
}
