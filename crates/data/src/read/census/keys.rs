//! A column's cells as keys.

use exl_model::Name;
use exl_model::date_pattern::DatePattern;
use exl_model::period::Period;

use super::numbers::is_number;
use crate::Cell;
use crate::read::doubt::{Doubt, Reading};
use crate::read::origin::Origin;
pub use crate::spelling::number::is_missing;
use crate::spelling::period::{self, Spelled};
use crate::spelling::{is_likely_year, text};

pub struct Keys {
    /// Distinct, in no particular order. An empty cell is `""`.
    pub texts: Vec<Name>,
    /// For each row, the position of its text.
    pub codes: Vec<u32>,
    pub(super) pattern: Option<DatePattern>,
}

impl Keys {
    /// The period that each text is, if it is one; or why the column's dates cannot be read.
    pub fn periods(&self) -> Result<Vec<Option<Period>>, String> {
        let proof = |reading: Reading| {
            let proves = |text: &&Name| Doubt::DateOrder.evidence(Cell::Text(text)) == Some(reading);
            self.texts.iter().filter(proves).min()
        };
        let spelled = Vec::from_iter(self.texts.iter().map(|text| spelled(text, self.pattern.as_ref())));
        let is_doubtful = |spelled: &Spelled| matches!(spelled, Spelled::Either { day_first, month_first } if day_first != month_first);
        let doubtful =
            self.texts.iter().zip(&spelled).filter(|(_, spelled)| is_doubtful(spelled)).min_by_key(|pair| pair.0);
        let is_month_first =
            match doubtful.map(|(text, _)| (text, proof(Reading::DayFirst), proof(Reading::MonthFirst))) {
                None | Some((_, Some(_), None)) => false,
                Some((_, None, Some(_))) => true,
                Some((text, None, None)) => return Err(Doubt::DateOrder.unsettled(Cell::Text(text)).message()),
                Some((_, Some(day), Some(month))) => {
                    return Err(format!("\"{day}\" has the day first and \"{month}\" the month"));
                }
            };
        let period = |spelled: Spelled| match spelled {
            Spelled::Period(period) => Some(period),
            Spelled::Either { month_first, .. } if is_month_first => month_first,
            Spelled::Either { day_first, .. } => day_first,
            Spelled::Impossible | Spelled::Nothing => None,
        };
        Ok(spelled.into_iter().map(period).collect())
    }
}

/// A bare number is a period only in a likely year.
pub(super) fn spelled(text: &str, pattern: Option<&DatePattern>) -> Spelled {
    match period::in_cell(Cell::Text(text), pattern) {
        Spelled::Period(period) if !is_likely_year(period.date().0 as f64) && is_number(text) => Spelled::Nothing,
        spelled => spelled,
    }
}

/// The text of a key's cell. A time of day goes, so that a column of moments has no more texts than days.
#[inline]
pub(super) fn text_of(cell: Cell<'_>, origin: &Origin) -> Name {
    match origin.bare_key(cell) {
        Cell::Text(text) if text.len() > 10 && text.contains(':') && period::read(text) != Spelled::Nothing => {
            period::without_time(text).into()
        }
        Cell::Text(text) => text::normalized(text).into(),
        Cell::Int(number) => itoa::Buffer::new().format(number).into(),
        other @ Cell::Timestamp(_) => period::without_time(&other.to_string()).into(),
        other => other.to_string().into(),
    }
}
