//! Operators, conversions and functions of single values. Each gives null for a null.

use exl_model::Name;
use exl_model::atlas::timestamp::{self, TIMESTAMPS};
use exl_model::atlas::{Arithmetic, Expr, Function, Type};
use exl_model::date_pattern::MICROS_PER_SECOND;
use exl_model::function::Unary;

use super::fault::{Outcome, Stop};
use super::value::{Value, exactly};
use crate::wrangle::casts::truncated;

#[cold]
pub fn overflow(what: &str, ty: Type) -> Stop {
    match ty {
        Type::Int => {
            Stop::new(format!("overflow: {what} does not fit an Int of 64 bits")).with_help("compute it as a Real")
        }
        Type::Timestamp => Stop::new(format!("overflow: {what} is not in the years 1 to 9999")),
        _ => Stop::new(format!("overflow: {what} does not fit a Real")),
    }
}

/// NaN stands for null, and an infinity for an overflow.
#[inline(always)]
pub fn real_arithmetic(arithmetic: Arithmetic, left: f64, right: f64) -> f64 {
    match arithmetic {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide if right == 0.0 => f64::NAN,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => left % right,
    }
}

/// `None` for an overflow. A remainder's divisor is not 0.
#[inline(always)]
pub fn whole_arithmetic(arithmetic: Arithmetic, left: i64, right: i64) -> Option<i64> {
    match arithmetic {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide | Arithmetic::Remainder => Some(left.checked_rem(right).unwrap_or(0)),
    }
}

/// Microseconds, from an `Int` or a `Real` number of seconds.
pub fn micros(seconds: &Value) -> Option<i64> {
    match seconds {
        Value::Int(whole) => whole.checked_mul(MICROS_PER_SECOND),
        _ => truncated((seconds.number() * MICROS_PER_SECOND as f64).round()),
    }
}

#[inline]
pub fn arithmetic(arithmetic: Arithmetic, expr: &Expr, left: &Value, right: &Value) -> Outcome<Value> {
    let result = match (expr.ty, left, right) {
        (Type::Int, _, Value::Int(0)) if arithmetic == Arithmetic::Remainder => Some(Value::Null),
        (Type::Int, Value::Int(left), Value::Int(right)) => whole_arithmetic(arithmetic, *left, *right).map(Value::Int),
        (Type::Real, Value::Real(left), Value::Real(right)) => {
            Some(real_arithmetic(arithmetic, *left, *right)).filter(|real| !real.is_infinite()).map(Value::real)
        }
        (Type::Real, Value::Int(later), Value::Int(earlier)) => {
            Some(Value::Real((later - earlier) as f64 / MICROS_PER_SECOND as f64))
        }
        (Type::Timestamp, Value::Int(moment), seconds) if !seconds.is_null() => micros(seconds)
            .and_then(|micros| whole_arithmetic(arithmetic, *moment, micros))
            .filter(|moment| TIMESTAMPS.contains(moment))
            .map(Value::Int),
        _ => Some(Value::Null),
    };
    result.ok_or_else(|| {
        overflow(
            &format!("{} {} {}", left.text(expr.operands[0].ty), arithmetic.symbol(), right.text(Type::Real)),
            expr.ty,
        )
    })
}

fn unreadable(text: &str, wanted: &str) -> Stop {
    Stop::new(format!("the text '{}' is not {wanted}", text.chars().take(80).collect::<String>().escape_debug()))
}

pub fn parse_number(value: Value) -> Outcome<Value> {
    let Value::Text(text) = &value else { return Ok(value) };
    match text.trim() {
        "" => Ok(Value::Null),
        digits if let Ok(whole) = digits.parse() => Ok(Value::Int(whole)),
        digits if let Some(real) = fast_float2::parse(digits).ok().filter(|real: &f64| real.is_finite()) => {
            Ok(Value::Real(real))
        }
        _ => Err(unreadable(text, "a number").with_help("to compare texts, put the number in single quotes")),
    }
}

