//! The cells of a table as the fields of records. In a text file, a whole column settles the type of its cells.

use std::sync::Arc;

use exl_model::Name;
use exl_model::date_pattern::DatePattern;
use exl_model::source::ReadOptions;
use exl_model::wrangle::Extent;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Wanted;
use crate::error::shown;
use crate::formats::{Chunk, Grid, Opened, Scratch};
use crate::read::date_pattern;
use crate::read::doubt::Doubt;
use crate::spelling::number::{self, Mark};
use crate::{Cell, DataFile, Error, Format, Progress, Result, parallel};

pub struct Column {
    pub name: Name,
    /// In the file.
    pub(super) position: usize,
    reading: Reading,
    /// Whether its points could all be decimal marks, or all separate thousands.
    is_ambiguous: bool,
    rules: Arc<Rules>,
}

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Date,
    Int,
    Decimal,
    DecimalComma,
    Boolean,
    Text,
}

const READINGS: [Reading; 5] = [Reading::Date, Reading::Int, Reading::Decimal, Reading::DecimalComma, Reading::Boolean];

struct Rules {
    missing: Vec<String>,
    mark: Option<Mark>,
    date: Option<DatePattern>,
}

impl Rules {
    fn new(options: &ReadOptions) -> Result<Rules> {
        Ok(Rules {
            missing: options.missing.clone(),
            mark: options.decimal.map(|mark| if mark == ',' { Mark::Comma } else { Mark::Point }),
            date: date_pattern(options)?,
        })
    }

    #[inline(always)]
    fn is_marked(&self, text: &str) -> bool {
        text.is_empty() || self.missing.iter().any(|marker| marker == text)
    }

    /// Reads a trimmed text that is not missing.
    #[inline(always)]
    fn read(&self, text: &str, reading: Reading) -> Option<Cell<'static>> {
        match (reading, self.mark) {
            (Reading::Date, _) => {
                let pattern = self.date.as_ref()?;
                let moment = pattern.read(text.as_bytes())?;
                Some(if pattern.has_time() {
                    Cell::Timestamp(moment.timestamp())
                } else {
                    Cell::Date(moment.day.ordinal)
                })
            }
            (Reading::Boolean, _) => [false, true]
                .into_iter()
                .find(|truth| text.eq_ignore_ascii_case(if *truth { "true" } else { "false" }))
                .map(Cell::Bool),
            (Reading::Text, _) | (Reading::DecimalComma, Some(_)) => None,
            _ if is_code(text, reading) => None,
            (Reading::Int, _) => number::read_whole(text).map(Cell::Int),
            (Reading::Decimal, Some(mark)) => number::read(text, mark).map(Cell::Number),
            (Reading::Decimal, None) => number::read_plain(text, Some(Mark::Point))
                .or_else(|| fast_float2::parse(text).ok().filter(|x: &f64| x.is_finite()))
                .map(Cell::Number),
            (Reading::DecimalComma, None) => number::read_plain(text, Some(Mark::Comma)).map(Cell::Number),
        }
    }
}

/// Digits that a number would not keep are a code.
#[inline(always)]
fn is_code(text: &str, reading: Reading) -> bool {
    match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        [b'+', ..] | [b'0', b'0'..=b'9', ..] => true,
        digits => {
            reading != Reading::Int && digits.len() > number::EXACT_DIGITS && digits.iter().all(u8::is_ascii_digit)
        }
    }
}

/// What `trim` gives, at once for the usual cell.
#[inline(always)]
fn trimmed(text: &str) -> &str {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_bare(text.as_bytes().first()) & is_bare(text.as_bytes().last()) { text } else { text.trim() }
}

