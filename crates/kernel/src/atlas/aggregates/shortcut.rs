//! Takes a source's columns straight to the aggregates, for a query that does nothing else to them. A tuple that opens a
//! group, returns a row or is otherwise unusual is left to the general way.

use std::ops::Range;

use exl_data::atlas::{Tuples, Values};
use exl_model::atlas::{Expr, Op, Statistic, Type};

use super::Groups;
use super::call::State;
use crate::atlas::keys::KeySet;
use crate::atlas::registers::Code;
use crate::atlas::value::{Value, exactly};

const LONGEST_LEAD: usize = 64;

pub struct Shortcut<'t> {
    keys: Vec<&'t Values>,
    /// For each call.
    feeds: Vec<Feed<'t>>,
}

enum Feed<'t> {
    /// For `count(*)`.
    Rows,
    Column(&'t Values),
    Registers(&'t Code, Vec<Words<'t>>),
}

/// A column as the contents of a parameter's register.
#[derive(Clone, Copy)]
enum Words<'t> {
    Whole(&'t [i64]),
    Real(&'t [f64]),
    WholeAsReal(&'t [i64]),
    RealAsWhole(&'t [f64]),
}

impl Words<'_> {
    #[inline(always)]
    fn at(self, row: usize) -> Option<u64> {
        let known = |whole: i64| (whole != Values::NULL).then_some(whole);
        match self {
            Words::Whole(wholes) => known(wholes[row]).map(|whole| whole as u64),
            Words::Real(reals) => Some(reals[row].to_bits()),
            Words::WholeAsReal(wholes) => known(wholes[row]).map(|whole| (whole as f64).to_bits()),
            Words::RealAsWhole(reals) => exactly(reals[row]).map(|whole| whole as u64),
        }
    }
}

impl Groups<'_> {
    pub fn shortcut<'t>(&self, codes: &'t [Option<Code>], tuples: &'t Tuples) -> Option<Shortcut<'t>> {
        let [join] = &self.select.from[..] else { return None };
        if self.select.window.is_some() || !join.scan.filters.is_empty() {
            return None;
        }
        let column = |expr: &Expr| {
            let is_it = |(column, _): &&(usize, Values)| expr.op == Op::Slot(join.scan.first + column);
            tuples.columns.iter().find(is_it).map(|(_, values)| values)
        };
        let words =
            |expr: &Expr| match (column(if expr.op == Op::Convert { &expr.operands[0] } else { expr })?, expr.ty) {
                (Values::Whole(wholes, _), Type::Real) => Some(Words::WholeAsReal(wholes)),
                (Values::Whole(wholes, _), _) => Some(Words::Whole(wholes)),
                (Values::Real(reals), Type::Int) => Some(Words::RealAsWhole(reals)),
                (Values::Real(reals), _) => Some(Words::Real(reals)),
                (Values::Text(_), _) => None,
            };
        let feeds = self.calls.iter().map(|call| match (&call.state, &call.plan.arguments[..]) {
            _ if call.plan.is_distinct => None,
            (State::Totals(Statistic::Count, _), [Expr { op: Op::Int(_), .. }]) => Some(Feed::Rows),
            (State::Totals(..), [argument]) => column(argument).map(Feed::Column),
            (State::Invoked(invocations), arguments) => Some(Feed::Registers(
                codes[invocations.routine].as_ref()?,
                arguments.iter().map(words).collect::<Option<_>>()?,
            )),
            _ => None,
        });
        let keys = self.grouping.keys.iter().map(|(key, _)| column(key)).collect::<Option<_>>()?;
        Some(Shortcut { keys, feeds: feeds.collect::<Option<_>>()? })
    }

    /// Takes rows until one needs the general way, and gives that one's number.
    pub fn absorb(&mut self, shortcut: &Shortcut<'_>, rows: Range<usize>) -> usize {
        let is_open = self.count > 0;
        match shortcut.keys[..] {
            [] => self.absorb_by(shortcut, rows, |_, _| is_open.then_some(0)),
            [Values::Whole(wholes, nulls)] if nulls.is_empty() => {
                self.absorb_by(shortcut, rows, |keys, row| keys.find_whole(wholes[row]))
            }
            [column] => self.absorb_by(shortcut, rows, |keys, row| keys.find(&[Value::at(column, row)])),
            _ => {
                let mut key = vec![];
                self.absorb_by(shortcut, rows, |keys, row| {
                    key.clear();
                    key.extend(shortcut.keys.iter().map(|column| Value::at(column, row)));
                    keys.find(&key)
                })
            }
        }
    }

    #[inline(always)]
    fn absorb_by(
        &mut self,
        shortcut: &Shortcut<'_>,
        rows: Range<usize>,
        mut group_of: impl FnMut(&mut KeySet, usize) -> Option<usize>,
    ) -> usize {
        // The commonest case gets a loop in which nothing is decided per row.
        if let ([call], [Feed::Registers(code, words)]) = (&mut self.calls[..], &shortcut.feeds[..])
            && let State::Invoked(invocations) = &mut call.state
            && let [words] = words[..]
        {
            // Groups are found some rows ahead, so that the waits for their states overlap. The lead starts at one,
            // since an aggregate may leave this loop at every row.
            let (mut start, mut lead, mut groups) = (rows.start, 1, [0; LONGEST_LEAD]);
            loop {
                let mut found = 0;
                for group in (start..rows.end).take(lead).map_while(|row| group_of(&mut self.keys, row)) {
                    invocations.registers.fetch(code, group);
                    groups[found] = group;
                    found += 1;
                }
                for (row, &group) in (start..).zip(&groups[..found]) {
                    if let Err(statement) = invocations.registers.iterate(code, group, [words.at(row)].into_iter()) {
                        invocations.resumed = Some(statement);
                        return row;
                    }
                }
                start += found;
                if found < lead {
                    return start;
                }
                lead = LONGEST_LEAD.min(lead * 2);
            }
        }
        for row in rows.clone() {
            let Some(group) = group_of(&mut self.keys, row) else { return row };
            for (position, (call, feed)) in self.calls.iter_mut().zip(&shortcut.feeds).enumerate() {
                match (&mut call.state, feed) {
                    (State::Invoked(invocations), Feed::Registers(code, words)) => {
                        if let Err(statement) =
                            invocations.registers.iterate(code, group, words.iter().map(|words| words.at(row)))
                        {
                            (self.served, invocations.resumed) = (position, Some(statement));
                            return row;
                        }
                    }
                    (State::Totals(_, totals), Feed::Column(column)) => totals[group].add(&Value::at(column, row)),
                    (State::Totals(_, totals), _) => totals[group].add(&Value::Int(1)),
                    _ => {}
                }
            }
        }
        rows.end
    }
}
