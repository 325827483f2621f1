//! The end of a query: `DISTINCT`, `ORDER BY` and `LIMIT`.

use std::cmp::Ordering;

use exl_model::atlas::{Body, Expr, Query, SortKey};

use super::fault::{Outcome, Stop};
use super::keys::KeySet;
use super::machine::{Frame, Machine, Sink};
use super::value::Value;

pub struct Tail<'q> {
    query: &'q Query,
    seen: KeySet,
    unsorted: Vec<Box<[Value]>>,
    to_skip: usize,
    to_give: usize,
}

fn compare(order: &[SortKey], one: &[Value], other: &[Value]) -> Ordering {
    let by_key = |key: &SortKey| {
        let (one, other) = (&one[key.column], &other[key.column]);
        let (order, is_reversed) = match one.compare(other) {
            Some(order) => (order, key.is_descending),
            None => (one.is_null().cmp(&other.is_null()), key.has_nulls_first),
        };
        if is_reversed { order.reverse() } else { order }
    };
    order.iter().map(by_key).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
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
        Ok(Tail { query, seen: KeySet::default(), unsorted: vec![], to_skip, to_give })
    }

    /// Whether it has given all that its `LIMIT` allows.
    pub fn is_full(&self) -> bool {
        self.to_give == 0
    }

    pub fn passes_all(&self) -> bool {
        let Query { is_distinct, order, limit, offset, .. } = self.query;
        !is_distinct && order.is_empty() && limit.is_none() && offset.is_none()
    }

    /// Takes the row in the query's slots.
    #[inline]
    pub fn push(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, sink: Sink<'_>) -> Outcome {
        let query = self.query;
        if query.is_distinct && !self.seen.insert(&frame.slots[query.slots()]).1 {
            return Ok(());
        }
        if query.order.is_empty() {
            return self.give(machine, frame, sink);
        }
        let width = if let Body::Select(select) = &query.body { select.items.len() } else { query.columns.len() };
        self.unsorted.push(frame.slots[query.first..][..width].into());
        if self.unsorted.len() / 2 > self.to_skip.saturating_add(self.to_give).max(64) {
            self.sort();
        }
        Ok(())
    }

    /// Keeps only the rows that can still be given.
    fn sort(&mut self) {
        self.unsorted.sort_by(|one, other| compare(&self.query.order, one, other));
        self.unsorted.truncate(self.to_skip.saturating_add(self.to_give));
    }

    #[inline]
    fn give(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, sink: Sink<'_>) -> Outcome {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return Ok(());
        }
        sink(machine, frame)?;
        self.to_give = self.to_give.saturating_sub(1);
        if self.is_full() { Err(Stop::Enough) } else { Ok(()) }
    }

    #[inline]
    pub fn finish(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, sink: Sink<'_>) -> Outcome {
        if self.unsorted.is_empty() {
            return Ok(());
        }
        self.sort();
        std::mem::take(&mut self.unsorted).into_iter().try_for_each(|row| {
            frame.set(self.query.first, &row);
            self.give(machine, frame, sink)
        })
    }
}
