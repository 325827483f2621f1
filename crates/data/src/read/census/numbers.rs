//! Whether a column's cells are numbers.

use std::collections::BTreeSet;

use crate::Cell;
use crate::error::shown;
use crate::read::doubt::{Doubt, Reading};
use crate::read::origin::Origin;
use crate::spelling::number::{self, Mark};
use crate::spelling::period::{self, Spelled};
use crate::spelling::{Look, is_likely_year};

/// A column of numbers may hold this many other texts, such as `-` or `suppressed`.
const MOST_MARKERS: usize = 10;

pub struct Numbers {
    /// For each row, whether it has a number. Empty unless the column is a measure.
    pub present: Vec<bool>,
    /// The other texts, which a declaration must list as `missing`.
    pub markers: Vec<String>,
    /// Whether some number has a decimal comma or separators.
    pub is_decorated: bool,
}

impl Numbers {
    pub(super) fn without_rows(&self) -> Numbers {
        Numbers { present: vec![], markers: self.markers.clone(), is_decorated: self.is_decorated }
    }
}

#[derive(Clone, Default)]
pub struct Tally {
    present: Vec<bool>,
    pub numbers: usize,
    /// The numbers that could be years or compact dates.
    pub likely_periods: usize,
    others: usize,
    markers: BTreeSet<String>,
    is_decorated: bool,
    /// A cell that only a decimal point explains, one that only a comma does, and one that both do.
    point: Option<String>,
    comma: Option<String>,
    doubtful: Option<String>,
    has_lone_point: bool,
}

impl Tally {
    pub fn of<'a>(cells: impl Iterator<Item = Cell<'a>>, origin: &Origin, is_measure: bool) -> Tally {
        let mut tally = Tally::default();
        let (mut mark, is_plain) = (None, origin.markers.texts.is_empty());
        for cell in cells {
            let value = match origin.bare_value(cell) {
                Cell::Text(text) if is_plain && let Some(value) = number::read_plain(text, mark) => Some(value),
                Cell::Text("") | Cell::Empty => None,
                cell => {
                    let value = tally.read_with_care(cell, origin);
                    if tally.is_text() {
                        break;
                    }
                    mark = tally.point.is_some().then_some(Mark::Point);
                    value
                }
            };
            let value = value.filter(|value| is_plain || !origin.markers.numbers.contains(value));
            tally.numbers += usize::from(value.is_some());
            tally.likely_periods += usize::from(value.is_some_and(is_likely_period));
            if is_measure {
                tally.present.push(value.is_some());
            }
        }
        tally
    }

    fn read_with_care(&mut self, cell: Cell<'_>, origin: &Origin) -> Option<f64> {
        let text = match cell {
            Cell::Int(value) => return Some(value as f64),
            Cell::Number(value) if !value.is_infinite() => return Some(value).filter(|value| !value.is_nan()),
            Cell::Text(text) => text.trim(),
            _ => {
                // No marker can stand for a cell that is not text.
                self.others += 1;
                self.markers.insert(String::new());
                return None;
            }
        };
        if number::is_missing(text) || origin.markers.has_text(text) {
            return None;
        }
        let [point, comma] = [Mark::Point, Mark::Comma].map(|mark| number::read(text, mark));
        let example = match (point, comma) {
            (None, None) => {
                self.others += 1;
                self.markers.insert(text.into());
                return None;
            }
            _ if point == comma => None,
            (Some(_), Some(_)) => Some(&mut self.doubtful),
            _ if Doubt::Decimal.evidence(cell) == Some(Reading::Comma) => Some(&mut self.comma),
            _ => Some(&mut self.point),
        };
        example.map(|example| example.get_or_insert_with(|| text.into()));
        self.has_lone_point |= text.contains('.');
        self.is_decorated |= text.parse::<f64>().is_err();
        point.or(comma)
    }

    fn is_text(&self) -> bool {
        self.markers.len() > MOST_MARKERS
    }

    /// Whether some cell is neither a number nor missing.
    pub fn has_others(&self) -> bool {
        self.others > 0
    }

    pub fn add(&mut self, later: Tally) {
        self.present.extend(later.present);
        self.numbers += later.numbers;
        self.others += later.others;
        if !self.is_text() {
            self.markers.extend(later.markers);
        }
        self.is_decorated |= later.is_decorated;
        self.has_lone_point |= later.has_lone_point;
        self.point = self.point.take().or(later.point);
        self.comma = self.comma.take().or(later.comma);
        self.doubtful = self.doubtful.take().or(later.doubtful);
    }

    pub fn finish(self, origin: &Origin, decimal: Option<char>) -> Result<Numbers, String> {
        let is_unwritable = |marker: &String| marker.is_empty() || marker.contains(char::is_control);
        if self.is_text() || self.others > 0 && self.numbers == 0 || self.markers.iter().any(is_unwritable) {
            let example = self.markers.last().filter(|marker| !marker.is_empty());
            return Err(
                example.map_or("it does not hold numbers".into(), |text| format!("{} is no number", shown(text)))
            );
        }
        let is_settled = decimal.is_some() || self.has_lone_point && origin.trusts_point();
        match (&self.point, &self.comma, &self.doubtful) {
            _ if self.numbers == 0 => Err("it is empty".into()),
            (Some(point), Some(comma), _) => {
                Err(format!("{} has a decimal point and {} a decimal comma", shown(point), shown(comma)))
            }
            (Some(other), None, _) | (None, Some(other), _)
                if decimal.is_some_and(|mark| (mark == ',') == self.point.is_some()) =>
            {
                Err(format!("{} does not fit the `decimal` option", shown(other)))
            }
            (None, None, Some(doubtful)) if !is_settled => {
                Err(Doubt::Decimal.unsettled(Cell::Text(doubtful)).message())
            }
            _ => Ok(Numbers {
                present: self.present,
                markers: self.markers.into_iter().collect(),
                is_decorated: self.is_decorated,
            }),
        }
    }
}

/// Any number of four or eight digits can be read as a period, but only some are likely to be one.
#[inline]
fn is_likely_period(value: f64) -> bool {
    (1750.0..=2150.0).contains(&value) && is_likely_year(value)
        || (17_500_101.0..=21_501_231.0).contains(&value)
            && matches!(period::in_cell(Cell::Number(value), None), Spelled::Period(_))
}

pub fn is_number(text: &str) -> bool {
    Look::of(Cell::Text(text)).is_numeric()
}
