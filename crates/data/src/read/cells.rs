//! Reading one column's cells as numbers or as periods.

use exl_model::names;
use exl_model::period::{Frequency, Period};
use exl_model::source::ReadOptions;

use super::doubt::{Doubt, Reading, Verdict};
use super::{Context, periods};
use crate::spelling::number::{self, Mark};
use crate::spelling::period::{self, Spelled};
use crate::spelling::text;
use crate::{Cell, Error, Result};

/// The `missing` option.
#[derive(Default)]
pub struct Markers {
    pub texts: Vec<String>,
    /// Those that are numbers, which match however the number is spelled or stored.
    pub numbers: Vec<f64>,
}

impl Markers {
    pub fn new(options: &ReadOptions) -> Markers {
        let texts: Vec<String> = options.missing.iter().map(|marker| marker.trim().into()).collect();
        let number = |text: &String| match [Mark::Point, Mark::Comma].map(|mark| number::read(text, mark)) {
            [Some(point), Some(comma)] if point != comma => {
                (!text.contains(',') && options.decimal != Some(',')).then_some(point)
            }
            [point, comma] => point.or(comma),
        };
        Markers { numbers: texts.iter().filter_map(number).collect(), texts }
    }

    #[inline]
    pub fn has_text(&self, trimmed: &str) -> bool {
        self.texts.iter().any(|marker| marker == trimmed)
    }
}

pub struct Numbers<'a> {
    context: &'a Context<'a>,
    column: usize,
    verdict: Option<Verdict>,
    mark: Option<Mark>,
    /// Whether cells need no look for flags or markers before they are parsed.
    is_plain: bool,
}

impl<'a> Numbers<'a> {
    pub fn new(context: &'a Context<'a>, column: usize) -> Numbers<'a> {
        let declared = context.reader.source.options.decimal;
        let verdict = declared.map(|mark| Verdict::from(if mark == ',' { Reading::Comma } else { Reading::Point }));
        let is_plain = context.origin.markers.texts.is_empty() && !context.origin.has_flags();
        Numbers { context, column, mark: verdict.as_ref().map(Verdict::mark), verdict, is_plain }
    }

    /// The cell's number, or NaN if it is missing.
    #[inline(always)]
    pub fn read(&mut self, cell: Cell<'_>) -> Result<f64> {
        match cell {
            Cell::Text(text)
                if self.is_plain
                    && let Some(value) = number::read_plain(text, self.mark) =>
            {
                Ok(value)
            }
            Cell::Number(value) if self.is_plain && value.is_finite() => Ok(value),
            Cell::Int(value) if self.is_plain => Ok(value as f64),
            _ => self.read_with_care(cell),
        }
    }

    #[inline(never)]
    fn read_with_care(&mut self, cell: Cell<'_>) -> Result<f64> {
        let markers = &self.context.origin.markers;
        let value = match self.context.origin.bare_value(cell) {
            Cell::Empty => f64::NAN,
            Cell::Int(value) => value as f64,
            Cell::Number(value) if !value.is_infinite() => value,
            Cell::Text(text) => match text.trim() {
                text if markers.has_text(text) => f64::NAN,
                text if let Some(value) = number::read_plain(text, self.mark) => value,
                text if number::is_missing(text) => f64::NAN,
                text => self.read_text(text)?,
            },
            _ => return Err(self.not_a_number(cell)),
        };
        Ok(if markers.numbers.contains(&value) { f64::NAN } else { value })
    }

    fn read_text(&mut self, text: &str) -> Result<f64> {
        if let Some(value) = self.mark.and_then(|mark| number::read(text, mark)) {
            return Ok(value);
        }
        let cell = Cell::Text(text);
        match ([Mark::Point, Mark::Comma].map(|mark| number::read(text, mark)), &self.verdict) {
            ([None, None], _) => Err(self.not_a_number(cell)),
            (_, Some(verdict)) => Err(Doubt::Decimal.conflict(cell, verdict)),
            ([Some(point), Some(comma)], None) if point == comma => Ok(point),
            (_, None) => {
                let verdict = self.context.settle(Doubt::Decimal, self.column, cell)?;
                self.mark = Some(verdict.mark());
                self.verdict = Some(verdict);
                self.read_text(text)
            }
        }
    }

    #[cold]
    fn not_a_number(&self, cell: Cell<'_>) -> Error {
        let Cell::Text(text) = cell else { return Error::cell(cell, "is not a finite number") };
        let markers = self.context.origin.markers.texts.iter().map(String::as_str).chain([text.trim()]);
        let option = match &markers.map(names::quoted).collect::<Vec<_>>()[..] {
            [marker] => format!("missing = {marker}"),
            markers => format!("missing = ({})", markers.join(", ")),
        };
        let error = Error::cell(cell, "is not a number");
        if text.len() <= 80 && !text.contains(char::is_control) {
            error.with_option("if it marks a missing value", option)
        } else {
            error
        }
    }

    /// The cell's whole number. `None` if it is missing.
    #[inline(always)]
    pub fn read_int(&mut self, cell: Cell<'_>) -> Result<Option<i64>> {
        match cell {
            Cell::Int(value) => Ok(Some(value)),
            Cell::Text(text) if let Some(value) = number::read_whole(text) => Ok(Some(value)),
            _ => self.read_int_with_care(cell),
        }
    }

    #[inline(never)]
    fn read_int_with_care(&mut self, cell: Cell<'_>) -> Result<Option<i64>> {
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let cell = self.context.origin.bare_key(cell);
        if let Cell::Text(text) = cell
            && let Ok(value) = text.parse()
        {
            return Ok(Some(value));
        }
        match self.read(cell) {
            Ok(value) if value.is_nan() => Ok(None),
            Ok(value) if value.fract() == 0.0 && value.abs() < EXACT => Ok(Some(value as i64)),
            Err(error) if !error.is_about_cell => Err(error),
            _ => Err(Error::cell(cell, "is not a whole number of 64 bits")
                .with_help("if it is a code, declare the dimension as `text`")),
        }
    }
}

pub struct Periods<'a> {
    context: &'a Context<'a>,
    column: usize,
    order: Option<Verdict>,
}

impl<'a> Periods<'a> {
    pub fn new(context: &'a Context<'a>, column: usize) -> Periods<'a> {
        Periods { context, column, order: None }
    }

    pub fn has_needed_order(&self) -> bool {
        self.order.is_some()
    }

    pub fn spelled(&self, cell: Cell<'_>) -> Spelled {
        let pattern = self.context.reader.pattern.as_ref();
        match (period::in_cell(cell, pattern), cell) {
            (Spelled::Nothing, Cell::Text(text)) if self.context.origin.has_labels() => {
                period::in_cell(Cell::Text(text::without_label(text.trim())), pattern)
            }
            (spelled, _) => spelled,
        }
    }

    /// The cell's period, of whatever frequency. Day and month need an order only if it matters at `frequency`.
    pub fn read(&mut self, cell: Cell<'_>, frequency: Frequency) -> Result<Period> {
        let (context, spelled) = (self.context, self.spelled(cell));
        periods::resolve(cell, spelled, frequency, context.reader.pattern.as_ref(), || match &self.order {
            Some(order) => Ok(order.clone()),
            None => Ok(self.order.insert(context.settle(Doubt::DateOrder, self.column, cell)?).clone()),
        })
    }
}
