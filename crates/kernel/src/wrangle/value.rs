//! Values. They borrow from the input, the program or the arena, so none is ever freed by itself.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use exl_data::Cell;
use exl_model::date_pattern::MICROS_PER_DAY;

/// The tag takes a whole word, for the same reason as [`Cell`]'s.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Always finite.
    Double(f64),
    /// A number that fits neither, kept as it was written so that a copy loses nothing.
    Huge(&'a str),
    Date(i64),
    Timestamp(i64),
    Text(&'a str),
    Array(&'a [Value<'a>]),
    Struct(&'a [Field<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: Value<'a>,
}

impl<'a> Value<'a> {
    /// Null if the number is not finite.
    #[inline]
    pub fn finite(number: f64) -> Value<'a> {
        if number.is_finite() { Value::Double(number) } else { Value::Null }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Value::Double(number) => Some(number),
            Value::Int(number) => Some(number as f64),
            Value::Huge(written) => written.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    /// Microseconds since 1970 began.
    #[inline]
    pub fn time(self) -> Option<i64> {
        match self {
            Value::Date(days) => Some(days * MICROS_PER_DAY),
            Value::Timestamp(micros) => Some(micros),
            _ => None,
        }
    }

    /// `None` for an array or a struct.
    pub fn cell(self) -> Option<Cell<'a>> {
        Some(match self {
            Value::Null => Cell::Empty,
            Value::Bool(truth) => Cell::Bool(truth),
            Value::Int(number) => Cell::Int(number),
            Value::Double(number) => Cell::Number(number),
            Value::Date(days) => Cell::Date(days),
            Value::Timestamp(micros) => Cell::Timestamp(micros),
            Value::Text(text) | Value::Huge(text) => Cell::Text(text),
            Value::Array(_) | Value::Struct(_) => return None,
        })
    }

    /// The order of two single values of one type. Texts go by code point.
    #[inline]
    pub fn compare(self, other: Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Value::Double(left), Value::Double(right)) => left.partial_cmp(&right),
            (Value::Int(left), Value::Int(right)) => Some(left.cmp(&right)),
            (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
            (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(&right)),
            (Value::Date(_) | Value::Timestamp(_), _) => Some(self.time()?.cmp(&other.time()?)),
            // Past 2^53 an int lies between doubles, and the order must still be a total one.
            _ => Some(self.number()?.partial_cmp(&other.number()?)?.then_with(|| self.whole().cmp(&other.whole()))),
        }
    }

    fn whole(self) -> i128 {
        match self {
            Value::Int(number) => number.into(),
            Value::Huge(written) if let Ok(number) = written.parse() => number,
            _ => self.number().unwrap_or_default() as i128,
        }
    }
}

/// Sameness for `distinct` and `groupBy`: null equals null, and the order of a struct's fields does not count.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Value::Null, Value::Null) => true,
            (Value::Huge(left), Value::Huge(right)) => left == right,
            (Value::Array(left), Value::Array(right)) => left == right,
            (Value::Struct(left), Value::Struct(right)) => [(left, right), (right, left)]
                .iter()
                .all(|(ours, theirs)| ours.iter().all(|field| field.value == find(theirs, field.key))),
            (left, right) => left.compare(right) == Some(Ordering::Equal),
        }
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Value::Null => {}
            Value::Bool(truth) => truth.hash(state),
            Value::Int(_) | Value::Double(_) | Value::Huge(_) => self.number().map(|x| (x + 0.0).to_bits()).hash(state),
            Value::Date(_) | Value::Timestamp(_) => self.time().hash(state),
            Value::Text(text) => text.hash(state),
            Value::Array(elements) => elements.hash(state),
            Value::Struct(fields) => {
                let hash = |field: &Field| {
                    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (field.key, field.value))
                };
                fields.iter().filter(|field| !field.value.is_null()).map(hash).fold(0, u64::wrapping_add).hash(state);
            }
        }
    }
}

pub fn find<'a>(fields: &[Field<'a>], key: &str) -> Value<'a> {
    fields.iter().find(|field| same_key(field.key, key)).map_or(Value::Null, |field| field.value)
}

/// Equality that compares a short key in two words, without a call.
#[inline(always)]
pub fn same_key(left: &str, right: &str) -> bool {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    left.len() == right.len()
        && match left.len() {
            0..4 => left.iter().zip(right).all(|(ours, theirs)| ours == theirs),
            4..8 => left.first_chunk::<4>() == right.first_chunk() && left.last_chunk::<4>() == right.last_chunk(),
            8..=16 => left.first_chunk::<8>() == right.first_chunk() && left.last_chunk::<8>() == right.last_chunk(),
            _ => left == right,
        }
}

/// An index from the start, or from the end if it is negative.
#[inline]
pub fn element_at<'e, 'a>(elements: &'e [Value<'a>], index: i64) -> &'e Value<'a> {
    let index = if index < 0 { index + elements.len() as i64 } else { index };
    usize::try_from(index).ok().and_then(|index| elements.get(index)).unwrap_or(&Value::Null)
}
