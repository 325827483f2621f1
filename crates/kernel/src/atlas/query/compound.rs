//! `UNION`, `INTERSECT` and `EXCEPT`.

use exl_model::atlas::{Query, SetOperator, Slot};

use crate::atlas::batch::Batch;
use crate::atlas::fault::{Outcome, Stop};
use crate::atlas::keys::KeySet;
use crate::atlas::machine::{Frame, Machine, Sink, deeper};
use crate::atlas::tail::Tail;
use crate::atlas::taker::Taker;

impl Machine<'_> {
    /// It needs to see no row, so batches pass through it.
    pub(super) fn union_all(
        &mut self,
        frame: &mut Frame,
        first: Slot,
        arms: &[(SetOperator, Query)],
        tail: &mut Tail<'_>,
        taker: &mut dyn Taker,
    ) -> Outcome {
        arms.iter().try_for_each(|(_, arm)| match tail.is_full() {
            true => Err(Stop::Enough),
            false => self.query_to(frame, arm, &mut Union { arm, first, tail, taker }),
        })
    }

    /// Each row of a `UNION` is tested against the `INTERSECT`s and `EXCEPT`s after it, and given at once.
    pub(super) fn compound(
        &mut self,
        frame: &mut Frame,
        first: Slot,
        arms: &[(SetOperator, Query)],
        sink: Sink<'_>,
    ) -> Outcome {
        let mut tests = vec![];
        for (position, (operator, query)) in arms.iter().enumerate() {
            if matches!(operator, SetOperator::Intersect | SetOperator::Except) {
                tests.push((position, self.distinct_rows(frame, query)?, *operator == SetOperator::Intersect));
            }
        }
        let last_distinct = arms.iter().rposition(|(operator, _)| *operator != SetOperator::UnionAll);
        let mut seen = KeySet::default();
        let unions = arms
            .iter()
            .enumerate()
            .filter(|(_, (operator, _))| matches!(operator, SetOperator::Union | SetOperator::UnionAll));
        for (position, (_, query)) in unions {
            self.query(frame, query, |machine, frame| {
                let row = &frame.slots[query.slots()];
                let passes = tests
                    .iter()
                    .all(|(later, rows, is_wanted)| *later < position || rows.find(row).is_some() == *is_wanted);
                if !passes || Some(position) <= last_distinct && !seen.insert(row).1 {
                    return Ok(());
                }
                copy_row(frame, query, first);
                deeper(|| sink(machine, frame))
            })?;
        }
        Ok(())
    }
}

fn copy_row(frame: &mut Frame, arm: &Query, first: Slot) {
    for (to, from) in (first..).zip(arm.slots()) {
        frame.slots[to] = frame.slots[from].clone();
    }
}

/// Takes the rows of one arm.
struct Union<'u, 'q> {
    arm: &'u Query,
    first: Slot,
    tail: &'u mut Tail<'q>,
    taker: &'u mut dyn Taker,
}

impl Taker for Union<'_, '_> {
    fn row(&mut self, machine: &mut Machine<'_>, frame: &mut Frame) -> Outcome {
        copy_row(frame, self.arm, self.first);
        deeper(|| self.tail.push(machine, frame, self.taker))
    }

    fn batch(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, batch: &Batch<'_>) -> Outcome {
        deeper(|| self.tail.push_all(machine, frame, batch.among_others(self.first), self.taker))
    }
}
