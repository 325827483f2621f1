//! The two things that one cell can leave open, and that its column settles: the decimal mark, and whether the day or
//! the month comes first.

use crate::error::shown;
use crate::spelling::number::{self, Mark};
use crate::spelling::period::{self, Spelled};
use crate::{Cell, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    Decimal,
    DateOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Point,
    Comma,
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reading: Reading,
    /// The cell that settled it, with its place.
    pub witness: Option<std::sync::Arc<str>>,
}

impl From<Reading> for Verdict {
    fn from(reading: Reading) -> Verdict {
        Verdict { reading, witness: None }
    }
}

impl Verdict {
    pub fn mark(&self) -> Mark {
        if self.reading == Reading::Comma { Mark::Comma } else { Mark::Point }
    }
}

impl Doubt {
    /// The reading that a cell proves, by having no other.
    pub fn evidence(self, cell: Cell<'_>) -> Option<Reading> {
        let Cell::Text(text) = cell else { return None };
        match self {
            Doubt::Decimal if !text.contains(['.', ',']) => None,
            Doubt::Decimal => match [Mark::Point, Mark::Comma].map(|mark| number::read(text.trim(), mark)) {
                [Some(_), None] => Some(Reading::Point),
                [None, Some(_)] => Some(Reading::Comma),
                _ => None,
            },
            Doubt::DateOrder => match period::read(text.trim()) {
                Spelled::Either { month_first: None, .. } => Some(Reading::DayFirst),
                Spelled::Either { day_first: None, .. } => Some(Reading::MonthFirst),
                _ => None,
            },
        }
    }

    /// The error for a cell with two readings in a column that favours neither.
    pub fn unsettled(self, cell: Cell<'_>) -> Error {
        let text = cell.to_string();
        let mut error = match self {
            Doubt::Decimal => {
                let [point, comma] =
                    [Mark::Point, Mark::Comma].map(|mark| number::read(text.trim(), mark).unwrap_or_default());
                Error::cell(cell, &format!("could be {point} or {comma}, and no other cell settles the decimal mark"))
                    .with_option(&format!("for {point}"), r#"decimal = ".""#)
                    .with_option(&format!("for {comma}"), r#"decimal = ",""#)
            }
            Doubt::DateOrder => {
                let gap = text.trim().chars().find(|character| !character.is_ascii_digit()).unwrap_or('/');
                Error::cell(cell, "could have the day or the month first, and no other cell settles which")
                    .with_option("for the day first", format!("date = \"d{gap}M{gap}yyyy\""))
                    .with_option("for the month first", format!("date = \"M{gap}d{gap}yyyy\""))
            }
        };
        error.is_about_cell = false;
        error
    }

    /// The error for a cell whose only reading is not its column's.
    pub fn conflict(self, cell: Cell<'_>, verdict: &Verdict) -> Error {
        let (theirs, its) = match verdict.reading {
            Reading::Point => ("a decimal point", "a decimal comma"),
            Reading::Comma => ("a decimal comma", "a decimal point"),
            Reading::DayFirst => ("the day first", "the month first"),
            Reading::MonthFirst => ("the month first", "the day first"),
        };
        match &verdict.witness {
            Some(witness) => Error::cell(cell, &format!("can only be read with {its}, but {witness} has {theirs}"))
                .with_help("one column must keep to one spelling"),
            None => Error::cell(cell, &format!("cannot be read with {theirs}")).with_help(match self {
                Doubt::Decimal => "the `decimal` option names the mark: `decimal = \",\"` or `decimal = \".\"`",
                Doubt::DateOrder => "the headings must keep to one spelling",
            }),
        }
    }
}

pub fn witness(cell: Cell<'_>, place: &str) -> std::sync::Arc<str> {
    format!("{} at {place}", shown(cell.to_string().trim())).into()
}
