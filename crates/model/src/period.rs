//! The calendar. A period is a frequency and an ordinal, and consecutive periods have consecutive ordinals.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::limits::YEARS;

/// Ordered from the finest to the coarsest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Frequency {
    Day,
    Week,
    Month,
    Quarter,
    Semester,
    Year,
}

impl Frequency {
    pub const ALL: [Frequency; 6] = [Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Semester, Self::Year];

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Semester => "semester",
            Self::Year => "year",
        }
    }

    /// How a period of this frequency is written, for messages.
    pub fn example(self) -> &'static str {
        match self {
            Self::Day => "2015-01-31",
            Self::Week => "2020-W53",
            Self::Month => "2015-01",
            Self::Quarter => "2015-Q1",
            Self::Semester => "2015-S1",
            Self::Year => "2015",
        }
    }

    /// The number of periods in a year, for the frequencies made of whole months.
    pub fn per_year(self) -> Option<i64> {
        match self {
            Self::Day | Self::Week => None,
            Self::Month => Some(12),
            Self::Quarter => Some(4),
            Self::Semester => Some(2),
            Self::Year => Some(1),
        }
    }

    /// The length of the seasonal cycle that `stl_*` assumes.
    pub fn season(self) -> Option<u32> {
        match self {
            Self::Day => Some(7),
            Self::Week => Some(52),
            Self::Month => Some(12),
            Self::Quarter => Some(4),
            Self::Semester => Some(2),
            Self::Year => None,
        }
    }

    /// The ordinals of the periods within the supported years.
    pub fn ordinals(self) -> RangeInclusive<i64> {
        let first = Period::year(*YEARS.start()).parts(self);
        let last = Period::year(*YEARS.end()).parts(self);
        *first.start()..=*last.end()
    }
}

/// Days count from 1970-01-01 and ISO weeks from the one that holds that day. The others count from the year 0, so a
/// year's ordinal is its number and a month's is `12 * year + month - 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Period {
    pub frequency: Frequency,
    pub ordinal: i64,
}

impl Period {
    #[inline]
    pub fn new(frequency: Frequency, ordinal: i64) -> Period {
        Period { frequency, ordinal }
    }

    fn year(year: i64) -> Period {
        Period::new(Frequency::Year, year)
    }

    /// The day with this date, if there is one.
    #[inline]
    pub fn from_date(year: i64, month: i64, day: i64) -> Option<Period> {
        let exists = YEARS.contains(&year) && (1..=12).contains(&month) && (1..=days_in(year, month)).contains(&day);
        exists.then(|| Period::new(Frequency::Day, days_from_civil(year, month, day)))
    }

    /// The period with this place in its year, from 1, if the year has one.
    pub fn from_number(frequency: Frequency, year: i64, number: i64) -> Option<Period> {
        if !YEARS.contains(&year) || !(1..=366).contains(&number) {
            return None;
        }
        let periods = Period::year(year).parts(frequency);
        let ordinal = periods.start() + number - 1;
        periods.contains(&ordinal).then_some(Period::new(frequency, ordinal))
    }

    /// Reads the spelling that programs and results use, which is the one that `Display` writes.
    pub fn parse(text: &str) -> Option<Period> {
        let number = |digits: &str, width: usize| {
            let is_number = digits.len() == width && digits.bytes().all(|byte| byte.is_ascii_digit());
            if is_number { digits.parse::<i64>().ok() } else { None }
        };
        let Some((year, rest)) = text.split_once('-') else {
            return Period::from_number(Frequency::Year, number(text, 4)?, 1);
        };
        let year = number(year, 4)?;
        if let Some((month, day)) = rest.split_once('-') {
            return Period::from_date(year, number(month, 2)?, number(day, 2)?);
        }
        match rest.split_at_checked(1)? {
            ("W", week) => Period::from_number(Frequency::Week, year, number(week, 2)?),
            ("Q", quarter) => Period::from_number(Frequency::Quarter, year, number(quarter, 1)?),
            ("S", semester) => Period::from_number(Frequency::Semester, year, number(semester, 1)?),
            _ => Period::from_number(Frequency::Month, year, number(rest, 2)?),
        }
    }

    /// The period `steps` later, if it is within the supported years.
    pub fn shifted(self, steps: i64) -> Option<Period> {
        let ordinal = self.ordinal.checked_add(steps)?;
        self.frequency.ordinals().contains(&ordinal).then_some(Period::new(self.frequency, ordinal))
    }

    /// The day that decides where the period belongs: a week's Thursday, or any other period's first day.
    #[inline]
    pub fn anchor_day(self) -> i64 {
        match (self.frequency, self.frequency.per_year()) {
            (Frequency::Week, _) => self.ordinal * 7,
            (_, None) => self.ordinal,
            (_, Some(per_year)) => {
                let month = self.ordinal.rem_euclid(per_year) * (12 / per_year) + 1;
                days_from_civil(self.ordinal.div_euclid(per_year), month, 1)
            }
        }
    }

    /// The year, month and day of the anchor day.
    #[inline]
    pub fn date(self) -> (i64, i64, i64) {
        civil_from_days(self.anchor_day())
    }

