//! A source's tuples by columns, for conditions, joins and expressions that are quicker on many rows at once. Each step
//! declines what is unusual, such as an overflow, and the rows then go one by one through the general evaluator.

mod expressions;
mod lookup;

use std::borrow::Cow;

use exl_data::atlas::{Texts, Tuples, Values};
use exl_model::atlas::{Expr, Op, Slot};

pub use self::lookup::Lookup;
use super::machine::Frame;
use super::value::Value;

pub struct Batch<'t> {
    pub len: usize,
    columns: Vec<(Slot, Cow<'t, Values>)>,
    /// Each row's position among the tuples, once some are left out.
    origins: Option<Vec<u32>>,
    computed: Vec<(&'t Expr, Values)>,
}

impl<'t> Batch<'t> {
    /// The tuples, as the table whose first slot is `first`.
    pub fn new(tuples: &'t Tuples, first: Slot) -> Batch<'t> {
        let columns = tuples.columns.iter().map(|(column, values)| (first + column, Cow::Borrowed(values)));
        Batch { len: tuples.len, columns: columns.collect(), origins: None, computed: vec![] }
    }

    pub fn origin(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row] as usize)
    }

    #[inline]
    pub fn load(&self, frame: &mut Frame, row: usize) {
        self.columns.iter().for_each(|(slot, values)| frame.slots[*slot] = Value::at(values, row));
    }

    pub fn add(&mut self, slot: Slot, values: Values) {
        self.columns.push((slot, Cow::Owned(values)));
    }

    pub fn evaluate_all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Cow<'_, Values>>> {
        exprs.into_iter().map(|expr| self.evaluate(expr)).collect()
    }

    /// Computes what it can of these, for `column`. The rows must be final.
    pub fn compute(&mut self, exprs: impl IntoIterator<Item = &'t Expr>) {
        for expr in exprs {
            if self.column(expr).is_none()
                && let Some(Cow::Owned(values)) = self.evaluate(expr)
            {
                self.computed.push((expr, values));
            }
        }
    }

    pub fn column(&self, expr: &Expr) -> Option<&Values> {
        match expr.op {
            Op::Slot(slot) => self.columns.iter().find(|(own, _)| *own == slot).map(|(_, values)| &**values),
            _ => self.computed.iter().find(|(own, _)| *own == expr).map(|(_, values)| values),
        }
    }

    /// Keeps the rows for which all the conditions hold.
    pub fn filter<'e>(&mut self, conditions: impl IntoIterator<Item = &'e Expr>) -> Option<()> {
        let mut conditions = conditions.into_iter().peekable();
        if conditions.peek().is_some() {
            let truths = self.combined(conditions, true)?;
            self.keep(truths.iter().map(|truth| *truth == expressions::TRUE))?;
        }
        Some(())
    }

    fn keep(&mut self, is_kept: impl Iterator<Item = bool>) -> Option<()> {
        let (mut rows, mut count) = (vec![0; self.len], 0);
        for (row, is_kept) in (0..).zip(is_kept) {
            rows[count] = row;
            count += usize::from(is_kept);
        }
        if count == self.len {
            return Some(());
        }
        rows.truncate(count);
        for (_, values) in &mut self.columns {
            *values = Cow::Owned(rows_of(values, &rows)?);
        }
        self.origins = Some(self.origins.as_ref().map(|origins| picked(origins, &rows)).unwrap_or(rows));
        self.len = count;
        Some(())
    }
}

/// The cells are all of one type, or null.
pub fn column_of<'v>(cells: impl Iterator<Item = &'v Value> + Clone, is_lasting: bool) -> Values {
    match cells.clone().find(|cell| !cell.is_null()) {
        Some(Value::Real(_)) => Values::Real(cells.map(Value::number).collect()),
        Some(Value::Text(_)) => {
            let label = |cell: &Value| if let Value::Text(text) = cell { Some(text.clone()) } else { None };
            Values::Text(Texts::listed(cells.map(label).collect(), is_lasting))
        }
        _ => {
            let mut least = vec![];
            let whole = |(row, cell): (usize, &Value)| {
                let Value::Int(whole) = *cell else { return Values::NULL };
                least.extend((whole == Values::NULL).then_some(row));
                whole
            };
            Values::Whole(cells.enumerate().map(whole).collect(), least)
        }
    }
}

fn picked<T: Copy>(cells: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|row| cells[*row as usize]).collect()
}

fn rows_of(values: &Values, rows: &[u32]) -> Option<Values> {
    match values {
        Values::Whole(wholes, least) => least.is_empty().then(|| Values::Whole(picked(wholes, rows), vec![])),
        Values::Real(reals) => Some(Values::Real(picked(reals, rows))),
        Values::Text(Texts { codes, labels, is_lasting }) => {
            Some(Values::Text(Texts { codes: picked(codes, rows), labels: labels.clone(), is_lasting: *is_lasting }))
        }
    }
}
