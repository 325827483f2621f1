//! Takes a batch's columns straight to the aggregates. A tuple that opens a group, returns a row or is otherwise unusual
//! is left to the general way.

use std::ops::Range;

use exl_data::atlas::Values;
use exl_model::atlas::Expr;

use super::Groups;
use super::call::State;
use super::total::Total;
use crate::atlas::batch::Batch;
use crate::atlas::registers::Code;
use crate::atlas::value::Value;

/// The states of so many tuples stay in the fastest cache from one instruction to the next.
const LONGEST_BLOCK: usize = 256;

pub struct Shortcut<'t> {
    keys: Vec<&'t Values>,
    /// For each call.
    feeds: Vec<Feed<'t>>,
    /// Whether every call can take many tuples at once.
    takes_blocks: bool,
}

enum Feed<'t> {
    Column(&'t Values),
    Registers(&'t Code, Vec<Words<'t>>),
}

/// A column as the contents of a parameter's register.
#[derive(Clone, Copy)]
enum Words<'t> {
    Whole(&'t [i64]),
    Real(&'t [f64]),
}

impl Words<'_> {
    #[inline(always)]
    fn at(self, row: usize) -> Option<u64> {
        match self {
            Words::Whole(wholes) => (wholes[row] != Values::NULL).then_some(wholes[row] as u64),
            Words::Real(reals) => Some(reals[row].to_bits()),
        }
    }

    /// Fills a column from the row `start` on, and counts the rows before the first that has no word.
    fn fill(self, start: usize, column: &mut [u64]) -> usize {
        match self {
            Words::Whole(wholes) if !wholes[start..][..column.len()].contains(&Values::NULL) => {
                column.iter_mut().zip(&wholes[start..]).for_each(|(slot, whole)| *slot = *whole as u64);
                column.len()
            }
            Words::Real(reals) => {
                column.iter_mut().zip(&reals[start..]).for_each(|(slot, real)| *slot = real.to_bits());
                column.len()
            }
            _ => column.iter_mut().zip(start..).map_while(|(slot, row)| self.at(row).map(|word| *slot = word)).count(),
        }
    }
}

impl<'q> Groups<'q> {
    /// What a batch should compute for `shortcut`.
    pub fn inputs(&self) -> impl Iterator<Item = &'q Expr> + use<'q> {
        let arguments = self.grouping.calls.iter().flat_map(|call| &call.arguments);
        self.grouping.keys.iter().map(|(key, _)| key).chain(arguments)
    }

    pub fn shortcut<'t>(&self, codes: &'t [Option<Code>], batch: &'t Batch<'_>) -> Option<Shortcut<'t>> {
        let words = |expr: &Expr| match batch.column(expr)? {
            Values::Whole(wholes, _) => Some(Words::Whole(wholes)),
            Values::Real(reals) => Some(Words::Real(reals)),
            Values::Text(_) => None,
        };
        let feeds = self.calls.iter().map(|call| match (&call.state, &call.plan.arguments[..]) {
            _ if call.plan.is_distinct => None,
            (State::Totals(..), [argument]) => batch.column(argument).map(Feed::Column),
            (State::Invoked(invocations), arguments) => Some(Feed::Registers(
                codes[invocations.routine].as_ref()?,
                arguments.iter().map(words).collect::<Option<_>>()?,
            )),
            _ => None,
        });
        let keys = self.grouping.keys.iter().map(|(key, _)| batch.column(key)).collect::<Option<_>>()?;
        let feeds: Vec<Feed> = feeds.collect::<Option<_>>()?;
        let takes_blocks = feeds.iter().all(|feed| !matches!(feed, Feed::Registers(code, _) if !code.takes_blocks()));
        Some(Shortcut { keys, feeds, takes_blocks })
    }

    /// Takes rows until one needs the general way, and gives that one's number. Blocks start short, since any row may.
    pub fn absorb(&mut self, shortcut: &Shortcut<'_>, mut rows: Range<usize>) -> usize {
        let (mut groups, mut length) = ([0; LONGEST_BLOCK], 1);
        loop {
            let found = self.find_groups(shortcut, rows.start, &mut groups[..length.min(rows.len())]);
            let taken = match &groups[..found] {
                [] => 0,
                groups if shortcut.takes_blocks => self.absorb_block(shortcut, rows.start, groups),
                groups => self.absorb_one_by_one(shortcut, rows.start, groups),
            };
            rows.start += taken;
            if taken < length {
                return rows.start;
            }
            length = LONGEST_BLOCK.min(2 * length);
        }
    }

    /// Finds the groups of the rows from `start`, and counts the rows before the first that opens one.
    fn find_groups(&mut self, shortcut: &Shortcut<'_>, start: usize, groups: &mut [u32]) -> usize {
        match shortcut.keys[..] {
            // They are all still 0.
            [] => groups.len() * self.count,
            _ => self.keys.find_all(&shortcut.keys, start, groups),
        }
    }

    /// Takes the rows from `start` that are in these groups until a call cannot, and counts them.
    fn absorb_one_by_one(&mut self, shortcut: &Shortcut<'_>, start: usize, groups: &[u32]) -> usize {
        for (row, group) in (start..).zip(groups.iter().map(|group| *group as usize)) {
            for (position, (call, feed)) in self.calls.iter_mut().zip(&shortcut.feeds).enumerate() {
                match (&mut call.state, feed) {
                    (State::Invoked(invocations), Feed::Registers(code, words)) => {
                        let arguments = words.iter().map(|words| words.at(row));
                        if let Err(statement) = invocations.registers.iterate(code, group, arguments) {
                            (self.served, invocations.resumed) = (position, Some(statement));
                            return row - start;
                        }
                    }
                    (State::Totals(_, totals), Feed::Column(column)) => totals[group].add(&Value::at(column, row)),
                    _ => {}
                }
            }
        }
        groups.len()
    }

    /// Takes the rows from `start` that are in these groups, as far as every call can, and counts them.
    fn absorb_block(&mut self, shortcut: &Shortcut<'_>, start: usize, mut groups: &[u32]) -> usize {
        for (call, feed) in self.calls.iter_mut().zip(&shortcut.feeds) {
            if let (State::Invoked(invocations), Feed::Registers(code, words)) = (&mut call.state, feed) {
                let arguments = |parameter: usize, column: &mut [u64]| words[parameter].fill(start, column);
                groups = &groups[..invocations.registers.prepare(code, groups, arguments)];
            }
        }
        for (call, feed) in self.calls.iter_mut().zip(&shortcut.feeds) {
            match (&mut call.state, feed) {
                (State::Invoked(invocations), Feed::Registers(code, _)) => {
                    groups = &groups[..invocations.registers.fold(code, groups)];
                }
                (State::Totals(_, totals), Feed::Column(column)) => Total::add_all(totals, groups, column, start),
                _ => {}
            }
        }
        groups.len()
    }
}
