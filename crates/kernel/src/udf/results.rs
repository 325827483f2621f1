//! What a script gave, against what its function declares.

use std::sync::LazyLock;

use bumpalo::Bump;
use exl_data::json::Cursor;
use exl_model::date_pattern::{DatePattern, MICROS_PER_DAY};
use exl_model::report::counted;
use exl_model::udf::Returns;

use super::{Failure, Value};
use crate::wrangle::fault::shown;
use crate::wrangle::need::WHOLE;
use crate::wrangle::read::Reader;
use crate::wrangle::value::find;

/// Up to here, a double holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// The elements of a JSON array. Nothing if it is broken or nested too deeply.
pub fn read_results<'a>(json: &str, arena: &'a Bump) -> Option<&'a [Value<'a>]> {
    match Reader::new(arena).json(&mut Cursor::new(arena.alloc_str(json)), &WHOLE) {
        Ok(Value::Array(results)) => Some(results),
        _ => None,
    }
}

pub fn declared(result: Value<'_>, returns: Returns) -> Result<Value<'_>, Failure> {
    converted(result, returns).ok_or_else(|| {
        Failure::new(format!("returned {}", shown(result)))
            .with_help(format!("exl.toml says that it returns `{}`", returns.name()))
    })
}

#[inline]
fn converted(result: Value<'_>, returns: Returns) -> Option<Value<'_>> {
    match (returns, result) {
        (_, Value::Null)
        | (Returns::Double, Value::Double(_))
        | (Returns::Int, Value::Int(_))
        | (Returns::String, Value::Text(_))
        | (Returns::Boolean, Value::Bool(_))
        | (Returns::Array, Value::Array(_))
        | (Returns::Struct, Value::Struct(_)) => Some(result),
        (Returns::Double, Value::Bool(truth)) => Some(Value::Double(truth.into())),
        (Returns::Double, _) => result.number().map(Value::Double),
        (Returns::Int, Value::Bool(truth)) => Some(Value::Int(truth.into())),
        // R has no other 64-bit number.
        (Returns::Int, Value::Double(number)) => {
            (number.fract() == 0.0 && number.abs() <= EXACT).then_some(Value::Int(number as i64))
        }
        (Returns::Date, Value::Text(text)) => {
            time(text).filter(|micros| micros % MICROS_PER_DAY == 0).map(|micros| Value::Date(micros / MICROS_PER_DAY))
        }
        (Returns::Timestamp, Value::Text(text)) => time(text).map(Value::Timestamp),
        _ => None,
    }
}

fn time(text: &str) -> Option<i64> {
    static PATTERNS: LazyLock<[DatePattern; 2]> = LazyLock::new(|| {
        ["yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss"].map(|pattern| DatePattern::new(pattern).expect("it is a pattern"))
    });
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let micros: u32 = format!("{fraction:0<6.6}").parse().ok()?;
    Some(PATTERNS.iter().find_map(|pattern| pattern.read(seconds.as_bytes()))?.timestamp() + i64::from(micros))
}

/// As many results as the series has values.
pub fn series<'a>(
    result: Value<'a>,
    series: Value<'_>,
    returns: Returns,
    arena: &'a Bump,
) -> Result<Value<'a>, Failure> {
    let Value::Struct(fields) = series else { unreachable!("a series is a struct") };
    let Value::Array(values) = find(fields, "values") else { unreachable!("its values are an array") };
    let given = match result {
        Value::Array(results) if results.len() == values.len() => {
            let results = results.iter().map(|result| declared(*result, returns));
            return Ok(Value::Array(arena.alloc_slice_try_fill_iter(results)?));
        }
        Value::Array(results) => counted(results.len() as u64, "value"),
        other => shown(other),
    };
    Err(Failure::new(format!("returned {given} for {}", counted(values.len() as u64, "period")))
        .with_help("a series function returns one value for each period, with `None` or `NA` where it has none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_converted_only_if_nothing_is_lost() {
        assert_eq!(converted(Value::Int(3), Returns::Double), Some(Value::Double(3.0)));
        assert!(matches!(converted(Value::Double(3.0), Returns::Int), Some(Value::Int(3))));
        assert_eq!(converted(Value::Double(3.5), Returns::Int), None);
        assert_eq!(converted(Value::Text("3"), Returns::Double), None);
        assert_eq!(converted(Value::Text("1970-01-02"), Returns::Date), Some(Value::Date(1)));
        assert_eq!(converted(Value::Text("1970-01-02T00:00:01"), Returns::Date), None);
        let timestamp = converted(Value::Text("1970-01-01T00:00:01.25"), Returns::Timestamp);
        assert_eq!(timestamp, Some(Value::Timestamp(1_250_000)));
    }
}