    /// The period of the coarser frequency `to` that this one belongs to.
    pub fn roll_up(self, to: Frequency) -> Period {
        let ordinal = match (to, to.per_year()) {
            _ if to == self.frequency => self.ordinal,
            (Frequency::Week, _) => (self.anchor_day() + 3).div_euclid(7),
            (_, None) => self.anchor_day(),
            (_, Some(per_year)) => {
                let (year, month, _) = self.date();
                year * per_year + (month - 1) / (12 / per_year)
            }
        };
        Period::new(to, ordinal)
    }

    /// The ordinals of the periods of the finer frequency `of` that roll up to this one.
    pub fn parts(self, of: Frequency) -> RangeInclusive<i64> {
        let first_part = |ordinal: i64| {
            let anchor = Period::new(self.frequency, ordinal).anchor_day();
            match (self.frequency, of) {
                (Frequency::Week, Frequency::Day) => anchor - 3,
                (_, Frequency::Week) => (anchor + 6).div_euclid(7),
                _ => Period::new(Frequency::Day, anchor).roll_up(of).ordinal,
            }
        };
        first_part(self.ordinal)..=first_part(self.ordinal + 1) - 1
    }

    /// The period's place in its year, from 1.
    pub fn number(self) -> i64 {
        self.ordinal - self.roll_up(Frequency::Year).parts(self.frequency).start() + 1
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = self.date();
        match self.frequency {
            Frequency::Day => write!(out, "{year:04}-{month:02}-{day:02}"),
            Frequency::Week => write!(out, "{year:04}-W{:02}", self.number()),
            Frequency::Month => write!(out, "{year:04}-{month:02}"),
            Frequency::Quarter => write!(out, "{year:04}-Q{}", self.number()),
            Frequency::Semester => write!(out, "{year:04}-S{}", self.number()),
            Frequency::Year => write!(out, "{year:04}"),
        }
    }
}

#[inline]
fn days_in(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

// Both conversions count in years that start in March, which puts the leap day last. They are written out because
// they run once per cell, and must reach the year 10000 to find where 9999 ends.
const DAYS_BEFORE_1970: i64 = 719_468;
const DAYS_IN_400_YEARS: i64 = 146_097;

#[inline]
fn days_from_civil(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - DAYS_BEFORE_1970
}

#[inline]
fn civil_from_days(days: i64) -> (i64, i64, i64) {
    let days = days + DAYS_BEFORE_1970;
    let (cycle, day_of_cycle) = (days.div_euclid(DAYS_IN_400_YEARS), days.rem_euclid(DAYS_IN_400_YEARS) as u32);
    // Counted in quarters of a day, the centuries of a cycle are equally long, and so are the years of a century.
    let (quarters, per_century, per_year) = (4 * day_of_cycle + 3, DAYS_IN_400_YEARS as u32, 4 * 365 + 1);
    let in_century = (quarters % per_century) | 3;
    let year = cycle * 400 + i64::from(quarters / per_century * 100 + in_century / per_year);
    let day_of_year = in_century % per_year / 4;
    let month = (5 * day_of_year + 2) / 153;
    let (month, day) = (i64::from(month), i64::from(day_of_year - (153 * month + 2) / 5 + 1));
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(text: &str) -> Period {
        Period::parse(text).unwrap()
    }

    #[test]
    fn days_and_weeks_agree_with_a_calendar_library() {
        let first = jiff::civil::date(1, 1, 1).series(jiff::Span::new().days(1)).take(400 * 366);
        for (date, ordinal) in first.zip(Frequency::Day.ordinals()) {
            let day = Period::new(Frequency::Day, ordinal);
            assert_eq!(day.date(), (date.year().into(), date.month().into(), date.day().into()));
            assert_eq!(day.roll_up(Frequency::Week).number(), i64::from(date.iso_week_date().week()));
        }
    }

    #[test]
    fn periods_read_back_as_written() {
        for text in ["2020-02-29", "2020-W53", "0001-W01", "2015-12", "2015-Q4", "2015-S2", "9999", "9999-12-31"] {
            assert_eq!(period(text).to_string(), text);
        }
        for text in ["2021-02-29", "2024-W53", "2015-13", "2015-Q5", "0000", "15", "2015-", "2015-é"] {
            assert_eq!(Period::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_week_belongs_where_its_thursday_is() {
        assert_eq!(period("2020-W01").roll_up(Frequency::Month), period("2020-01"));
        assert_eq!(period("2020-W53").roll_up(Frequency::Year), period("2020"));
        assert_eq!(period("2020-01").parts(Frequency::Week).count(), 5);
        assert_eq!(*period("2020-W01").parts(Frequency::Day).start(), period("2019-12-30").ordinal);
    }

    #[test]
    fn shifting_stops_at_the_supported_years() {
        assert_eq!(period("2015-Q4").shifted(1), Some(period("2016-Q1")));
        assert_eq!(period("9999-12").shifted(1), None);
        assert_eq!(period("0001-01-01").shifted(i64::MIN), None);
    }
}
