//! Scalars and tests as expressions on components. VTL stops at a division by zero and the like, so an operand outside
//! a function's domain is made null first.

use exl_mappings::Binding;
use exl_model::function::{Binary, Unary};
use exl_model::period::Period;
use exl_model::schema::{DimType, Member};

use super::calendar;
use super::names::{Result, column, string};
use crate::flow::{Scalar, Test};

/// Past this, `exp` is not finite.
const LARGEST_EXPONENT: &str = "709.782712893";

/// Each `if` becomes a component of its own, since vtlengine pairs the rows of one inside arithmetic wrongly.
#[derive(Default)]
pub struct Expressions {
    /// The components that must be computed first, each with its name.
    pub needed: Vec<(String, String)>,
    count: usize,
}

impl Expressions {
    /// For the whole right side of a `calc`.
    pub fn scalar(&mut self, scalar: &Scalar) -> Result<String> {
        Ok(self.bound_scalar(scalar)?.0)
    }

    pub fn test(&mut self, test: &Test) -> Result<String> {
        Ok(self.bound_test(test)?.0)
    }

    pub fn argument(&mut self, scalar: &Scalar) -> Result<String> {
        self.operand(scalar, Binding::Or)
    }

    /// Returns the name of a new component. No column of a flow has a dot.
    pub(super) fn set_apart(&mut self, text: String) -> String {
        self.count += 1;
        self.needed.push((format!("x.{}", self.count), text));
        format!("x.{}", self.count)
    }

    fn only_if(&mut self, condition: String, value: &str) -> String {
        self.set_apart(format!("if {condition} then {value} else null"))
    }

    fn operand(&mut self, scalar: &Scalar, least: Binding) -> Result<String> {
        Ok(match self.bound_scalar(scalar)? {
            (text, Binding::If) => self.set_apart(text),
            bound => bracketed(bound, least),
        })
    }

    fn bound_scalar(&mut self, value: &Scalar) -> Result<(String, Binding)> {
        let atom = match value {
            Scalar::Column(it) => column(&it.name),
            Scalar::Number(it) => number(*it),
            Scalar::Member(it) => member(it)?,
            Scalar::Unary(function, inner) => return self.unary(*function, inner),
            Scalar::Binary(function, left, right) => return self.binary(*function, left, right),
            Scalar::When(condition, then, otherwise) => {
                let (condition, then) = (self.test(condition)?, self.argument(then)?);
                let otherwise = otherwise.as_deref().map_or(Ok("null".to_owned()), |it| self.scalar(it))?;
                return Ok((format!("if {condition} then {then} else {otherwise}"), Binding::If));
            }
            Scalar::FirstPresent(first, second) => {
                format!("nvl({}, {})", self.argument(first)?, self.argument(second)?)
            }
            Scalar::RollUp(coarse, time) => self.rolled_up(*coarse, time)?,
            Scalar::Advance(inner, steps) if inner.ty() == Some(DimType::Int) => {
                return Ok((format!("{} + {steps}", self.argument(inner)?), Binding::Sum));
            }
            Scalar::Advance(time, steps) => self.advanced(time, *steps)?,
            Scalar::Position(time) => return self.position(time),
            Scalar::PeriodNumber(time) => self.period_number(time)?,
            Scalar::Left(text, count) => format!("substr({}, 1, {count})", self.argument(text)?),
            Scalar::Length(text) => format!("length({})", self.argument(text)?),
        };
        Ok((atom, Binding::Atom))
    }

    fn unary(&mut self, function: Unary, inner: &Scalar) -> Result<(String, Binding)> {
        let x = self.operand(inner, if function == Unary::Abs { Binding::Or } else { Binding::Atom })?;
        // VTL's own `floor` and `ceil` give integers, which have a smaller range.
        let whole =
            |beyond, back| format!("if trunc({x}, 0) {beyond} {x} then trunc({x}, 0) {back} 1 else trunc({x}, 0)");
        let argument = match function {
            Unary::Negate if x.starts_with('-') => return Ok((format!("-({x})"), Binding::Atom)),
            Unary::Negate => return Ok((format!("-{x}"), Binding::Atom)),
            Unary::Floor => return Ok((whole('>', '-'), Binding::If)),
            Unary::Ceil => return Ok((whole('<', '+'), Binding::If)),
            Unary::Ln => self.only_if(format!("{x} > 0"), &x),
            Unary::Sqrt => self.only_if(format!("{x} >= 0"), &x),
            Unary::Exp => self.only_if(format!("{x} <= {LARGEST_EXPONENT}"), &x),
            Unary::Abs | Unary::Sin | Unary::Cos | Unary::Tan => x,
        };
        Ok((format!("{}({argument})", function.name()), Binding::Atom))
    }

