//! The table of ATLaS's built-in functions. The checker, completion and hover all read it.

use serde::{Deserialize, Serialize};

use super::Type;
use crate::function::{Binary, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Function {
    Unary(Unary),
    /// `^`, `log` or `round`.
    Binary(Binary),
    Least,
    Greatest,
    Coalesce,
    Nullif,
    Upper,
    Lower,
    Trim,
    Length,
    Substr,
    Concatenate,
    Like,
}

/// A built-in aggregate. All leave nulls out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Statistic {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    Variance,
    Stddev,
    Median,
}

impl Statistic {
    pub fn result_type(self, argument: Type) -> Type {
        match self {
            Statistic::Count => Type::Int,
            Statistic::Sum | Statistic::Min | Statistic::Max => argument,
            Statistic::Avg | Statistic::Median | Statistic::Variance | Statistic::Stddev => Type::Real,
        }
    }

    /// Whether it is kept up to date as a window moves, and not recomputed.
    pub fn slides(self, is_distinct: bool) -> bool {
        !is_distinct || matches!(self, Statistic::Count | Statistic::Min | Statistic::Max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Function(Function),
    Statistic(Statistic),
}

#[derive(Debug, PartialEq, Eq)]
pub struct BuiltinInfo {
    pub name: &'static str,
    pub builtin: Builtin,
    /// `[x]` may be left out, and `…` repeats the one before it.
    pub parameters: &'static [&'static str],
    pub documentation: &'static str,
}

type Names = &'static [&'static str];

const fn scalar(name: &'static str, function: Function, parameters: Names, documentation: &'static str) -> BuiltinInfo {
    BuiltinInfo { name, builtin: Builtin::Function(function), parameters, documentation }
}

const fn unary(name: &'static str, function: Unary, documentation: &'static str) -> BuiltinInfo {
    scalar(name, Function::Unary(function), &["x"], documentation)
}

const fn statistic(name: &'static str, statistic: Statistic, documentation: &'static str) -> BuiltinInfo {
    BuiltinInfo { name, builtin: Builtin::Statistic(statistic), parameters: &["x"], documentation }
}

pub const BUILTINS: &[BuiltinInfo] = &[
    statistic("count", Statistic::Count, "The number of values that are not null; `count(*)` counts rows."),
    statistic("sum", Statistic::Sum, "The total. Over no rows it is null, but `sum(SELECT …)` is 0."),
    statistic("avg", Statistic::Avg, "The mean."),
    statistic("min", Statistic::Min, "The smallest value."),
    statistic("max", Statistic::Max, "The largest value."),
    statistic("variance", Statistic::Variance, "The variance of a sample; null for one value."),
    statistic("stddev", Statistic::Stddev, "The standard deviation of a sample; null for one value."),
    statistic("median", Statistic::Median, "The middle value, or the mean of the two in the middle."),
    unary("abs", Unary::Abs, "The value without its sign."),
    unary("ln", Unary::Ln, "The natural logarithm; null unless the value is positive."),
    unary("exp", Unary::Exp, "e to this power."),
    unary("sqrt", Unary::Sqrt, "The square root; null for a negative value."),
    unary("sin", Unary::Sin, "The sine of an angle in radians."),
    unary("cos", Unary::Cos, "The cosine of an angle in radians."),
    unary("tan", Unary::Tan, "The tangent of an angle in radians."),
    unary("floor", Unary::Floor, "The nearest whole number that is not larger."),
    unary("ceil", Unary::Ceil, "The nearest whole number that is not smaller."),
    scalar("log", Function::Binary(Binary::Log), &["base", "x"], "The logarithm to a base."),
    scalar("power", Function::Binary(Binary::Power), &["x", "exponent"], "The same as `x ^ exponent`."),
    scalar("round", Function::Binary(Binary::Round), &["x", "[digits]"], "Rounds halves away from zero."),
    scalar("least", Function::Least, &["a", "b", "…"], "The smallest argument; null if any is null."),
    scalar("greatest", Function::Greatest, &["a", "b", "…"], "The largest argument; null if any is null."),
    scalar("coalesce", Function::Coalesce, &["a", "…"], "The first argument that is not null."),
    scalar("nullif", Function::Nullif, &["a", "b"], "Null if the two are equal, else the first."),
    scalar("upper", Function::Upper, &["text"], "The text in capitals."),
    scalar("lower", Function::Lower, &["text"], "The text in small letters."),
    scalar("trim", Function::Trim, &["text"], "The text without spaces at its ends."),
    scalar("length", Function::Length, &["text"], "The number of characters."),
    scalar("substr", Function::Substr, &["text", "start", "[length]"], "The characters from `start`, counted from 1."),
];

impl BuiltinInfo {
    pub fn named(name: &str) -> Option<&'static BuiltinInfo> {
        BUILTINS.iter().find(|info| info.name.eq_ignore_ascii_case(name))
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }

    pub fn takes(&self, count: usize) -> bool {
        crate::parameters::admit(self.parameters, count)
    }
}
