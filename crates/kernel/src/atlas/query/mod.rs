//! Queries. A `SELECT` is fed the rows of its first table, so that several can share one stream.

mod batches;
mod compound;

use exl_model::atlas::{Body, Expr, Query, Relation, Select, SetOperator, Slot, TableId};

pub use self::batches::Outer;
use super::aggregates::{Clocks, Groups};
use super::batch::{Batch, Lookup};
use super::fault::{Outcome, caught};
use super::machine::{Frame, Machine, deeper};
use super::store::Store;
use super::tail::Tail;
use super::taker::Taker;

/// A `SELECT` under way.
pub struct Run<'q> {
    pub select: &'q Select,
    first: Slot,
    /// Whether any row could pass its conditions.
    is_open: bool,
    clocks: Clocks,
    kept: Vec<Option<Store>>,
    /// For each of the other tables, once a batch has come to it, whether it can be joined by columns.
    lookups: Vec<Option<Lookup<'q>>>,
    groups: Option<Groups<'q>>,
    pub tail: Tail<'q>,
}

impl Machine<'_> {
    #[inline]
    pub fn query(
        &mut self,
        frame: &mut Frame,
        query: &Query,
        mut sink: impl FnMut(&mut Machine<'_>, &mut Frame) -> Outcome,
    ) -> Outcome {
        self.query_to(frame, query, &mut sink)
    }

    pub fn query_to(&mut self, frame: &mut Frame, query: &Query, taker: &mut dyn Taker) -> Outcome {
        let is_sole_run = frame.sole_run.take() == Some(query.first);
        match &query.body {
            Body::Select(select) => {
                let mut run = Run::new(self, frame, query, select)?;
                let outcome = run.drive(self, frame, is_sole_run, taker).and_then(|()| run.finish(self, frame, taker));
                caught(outcome, run.tail.is_full())
            }
            Body::Values(rows) => self.with_tail(frame, query, taker, |machine, frame, tail, taker| {
                rows.iter().try_for_each(|row| {
                    machine.fill(frame, query.first, row).and_then(|()| tail.push(machine, frame, taker))
                })
            }),
            Body::Compound(arms) => self.with_tail(frame, query, taker, |machine, frame, tail, taker| {
                deeper(|| match arms.iter().all(|(operator, _)| *operator == SetOperator::UnionAll) {
                    true => machine.union_all(frame, query.first, arms, tail, taker),
                    false => machine
                        .compound(frame, query.first, arms, &mut |machine, frame| tail.push(machine, frame, taker)),
                })
            }),
        }
    }

    #[inline]
    fn with_tail(
        &mut self,
        frame: &mut Frame,
        query: &Query,
        taker: &mut dyn Taker,
        rows: impl FnOnce(&mut Machine<'_>, &mut Frame, &mut Tail<'_>, &mut dyn Taker) -> Outcome,
    ) -> Outcome {
        let mut tail = Tail::new(self, frame, query)?;
        if tail.is_full() {
            return Ok(());
        }
        let outcome = rows(self, frame, &mut tail, taker);
        caught(outcome.and_then(|()| tail.finish(self, frame, taker)), tail.is_full())
    }

    #[inline]
    fn fill(&mut self, frame: &mut Frame, first: Slot, values: &[Expr]) -> Outcome {
        for (slot, value) in (first..).zip(values) {
            frame.slots[slot] = self.value(frame, value)?;
        }
        Ok(())
    }
}

impl<'q> Run<'q> {
    #[inline]
    pub fn new(machine: &mut Machine<'_>, frame: &mut Frame, query: &'q Query, select: &'q Select) -> Outcome<Run<'q>> {
        let tail = Tail::new(machine, frame, query)?;
        Ok(Run {
            select,
            first: query.first,
            is_open: !tail.is_full() && machine.all_hold(frame, &select.guard)?,
            clocks: Clocks::default(),
            kept: select.from.iter().skip(1).map(|_| None).collect(),
            lookups: vec![],
            groups: select.grouping.as_ref().map(|grouping| Groups::new(machine, select, grouping)),
            tail,
        })
    }

    pub fn wants_rows(&self) -> bool {
        self.is_open && !self.tail.is_full()
    }

    fn drive(
        &mut self,
        machine: &mut Machine<'_>,
        frame: &mut Frame,
        is_sole_run: bool,
        taker: &mut dyn Taker,
    ) -> Outcome {
        match self.select.from.first() {
            _ if !self.is_open => Ok(()),
            None => self.feed(machine, frame, taker),
            Some(join) => match &join.relation {
                Relation::Table { table: TableId::Global(table), is_read_once }
                    if (*is_read_once || is_sole_run) && machine.may_stream(*table, 1)? =>
                {
                    machine.stream(*table, |machine, tuples| {
                        self.feed_batch(machine, frame, &Batch::new(&tuples, join.scan.first), taker)
                    })
                }
                Relation::Table { table: TableId::Global(table), is_read_once }
                    if (*is_read_once || is_sole_run) && self.takes_stored(machine, frame, *table) =>
                {
                    self.feed_stored(machine, frame, *table, taker)
                }
                Relation::Query(inner) => {
                    frame.sole_run = is_sole_run.then_some(inner.first);
                    deeper(|| machine.query_to(frame, inner, &mut Outer { run: self, taker }))
                }
                _ => machine.relation(frame, join, &mut None, &mut |machine, frame| self.feed(machine, frame, taker)),
            },
        }
    }

    /// Takes a row of the first table, which is in the frame.
    pub fn feed(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, taker: &mut dyn Taker) -> Outcome {
        let Run { select, first, clocks, kept, groups, tail, .. } = self;
        let tick = match &select.window {
            Some(window) if !machine.all_hold(frame, window.filter.as_slice())? => return Ok(()),
            Some(window) => Some(clocks.tick(machine, frame, window)?),
            None => None,
        };
        let (filters, joins) =
            select.from.split_first().map_or((&[][..], &[][..]), |(own, others)| (&own.scan.filters, others));
        if !machine.all_hold(frame, filters)? {
            return Ok(());
        }
        let mut emit = |machine: &mut Machine<'_>, frame: &mut Frame| emit(machine, frame, select, *first, tail, taker);
        match groups {
            Some(groups) => {
                machine.join(frame, joins, kept, &mut |machine, frame| groups.push(machine, frame, tick, &mut emit))
            }
            None => machine.join(frame, joins, kept, &mut emit),
        }
    }

    #[inline]
    pub fn finish(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, taker: &mut dyn Taker) -> Outcome {
        if let Some(mut groups) = self.groups.take().filter(|_| !self.tail.is_full()) {
            let mut next = 0;
            while let Some(batch) = groups.results_from(next) {
                next += batch.len;
                self.give_all(machine, frame, batch, taker)?;
            }
            let Run { select, first, tail, .. } = self;
            groups.finish(machine, frame, next, &mut |machine, frame| {
                emit(machine, frame, select, *first, tail, taker)
            })?;
        }
        self.tail.finish(machine, frame, taker)
    }
}

#[inline]
fn emit(
    machine: &mut Machine<'_>,
    frame: &mut Frame,
    select: &Select,
    first: Slot,
    tail: &mut Tail<'_>,
    taker: &mut dyn Taker,
) -> Outcome {
    if let Some(grouping) = &select.grouping
        && !machine.all_hold(frame, grouping.having.as_slice())?
    {
        return Ok(());
    }
    machine.fill(frame, first, &select.items)?;
    tail.push(machine, frame, taker)
}
