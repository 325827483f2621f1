//! Reading one column's cells as members of a dimension.

use exl_model::Name;
use exl_model::date_pattern::MICROS_PER_DAY;
use exl_model::period::{Frequency, Period};
use exl_model::schema::DimType;

use super::cells::{Numbers, Periods};
use super::layout::KeyPlace;
use super::{Context, Dictionary, periods};
use crate::formats::Fault;
use crate::memo::Memo;
use crate::spelling::{period, text};
use crate::{Cell, Error, Result};

/// Stands for a period of another frequency, in a source that skips those.
pub const SKIPPED: i64 = i32::MIN as i64;

/// Longer cells hold a time of day, and seldom repeat.
const LONGEST_DATE: usize = 12;

/// What one thread remembers of one column.
#[derive(Default)]
pub struct KeyReader {
    memo: Memo,
    /// The dictionary's code for each text that the memo has numbered.
    codes: Vec<u32>,
    /// The numbered texts that have no code yet. They get theirs together, under one lock.
    uncoded: Vec<Name>,
    /// Whether the memo holds dates that only this file's order of day and month gives.
    pub is_bound_to_file: bool,
    /// How many cells the memo has been asked about.
    look_ups: usize,
    /// Set once a full memo has shown that the texts seldom repeat.
    skips_memo: bool,
}

impl KeyReader {
    pub fn read(
        &mut self,
        context: &Context<'_>,
        place: KeyPlace,
        ty: DimType,
        dictionary: &Dictionary,
        rows: &[u32],
        out: &mut Vec<i64>,
    ) -> Result<(), Fault> {
        if self.memo.is_full() {
            let skips_memo = self.look_ups < 3 * self.codes.len();
            *self = KeyReader { skips_memo, ..KeyReader::default() };
        }
        self.look_ups += rows.len();
        match (place, ty) {
            (KeyPlace::Column(column), DimType::Text) => self.texts(context, column, dictionary, rows, out),
            (KeyPlace::Column(column), DimType::Int) => ints(context, column, rows, out),
            (KeyPlace::Column(column), DimType::Time(frequency)) => self.periods(context, column, frequency, rows, out),
            (KeyPlace::YearAndPart(year, part), DimType::Time(frequency)) => {
                self.periods(context, year, Frequency::Year, rows, out)?;
                places_in_years(context, part, frequency, rows, out)
            }
            (KeyPlace::YearAndPart(..) | KeyPlace::Headings, _) => Ok(()),
        }
    }

    fn texts(
        &mut self,
        context: &Context<'_>,
        column: usize,
        dictionary: &Dictionary,
        rows: &[u32],
        out: &mut Vec<i64>,
    ) -> Result<(), Fault> {
        let KeyReader { memo, codes, uncoded, skips_memo, .. } = self;
        if *skips_memo {
            codes.clear();
            uncoded.clear();
        }
        let mut number = |cell: Cell<'_>| {
            uncoded.push(text_member(context, cell)?);
            Ok((codes.len() + uncoded.len() - 1) as i32)
        };
        context.grid.map(
            column,
            rows,
            out,
            #[inline(always)]
            |cell| {
                let number = match cell {
                    _ if *skips_memo => number(cell),
                    Cell::Text(text) => memo.get_or(text, || number(cell)),
                    Cell::Int(code) => memo.get_or(itoa::Buffer::new().format(code), || number(cell)),
                    _ => memo.get_or(&cell.to_string(), || number(cell)),
                };
                number.map(i64::from)
            },
        )?;
        if !uncoded.is_empty() {
            dictionary.encode(uncoded, codes);
            uncoded.clear();
        }
        out.iter_mut().for_each(|number| *number = codes[*number as usize].into());
        Ok(())
    }

    fn periods(
        &mut self,
        context: &Context<'_>,
        column: usize,
        frequency: Frequency,
        rows: &[u32],
        out: &mut Vec<i64>,
    ) -> Result<(), Fault> {
        let mut reader = Periods::new(context, column);
        let skips_others = context.reader.source.options.skip_other_periods;
        let mut read = |cell: Cell<'_>| {
            let blank;
            let cell = if cell.is_blank() {
                blank = named_blank(context)?;
                Cell::Text(blank)
            } else {
                cell
            };
            let ordinal = periods::conform(cell, reader.read(cell, frequency)?, frequency, skips_others)?;
            Ok(ordinal.unwrap_or(SKIPPED) as i32)
        };
        let (days, mut last_day) = (Frequency::Day.ordinals(), None);
        let memo = &mut self.memo;
        let outcome = context.grid.map(
            column,
            rows,
            out,
            #[inline(always)]
            |cell| {
                let day = match cell {
                    Cell::Text(text) if text.len() <= LONGEST_DATE => {
                        return memo.get_or(text, || read(cell)).map(i64::from);
                    }
                    Cell::Int(digits) => {
                        return memo.get_or(itoa::Buffer::new().format(digits), || read(cell)).map(i64::from);
                    }
                    Cell::Date(day) => day,
                    Cell::Timestamp(micros) => micros.div_euclid(MICROS_PER_DAY),
                    _ => return read(cell).map(i64::from),
                };
                match last_day {
                    _ if frequency == Frequency::Day && days.contains(&day) => Ok(day),
                    Some((last, ordinal)) if last == day => Ok(ordinal),
                    _ => Ok(last_day.insert((day, read(cell)?.into())).1),
                }
            },
        );
        self.is_bound_to_file |= reader.has_needed_order();
        outcome
    }
}

