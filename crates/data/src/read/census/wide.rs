//! A table with periods for headings, as the rows that a declaration with `= columns` reads from it.

use exl_model::Name;
use exl_model::date_pattern::DatePattern;
use exl_model::period::Frequency;
use exl_model::schema::DimType;
use exl_model::source::ReadOptions;

use super::keys::{Keys, spelled};
use super::{Census, Column};
use crate::formats::Headings;
use crate::read::wide::members;
use crate::spelling::period::Spelled;

/// The columns whose headings are periods of the finest frequency among them.
pub(super) struct Periods {
    pub columns: Vec<usize>,
    spellings: Vec<Name>,
    has_coarser: bool,
}

impl Periods {
    pub fn of(headings: &Headings, options: &ReadOptions, pattern: Option<&DatePattern>) -> Option<Periods> {
        let frequency = |heading: &String| match spelled(heading, pattern) {
            Spelled::Period(period) => Some(period.frequency),
            Spelled::Either { .. } => Some(Frequency::Day),
            Spelled::Impossible | Spelled::Nothing => None,
        };
        let frequencies = Vec::from_iter(headings.names.iter().map(frequency));
        let finest = *frequencies.iter().flatten().min()?;
        let skipping = ReadOptions { skip_other_periods: true, ..options.clone() };
        let (columns, members) = members(headings, &[], DimType::Time(finest), &skipping, pattern).ok()?;
        // A reader takes any four digits for a year, but a table with an unlikely one has codes for headings.
        columns.iter().all(|&column| frequencies[column].is_some()).then(|| Periods {
            columns,
            spellings: members.iter().map(|member| member.to_string().into()).collect(),
            has_coarser: frequencies.iter().flatten().any(|frequency| *frequency != finest),
        })
    }
}

pub struct Wide {
    pub(super) periods: Periods,
    /// The cells under the periods, one column after another.
    pub(super) cells: Column,
}

impl Census {
    /// The heading of the column that holds a wide table's periods.
    pub const HEADINGS: &str = "(headings)";
    /// The heading of the column that holds the cells under them.
    pub const CELLS: &str = "(cells)";

    /// If the table is wide, the one with a row for each cell. It has the same columns, then `HEADINGS` and `CELLS`.
    pub fn take_long(&mut self) -> Option<Census> {
        let Wide { periods, cells } = self.wide.take()?;
        let repeated = |(position, column): (usize, &Column)| {
            let keys = column.keys.as_ref().filter(|_| !periods.columns.contains(&position));
            Column {
                heading: column.heading.clone(),
                keys: keys.map(|keys| Keys {
                    texts: keys.texts.clone(),
                    codes: keys.codes.repeat(periods.columns.len()),
                    pattern: keys.pattern.clone(),
                }),
                numbers: column.numbers.as_ref().map(|numbers| numbers.without_rows()).map_err(String::clone),
                short_line: column.short_line,
            }
        };
        let mut columns = Vec::from_iter(self.columns.iter().enumerate().map(repeated));
        let mut texts = periods.spellings.clone();
        texts.sort_unstable();
        texts.dedup();
        let code = |spelling: &Name| texts.partition_point(|text| text < spelling) as u32;
        let codes =
            periods.spellings.iter().flat_map(|spelling| std::iter::repeat_n(code(spelling), self.rows)).collect();
        let (keys, numbers) = (Some(Keys { texts, codes, pattern: None }), Err("it holds periods".into()));
        columns.extend([Column { heading: Census::HEADINGS.into(), keys, numbers, short_line: None }, cells]);
        let mut options = self.options.clone();
        options.skip_other_periods |= periods.has_coarser;
        Some(Census { rows: self.rows * periods.columns.len(), columns, options, nesting: None, wide: None })
    }
}
