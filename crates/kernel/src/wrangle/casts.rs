//! Casts. Blank text gives null, and anything else that does not fit is a fault.

use bumpalo::Bump;
use exl_model::atlas::timestamp::TIMESTAMPS;
use exl_model::date_pattern::{DatePattern, MICROS_PER_DAY};

use super::fault::{Fault, Outcome};
use super::value::Value;
use super::write::text_of;

/// `convert` gets a text trimmed, and never a null.
#[inline(always)]
fn cast<'a>(value: Value<'a>, convert: impl FnOnce(Value<'a>) -> Option<Value<'a>>) -> Option<Value<'a>> {
    match if let Value::Text(text) = value { Value::Text(text.trim()) } else { value } {
        Value::Null | Value::Text("") => Some(Value::Null),
        value => convert(value),
    }
}

fn double(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Text(text) => fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite()),
        Value::Bool(truth) => Some(f64::from(truth)),
        _ => value.number(),
    }
}

pub fn truncated(number: f64) -> Option<i64> {
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&number).then_some(number as i64)
}

pub fn to_int(value: Value<'_>) -> Outcome<Value<'_>> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let int = |value: Value<'_>| match value {
        Value::Int(number) => Some(number),
        Value::Text(text) if let Ok(number) = text.parse() => Some(number),
        Value::Text(text) | Value::Huge(text) => match text.split_once('.').unwrap_or((text, "")) {
            // Going through a double would change the last digits of a long number.
            (whole, fraction)
                if whole.len() > 1 && is_digits(whole.trim_start_matches(['-', '+'])) && is_digits(fraction) =>
            {
                whole.parse().ok()
            }
            _ => truncated(double(value)?),
        },
        _ => truncated(double(value)?),
    };
    cast(value, |value| int(value).map(Value::Int)).ok_or_else(|| Fault::cast(value, "a 64-bit int"))
}

pub fn to_double(value: Value<'_>) -> Outcome<Value<'_>> {
    cast(value, |value| double(value).map(Value::Double)).ok_or_else(|| Fault::cast(value, "a double"))
}

pub fn to_boolean(value: Value<'_>) -> Outcome<Value<'_>> {
    const WORDS: [(&str, bool); 6] =
        [("true", true), ("false", false), ("yes", true), ("no", false), ("1", true), ("0", false)];
    let truth = |value: Value<'_>| match value {
        Value::Text(text) => WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, truth)| *truth),
        _ => Some(double(value)? != 0.0),
    };
    cast(value, |value| truth(value).map(Value::Bool)).ok_or_else(|| Fault::cast(value, "a boolean"))
}

#[inline]
pub fn to_date<'a>(value: Value<'a>, pattern: &DatePattern, has_time: bool, arena: &'a Bump) -> Outcome<Value<'a>> {
    let convert = |value: Value<'a>| {
        let (day, micros) = match value {
            Value::Date(_) | Value::Timestamp(_) => (value.time()?.div_euclid(MICROS_PER_DAY), value.time()?),
            Value::Array(_) | Value::Struct(_) => return None,
            _ => {
                let text = if let Value::Text(text) = value { text } else { text_of(value, arena) };
                pattern.read(text.as_bytes()).map(|moment| (moment.day.ordinal, moment.timestamp()))?
            }
        };
        Some(if has_time { Value::Timestamp(micros) } else { Value::Date(day) })
    };
    cast(value, convert).ok_or_else(|| Fault::cast(value, &format!("a date of the form {}", pattern.text())))
}

/// `unit` is in microseconds.
pub fn from_epoch(value: Value<'_>, unit: i64) -> Outcome<Value<'_>> {
    let micros = |value: Value<'_>| match value {
        Value::Int(number) => number.checked_mul(unit),
        Value::Bool(_) => None,
        _ => truncated((double(value)? * unit as f64).round()),
    };
    cast(value, |value| micros(value).filter(|micros| TIMESTAMPS.contains(micros)).map(Value::Timestamp))
        .ok_or_else(|| Fault::cast(value, "a time in the years 1 to 9999"))
}
