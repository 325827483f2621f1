//! Functions of dimensions: roll-ups, mappings and the like.

use std::collections::BTreeSet;

use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::names::written;
use exl_model::period::Period;
use exl_model::report::counted;

use super::Kernel;
use crate::cube::{Found, describe_members};
use crate::keys::{Axis, Column, NONE};
use crate::{Cube, Error, Result};

/// What to do about a member that a mapping does not cover.
#[derive(Clone, Copy, PartialEq)]
enum Uncovered {
    Fail,
    Allow,
}

impl Kernel {
    /// The expression at each row of the cube. Only a row without a value can be without a member.
    pub(super) fn members(&self, key: &KeyExpr, cube: &Cube) -> Result<Column> {
        self.column(key, cube, Uncovered::Fail)
    }

    /// The expression at each row of the cube, with `NONE` where a mapping does not cover its arguments.
    pub(super) fn members_where_covered(&self, key: &KeyExpr, cube: &Cube) -> Result<Column> {
        self.column(key, cube, Uncovered::Allow)
    }

    fn column(&self, key: &KeyExpr, cube: &Cube, uncovered: Uncovered) -> Result<Column> {
        let arguments = key.arguments().iter().map(|argument| self.column(argument, cube, uncovered));
        let arguments = arguments.collect::<Result<Vec<Column>>>()?;
        let periods = || {
            let frequency = key.arguments()[0].ty().frequency().expect("the argument is a period");
            arguments[0].axis.numbers().iter().map(move |&ordinal| Period::new(frequency, ordinal))
        };
        let texts = || arguments[0].axis.texts().iter();
        let numbers = |numbers: Vec<i64>| Axis::coding_numbers(&numbers);
        let (axis, codes) = match key {
            KeyExpr::Dimension(dimension) => return Ok(cube.keys.column(&dimension.name)),
            KeyExpr::Literal(member) => return Ok(Column::constant(member)),
            KeyExpr::Mapping { name, .. } => return self.look_up(name, &arguments, cube, uncovered),
            KeyExpr::RollUp(to, _) => numbers(periods().map(|period| period.roll_up(*to).ordinal).collect()),
            KeyExpr::PeriodNumber(_) => numbers(periods().map(Period::number).collect()),
            KeyExpr::Length(_) => numbers(texts().map(|text| text.chars().count() as i64).collect()),
            KeyExpr::Left(_, count) => {
                let starts: Vec<Name> = texts().map(|text| text.chars().take(*count as usize).collect()).collect();
                Axis::coding_texts(&starts)
            }
        };
        Ok(arguments[0].mapped(axis, codes))
    }

    fn look_up(&self, name: &Name, arguments: &[Column], cube: &Cube, uncovered: Uncovered) -> Result<Column> {
        let mapping = &self.mappings[name];
        let value = |row: u32| mapping.codes.get(row as usize).copied().unwrap_or(NONE);
        let column = if let [argument] = arguments {
            // Every member of a mapping's only axis has a row, so its code is its row.
            let rows = argument.axis.codes_in(&mapping.keys.fields()[0].axis);
            argument.mapped(mapping.values.clone(), rows.into_iter().map(value).collect())
        } else {
            let rows = cube.keys.partners(arguments, &mapping.keys);
            Column::of_rows(mapping.values.clone(), rows.into_iter().map(value).collect())
        };
        if uncovered == Uncovered::Fail && column.is_partial() {
            let codes = column.read_all(&cube.keys);
            let is_uncovered = |row: usize| codes[row] == NONE && cube.has(row);
            let found = Found::among(codes.len(), is_uncovered);
            if found.count > 0 {
                let rows = (found.first..codes.len()).filter(|&row| is_uncovered(row));
                return Err(self.uncovered(name, arguments, cube, rows));
            }
        }
        Ok(column)
    }

    fn uncovered(&self, name: &Name, arguments: &[Column], cube: &Cube, rows: impl Iterator<Item = usize>) -> Error {
        const SHOWN: usize = 5;
        let dimensions = self.mappings[name].keys.dimensions();
        let mut distinct: BTreeSet<Vec<u32>> = BTreeSet::new();
        for row in rows {
            distinct.insert(arguments.iter().map(|column| column.code(&cube.keys, row)).collect());
        }
        let describe = |codes: &Vec<u32>| {
            let members = arguments.iter().zip(&dimensions).zip(codes);
            let members: Vec<_> = members.map(|((column, of), &code)| column.axis.member(of.ty, code)).collect();
            describe_members(&dimensions, &members)
        };
        let mut shown: Vec<String> = distinct.iter().take(SHOWN).map(describe).collect();
        if distinct.len() > SHOWN {
            shown.push(format!("and {}", counted((distinct.len() - SHOWN) as u64, "other")));
        }
        let name = written(name);
        Error::new(format!("the mapping {name} does not cover {}", shown.join("; "))).with_help(format!(
            "add what is missing with `, values (…)` after its source, or keep only the covered members with \
             `filter(…, defined({name}(…)))`"
        ))
    }
}
