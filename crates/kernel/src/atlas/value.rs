//! One SQL value.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use exl_data::atlas::Values;
use exl_model::Name;
use exl_model::atlas::Type;

use crate::wrangle::casts::truncated;

/// Its equality and order are those of grouping: an `Int` may equal a `Real`, and nulls are equal and come last.
/// The tag takes a whole word, for the same reason as that of [`exl_data::Cell`].
#[derive(Clone, Debug, Default)]
#[repr(u64)]
pub enum Value {
    #[default]
    Null,
    /// Or a timestamp.
    Int(i64),
    /// Finite.
    Real(f64),
    Text(Name),
}

/// The `Int` that a number is, if it is one.
#[inline]
pub fn exactly(real: f64) -> Option<i64> {
    truncated(real).filter(|whole| *whole as f64 == real)
}

impl Value {
    /// Null unless it is finite.
    #[inline]
    pub fn real(real: f64) -> Value {
        if real.is_finite() { Value::Real(real) } else { Value::Null }
    }

    #[inline]
    pub fn truth(truth: Option<bool>) -> Value {
        truth.map_or(Value::Null, |truth| Value::Int(truth.into()))
    }

    #[inline(always)]
    pub fn at(column: &Values, row: usize) -> Value {
        match column {
            Values::Whole(wholes, least) => match wholes[row] {
                Values::NULL if least.binary_search(&row).is_err() => Value::Null,
                whole => Value::Int(whole),
            },
            Values::Real(reals) => Value::real(reals[row]),
            Values::Text(texts) => texts.at(row).cloned().map_or(Value::Null, Value::Text),
        }
    }

    #[inline(always)]
    pub fn is_null_at(column: &Values, row: usize) -> bool {
        match column {
            Values::Text(texts) => texts.at(row).is_none(),
            numbers => Value::at(numbers, row).is_null(),
        }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// NaN unless it is a number.
    #[inline]
    pub fn number(&self) -> f64 {
        match self {
            Value::Int(whole) => *whole as f64,
            Value::Real(real) => *real,
            Value::Null | Value::Text(_) => f64::NAN,
        }
    }

    /// SQL's comparison, which is unknown if either is null.
    #[inline(always)]
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        // An `Int` above 2^53 would be rounded on its way to a `Real`.
        let mixed = |whole: i64, real: f64| {
            Some((whole as f64).partial_cmp(&real)?.then(i128::from(whole).cmp(&(real as i128))))
        };
        match (self, other) {
            (Value::Int(one), Value::Int(other)) => Some(one.cmp(other)),
            (Value::Real(one), Value::Real(other)) => one.partial_cmp(other),
            (Value::Int(whole), Value::Real(real)) => mixed(*whole, *real),
            (Value::Real(real), Value::Int(whole)) => mixed(*whole, *real).map(Ordering::reverse),
            (Value::Text(one), Value::Text(other)) => Some(one.cmp(other)),
            _ => None,
        }
    }

    /// Writes it without quotes. A null is nothing.
    #[inline(always)]
    pub fn write(&self, ty: Type, out: &mut Vec<u8>) {
        match self {
            Value::Null => {}
            Value::Int(micros) if ty == Type::Timestamp => exl_data::write::write_timestamp(*micros, out),
            Value::Int(whole) => out.extend_from_slice(itoa::Buffer::new().format(*whole).as_bytes()),
            Value::Real(real) => exl_data::write::write_number(*real, out),
            Value::Text(text) => out.extend_from_slice(text.as_bytes()),
        }
    }

    pub fn text(&self, ty: Type) -> Name {
        let mut text = vec![];
        self.write(ty, &mut text);
        Name::new(String::from_utf8_lossy(&text))
    }
}

impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Int(one), Value::Int(other)) => one == other,
            (Value::Text(one), Value::Text(other)) => one == other,
            (Value::Null, Value::Null) => true,
            _ => self.compare(other).is_some_and(Ordering::is_eq),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Null => state.write_i64(i64::MIN + 1),
            Value::Int(whole) => state.write_i64(*whole),
            Value::Real(real) => state.write_i64(exactly(*real).unwrap_or(real.to_bits() as i64)),
            Value::Text(text) => state.write(text.as_bytes()),
        }
    }
}
