//! Periods. An ISO week belongs where its Thursday does, which VTL leaves to each engine.

use exl_mappings::Binding;
use exl_model::period::{Frequency, Period};

use super::expressions::Expressions;
use super::names::Result;
use crate::flow::Scalar;

/// Counts from a Monday that is before any other day.
fn day_number(day: &str) -> String {
    format!("datediff({day}, cast(\"0001-01-01\", time_period))")
}

fn code(frequency: Frequency) -> &'static str {
    match frequency {
        Frequency::Day => "D",
        Frequency::Week => "W",
        Frequency::Month => "M",
        Frequency::Quarter => "Q",
        Frequency::Semester => "S",
        Frequency::Year => "A",
    }
}

/// The day so many periods after the last day of a period.
fn day_after(time: &str, steps: i64, frequency: Frequency) -> String {
    format!("cast(dateadd({time}, {steps}, \"{}\"), time_period)", code(frequency))
}

/// In SDMX's spelling. vtlengine takes others too, but does not match them with the periods of its inputs.
pub fn period(period: Period) -> String {
    let (year, number, code) = (period.roll_up(Frequency::Year).ordinal, period.number(), code(period.frequency));
    let text = match period.frequency {
        Frequency::Year => format!("{year}A"),
        Frequency::Day => format!("{year}-D{number:03}"),
        Frequency::Week | Frequency::Month => format!("{year}-{code}{number:02}"),
        Frequency::Quarter | Frequency::Semester => format!("{year}-{code}{number}"),
    };
    format!("cast(\"{text}\", time_period)")
}

fn period_of(time: &str, frequency: Frequency) -> String {
    format!("time_agg(\"{}\", _, {time})", code(frequency))
}

/// Whether `timeshift` is right for this move on vtlengine, which gives every year 52 weeks and goes back one at most.
pub fn suits_timeshift(frequency: Frequency, steps: i64) -> bool {
    frequency == Frequency::Year || frequency.per_year().is_some_and(|per_year| steps >= -per_year)
}

impl Expressions {
    /// The period itself, or a week's Thursday.
    fn anchor(&mut self, time: &Scalar) -> Result<String> {
        let text = self.argument(time)?;
        Ok(if time.frequency() == Frequency::Week { day_after(&text, -3, Frequency::Day) } else { text })
    }

    pub(super) fn rolled_up(&mut self, coarse: Frequency, time: &Scalar) -> Result<String> {
        let mut anchor = self.anchor(time)?;
        if coarse == Frequency::Week {
            // `dateadd` takes only a constant number of days.
            let weekday = self.set_apart(format!("mod({}, 7)", day_number(&anchor)));
            let case = |day: i64| format!("if {weekday} = {day} then dateadd({anchor}, {}, \"D\") else ", 3 - day);
            let thursday =
                self.set_apart(format!("{}dateadd({anchor}, -3, \"D\")", (0..6).map(case).collect::<String>()));
            anchor = format!("cast({thursday}, time_period)");
        }
        Ok(period_of(&anchor, coarse))
    }

    pub(super) fn advanced(&mut self, time: &Scalar, steps: i64) -> Result<String> {
        let day = day_after(&self.anchor(time)?, steps, time.frequency());
        if time.frequency() != Frequency::Day {
            return Ok(period_of(&day, time.frequency()));
        }
        // Spelt as `period` spells a day.
        let day = self.set_apart(day);
        let number = format!("substr(cast(dayofyear({day}) + 1000, string), 2)");
        Ok(format!("cast(cast(getyear({day}), string) || \"-D\" || {number}, time_period)"))
    }

    pub(super) fn position(&mut self, time: &Scalar) -> Result<(String, Binding)> {
        let anchor = self.anchor(time)?;
        Ok(match (time.frequency(), time.frequency().per_year()) {
            (Frequency::Week, _) => (format!("({} - 3) / 7", day_number(&anchor)), Binding::Product),
            (_, None) => (day_number(&anchor), Binding::Atom),
            (_, Some(1)) => (format!("getyear({anchor})"), Binding::Atom),
            (_, Some(per_year)) => {
                (format!("getyear({anchor}) * {per_year} + {}", self.period_number(time)?), Binding::Sum)
            }
        })
    }

    pub(super) fn period_number(&mut self, time: &Scalar) -> Result<String> {
        let anchor = self.anchor(time)?;
        Ok(match (time.frequency(), time.frequency().per_year()) {
            (Frequency::Week, _) => format!("ceil(dayofyear({anchor}) / 7)"),
            (_, None) => format!("dayofyear({anchor})"),
            (_, Some(12)) => format!("getmonth({anchor})"),
            (_, Some(per_year)) => format!("ceil(getmonth({anchor}) / {})", 12 / per_year),
        })
    }
}
