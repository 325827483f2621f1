//! The end of a query: `DISTINCT`, `ORDER BY` and `LIMIT`.

use exl_model::atlas::{Body, Expr, Query};

use super::batch::{BATCH_ROWS, Batch, rows_of};
use super::fault::{Outcome, Stop};
use super::keys::KeySet;
use super::machine::{Frame, Machine};
use super::sorting::Unsorted;
use super::taker::Taker;
use super::value::Value;

pub struct Tail<'q> {
    query: &'q Query,
    seen: KeySet,
    unsorted: Option<Box<Unsorted<'q>>>,
    to_skip: usize,
    to_give: usize,
}

impl<'q> Tail<'q> {
    #[inline]
    pub fn new(machine: &mut Machine<'_>, frame: &mut Frame, query: &'q Query) -> Outcome<Tail<'q>> {
        let mut count = |count: &Option<Expr>, otherwise: usize| match count {
            Some(count) if let Value::Int(count) = machine.value(frame, count)? => {
                usize::try_from(count).map_err(|_| Stop::new(format!("a LIMIT or an OFFSET cannot be {count}")))
            }
            _ => Ok(otherwise),
        };
        let (to_skip, to_give) = (count(&query.offset, 0)?, count(&query.limit, usize::MAX)?);
        Ok(Tail { query, seen: KeySet::default(), unsorted: None, to_skip, to_give })
    }

    /// Whether it has given all that its `LIMIT` allows.
    pub fn is_full(&self) -> bool {
        self.to_give == 0
    }

    /// Takes the row in the query's slots.
    #[inline]
    pub fn push(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, taker: &mut dyn Taker) -> Outcome {
        let query = self.query;
        if query.is_distinct && !self.seen.insert(&frame.slots[query.slots()]).1 {
            return Ok(());
        }
        if query.order.is_empty() {
            return self.give(machine, frame, taker);
        }
        self.unsorted().push(&frame.slots[query.first..]);
        Ok(())
    }

    /// Takes rows whose columns are those of the query's slots, and then what only `ORDER BY` needs.
    pub fn push_all(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        mut batch: Batch<'_>,
        taker: &mut dyn Taker,
    ) -> Outcome {
        if self.query.is_distinct {
            let is_new = self.seen.firsts(&batch.columns()[..self.query.columns.len()], batch.len);
            batch.keep(|row| is_new[row]);
        }
        if self.query.order.is_empty() {
            return self.give_all(machine, frame, batch, taker);
        }
        self.unsorted().push_all(batch);
        Ok(())
    }

    fn unsorted(&mut self) -> &mut Unsorted<'q> {
        let (query, wanted) = (self.query, self.to_skip.saturating_add(self.to_give));
        self.unsorted.get_or_insert_with(|| {
            let types = match &query.body {
                Body::Select(select) => select.items.iter().map(|item| item.ty).collect(),
                _ => query.columns.iter().map(|column| column.ty).collect(),
            };
            Box::new(Unsorted::new(&query.order, types, wanted))
        })
    }

    #[inline]
    fn give(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, taker: &mut dyn Taker) -> Outcome {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return Ok(());
        }
        taker.row(machine, frame)?;
        self.to_give = self.to_give.saturating_sub(1);
        if self.is_full() { Err(Stop::Enough) } else { Ok(()) }
    }

    fn give_all(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        mut batch: Batch<'_>,
        taker: &mut dyn Taker,
    ) -> Outcome {
        let (given, count) = (self.to_skip..self.to_skip.saturating_add(self.to_give), batch.len);
        if given.start > 0 || given.end < count {
            batch.keep(|row| given.contains(&row));
        }
        let left = self.to_give - batch.len;
        self.to_skip = self.to_skip.saturating_sub(count);
        if batch.len > 0 {
            taker.batch(machine, frame, &batch)?;
        }
        self.to_give = left;
        if self.is_full() { Err(Stop::Enough) } else { Ok(()) }
    }

    #[inline]
    pub fn finish(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, taker: &mut dyn Taker) -> Outcome {
        let Some(mut unsorted) = self.unsorted.take() else { return Ok(()) };
        let (columns, rows) = unsorted.take_sorted(machine.may_use_rayon);
        rows.chunks(BATCH_ROWS).try_for_each(|rows| {
            let results = columns[..self.query.columns.len()].iter().map(|column| rows_of(column, rows));
            self.give_all(machine, frame, Batch::of_columns(results, rows.len(), self.query.first), taker)
        })
    }
}
