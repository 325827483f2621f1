//! Periods in SQL. A year is its number, and any other period is the date of its first day.

use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Member};

use super::dialect::Dialect;
use super::tree::Sql;

/// The day that stands for a period.
pub fn date_of(period: Period) -> Period {
    Period::new(Frequency::Day, *period.parts(Frequency::Day).start())
}

/// The period that holds a day, which is counted from 1970-01-01.
pub fn period_at(day: i64, frequency: Frequency) -> Period {
    Period::new(Frequency::Day, day).roll_up(frequency)
}

enum Length {
    Days(i64),
    Months(i64),
}

fn length(frequency: Frequency) -> Length {
    match frequency.per_year() {
        Some(per_year) => Length::Months(12 / per_year),
        None => Length::Days(if frequency == Frequency::Week { 7 } else { 1 }),
    }
}

impl Dialect {
    pub(super) fn member(&self, member: &Member) -> Sql {
        match member {
            Member::Text(text) => self.string_sql(text),
            Member::Int(number) | Member::Period(Period { frequency: Frequency::Year, ordinal: number }) => {
                Sql::atom(number)
            }
            Member::Period(period) => Sql::atom(format!("{}'{}'", self.date_literal_prefix, date_of(*period))),
        }
    }

    /// The period that holds a date, both as SQL.
    pub fn period_holding(&self, date: &str, frequency: Frequency) -> String {
        self.rolled_up(&Sql::atom(date), Frequency::Day, frequency).text(false)
    }

    fn divided(&self, dividend: &Sql, divisor: i64) -> Sql {
        if divisor == 1 { dividend.clone() } else { Sql::fill(self.quotient, &[dividend, &Sql::atom(divisor)]) }
    }

    /// The member a constant number of steps later.
    pub(super) fn shifted(&self, member: &Sql, ty: DimType, steps: i64) -> Sql {
        let (unit, count) = match ty.frequency().filter(|frequency| *frequency != Frequency::Year).map(length) {
            Some(Length::Days(days)) if steps != 0 => ("day", days * steps),
            Some(Length::Months(months)) if steps != 0 => ("month", months * steps),
            _ => return member.plus(steps),
        };
        let template = (self.add_constant.replace('±', if count < 0 { "-" } else { "+" }))
            .replace('#', &count.unsigned_abs().to_string())
            .replace("UNIT", &format!("{unit}{}", if count.abs() == 1 { "" } else { "s" }));
        Sql::fill(&template, &[member])
    }

    /// The period a computed number of steps later.
    pub(super) fn advanced(&self, period: &Sql, frequency: Frequency, steps: &Sql) -> Sql {
        let (template, size) = match length(frequency) {
            _ if frequency == Frequency::Year => ("CAST({0} + {1} AS integer)", 1),
            Length::Days(days) => (self.add_days, days),
            Length::Months(months) => (self.add_months, months),
        };
        let count = if size == 1 { steps.clone() } else { steps.infix("*", &Sql::atom(size)) };
        Sql::fill(template, &[period, &count])
    }

    /// The day that decides where a period belongs.
    fn anchor(&self, period: &Sql, frequency: Frequency) -> Sql {
        match frequency {
            Frequency::Week => self.shifted(period, DimType::Time(Frequency::Day), 3),
            Frequency::Year => Sql::fill(self.new_year, &[period]),
            _ => period.clone(),
        }
    }

    pub(super) fn rolled_up(&self, period: &Sql, from: Frequency, to: Frequency) -> Sql {
        let day = self.anchor(period, from);
        let of_day = |template| Sql::fill(template, &[&day]);
        match to {
            _ if to == from => period.clone(),
            Frequency::Day => day,
            Frequency::Week => of_day(self.week_start),
            Frequency::Month => of_day(self.month_start),
            Frequency::Quarter => of_day(self.quarter_start),
            Frequency::Semester => {
                let half = self.divided(&of_day(self.month), 7);
                self.advanced(&of_day(self.year_start), Frequency::Semester, &half)
            }
            Frequency::Year => of_day(self.year),
        }
    }

    /// A period's place in its year, from 1.
    pub(super) fn period_number(&self, period: &Sql, frequency: Frequency) -> Sql {
        let (template, size) = match length(frequency) {
            Length::Days(days) => (self.day_of_year, days),
            Length::Months(months) => (self.month, months),
        };
        self.divided(&Sql::fill(template, &[&self.anchor(period, frequency)]).plus(size - 1), size)
    }

    /// A number that grows by one from each period to the next.
    pub(super) fn position(&self, period: &Sql, frequency: Frequency) -> Sql {
        match frequency {
            Frequency::Year => period.clone(),
            _ => self.first_position(period, frequency, frequency),
        }
    }

    /// The position of the first period of the frequency `fine` in a coarser one.
    pub(super) fn first_position(&self, period: &Sql, coarse: Frequency, fine: Frequency) -> Sql {
        let is_year = coarse == Frequency::Year;
        match length(fine) {
            Length::Days(days) => {
                let first_day = if is_year { Sql::fill(self.new_year, &[period]) } else { period.clone() };
                let to_thursday = if fine == Frequency::Week && coarse != fine { 3 } else { 0 };
                self.divided(&Sql::fill(self.day_number, &[&first_day]).plus(to_thursday), days)
            }
            Length::Months(months) if is_year => period.infix("*", &Sql::atom(12 / months)).plus(1),
            Length::Months(months) => {
                let years = Sql::fill(self.year, &[period]).infix("*", &Sql::atom(12 / months));
                years.infix("+", &self.period_number(period, fine))
            }
        }
    }

    /// How many periods of the frequency `fine` make up a coarser one.
    pub(super) fn part_count(&self, period: &Sql, coarse: Frequency, fine: Frequency) -> Sql {
        match (length(coarse), length(fine)) {
            (Length::Months(whole), Length::Months(part)) | (Length::Days(whole), Length::Days(part)) => {
                Sql::atom(whole / part)
            }
            _ => {
                let next = self.shifted(period, DimType::Time(coarse), 1);
                self.first_position(&next, coarse, fine).infix("-", &self.first_position(period, coarse, fine))
            }
        }
    }
}
