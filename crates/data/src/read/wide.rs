//! The members that a wide table's headings stand for.

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::Code;
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Member};
use exl_model::source::ReadOptions;

use super::doubt::{Doubt, Reading};
use super::periods;
use crate::formats::Headings;
use crate::spelling::period::{self, Spelled};
use crate::{Cell, Error, Result};

/// Whether some heading is a period, or nearly one.
pub fn has_periods(headings: &Headings, pattern: Option<&DatePattern>) -> bool {
    headings.names.iter().any(|name| spelled(name, pattern) != Spelled::Nothing || period::is_nearly_one(name))
}

pub fn spelled(heading: &str, pattern: Option<&DatePattern>) -> Spelled {
    period::in_cell(Cell::Text(heading), pattern)
}

/// The columns that are not `used` and whose headings are members, with those members.
pub fn members(
    headings: &Headings,
    used: &[usize],
    ty: DimType,
    options: &ReadOptions,
    pattern: Option<&DatePattern>,
) -> Result<(Vec<usize>, Vec<Member>)> {
    let free = headings.names.iter().enumerate().filter(|(column, name)| !name.is_empty() && !used.contains(column));
    let free: Vec<(usize, &str)> = free.map(|(column, name)| (column, name.as_str())).collect();
    let order = free.iter().find_map(|(_, name)| Doubt::DateOrder.evidence(Cell::Text(name)));
    let mut found = (vec![], vec![]);
    for &(column, name) in &free {
        let member = match ty {
            DimType::Text if headings.packed() > column && headings.packed() > 1 => continue,
            DimType::Text => Ok(Some(Member::Text(name.into()))),
            DimType::Int => name.parse().map(|number| Some(Member::Int(number))).map_err(|_| {
                Error::cell(Cell::Text(name), "is not a whole number")
                    .with_help("use the column as a dimension, or declare the headings as `text`")
            }),
            DimType::Time(frequency) => {
                heading_period(name, frequency, order, options, pattern).map(|found| found.map(Member::Period))
            }
        };
        if let Some(member) = member.map_err(|error| error.at(format!("heading of column {}", column + 1)))? {
            found.0.push(column);
            found.1.push(member);
        }
    }
    if found.0.is_empty() {
        let cause = match ty {
            _ if !headings.has_header => "there is no header for `= columns` to take members from".into(),
            DimType::Time(frequency) => {
                format!("no heading is a {}, such as {}", frequency.name(), frequency.example())
            }
            DimType::Text | DimType::Int => "no heading is left for `= columns`".into(),
        };
        return Err(Error::new(cause)
            .with_code(Code::UnknownColumn)
            .with_help("`with (header = LINE)` says which line holds the headings"));
    }
    Ok(found)
}

fn heading_period(
    name: &str,
    frequency: Frequency,
    order: Option<Reading>,
    options: &ReadOptions,
    pattern: Option<&DatePattern>,
) -> Result<Option<Period>> {
    let cell = Cell::Text(name);
    let found = match spelled(name, pattern) {
        Spelled::Nothing if !period::is_nearly_one(name) => return Ok(None),
        spelled => periods::resolve(cell, spelled, frequency, pattern, || match order {
            Some(reading) => Ok(reading.into()),
            None => Err(Doubt::DateOrder.unsettled(cell)),
        })?,
    };
    Ok(periods::conform(cell, found, frequency, options.skip_other_periods)?
        .map(|ordinal| Period::new(frequency, ordinal)))
}
