//! Operators, and the functions of numbers and texts.

use bumpalo::Bump;
use exl_model::date_pattern::{MICROS_PER_DAY, MICROS_PER_SECOND};
use exl_model::function::{Binary, Unary};
use exl_model::wrangle::{Function, Operator};

use super::fault::{Fault, Outcome, shown};
use super::value::{Field, Value, element_at};
use super::write::text_of;
use super::{arrays, casts};

#[inline]
pub fn number(value: Value<'_>) -> Outcome<f64> {
    value.number().ok_or_else(|| Fault::mismatch(value, "a number"))
}

#[inline]
pub fn truth(value: Value<'_>) -> Outcome<Option<bool>> {
    match value {
        Value::Null => Ok(None),
        Value::Bool(truth) => Ok(Some(truth)),
        _ => Err(Fault::mismatch(value, "a boolean")),
    }
}

#[inline]
pub fn order(left: Value<'_>, right: Value<'_>) -> Outcome<std::cmp::Ordering> {
    left.compare(right).ok_or_else(|| Fault::mismatch(left, &format!("a value to compare with {}", shown(right))))
}

/// Any operator that needs both of its operands.
#[inline(always)]
pub fn binary<'a>(operator: Operator, left: &Value<'a>, right: &Value<'a>) -> Outcome<Value<'a>> {
    let is_exact = |whole: i64| whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS;
    match (left, right) {
        (&Value::Double(left), &Value::Double(right)) => Ok(on_doubles(operator, left, right)),
        (&Value::Double(left), &Value::Int(right)) if is_exact(right) => Ok(on_doubles(operator, left, right as f64)),
        (&Value::Int(left), &Value::Double(right)) if is_exact(left) => Ok(on_doubles(operator, left as f64, right)),
        (Value::Int(left), Value::Int(right)) if let Operator::Compare(comparison) = operator => {
            Ok(Value::Bool(comparison.holds(left.cmp(right))))
        }
        _ => on_any(operator, *left, *right),
    }
}

#[inline(always)]
fn on_doubles(operator: Operator, left: f64, right: f64) -> Value<'static> {
    Value::finite(match operator {
        Operator::Compare(comparison) => {
            return Value::Bool(left.partial_cmp(&right).is_some_and(|order| comparison.holds(order)));
        }
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        _ => left % right,
    })
}

#[inline]
fn on_any<'a>(operator: Operator, left: Value<'a>, right: Value<'a>) -> Outcome<Value<'a>> {
    let overflow = || Fault::overflow(format_args!("{} {} {}", shown(left), operator.symbol(), shown(right)));
    let exact = |result: Option<i64>| result.map(Value::Int).ok_or_else(overflow);
    match (operator, left, right) {
        (_, Value::Null, _) | (_, _, Value::Null) => Ok(Value::Null),
        (Operator::Compare(comparison), ..) => Ok(Value::Bool(comparison.holds(order(left, right)?))),
        (Operator::Add, Value::Int(left), Value::Int(right)) => exact(left.checked_add(right)),
        (Operator::Subtract, Value::Int(left), Value::Int(right)) => exact(left.checked_sub(right)),
        (Operator::Multiply, Value::Int(left), Value::Int(right)) => exact(left.checked_mul(right)),
        (Operator::Remainder, Value::Int(_), Value::Int(0)) => Ok(Value::Null),
        (Operator::Remainder, Value::Int(left), Value::Int(right)) => Ok(Value::Int(left.wrapping_rem(right))),
        (Operator::Subtract, Value::Date(left), Value::Date(right)) => {
            Ok(Value::Int((left - right) * (MICROS_PER_DAY / MICROS_PER_SECOND)))
        }
        (Operator::Subtract, ..) if let (Some(left), Some(right)) = (left.time(), right.time()) => {
            Ok(Value::Double(left.checked_sub(right).ok_or_else(overflow)? as f64 / MICROS_PER_SECOND as f64))
        }
        (_, Value::Huge(_), Value::Int(_) | Value::Huge(_)) | (_, Value::Int(_), Value::Huge(_))
            if operator != Operator::Divide =>
        {
            Err(overflow())
        }
        _ => Ok(on_doubles(operator, number(left)?, number(right).map_err(|fault| fault.on_operand(1))?)),
    }
}

pub fn unary(function: Unary, value: Value<'_>) -> Outcome<Value<'_>> {
    let exact = |result: Option<i64>| {
        result.map(Value::Int).ok_or_else(|| Fault::overflow(format_args!("{}({})", function.name(), shown(value))))
    };
    match (function, value) {
        (_, Value::Null) | (Unary::Floor | Unary::Ceil, Value::Int(_)) => Ok(value),
        (Unary::Negate, Value::Int(number)) => exact(number.checked_neg()),
        (Unary::Abs, Value::Int(number)) => exact(number.checked_abs()),
        _ => Ok(Value::finite(function.apply(number(value)?) + 0.0)),
    }
}

fn round(value: Value<'_>, digits: i64) -> Outcome<Value<'_>> {
    let Value::Int(whole) = value else {
        let number = number(value)?;
        let rounded = Binary::Round.apply(number, digits.max(-308) as f64);
        // Scaling overflows only where there are no digits left to round.
        return Ok(Value::Double(if rounded.is_finite() { rounded + 0.0 } else { number }));
    };
    let unit = 10i128.pow(digits.clamp(-20, 0).unsigned_abs() as u32);
    let rounded = (i128::from(whole) + i128::from(whole.signum()) * (unit / 2)) / unit * unit;
    rounded.try_into().map(Value::Int).map_err(|_| Fault::overflow(rounded))
}

fn recased<'a>(text: &str, arena: &'a Bump, ascii: impl Fn(&mut str), any: impl Fn(&str) -> String) -> Value<'a> {
    if !text.is_ascii() {
        return Value::Text(arena.alloc_str(&any(text)));
    }
    let copy = arena.alloc_str(text);
    ascii(copy);
    Value::Text(copy)
}