    fn binary(&mut self, function: Binary, left: &Scalar, right: &Scalar) -> Result<(String, Binding)> {
        let is_sum = matches!(function, Binary::Add | Binary::Subtract);
        let [left_binding, right_binding] =
            if is_sum { [Binding::Sum, Binding::Product] } else { [Binding::Product, Binding::Atom] };
        let (a, b) = (self.operand(left, left_binding)?, self.operand(right, right_binding)?);
        let [left, right] =
            [left, right].map(|side| if let Scalar::Number(number) = side { Some(*number) } else { None });
        Ok(match function {
            Binary::Divide if right.is_none() => {
                (format!("{a} / {}", self.only_if(format!("{b} <> 0"), &b)), Binding::Product)
            }
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide => {
                (format!("{a} {} {b}", function.name()), left_binding)
            }
            Binary::Power => {
                let base = match right {
                    _ if left.is_some() => a,
                    Some(power) if power.fract() == 0.0 && power >= 0.0 => a,
                    Some(power) if power.fract() == 0.0 => self.only_if(format!("{a} <> 0"), &a),
                    Some(power) => self.only_if(format!("{a} {} 0", if power > 0.0 { ">=" } else { ">" }), &a),
                    None => {
                        self.only_if(format!("{a} > 0 or {a} = 0 and {b} >= 0 or {a} < 0 and {b} = trunc({b}, 0)"), &a)
                    }
                };
                (format!("power({base}, {b})"), Binding::Atom)
            }
            Binary::Log => {
                let base = if left.is_some() { a } else { self.only_if(format!("{a} > 0 and {a} <> 1"), &a) };
                (format!("ln({}) / ln({base})", self.only_if(format!("{b} > 0"), &b)), Binding::Product)
            }
            Binary::Least => (format!("if {a} <= {b} then {a} else if {a} > {b} then {b} else null"), Binding::If),
            Binary::Greatest => (format!("if {a} >= {b} then {a} else if {a} < {b} then {b} else null"), Binding::If),
            // VTL does not say which way its own rounds a half.
            Binary::Round => {
                let (scale, half) = (
                    number(10f64.powf(right.unwrap_or_default())),
                    self.set_apart(format!("if {a} < 0 then -0.5 else 0.5")),
                );
                (format!("trunc({a} * {scale} + {half}, 0) / {scale}"), Binding::Product)
            }
        })
    }

    fn bound_test(&mut self, condition: &Test) -> Result<(String, Binding)> {
        let mut joined = |parts: &[Test], word: &str, binding: Binding| {
            let parts = parts.iter().map(|part| Ok(bracketed(self.bound_test(part)?, binding)));
            Ok((parts.collect::<Result<Vec<_>>>()?.join(word), binding))
        };
        let text = match condition {
            Test::All(parts) => return joined(parts, " and ", Binding::And),
            Test::Any(parts) => return joined(parts, " or ", Binding::Or),
            Test::Compare(left, comparison, right) => {
                format!("{} {} {}", self.argument(left)?, comparison.symbol(), self.argument(right)?)
            }
            Test::In(key, members) => {
                let members = members.iter().map(member).collect::<Result<Vec<_>>>()?;
                format!("{} in {{{}}}", self.argument(key)?, members.join(", "))
            }
            Test::Present(it) => format!("not isnull({})", column(&it.name)),
            Test::Finite(it) => format!("{} * 0 = 0", column(&it.name)),
            Test::Not(inner) => match &**inner {
                Test::Present(it) => format!("isnull({})", column(&it.name)),
                _ => format!("not nvl({}, false)", self.test(inner)?),
            },
        };
        Ok((text, Binding::Comparison))
    }
}

fn bracketed((text, binding): (String, Binding), least: Binding) -> String {
    if binding < least { format!("({text})") } else { text }
}

/// The grammar has no exponents, and a whole number that is written without a point must fit an integer.
fn number(number: f64) -> String {
    if number.abs() >= 1e9 && number.fract() == 0.0 { format!("{number}.0") } else { number.to_string() }
}

pub fn member(member: &Member) -> Result<String> {
    match member {
        Member::Text(text) => string(text),
        Member::Int(number) => Ok(number.to_string()),
        Member::Period(period) => Ok(calendar::period(*period)),
    }
}

/// Some value of a type, for where VTL needs one that is never used.
pub fn placeholder(ty: Option<DimType>) -> Result<String> {
    match ty {
        Some(DimType::Text) => string(""),
        Some(DimType::Time(frequency)) => {
            member(&Member::Period(Period::from_number(frequency, 2000, 1).expect("a year has a first period")))
        }
        Some(DimType::Int) | None => Ok("0".to_owned()),
    }
}
