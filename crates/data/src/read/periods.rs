//! From what a cell spells to a period of the declared frequency, or to the reason why not.

use exl_model::date_pattern::DatePattern;
use exl_model::names;
use exl_model::period::{Frequency, Period};

use super::doubt::{Doubt, Reading, Verdict};
use crate::spelling::period::Spelled;
use crate::{Cell, Error, Result};

/// The period that a cell spells. `order` is asked only if day and month could be swapped.
pub fn resolve(
    cell: Cell<'_>,
    spelled: Spelled,
    declared: Frequency,
    pattern: Option<&DatePattern>,
    order: impl FnOnce() -> Result<Verdict>,
) -> Result<Period> {
    match spelled {
        Spelled::Period(period) => Ok(period),
        Spelled::Either { day_first: Some(one), month_first: Some(other) }
            if one.roll_up(declared) == other.roll_up(declared) =>
        {
            Ok(one)
        }
        Spelled::Either { day_first, month_first } => {
            let verdict = order()?;
            let chosen = if verdict.reading == Reading::DayFirst { day_first } else { month_first };
            chosen.ok_or_else(|| Doubt::DateOrder.conflict(cell, &verdict))
        }
        Spelled::Impossible => Err(Error::cell(cell, "is not in the calendar")),
        Spelled::Nothing => Err(not_a_period(cell, declared, pattern)),
    }
}

/// The ordinal of the declared period that a period is, or that a date lies in. `None` for one that is to be skipped.
#[inline]
pub fn conform(cell: Cell<'_>, period: Period, declared: Frequency, skips_others: bool) -> Result<Option<i64>> {
    if period.frequency == declared {
        return Ok(Some(period.ordinal));
    }
    match period.frequency {
        Frequency::Day => Ok(Some(period.roll_up(declared).ordinal)),
        _ if skips_others => Ok(None),
        found => {
            let error = Error::cell(cell, &format!("is a {}, not a {}", found.name(), declared.name()));
            let error = error.with_help(format!("declare the dimension as `{}`", found.name()));
            Err(error.with_option("or, if the file stacks frequencies", r#"other_periods = "skip""#))
        }
    }
}

fn not_a_period(cell: Cell<'_>, declared: Frequency, pattern: Option<&DatePattern>) -> Error {
    if let Some(pattern) = pattern {
        return Error::cell(cell, &format!("does not fit `date = {}`", names::quoted(pattern.text())));
    }
    let error = Error::cell(cell, &format!("is not a {}, such as {}", declared.name(), declared.example()));
    let text = cell.to_string();
    if text.trim().parse().is_ok_and(|serial: f64| (10_000.0..100_000.0).contains(&serial)) {
        return error.with_help("if it is a spreadsheet's count of days, format the cells as dates");
    }
    let fitting = PATTERNS.iter().filter(|pattern| {
        DatePattern::new(pattern).is_ok_and(|pattern| pattern.read(text.trim().as_bytes()).is_some())
    });
    fitting.take(2).fold(error, |error, pattern| {
        error.with_option(&format!("to read it as {pattern}"), format!("date = \"{pattern}\""))
    })
}

/// Spellings that need the `date` option, since they leave the century or the fields open.
const PATTERNS: [&str; 14] = [
    "M/d/yy", "d/M/yy", "d.M.yy", "d-M-yy", "M-d-yy", "d-MMM-yy", "d MMM yy", "ddMMMyy", "MMM-yy", "MMM yy", "yyyyMM",
    "yyMMdd", "yyyy.MM", "MM.yyyy",
];