/// The text of a single value.
pub fn piece<'a>(value: Value<'a>, arena: &'a Bump) -> Outcome<&'a str> {
    value.cell().map(|_| text_of(value, arena)).ok_or_else(|| Fault::mismatch(value, "a single value"))
}

#[inline]
pub fn call<'a>(function: Function, arguments: &[Value<'a>], arena: &'a Bump) -> Outcome<Value<'a>> {
    let first = arguments[0];
    if arguments.iter().any(Value::is_null) {
        return Ok(if function == Function::Defined { Value::Bool(false) } else { Value::Null });
    }
    let mismatch = |index: usize, wanted: &str| Fault::mismatch(arguments[index], wanted).on_operand(index);
    let text = |index: usize| match arguments[index] {
        Value::Text(text) => Ok(text),
        _ => Err(mismatch(index, "a string")),
    };
    let int = |index: usize| match arguments.get(index) {
        None => Ok(0),
        Some(Value::Int(number)) => Ok(*number),
        Some(_) => Err(mismatch(index, "an int")),
    };
    let elements = || match first {
        Value::Array(elements) => Ok(elements),
        _ => Err(mismatch(0, "an array")),
    };
    let owned = |text: String| Value::Text(arena.alloc_str(&text));
    Ok(match function {
        Function::Max => arrays::extreme(elements()?, std::cmp::Ordering::Greater)?,
        Function::Min => arrays::extreme(elements()?, std::cmp::Ordering::Less)?,
        Function::Avg => arrays::average(elements()?)?,
        Function::Sum => arrays::sum(elements()?)?,
        Function::Subtract => arrays::subtract(elements()?)?,
        Function::Count => Value::Int(elements()?.iter().filter(|element| !element.is_null()).count() as i64),
        Function::First => *element_at(elements()?, 0),
        Function::Last => *element_at(elements()?, -1),
        Function::Get => *element_at(elements()?, int(1)?),
        Function::Flatten => arrays::flatten(elements()?, arena)?,
        Function::Distinct => arrays::distinct(elements()?, arena),
        Function::Sort => arrays::sorted(elements()?, elements()?, arena)?,
        Function::Cumsum => arrays::running_totals(elements()?, arena)?,
        Function::Entries if matches!(first, Value::Array([])) => first,
        Function::Entries => {
            let Value::Struct(fields) = first else { return Err(mismatch(0, "a struct")) };
            let entry = |field: &Field<'a>| {
                let key = Field { key: "key", value: Value::Text(field.key) };
                Value::Struct(arena.alloc([key, Field { key: "value", value: field.value }]))
            };
            Value::Array(arena.alloc_slice_fill_iter(fields.iter().map(entry)))
        }
        Function::ToInt => casts::to_int(first)?,
        Function::ToDouble => casts::to_double(first)?,
        Function::ToBoolean => casts::to_boolean(first)?,
        Function::ToString => Value::Text(text_of(first, arena)),
        Function::FromEpochSeconds => casts::from_epoch(first, MICROS_PER_SECOND)?,
        Function::FromEpochMillis => casts::from_epoch(first, MICROS_PER_SECOND / 1000)?,
        Function::Defined => Value::Bool(true),
        Function::Concat => arrays::join(arguments, "", arena)?,
        Function::Join => arrays::join(elements()?, text(1)?, arena)?,
        Function::Upper => recased(text(0)?, arena, str::make_ascii_uppercase, str::to_uppercase),
        Function::Lower => recased(text(0)?, arena, str::make_ascii_lowercase, str::to_lowercase),
        Function::Trim => Value::Text(text(0)?.trim()),
        Function::Length => Value::Int(text(0)?.chars().count() as i64),
        Function::Split => {
            let parts: Vec<Value> = match (text(0)?, text(1)?) {
                (text, "") if !text.is_empty() => text.split_inclusive(|_| true).map(Value::Text).collect(),
                ("", _) => vec![first],
                (text, separator) => text.split(separator).map(Value::Text).collect(),
            };
            Value::Array(arena.alloc_slice_copy(&parts))
        }
        Function::Replace => match (text(0)?, text(1)?, text(2)?) {
            (_, "", _) => first,
            (text, old, new) => owned(text.replace(old, new)),
        },
        Function::Contains if let Value::Array(elements) = first => Value::Bool(elements.contains(&arguments[1])),
        Function::Contains => Value::Bool(text(0)?.contains(text(1)?)),
        Function::Abs => unary(Unary::Abs, first)?,
        Function::Ln => unary(Unary::Ln, first)?,
        Function::Exp => unary(Unary::Exp, first)?,
        Function::Sqrt => unary(Unary::Sqrt, first)?,
        Function::Floor => unary(Unary::Floor, first)?,
        Function::Ceil => unary(Unary::Ceil, first)?,
        Function::Round => round(first, int(1)?)?,
    })
}
