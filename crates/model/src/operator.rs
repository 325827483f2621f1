//! The table of EXL's built-in functions. The checker, the composer, completion, hover and the manual all read it.

use crate::expr::{Aggregate, StlPart};
use crate::function::{Binary, Unary};
use crate::period::Frequency;

#[derive(Debug, PartialEq, Eq)]
pub struct Operator {
    pub name: &'static str,
    pub builtin: Builtin,
    /// The positional parameters. `[dim]` may be left out, and `…` repeats the one before it.
    pub parameters: &'static [&'static str],
    pub distribution: Distribution,
    /// Markdown.
    pub documentation: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Builtin {
    Unary(Unary),
    Binary(Binary),
    Strict,
    Outer,
    Coalesce,
    Filter,
    Slice,
    Extend,
    Rename,
    Spread,
    Shift,
    Aggregate(Aggregate),
    Quantile,
    Rank,
    Series(SeriesKind),
    RollUp(Frequency),
    PeriodNumber,
    Left,
    Length,
    Defined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeriesKind {
    CumSum,
    CumProd,
    Diff,
    MovingSum,
    MovingAvg,
    Fill,
    Interpolate,
    Densify,
    LatestRun,
    Rebase,
    Trend,
    Stl(StlPart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    TupleLevel,
    /// Takes `group by`.
    Grouping,
    Series,
    /// Stands in a condition or a group, and gives no cube.
    Key,
}

/// Which tuple-level operators can move inside an aggregate `g`, with `c` as the other operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// `g * c`, `c * g`, `g / c`, `-g`.
    Scaling,
    /// Those, and `g + c`, `c + g`, `g - c`, `c - g`.
    ScalingAndOffsets,
    /// `g + c`, `c + g`, `g - c`; `g * c`, `c * g` and `g / c` only for a positive constant.
    OrderPreserving,
    Nothing,
}

/// Built-in names ignore case.
pub fn find(name: &str) -> Option<&'static Operator> {
    OPERATORS.iter().find(|operator| operator.name.eq_ignore_ascii_case(name))
}

pub fn distribution(aggregate: &Aggregate) -> Distribution {
    find(aggregate.name()).map_or(Distribution::Nothing, |operator| operator.distribution)
}

impl Operator {
    pub fn class(&self) -> Class {
        match self.builtin {
            Builtin::Aggregate(_) | Builtin::Quantile | Builtin::Rank => Class::Grouping,
            Builtin::Series(_) => Class::Series,
            Builtin::RollUp(_) | Builtin::PeriodNumber | Builtin::Left | Builtin::Length | Builtin::Defined => {
                Class::Key
            }
            _ => Class::TupleLevel,
        }
    }

    /// The least and the most positional arguments.
    pub fn arity(&self) -> (usize, usize) {
        crate::parameters::arity(self.parameters)
    }

    /// The options written `name = value`, each with an example value.
    pub fn options(&self) -> &'static [(&'static str, &'static str)] {
        match self.builtin {
            Builtin::Series(SeriesKind::Fill | SeriesKind::Interpolate) => &[("max_gap", "2")],
            Builtin::Series(SeriesKind::Stl(_)) => {
                &[("period", "12"), ("window", "13"), ("robust", "true"), ("log", "true")]
            }
            _ => &[],
        }
    }

    pub fn takes_within(&self) -> bool {
        matches!(self.builtin, Builtin::Series(SeriesKind::CumSum | SeriesKind::CumProd | SeriesKind::Diff))
    }

    /// Everything that can stand between the brackets, as a signature shows it.
    pub fn signature_parts(&self) -> Vec<String> {
        let mut parts: Vec<String> = self.parameters.iter().map(|name| name.to_string()).collect();
        parts.extend((self.class() == Class::Grouping).then(|| "[group by …]".to_owned()));
        parts.extend(self.takes_within().then(|| "[within year]".to_owned()));
        parts.extend(self.options().iter().map(|(name, example)| format!("[{name} = {example}]")));
        parts
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.signature_parts().join(", "))
    }

    const fn distributing(mut self, distribution: Distribution) -> Operator {
        self.distribution = distribution;
        self
    }
}