#[inline]
pub fn convert(value: Value, from: Type, to: Type) -> Outcome<Value> {
    match (&value, to) {
        (Value::Null, _) => Ok(value),
        (Value::Int(whole), Type::Real) => Ok(Value::Real(*whole as f64)),
        (Value::Real(real), Type::Int) => exactly(*real).map(Value::Int).ok_or_else(|| match real.fract() {
            0.0 => overflow(&value.text(from), to),
            _ => Stop::new(format!("{} has a fraction, so an Int cannot hold it", value.text(from)))
                .with_help("declare a Real, or use `round`, `floor` or `ceil`"),
        }),
        (Value::Text(text), Type::Timestamp) => timestamp::parse(text.trim())
            .map(Value::Int)
            .ok_or_else(|| unreadable(text, "a timestamp, such as 2018-01-31 09:30:00")),
        (Value::Text(text), Type::Int | Type::Real) => {
            convert(parse_number(value.clone()).map_err(|_| unreadable(text, "a number"))?, Type::Real, to)
        }
        (_, Type::Text) => Ok(Value::Text(value.text(from))),
        _ => Ok(value),
    }
}

pub fn function(function: Function, arguments: &[Value]) -> Outcome<Value> {
    use Value::{Int, Real, Text};
    Ok(match (function, arguments) {
        (Function::Unary(unary), [Int(whole)]) => {
            let result = if unary == Unary::Abs { whole.checked_abs() } else { whole.checked_neg() };
            Int(result.ok_or_else(|| overflow(&format!("{}({whole})", unary.name()), Type::Int))?)
        }
        (Function::Unary(unary), [Real(real)]) => Value::real(unary.apply(*real)),
        (Function::Binary(binary), [Real(left), Real(right)]) => Value::real(binary.apply(*left, *right)),
        (Function::Upper, [Text(text)]) => Text(text.to_uppercase().into()),
        (Function::Lower, [Text(text)]) => Text(text.to_lowercase().into()),
        (Function::Trim, [Text(text)]) => Text(text.trim_matches(' ').into()),
        (Function::Length, [Text(text)]) => Int(text.chars().count() as i64),
        (Function::Substr, [Text(text), Int(start)]) => Text(characters(text, *start, i64::MAX)),
        (Function::Substr, [Text(text), Int(start), Int(length)]) => {
            Text(characters(text, *start, start.saturating_add(*length)))
        }
        (Function::Concatenate, [Text(left), Text(right)]) => Text([left.as_str(), right].into_iter().collect()),
        (Function::Like, [Text(text), Text(pattern)]) => Int(like(pattern)(text).into()),
        _ => Value::Null,
    })
}

/// Those from position `start` up to `end`, counted from 1.
fn characters(text: &str, start: i64, end: i64) -> Name {
    (1..end).zip(text.chars()).filter(|(position, _)| *position >= start).map(|(_, character)| character).collect()
}

/// The test for a pattern of `LIKE`.
pub fn like(pattern: &str) -> impl Fn(&str) -> bool {
    let middle = pattern.trim_matches('%');
    let open_ends = (!middle.contains(['%', '_'])).then(|| (pattern.starts_with('%'), pattern.ends_with('%')));
    move |text| match open_ends {
        Some((true, true)) => text.contains(middle),
        Some((true, false)) => text.ends_with(middle),
        Some((false, true)) => text.starts_with(middle),
        Some((false, false)) => text == middle,
        None => is_like(text, pattern),
    }
}

/// Only the latest `%` is ever tried again, so no pattern takes more than quadratic time.
fn is_like(text: &str, pattern: &str) -> bool {
    let (mut text, mut pattern) = (text.chars(), pattern.chars());
    let mut retry = None;
    loop {
        match pattern.next() {
            Some('%') => retry = Some((text.clone(), pattern.clone())),
            None if text.as_str().is_empty() => return true,
            Some(wanted) if text.next().is_some_and(|found| wanted == '_' || wanted == found) => {}
            _ => {
                let Some((rest, after)) = &mut retry else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (text, pattern) = (rest.clone(), after.clone());
            }
        }
    }
}