fn text_member(context: &Context<'_>, cell: Cell<'_>) -> Result<Name> {
    match context.origin.bare_key(cell) {
        Cell::Text(text) if !text.is_empty() && text.is_ascii() => Ok(text.into()),
        cell if cell.is_blank() => Ok(text::normalized(named_blank(context)?).into()),
        Cell::Text(text) => Ok(text::normalized(text).into()),
        Cell::Nested(_) => {
            Err(Error::cell(cell, "is not a single value").with_help("a wrangle file can take nested records apart"))
        }
        other => Ok(other.to_string().into()),
    }
}

/// The member that an empty cell stands for.
fn named_blank<'a>(context: &Context<'a>) -> Result<&'a str> {
    context.reader.source.options.empty_key.as_deref().ok_or_else(|| {
        let mut error = Error::new("the key is empty, but the row has a value");
        error.is_about_cell = true;
        error.with_option("to give such rows a member of their own", r#"empty_key = "none""#)
    })
}

fn ints(context: &Context<'_>, column: usize, rows: &[u32], out: &mut Vec<i64>) -> Result<(), Fault> {
    let mut numbers = Numbers::new(context, column);
    context.grid.map(
        column,
        rows,
        out,
        #[inline(always)]
        |cell| match numbers.read_int(cell)? {
            Some(value) => Ok(value),
            None => {
                let cell = if cell.is_blank() { Cell::Text(named_blank(context)?) } else { cell };
                numbers
                    .read_int(cell)?
                    .ok_or_else(|| Error::cell(cell, "is not a whole number, and the row has a value"))
            }
        },
    )
}

/// Turns the years in `out` into periods, by each one's place in its year.
fn places_in_years(
    context: &Context<'_>,
    column: usize,
    declared: Frequency,
    rows: &[u32],
    out: &mut [i64],
) -> Result<(), Fault> {
    let skips_others = context.reader.source.options.skip_other_periods;
    let read = |year: i64, cell: Cell<'_>| {
        let text = context.origin.bare_key(cell).to_string();
        let period = match period::read_place(text.trim(), declared) {
            // Beside its months, a file may give the whole year: with no month, or as the thirteenth.
            _ if skips_others && (cell.is_blank() || text.trim().eq_ignore_ascii_case("M13")) => return Ok(SKIPPED),
            Some((frequency, number)) => Period::from_number(frequency, year, number),
            None => None,
        };
        let period = period.ok_or_else(|| Error::cell(cell, &format!("is not a {} of {year}", declared.name())))?;
        Ok(periods::conform(cell, period, declared, skips_others)?.unwrap_or(SKIPPED))
    };
    for (slot, &row) in out.iter_mut().zip(rows).filter(|(year, _)| **year != SKIPPED) {
        *slot = read(*slot, context.grid.cell(row as usize, column)).map_err(|error| Fault { row, column, error })?;
    }
    Ok(())
}
