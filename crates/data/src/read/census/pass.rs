//! One parallel pass over all the columns of a table.

use std::sync::atomic::{AtomicBool, Ordering};

use exl_model::Name;
use exl_model::date_pattern::DatePattern;
use exl_model::source::{Header, Lines, ReadOptions};

use super::keys::{self, Keys, is_missing};
use super::numbers::{Tally, is_number};
use super::wide::{Periods, Wide};
use super::{Census, Column, Interest};
use crate::formats::{Grid, Opened, Scratch};
use crate::read::origin::Origin;
use crate::read::{Dictionary, date_pattern};
use crate::spelling::Look;
use crate::spelling::period::Spelled;
use crate::{Error, Progress, Result, parallel};

/// Gives the options that leave out notes under the table too, if there are any.
pub fn count(
    open: impl Fn(&Progress) -> Result<Opened>,
    options: &ReadOptions,
    interest: &dyn Interest,
    read: &Progress,
) -> Result<(Census, Option<ReadOptions>)> {
    let (mut pass, mut total) = Pass::run(open(read)?, options, interest, &[])?;
    // Coding costs most, so a chunk of plain numbers is spared it. Seldom do other chunks show that it was needed.
    let forced = Vec::from_iter((0..total.columns.len()).filter(|&column| pass.lacks_keys(column, &total)));
    if !forced.is_empty() {
        (pass, total) = Pass::run(open(&Progress::default())?, options, interest, &forced)?;
    }
    let without_notes = match (pass.origin.headings.line, total.first_note) {
        (Some(header), Some(note)) if note > header + 1 && !total.has_data_after_note && options.rows.is_none() => {
            let rows = Lines { first: header + 1, last: Some(note - 1) };
            Some(ReadOptions { header: Some(Header::Line(header)), rows: Some(rows), ..options.clone() })
        }
        _ => None,
    };
    Ok((pass.finish(total, options), without_notes))
}

struct Pass<'a> {
    origin: Origin,
    pattern: Option<DatePattern>,
    interest: &'a dyn Interest,
    columns: Vec<Shared>,
    periods: Option<Periods>,
}

/// What all threads know of a column.
struct Shared {
    is_measure: bool,
    is_forced: bool,
    dictionary: Dictionary,
    has_too_many_texts: AtomicBool,
}

/// What some rows showed.
#[derive(Default)]
struct Seen {
    rows: usize,
    /// For each column, its numbers, and the codes of those rows that were coded.
    columns: Vec<(Tally, Vec<u32>)>,
    /// The width and line of the first row that is too short for each column.
    short_rows: Vec<(usize, u64)>,
    /// The line of the first short row without a number.
    first_note: Option<u64>,
    has_data: bool,
    has_data_after_note: bool,
}

impl<'a> Pass<'a> {
    fn run(
        mut opened: Opened,
        options: &ReadOptions,
        interest: &'a dyn Interest,
        forced: &[usize],
    ) -> Result<(Pass<'a>, Seen)> {
        if opened.headings.names.is_empty() {
            return Err(Error::new("the file is empty"));
        }
        let shared = |(column, heading): (usize, &String)| Shared {
            is_measure: interest.is_measure(heading, opened.format.is_none()),
            is_forced: forced.contains(&column),
            dictionary: Dictionary::default(),
            has_too_many_texts: AtomicBool::new(false),
        };
        let origin = Origin::new(0, &opened, options);
        let columns = opened.headings.names.iter().enumerate().map(shared).collect();
        let pattern = date_pattern(options)?;
        let periods = opened.format.and_then(|_| Periods::of(&opened.headings, options, pattern.as_ref()));
        let pass = Pass { origin, pattern, interest, columns, periods };
        let mut total = Seen::default();
        total.columns.resize_with(pass.columns.len(), Default::default);
        parallel::ordered(
            |scratch: &mut Scratch| opened.next_chunk(scratch),
            |scratch, chunk| {
                let mut seen = vec![];
                chunk.visit(pass.origin.headings.packed(), scratch, |grid| {
                    seen.push(pass.look(grid));
                    Ok::<(), Error>(())
                })?;
                Ok(seen)
            },
            |seen| {
                seen.into_iter().for_each(|later| total.add(later));
                Ok(())
            },
        )?;
        opened.finish().map(|()| (pass, total))
    }

