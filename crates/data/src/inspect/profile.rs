//! What the sampled cells of one column have in common.

use std::collections::BTreeSet;

use exl_model::date_pattern::DatePattern;
use exl_model::period::Frequency;
use exl_model::schema::DimType;

use crate::Cell;
use crate::spelling::period::{self, Spelled};
use crate::spelling::{Look, is_likely_year};

#[derive(Default)]
pub struct Profile {
    /// The cells that are not empty.
    pub filled: usize,
    pub has_blanks: bool,
    missing: usize,
    numbers: usize,
    whole_numbers: usize,
    periods: usize,
    /// The cells that are neither numbers, periods nor missing.
    words: usize,
    pub frequencies: BTreeSet<Frequency>,
    /// The first number with a leading zero.
    code: Option<String>,
}

impl Profile {
    pub fn new<'a>(
        heading: &str,
        cells: impl Iterator<Item = Cell<'a>>,
        markers: &[String],
        pattern: Option<&DatePattern>,
    ) -> Profile {
        let heading = heading.to_lowercase();
        let is_about_time = ["year", "time", "period", "date"].iter().any(|word| heading.contains(word));
        let mut profile = Profile::default();
        for cell in cells {
            if cell.is_blank() {
                profile.has_blanks = true;
                continue;
            }
            let (look, text) = (Look::of(cell), cell.to_string());
            profile.filled += 1;
            if look == Look::Missing || markers.contains(&text) {
                profile.missing += 1;
                continue;
            }
            if look.is_numeric() {
                profile.numbers += 1;
                profile.whole_numbers += usize::from(text.parse::<i64>().is_ok());
                if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) {
                    profile.code.get_or_insert_with(|| text.clone());
                }
            }
            let frequency = match period::in_cell(cell, pattern) {
                // Any number of four or eight digits can be read as a period, but only some are likely to be one.
                Spelled::Period(period) if look.is_numeric() && !is_about_time => {
                    is_likely_year(period.date().0 as f64).then_some(period.frequency)
                }
                Spelled::Period(period) => Some(period.frequency),
                Spelled::Either { .. } => Some(Frequency::Day),
                // The run will report it, with its line.
                Spelled::Impossible if !look.is_numeric() => {
                    profile.periods += 1;
                    None
                }
                Spelled::Impossible | Spelled::Nothing => None,
            };
            profile.periods += usize::from(frequency.is_some());
            profile.words += usize::from(frequency.is_none() && look == Look::Text);
            profile.frequencies.extend(frequency);
        }
        profile
    }

    /// Whether no cell has more than a marker such as `N/A`.
    pub fn is_void(&self) -> bool {
        self.missing == self.filled
    }

    /// A few words among periods, such as `Total`, are bad cells for the run to report, and no reason for a text key.
    pub fn is_time(&self) -> bool {
        !self.frequencies.is_empty()
            && self.periods + self.missing + self.words == self.filled
            && self.periods >= 2 * self.words
    }

    fn is_quantity(&self) -> bool {
        !self.is_time() && self.code.is_none()
    }

    pub fn could_be_measure(&self) -> bool {
        self.is_numeric() && self.is_quantity()
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers > 0 && self.numbers + self.missing == self.filled
    }

    /// Whether it would be a measure but for a few bad cells.
    pub fn is_nearly_measure(&self) -> bool {
        2 * self.numbers >= self.filled - self.missing && self.numbers > 0 && self.is_quantity()
    }

    /// The cell that makes codes of what are mostly numbers.
    pub fn telling_code(&self) -> Option<&str> {
        self.code.as_deref().filter(|_| 2 * self.numbers >= self.filled - self.missing && !self.is_time())
    }

    pub fn ty(&self) -> DimType {
        match self.frequencies.first() {
            Some(&frequency) if self.is_time() && self.frequencies.len() == 1 => DimType::Time(frequency),
            _ if self.filled > 0 && self.whole_numbers == self.filled && self.code.is_none() => DimType::Int,
            _ => DimType::Text,
        }
    }
}
