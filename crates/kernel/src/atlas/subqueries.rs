//! Queries inside expressions.

use exl_model::atlas::{Expr, Query, Subquery, SubqueryKind, TableId};

use super::fault::{Outcome, Stop, caught};
use super::keys::KeySet;
use super::machine::{Frame, Machine, deeper};
use super::value::Value;

/// What is kept of a subquery that gives the same rows all through a statement.
pub enum Memo {
    Value(Value),
    /// An `IN` has run once, which is too little to be worth a set.
    Seen,
    /// The rows, and the numbers of those with a null.
    Rows(KeySet, Vec<usize>),
}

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

impl Machine<'_> {
    pub fn subquery(&mut self, frame: &mut Frame, subquery: &Subquery, operands: &[Expr]) -> Outcome<Value> {
        let query = &subquery.query;
        let mut wanted = vec![];
        self.values(frame, operands, &mut wanted)?;
        let known = frame.memos.iter().position(|(first, _)| *first == query.first);
        match known.map(|known| (known, &frame.memos[known].1)) {
            Some((_, Memo::Value(value))) => return Ok(value.clone()),
            Some((_, Memo::Rows(rows, with_nulls))) => return Ok(Value::truth(is_in_set(&wanted, rows, with_nulls))),
            Some((known, Memo::Seen)) => {
                let rows = deeper(|| self.distinct_rows(frame, query))?;
                let with_nulls: Vec<usize> =
                    (0..rows.len()).filter(|number| rows.key(*number).iter().any(Value::is_null)).collect();
                let truth = is_in_set(&wanted, &rows, &with_nulls);
                frame.memos[known].1 = Memo::Rows(rows, with_nulls);
                return Ok(Value::truth(truth));
            }
            None => {}
        }
        let value = deeper(|| match subquery.kind {
            SubqueryKind::Scalar => self.only_value(frame, query),
            SubqueryKind::Exists | SubqueryKind::In => self.has_row(frame, query, &wanted).map(Value::truth),
        })?;
        if frame.is_stable && subquery.outer.is_empty() {
            let memo = if subquery.kind == SubqueryKind::In { Memo::Seen } else { Memo::Value(value.clone()) };
            frame.memos.push((query.first, memo));
        }
        Ok(value)
    }

    pub fn distinct_rows(&mut self, frame: &mut Frame, query: &Query) -> Outcome<KeySet> {
        let mut rows = KeySet::default();
        self.query(frame, query, &mut |_, frame| {
            rows.insert(&frame.slots[query.slots()]);
            Ok(())
        })?;
        Ok(rows)
    }

    fn only_value(&mut self, frame: &mut Frame, query: &Query) -> Outcome<Value> {
        let mut only = None;
        self.query(frame, query, &mut |_, frame| match only.replace(frame.slots[query.first].clone()) {
            None => Ok(()),
            Some(_) => Err(Stop::new("a subquery gives more than one row where one value is needed")
                .with_help("add `LIMIT 1`, or use an aggregate")),
        })?;
        Ok(only.unwrap_or_default())
    }

    /// Whether a row starts with these values, of which there may be none.
    fn has_row(&mut self, frame: &mut Frame, query: &Query, wanted: &[Value]) -> Outcome<Option<bool>> {
        let mut truth = Some(false);
        let outcome = self.query(frame, query, &mut |_, frame| {
            let is_equal = rows_equal(wanted, &frame.slots[query.slots()]);
            if is_equal != Some(false) {
                truth = is_equal;
            }
            if truth == Some(true) { Err(Stop::Enough) } else { Ok(()) }
        });
        caught(outcome, true).map(|()| truth)
    }

    pub fn is_in_column(
        &mut self,
        frame: &mut Frame,
        table: TableId,
        column: usize,
        wanted: Value,
    ) -> Outcome<Option<bool>> {
        self.hold(table)?;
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
}