impl Column {
    /// A column without a heading is named by its position, from 1.
    pub(super) fn all(
        headings: &[String],
        readings: Option<&Readings>,
        options: &ReadOptions,
    ) -> Result<Arc<[Column]>> {
        let rules = Arc::new(Rules::new(options)?);
        let mut columns: Vec<Column> = Vec::new();
        let mut seen = FxHashSet::default();
        for name in names(headings) {
            if !seen.insert(name.clone()) {
                return Err(Error::new(format!("two columns are headed {}", shown(&name))));
            }
            let evidence = readings.and_then(|readings| readings.0.get(&name));
            columns.push(Column {
                reading: evidence.map_or(Reading::Text, Evidence::verdict),
                is_ambiguous: rules.mark.is_none() && evidence.is_some_and(Evidence::is_ambiguous),
                name,
                position: columns.len(),
                rules: rules.clone(),
            });
        }
        Ok(columns.into())
    }

    /// Refuses a cell that has two readings.
    pub(super) fn ensure_one_reading(&self, grid: &Grid<'_>) -> Result<()> {
        let has_point = |row: &usize| {
            let cell = grid.cell(*row, self.position);
            matches!(cell, Cell::Text(text) if text.contains('.')) && self.typed(cell, self.reading) != Cell::Empty
        };
        let Some(row) = (0..if self.is_ambiguous { grid.len() } else { 0 }).find(has_point) else { return Ok(()) };
        let error = Doubt::Decimal.unsettled(grid.cell(row, self.position)).at(format!("column {}", shown(&self.name)));
        Err(error.at(grid.place(row)))
    }

    pub(super) fn cells<'g>(&self, grid: &Grid<'g>, rows: &[u32]) -> Vec<Cell<'g>> {
        let mut cells = vec![];
        // The usual types each have a loop of their own, in which nothing is left to decide.
        macro_rules! read_as {
            ($reading:expr) => {
                grid.map(
                    self.position,
                    rows,
                    &mut cells,
                    #[inline(always)]
                    |cell| Ok(self.typed(cell, $reading)),
                )
            };
        }
        let outcome = match self.reading {
            Reading::Int => read_as!(Reading::Int),
            Reading::Decimal => read_as!(Reading::Decimal),
            Reading::Text => read_as!(Reading::Text),
            other => read_as!(other),
        };
        outcome.expect("any cell has a type");
        cells
    }

    #[inline(always)]
    fn typed<'a>(&self, cell: Cell<'a>, reading: Reading) -> Cell<'a> {
        let Cell::Text(text) = cell else { return cell };
        match trimmed(text) {
            text if self.rules.is_marked(text) => Cell::Empty,
            text if reading == Reading::Text => Cell::Text(text),
            text => match self.rules.read(text, reading) {
                Some(typed) => typed,
                None if number::is_missing(text) => Cell::Empty,
                None => cell,
            },
        }
    }
}

fn names(headings: &[String]) -> impl Iterator<Item = Name> {
    headings
        .iter()
        .zip(1..)
        .map(|(heading, position)| if heading.is_empty() { format!("{position}").into() } else { heading.into() })
}

/// What the cells of each column allow, by the column's name.
pub(super) struct Readings(FxHashMap<Name, Evidence>);

#[derive(Clone, Copy, Default)]
struct Evidence {
    is_ruled_out: [bool; READINGS.len()],
    has_value: bool,
    /// Whether some comma cannot be a thousands separator.
    has_decimal_comma: bool,
    has_point: bool,
    /// Whether some point cannot be a thousands separator.
    has_decimal_point: bool,
}

impl Evidence {
    fn add_column(&mut self, grid: &Grid<'_>, column: usize, rules: &Rules, trusts_point: bool) {
        let mut expected = None;
        for row in 0..grid.len() {
            let Cell::Text(text) = grid.cell(row, column) else { continue };
            if expected.is_some_and(|mark| number::read_plain(text, mark).is_some()) && !is_code(text, Reading::Decimal)
            {
                continue;
            }
            self.add(text.trim(), rules, trusts_point);
            if !self.is_ruled_out.contains(&false) {
                return;
            }
            expected = self.expected_numbers(rules);
        }
    }

