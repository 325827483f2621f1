//! Groups that cover less than their whole period.

use std::ops::{Range, RangeInclusive};

use exl_model::condition::KeyExpr;
use exl_model::expr::{Completeness, Group};
use exl_model::period::{Frequency, Period};
use exl_model::schema::Dimension;

use super::Groups;
use crate::{Cube, Result};

/// A group that rolls up a time dimension.
pub struct TimeGroup {
    pub dimension: Dimension,
    /// The dimension's frequency, then that of each roll-up.
    frequencies: Vec<Frequency>,
    complete: Option<Completeness>,
}

impl TimeGroup {
    /// The group that must be complete. Without one, the finest roll-up of a dimension that is only rolled up.
    pub fn among(groups: &[Group]) -> Option<TimeGroup> {
        let is_used_otherwise = |dimension: &Dimension| {
            let mut is_used = false;
            for group in groups.iter().filter(|group| TimeGroup::of(group).is_none()) {
                group.key.walk(&mut |key| is_used |= matches!(key, KeyExpr::Dimension(used) if used == dimension));
            }
            is_used
        };
        let candidates = groups.iter().filter_map(TimeGroup::of);
        let candidates = candidates.filter(|group| group.must_be_complete() || !is_used_otherwise(&group.dimension));
        candidates.min_by_key(|group| (!group.must_be_complete(), group.frequencies.last().copied()))
    }

    pub fn of(group: &Group) -> Option<TimeGroup> {
        let (mut key, mut frequencies) = (&group.key, Vec::new());
        while let KeyExpr::RollUp(frequency, inner) = key {
            frequencies.insert(0, *frequency);
            key = inner;
        }
        let KeyExpr::Dimension(dimension) = key else { return None };
        frequencies.insert(0, dimension.ty.frequency()?);
        let complete = group.complete;
        (frequencies.len() > 1).then(|| TimeGroup { dimension: dimension.clone(), frequencies, complete })
    }

    pub fn must_be_complete(&self) -> bool {
        self.complete.is_some()
    }

    /// The cube with this dimension last, as it already is unless there are several of time.
    pub fn as_series(&self, cube: &Cube) -> Result<Cube> {
        let mut order = cube.keys.dimensions();
        order.sort_by_key(|dimension| *dimension == self.dimension);
        cube.ordered_by(&order)
    }

    pub fn rolled(&self, ordinal: i64) -> i64 {
        let finest = Period::new(self.frequencies[0], ordinal);
        self.frequencies[1..].iter().fold(finest, |period, &to| period.roll_up(to)).ordinal
    }

    /// The ordinals that roll up to the same period as this one.
    fn siblings(&self, ordinal: i64) -> RangeInclusive<i64> {
        let whole = self.rolled(ordinal);
        self.frequencies.windows(2).rev().fold(whole..=whole, |range, step| {
            let parts = |ordinal: &i64| Period::new(step[1], *ordinal).parts(step[0]);
            *parts(range.start()).start()..=*parts(range.end()).end()
        })
    }

    /// For each group, whether a series has too few of its periods. Without `complete`, only a series' ends count.
    pub fn short_groups(&self, cube: &Cube, groups: &Groups) -> Vec<bool> {
        let time = cube.keys.column(&self.dimension.name);
        let ordinals = time.axis.numbers();
        let mut siblings: Vec<RangeInclusive<i64>> = Vec::with_capacity(ordinals.len());
        for ordinal in ordinals {
            let known = siblings.last().filter(|last| last.contains(ordinal)).cloned();
            siblings.push(known.unwrap_or_else(|| self.siblings(*ordinal)));
        }
        let mut is_short = vec![false; groups.count];
        let mut mark = |rows: Range<usize>| {
            rows.filter(|&row| cube.has(row)).for_each(|row| is_short[groups.places.of(row)] = true);
        };
        let mut codes = Vec::new();
        for bounds in cube.keys.series_bounds().windows(2) {
            let rows = bounds[0] as usize..bounds[1] as usize;
            let Some(complete) = self.complete else {
                let first = rows.clone().find(|&row| cube.has(row));
                let last = rows.rev().find(|&row| cube.has(row));
                let code = |row: usize| time.code(&cube.keys, row) as usize;
                let late = first.filter(|&row| ordinals[code(row)] > *siblings[code(row)].start());
                let early = last.filter(|&row| ordinals[code(row)] < *siblings[code(row)].end());
                late.into_iter().chain(early).for_each(|row| mark(row..row + 1));
                continue;
            };
            codes.resize(rows.len(), 0);
            time.read(&cube.keys, rows.start, &mut codes);
            let mut start = rows.start;
            for run in codes.chunk_by(|&code, &next| siblings[code as usize].end() == siblings[next as usize].end()) {
                let needed = match complete {
                    Completeness::All => siblings[run[0] as usize].clone().count(),
                    Completeness::AtLeast(count) => count as usize,
                };
                let rows = start..start + run.len();
                start = rows.end;
                if rows.clone().filter(|&row| cube.has(row)).count() < needed {
                    mark(rows);
                }
            }
        }
        is_short
    }
}