type Text = &'static str;

const fn operator(name: Text, builtin: Builtin, parameters: &'static [Text], documentation: Text) -> Operator {
    Operator { name, builtin, parameters, distribution: Distribution::Nothing, documentation }
}

const fn unary(name: Text, function: Unary, documentation: Text) -> Operator {
    operator(name, Builtin::Unary(function), &["X"], documentation)
}

const fn aggregate(name: Text, function: Aggregate, parameters: &'static [Text], documentation: Text) -> Operator {
    operator(name, Builtin::Aggregate(function), parameters, documentation)
}

const fn series(name: Text, kind: SeriesKind, parameters: &'static [Text], documentation: Text) -> Operator {
    operator(name, Builtin::Series(kind), parameters, documentation)
}

const fn roll_up(name: Text, frequency: Frequency, documentation: Text) -> Operator {
    operator(name, Builtin::RollUp(frequency), &["t"], documentation)
}

#[rustfmt::skip]
pub static OPERATORS: [Operator; 62] = [
    unary("abs", Unary::Abs, "The absolute value."),
    unary("ln", Unary::Ln, "The natural logarithm. Absent unless `X` is positive."),
    unary("exp", Unary::Exp, "e to the power of `X`."),
    unary("sqrt", Unary::Sqrt, "The square root. Absent where `X` is negative."),
    unary("sin", Unary::Sin, "The sine of an angle in radians."),
    unary("cos", Unary::Cos, "The cosine of an angle in radians."),
    unary("tan", Unary::Tan, "The tangent of an angle in radians."),
    unary("floor", Unary::Floor, "The nearest whole number at or below `X`."),
    unary("ceil", Unary::Ceil, "The nearest whole number at or above `X`."),
    operator("log", Builtin::Binary(Binary::Log), &["base", "X"], "The logarithm of `X` to this base."),
    operator("least", Builtin::Binary(Binary::Least), &["A", "B"], "The smaller value, where both have one."),
    operator("greatest", Builtin::Binary(Binary::Greatest), &["A", "B"], "The larger value, where both have one."),
    operator("round", Builtin::Binary(Binary::Round), &["X", "digits"],
        "Rounds to this many decimals, with halves away from zero. `-3` rounds to thousands."),
    operator("strict", Builtin::Strict, &["expression"],
        "The expression's value. The run fails if a key of its leftmost cube does not reach the result."),
    operator("outer", Builtin::Outer, &["arithmetic", "default"],
        "Computes the arithmetic at every key that any of its operands has, using the default where one has none."),
    operator("coalesce", Builtin::Coalesce, &["A", "B", "…"],
        "Every key of any operand, with the value of the first that has it. All have the same dimensions."),
    operator("filter", Builtin::Filter, &["X", "condition"], "Keeps the tuples at which the condition is true."),
    operator("slice", Builtin::Slice, &["X", "dimension = member", "…"],
        "Keeps one member of each named dimension, and removes that dimension."),
    operator("extend", Builtin::Extend, &["X", "dimension = member", "…"],
        "Adds a dimension that has one member. `coalesce` can then stack such cubes."),
    operator("rename", Builtin::Rename, &["X", "old as new", "…"], "Gives dimensions other names."),
    operator("spread", Builtin::Spread, &["A", "X"],
        "Repeats the coarser `A` over the keys of `X`, through time roll-ups and mappings named like `A`'s dimensions."),
    operator("shift", Builtin::Shift, &["X", "n", "[dimension]"],
        "Moves each value `n` periods later, so `shift(X, 1)` holds the previous period's value."),

    aggregate("sum", Aggregate::Sum, &["X"], "The total of each group.").distributing(Distribution::Scaling),
    aggregate("avg", Aggregate::Avg, &["X"], "The mean of each group.").distributing(Distribution::ScalingAndOffsets),
    aggregate("median", Aggregate::Median, &["X"], "The middle value of each group, or the mean of the middle two.")
        .distributing(Distribution::ScalingAndOffsets),
    aggregate("min", Aggregate::Min, &["X"], "The smallest value of each group.").distributing(Distribution::OrderPreserving),
    aggregate("max", Aggregate::Max, &["X"], "The largest value of each group.").distributing(Distribution::OrderPreserving),
    aggregate("count", Aggregate::Count, &["X"], "The number of tuples in each group. Without groups it can be 0."),
    aggregate("stddev", Aggregate::Stddev, &["X"], "The sample standard deviation. Absent for a group of one."),
    aggregate("variance", Aggregate::Variance, &["X"], "The sample variance. Absent for a group of one."),
    operator("quantile", Builtin::Quantile, &["X", "p"], "The quantile at `p`, from 0 to 1, as R computes it by default."),
    aggregate("first", Aggregate::First, &["X"], "The earliest value. The groups keep every dimension but time."),
    aggregate("last", Aggregate::Last, &["X"], "The latest value. The groups keep every dimension but time."),
    aggregate("wavg", Aggregate::WeightedAvg, &["X", "weights"], "The weighted mean, over the keys that both have."),
    aggregate("slope", Aggregate::Slope, &["Y", "X"], "The slope of the least-squares line of `Y` on `X`."),
    aggregate("intercept", Aggregate::Intercept, &["Y", "X"], "The intercept of the least-squares line of `Y` on `X`."),
    aggregate("corr", Aggregate::Corr, &["Y", "X"], "Pearson's correlation, over the keys that both have."),
    operator("rank", Builtin::Rank, &["X"],
        "Each tuple's place in its group, with 1 for the largest. Equal values share a place, and the next is skipped."),

    series("cumsum", SeriesKind::CumSum, &["X"],
        "The running total, up to the series' first gap. `within year` starts again at each year's first period."),
    series("cumprod", SeriesKind::CumProd, &["X"], "The running product, up to the series' first gap."),
    series("diff", SeriesKind::Diff, &["X"],
        "The change since the previous period. `within year` turns year-to-date figures back into flows."),
    series("moving_sum", SeriesKind::MovingSum, &["X", "n"], "The total of the last `n` periods, if none is missing."),
    series("moving_avg", SeriesKind::MovingAvg, &["X", "n"], "The mean of the last `n` periods, if none is missing."),
    series("fill", SeriesKind::Fill, &["X"], "Carries the last value into the gaps inside each series."),
    series("interpolate", SeriesKind::Interpolate, &["X"], "Draws a straight line across the gaps inside each series."),
    series("densify", SeriesKind::Densify, &["X", "default"],
        "Stretches every series over the cube's whole span of time, with the default in the new periods."),
    series("latest_run", SeriesKind::LatestRun, &["X"], "What follows each series' last gap."),
    series("rebase", SeriesKind::Rebase, &["X", "period"], "An index whose mean over the base period is 100."),
    series("trend", SeriesKind::Trend, &["X"], "Each series' least-squares line over time."),
    series("stl_T", SeriesKind::Stl(StlPart::Trend), &["X"], "The trend of an STL decomposition."),
    series("stl_S", SeriesKind::Stl(StlPart::Seasonal), &["X"], "The seasonal part of an STL decomposition."),
    series("stl_R", SeriesKind::Stl(StlPart::Remainder), &["X"], "The remainder of an STL decomposition."),
    series("stl_SA", SeriesKind::Stl(StlPart::Adjusted), &["X"], "The seasonally adjusted series, by STL."),

    roll_up("week", Frequency::Week, "The ISO week of a day."),
    roll_up("month", Frequency::Month, "The month of a finer period. A week goes with its Thursday."),
    roll_up("quarter", Frequency::Quarter, "The quarter of a finer period. A week goes with its Thursday."),
    roll_up("semester", Frequency::Semester, "The half-year of a finer period. A week goes with its Thursday."),
    roll_up("year", Frequency::Year, "The year of a finer period. A week goes with its Thursday."),
    operator("period_number", Builtin::PeriodNumber, &["t"], "A period's place in its year: 1 for January."),
    operator("left", Builtin::Left, &["dimension", "n"], "The first `n` characters of a text member."),
    operator("length", Builtin::Length, &["dimension"], "The number of characters in a text member."),
    operator("defined", Builtin::Defined, &["X"],
        "In a condition: whether a cube has a value at this key, or a mapping covers this member. Never unknown."),
];