    fn look(&self, grid: &Grid<'_>) -> Seen {
        let columns = (0..self.columns.len()).map(|column| self.look_at_column(grid, column)).collect();
        let mut seen = Seen { rows: grid.len(), columns, has_data: grid.len() > 0, ..Seen::default() };
        let is_short = |row: usize| grid.width(row) < self.columns.len();
        if self.origin.delimiter.is_some() && (0..grid.len()).any(is_short) {
            seen.has_data = false;
            for (row, line) in grid.lines().enumerate() {
                let width = grid.width(row);
                let is_note = is_short(row) && !(0..width).any(|column| Look::of(grid.cell(row, column)).is_numeric());
                seen.add(Seen {
                    short_rows: Vec::from_iter(is_short(row).then_some((width, line))),
                    first_note: is_note.then_some(line),
                    has_data: !is_note,
                    ..Seen::default()
                });
            }
        }
        seen
    }

    fn look_at_column(&self, grid: &Grid<'_>, column: usize) -> (Tally, Vec<u32>) {
        let shared = &self.columns[column];
        let cells = || (0..grid.len()).map(|row| grid.cell(row, column));
        let texts = || cells().map(|cell| keys::text_of(cell, &self.origin));
        let is_period = self.periods.as_ref().is_some_and(|periods| periods.columns.binary_search(&column).is_ok());
        let tally = Tally::of(cells(), &self.origin, shared.is_measure || is_period);
        let may_have_keys = || {
            tally.has_others()
                || 2 * tally.likely_periods >= tally.numbers
                || self.pattern.is_some()
                || self.interest.has_numeric_keys() && texts().any(|text| self.interest.is_key(&text))
        };
        let mut codes = vec![];
        let is_excluded = shared.is_measure || shared.has_too_many_texts.load(Ordering::Relaxed);
        if !is_excluded && (shared.is_forced || may_have_keys()) {
            shared.dictionary.encode(&mut Vec::from_iter(texts()), &mut codes);
            if codes.iter().any(|&code| code as usize > self.interest.most_texts()) {
                shared.has_too_many_texts.store(true, Ordering::Relaxed);
            }
        }
        (tally, codes)
    }

    /// Whether a column has keys, and rows that were not coded.
    fn lacks_keys(&self, column: usize, total: &Seen) -> bool {
        let (shared, coded) = (&self.columns[column], total.columns[column].1.len());
        let is_period = |text: &str| !is_number(text) && keys::spelled(text, self.pattern.as_ref()) != Spelled::Nothing;
        let is_key = |text: &Name| !is_missing(text) && (self.interest.is_key(text) || is_period(text));
        coded < total.rows
            && !shared.has_too_many_texts.load(Ordering::Relaxed)
            && shared.dictionary.texts_from(0).iter().any(is_key)
    }

    fn finish(mut self, total: Seen, options: &ReadOptions) -> Census {
        let short_line =
            |position: usize| total.short_rows.iter().find(|(width, _)| *width <= position).map(|(_, line)| *line);
        let wide = self.periods.take().map(|periods| {
            let mut tally = Tally::default();
            periods.columns.iter().for_each(|&column| tally.add(total.columns[column].0.clone()));
            let numbers = tally.finish(&self.origin, options.decimal);
            let short_line = periods.columns.last().copied().and_then(short_line);
            Wide { periods, cells: Column { heading: Census::CELLS.into(), keys: None, numbers, short_line } }
        });
        let column = |(position, (shared, (tally, codes))): (usize, (&Shared, (Tally, Vec<u32>)))| {
            let is_coded = codes.len() == total.rows && !shared.has_too_many_texts.load(Ordering::Relaxed);
            Column {
                heading: self.origin.headings.names[position].clone(),
                keys: is_coded.then(|| Keys {
                    texts: shared.dictionary.texts_from(0),
                    codes,
                    pattern: self.pattern.clone(),
                }),
                numbers: tally.finish(&self.origin, options.decimal),
                short_line: short_line(position),
            }
        };
        let columns = self.columns.iter().zip(total.columns).enumerate().map(column).collect();
        Census { rows: total.rows, columns, options: options.clone(), nesting: None, wide }
    }
}

impl Seen {
    fn add(&mut self, later: Seen) {
        self.rows += later.rows;
        for ((tally, codes), (later_tally, later_codes)) in self.columns.iter_mut().zip(later.columns) {
            tally.add(later_tally);
            codes.extend(later_codes);
        }
        for row in later.short_rows {
            if self.short_rows.last().is_none_or(|shortest| row.0 < shortest.0) {
                self.short_rows.push(row);
            }
        }
        self.has_data_after_note |= later.has_data_after_note || self.first_note.is_some() && later.has_data;
        self.has_data |= later.has_data;
        self.first_note = self.first_note.or(later.first_note);
    }
}
