//! Rows by columns, for conditions, joins and expressions that are quicker on many rows at once. Each step declines what
//! is unusual, such as an overflow, and the rows then go one by one through the general evaluator.

mod columns;
mod conditions;
mod evaluation;
mod lookup;
mod operators;

use std::borrow::Cow;
use std::rc::Rc;

use exl_data::atlas::{Places, Texts, Tuples, Values};
use exl_model::atlas::{Expr, Op, Scan, Slot};

pub use self::columns::{Gathered, column_of, columns_of, rows_of};
use self::columns::{kept_rows, picked};
pub use self::evaluation::Evaluation;
pub use self::lookup::Lookup;
use super::fault::{Outcome, Stop};
use super::machine::{Frame, Machine, Sink};
use super::value::Value;

/// How many rows a batch has, where the reader does not decide.
pub const BATCH_ROWS: usize = 1 << 14;

pub struct Batch<'t> {
    pub len: usize,
    columns: Vec<(Slot, Cow<'t, Values>)>,
    computed: Vec<(&'t Expr, Values)>,
    origin: Origin<'t>,
}

/// Where the rows were read, for messages.
#[derive(Clone, Default)]
struct Origin<'t> {
    /// Whether they come from a table that the query goes through once in the whole run.
    is_sole_pass: bool,
    places: Option<&'t Places>,
    /// Each row's position among the tuples, once some are left out or repeated.
    rows: Option<Rc<Vec<u32>>>,
    /// The last table that was joined, and its row for each of these.
    matches: Option<(usize, Rc<Vec<u32>>)>,
}

/// The match of a row that an outer join has filled with nulls.
const UNMATCHED: u32 = u32::MAX;

impl<'t> Batch<'t> {
    /// The tuples, as the table whose first slot is `first`.
    pub fn new(tuples: &'t Tuples, first: Slot) -> Batch<'t> {
        let columns = tuples.columns.iter().map(|(column, values)| (first + column, Cow::Borrowed(values)));
        let origin = Origin { is_sole_pass: true, places: Some(&tuples.places), ..Origin::default() };
        Batch { len: tuples.len, columns: columns.collect(), computed: vec![], origin }
    }

    /// Rows that come from no one place, in the slots from `first` on.
    pub fn of_columns(columns: impl Iterator<Item = Values>, len: usize, first: Slot) -> Batch<'t> {
        let columns = (first..).zip(columns.map(Cow::Owned)).collect();
        Batch { len, columns, computed: vec![], origin: Origin::default() }
    }

    /// Some rows of a whole table's used columns.
    pub fn of_table(columns: &[Values], scan: &Scan, rows: &[u32]) -> Batch<'t> {
        let slots = scan.used.iter().map(|column| scan.first + column);
        let columns = slots.zip(columns.iter().map(|values| Cow::Owned(rows_of(values, rows)))).collect();
        Batch { len: rows.len(), columns, computed: vec![], origin: Origin { is_sole_pass: true, ..Origin::default() } }
    }

    /// The same rows, in a batch that can be changed and given up.
    pub fn view(&self) -> Batch<'_> {
        self.with_columns(self.columns.iter().map(|(slot, values)| (*slot, Cow::Borrowed(&**values))).collect())
    }

    pub fn with_columns<'c>(&'c self, columns: Vec<(Slot, Cow<'c, Values>)>) -> Batch<'c> {
        Batch { len: self.len, columns, computed: vec![], origin: self.origin.clone() }
    }

    /// The same rows in the slots from `first` on, beside those of other sources, whose codes mean other texts.
    pub fn among_others(&self, first: Slot) -> Batch<'_> {
        let columns = self.columns.iter().map(|(_, values)| match &**values {
            Values::Text(texts) => Cow::Owned(Values::Text(Texts { is_lasting: false, ..texts.clone() })),
            numbers => Cow::Borrowed(numbers),
        });
        self.with_columns((first..).zip(columns).collect())
    }

    pub fn is_sole_pass(&self) -> bool {
        self.origin.is_sole_pass
    }

    /// In the order in which they were added.
    pub fn columns(&self) -> Vec<&Values> {
        self.columns.iter().map(|(_, values)| &**values).collect()
    }

    pub fn add(&mut self, slot: Slot, values: Values) {
        self.columns.push((slot, Cow::Owned(values)));
    }

    #[inline]
    pub fn load(&self, frame: &mut Frame, row: usize) {
        self.columns.iter().for_each(|(slot, values)| frame.slots[*slot] = Value::at(values, row));
    }

    pub fn give_rows(&self, machine: &mut Machine<'_>, frame: &mut Frame, sink: Sink<'_>) -> Outcome {
        (0..self.len).try_for_each(|row| {
            self.load(frame, row);
            sink(machine, frame).map_err(|stop| self.locate(stop, machine, row))
        })
    }

    /// Adds where a row, and its match in the last table, were read.
    #[cold]
    pub fn locate(&self, stop: Stop, machine: &Machine<'_>, row: usize) -> Stop {
        let Origin { places, rows, matches, .. } = &self.origin;
        let matched = matches.as_ref().filter(|(_, matches)| matches[row] != UNMATCHED);
        let matched =
            matched.and_then(|(table, matches)| Some(machine.held[*table].as_ref()?.place(matches[row] as usize)));
        let own = places.map(|places| places.of(rows.as_ref().map_or(row, |rows| rows[row] as usize)));
        matched.into_iter().chain(own).fold(stop, |stop, place| stop.reading(|| place))
    }

    /// Computes what it can of these, for `column`. The rows must be final.
    pub fn compute(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, exprs: impl Iterator<Item = &'t Expr>) {
        for expr in exprs {
            if self.column(expr).is_none()
                && let Some(Cow::Owned(values)) = Evaluation::new(self, machine, frame).column(expr)
            {
                self.computed.push((expr, values));
            }
        }
    }

    pub fn column(&self, expr: &Expr) -> Option<&Values> {
        match expr.op {
            Op::Slot(slot) if let Some(values) = self.slot(slot) => Some(values),
            _ => self.computed.iter().find(|(own, _)| *own == expr).map(|(_, values)| values),
        }
    }

    fn slot(&self, slot: Slot) -> Option<&Values> {
        self.columns.iter().find(|(own, _)| *own == slot).map(|(_, values)| &**values)
    }

    /// Keeps the rows for which all the conditions hold.
    pub fn filter<'e>(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        conditions: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<()> {
        for condition in conditions {
            let truths = Evaluation::new(self, machine, frame).truths(condition)?;
            self.keep(|row| truths[row] == conditions::TRUE);
        }
        Some(())
    }

    /// `is_kept` is asked about each row in turn.
    #[inline]
    pub fn keep(&mut self, is_kept: impl FnMut(usize) -> bool) {
        let rows = kept_rows(self.len, is_kept);
        if rows.len() < self.len {
            self.pick(rows);
        }
    }

    fn pick(&mut self, rows: Vec<u32>) {
        self.len = rows.len();
        self.columns.iter_mut().for_each(|(_, values)| *values = Cow::Owned(rows_of(values, &rows)));
        let Origin { rows: positions, matches, .. } = &mut self.origin;
        matches.iter_mut().for_each(|(_, matches)| *matches = picked(matches, &rows).into());
        *positions = Some(positions.as_ref().map(|positions| picked(positions, &rows)).unwrap_or(rows).into());
    }
}
