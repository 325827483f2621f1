//! The series operators and their options.

use exl_model::diagnostic::{Code, Diagnostic};
use exl_model::expr::{NodeId, Op, Series, Stl, StlPart};
use exl_model::operator::{Operator, SeriesKind};
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Dimension, Member};
use exl_syntax::ast::ExprKind;

use super::arguments::Arguments;
use super::checker::{At, Checker};
use super::literals::{period_of, stand_in};
use super::values::{Keys, Value};
use crate::annotations::{Expectation, Symbol};

impl<'db> Checker<'db> {
    pub fn series(
        &mut self,
        at: At<'db>,
        operator: &Operator,
        kind: SeriesKind,
        arguments: &Arguments<'db>,
    ) -> Option<NodeId> {
        let operands = &arguments.positional;
        let node = self.cube(operands[0]);
        let help = "a series is a cube's values along its only time dimension";
        let time = node.and_then(|node| self.time_dimension((operands[0], node), operator.name, help));
        let frequency = time.as_ref().and_then(|time| time.ty.frequency());
        let series = match kind {
            SeriesKind::CumSum => Series::CumSum { within: self.within(arguments.within, frequency)? },
            SeriesKind::CumProd => Series::CumProd { within: self.within(arguments.within, frequency)? },
            SeriesKind::Diff => Series::Diff { within: self.within(arguments.within, frequency)? },
            SeriesKind::MovingSum => Series::MovingSum(self.count(operands[1], "the number of periods", 1)?),
            SeriesKind::MovingAvg => Series::MovingAvg(self.count(operands[1], "the number of periods", 1)?),
            SeriesKind::Fill => Series::Fill { max_gap: self.optional_count(arguments, "max_gap", 0)? },
            SeriesKind::Interpolate => Series::Interpolate { max_gap: self.optional_count(arguments, "max_gap", 0)? },
            SeriesKind::Densify => Series::Densify(self.number(operands[1], "the default")?.into()),
            SeriesKind::LatestRun => Series::LatestRun,
            SeriesKind::Rebase => Series::Rebase(self.base_period(operands[1], time)?),
            SeriesKind::Trend => Series::Trend,
            SeriesKind::Stl(part) => Series::Stl(self.stl(at, part, arguments, frequency)?),
        };
        let node = node.filter(|_| frequency.is_some())?;
        Some(self.add(at, Op::Series(series), vec![node], self.dims(node)))
    }

    fn optional_count(&mut self, arguments: &Arguments<'db>, option: &str, least: u32) -> Option<Option<u32>> {
        match arguments.option(option) {
            Some(value) => self.count(value, &format!("`{option}`"), least).map(Some),
            None => Some(None),
        }
    }

    fn within(&mut self, argument: Option<At<'db>>, own: Option<Frequency>) -> Option<Option<Frequency>> {
        let Some(at) = argument else { return Some(None) };
        let at = self.resolve(at)?;
        self.expect(at, || Expectation::Words(&["year", "semester", "quarter", "month", "week"]));
        let written = if let ExprKind::Name(name) = at.kind() { DimType::from_name(name) } else { None };
        let Some(frequency) = written.and_then(DimType::frequency) else {
            return self.fail(at, Code::BadArgument, "`within` takes a frequency, such as `year` or `quarter`");
        };
        self.note(at.frame, at.span(), || Symbol::Type(frequency.name().into()));
        if frequency <= own? {
            let message = format!("`within` needs a frequency coarser than the series' own, which is {}", own?.name());
            return self.fail(at, Code::TypeMismatch, message);
        }
        Some(Some(frequency))
    }

    fn base_period(&mut self, at: At<'db>, time: Option<Dimension>) -> Option<Period> {
        if let Some(time) = &time {
            self.expect(at, || Expectation::Period(time.clone()));
        }
        let value = self.value(at, &Keys::NONE)?;
        let own = time?.ty.frequency()?;
        let is_open = self.is_unset(at) && !matches!(value, Value::Member(Member::Period(_)));
        let value = if is_open { Value::Member(stand_in(DimType::Time(own))) } else { value };
        period_of(&value).filter(|period| period.frequency >= own).or_else(|| {
            let message =
                format!("the base must be a {} such as \"{}\", or a coarser period", own.name(), own.example());
            self.fail(at, Code::TypeMismatch, message)
        })
    }

    fn stl(&mut self, at: At<'db>, part: StlPart, arguments: &Arguments<'db>, own: Option<Frequency>) -> Option<Stl> {
        let period = self.optional_count(arguments, "period", 2);
        let window = self.optional_count(arguments, "window", 3);
        let [robust, log] =
            ["robust", "log"].map(|option| arguments.option(option).map_or(Some(false), |value| self.flag(value)));
        let Some(period) = period?.or(own?.season()) else {
            let error = Diagnostic::new(Code::BadArgument, at.span(), "a yearly series has no seasons to take out");
            return self.report(at.frame, error.with_help("give the length of its cycle, as in `period = 4`"));
        };
        Some(Stl { part, period, window: window?, robust: robust?, log: log? })
    }
}
