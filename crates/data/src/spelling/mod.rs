//! How numbers, periods and keys are spelled in cells. Pure functions of one cell's text.

pub mod number;
pub mod period;
pub mod text;

use number::Mark;
use period::Spelled;

use crate::Cell;

/// What a cell looks like, before anything is known about its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Blank,
    /// A marker such as `NA`.
    Missing,
    /// A number that could well be a year.
    Year,
    Number,
    Period,
    Text,
}

impl Look {
    pub fn of(cell: Cell<'_>) -> Look {
        let number = |value: f64| if is_likely_year(value) { Look::Year } else { Look::Number };
        match cell {
            Cell::Empty => Look::Blank,
            Cell::Int(value) => number(value as f64),
            Cell::Number(value) => number(value),
            Cell::Date(_) | Cell::Timestamp(_) => Look::Period,
            Cell::Bool(_) | Cell::Nested(_) => Look::Text,
            Cell::Text(text) => match text.trim() {
                "" => Look::Blank,
                text if number::is_missing(text) => Look::Missing,
                text => match number::read(text, Mark::Point).or_else(|| number::read(text, Mark::Comma)) {
                    Some(value) if text.len() == 4 => number(value),
                    Some(_) => Look::Number,
                    None if period::read(text) != Spelled::Nothing => Look::Period,
                    None => Look::Text,
                },
            },
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Look::Year | Look::Number)
    }

    /// Whether the cell is a number or a period.
    pub fn is_typed(self) -> bool {
        self.is_numeric() || self == Look::Period
    }
}

pub fn is_likely_year(value: f64) -> bool {
    value.fract() == 0.0 && (1750.0..=2150.0).contains(&value)
}