    /// If plain numbers can tell it nothing more, the mark that they may have.
    fn expected_numbers(&self, rules: &Rules) -> Option<Option<Mark>> {
        let is_out = |reading: Reading| self.is_ruled_out[reading as usize];
        let expects_point = is_out(Reading::Int) && is_out(Reading::DecimalComma) && self.has_decimal_point;
        let mark = (expects_point && rules.mark != Some(Mark::Comma)).then_some(Mark::Point);
        (is_out(Reading::Date) && is_out(Reading::Boolean)).then_some(mark)
    }

    fn add(&mut self, text: &str, rules: &Rules, trusts_point: bool) {
        if rules.is_marked(text) || number::is_missing(text) {
            return;
        }
        self.has_value = true;
        self.has_decimal_comma |=
            text.bytes().rev().position(|byte| byte == b',').is_some_and(|decimals| decimals != 3);
        if !self.has_decimal_point && text.contains('.') {
            self.has_point = true;
            self.has_decimal_point = trusts_point || number::read(text, Mark::Comma).is_none();
        }
        for (is_ruled_out, reading) in self.is_ruled_out.iter_mut().zip(READINGS) {
            *is_ruled_out = *is_ruled_out || rules.read(text, reading).is_none();
        }
    }

    fn merge(&mut self, other: Evidence) {
        self.is_ruled_out = std::array::from_fn(|index| self.is_ruled_out[index] || other.is_ruled_out[index]);
        self.has_value |= other.has_value;
        self.has_decimal_comma |= other.has_decimal_comma;
        self.has_point |= other.has_point;
        self.has_decimal_point |= other.has_decimal_point;
    }

    fn is_ambiguous(&self) -> bool {
        self.verdict() == Reading::Decimal && self.has_point && !self.has_decimal_point
    }

    fn verdict(&self) -> Reading {
        let is_allowed = |&(reading, is_ruled_out): &(Reading, bool)| {
            self.has_value && !is_ruled_out && (reading != Reading::DecimalComma || self.has_decimal_comma)
        };
        READINGS.into_iter().zip(self.is_ruled_out).find(is_allowed).map_or(Reading::Text, |(reading, _)| reading)
    }
}

impl Readings {
    pub(super) fn survey(
        files: &[DataFile],
        options: &ReadOptions,
        extent: Extent,
        wanted: &Wanted,
    ) -> Result<Readings> {
        const BOUNDED_PARTS: usize = 8;
        let rules = Rules::new(options)?;
        let mut found: FxHashMap<Name, Evidence> = FxHashMap::default();
        let mut parts_left = if extent == Extent::Bounded { BOUNDED_PARTS } else { usize::MAX };
        for file in files {
            if parts_left == 0 || file.format(options)? != Some(Format::Delimited) {
                continue;
            }
            let mut opened = Opened::undeclared(file, options, &[], &Progress::default())?;
            let (names, packed) = (Vec::from_iter(names(&opened.headings.names)), opened.headings.packed());
            let trusts_point = number::trusts_point(opened.delimiter());
            let next = |scratch: &mut Scratch| match parts_left {
                0 => Ok(None),
                _ => opened.next_chunk(scratch).inspect(|chunk| parts_left -= usize::from(chunk.is_some())),
            };
            let look = |scratch: &mut Scratch, chunk: Chunk| {
                let mut columns = vec![Evidence::default(); names.len()];
                chunk.visit(packed, scratch, |grid| {
                    for (column, evidence) in
                        columns.iter_mut().enumerate().filter(|(column, _)| wanted.has(&names[*column]))
                    {
                        evidence.add_column(grid, column, &rules, trusts_point);
                    }
                    Ok::<(), Error>(())
                })?;
                Ok(columns)
            };
            let merge = |columns: Vec<Evidence>| {
                for (name, evidence) in names.iter().zip(columns) {
                    found.entry(name.clone()).or_default().merge(evidence);
                }
                Ok(())
            };
            parallel::ordered(next, look, merge).map_err(|error: Error| error.in_file(&file.name))?;
        }
        Ok(Readings(found))
    }
}
