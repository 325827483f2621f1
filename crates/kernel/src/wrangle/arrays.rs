//! The functions of arrays.

use std::cmp::Ordering;

use bumpalo::Bump;
use exl_model::wrangle::Operator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::{Fault, Outcome};
use super::scalars::{binary, number, order, piece};
use super::value::{Field, Value};

fn present<'a>(elements: &[Value<'a>]) -> impl Iterator<Item = Value<'a>> {
    elements.iter().copied().filter(|element| !element.is_null())
}

/// The one that lies on this side of the other. A null gives way to any value.
#[inline(always)]
pub fn better<'a>(best: Value<'a>, next: Value<'a>, side: Ordering) -> Outcome<Value<'a>> {
    match (best, next) {
        // Data makes the comparison unpredictable, so doubles go without a branch.
        (Value::Double(best), Value::Double(next)) => {
            Ok(Value::Double(if side.is_gt() { best.max(next) } else { best.min(next) }))
        }
        (_, Value::Null) => Ok(best),
        (_, Value::Array(_) | Value::Struct(_)) => Err(Fault::mismatch(next, "a single value")),
        (Value::Null, _) => Ok(next),
        _ => Ok(if order(next, best)? == side { next } else { best }),
    }
}

pub fn extreme<'a>(elements: &[Value<'a>], side: Ordering) -> Outcome<Value<'a>> {
    elements.iter().try_fold(Value::Null, |best, next| better(best, *next, side))
}

#[inline]
pub fn average<'a>(elements: &[Value<'a>]) -> Outcome<Value<'a>> {
    let (mut total, mut count) = (0.0, 0.0);
    for element in present(elements) {
        total += number(element)?;
        count += 1.0;
    }
    Ok(Value::finite(total / count))
}

pub fn sum<'a>(elements: &[Value<'a>]) -> Outcome<Value<'a>> {
    if present(elements).any(|element| matches!(element, Value::Double(_))) {
        return present(elements).map(number).sum::<Outcome<f64>>().map(Value::finite);
    }
    let mut total = None;
    for element in present(elements) {
        *total.get_or_insert(0) += match element {
            Value::Int(number) => i128::from(number),
            Value::Huge(written) => return Err(Fault::overflow(written)),
            _ => return Err(Fault::mismatch(element, "a number")),
        };
    }
    total.map_or(Ok(Value::Null), |total: i128| {
        total.try_into().map(Value::Int).map_err(|_| Fault::overflow(format_args!("the sum {total}")))
    })
}

pub fn subtract<'a>(elements: &[Value<'a>]) -> Outcome<Value<'a>> {
    match elements {
        _ if elements.iter().any(Value::is_null) => Ok(Value::Null),
        [] => Ok(Value::Null),
        [only] => number(*only).map(|_| *only),
        [first, others @ ..] => others.iter().try_fold(*first, |rest, next| binary(Operator::Subtract, &rest, next)),
    }
}

pub fn running_totals<'a>(elements: &[Value<'a>], arena: &'a Bump) -> Outcome<Value<'a>> {
    let mut total = Value::Int(0);
    let totals = elements.iter().map(|element| binary(Operator::Add, &total, element).inspect(|sum| total = *sum));
    Ok(Value::Array(arena.alloc_slice_try_fill_iter(totals)?))
}

pub fn flatten<'a>(elements: &[Value<'a>], arena: &'a Bump) -> Outcome<Value<'a>> {
    let mut all = Vec::new();
    for element in present(elements) {
        let Value::Array(inner) = element else { return Err(Fault::mismatch(element, "an array")) };
        all.extend_from_slice(inner);
    }
    Ok(Value::Array(arena.alloc_slice_copy(&all)))
}

pub fn distinct<'a>(elements: &[Value<'a>], arena: &'a Bump) -> Value<'a> {
    let mut seen = FxHashSet::default();
    let firsts: Vec<Value> = elements.iter().copied().filter(|element| seen.insert(*element)).collect();
    Value::Array(arena.alloc_slice_copy(&firsts))
}

pub fn join<'a>(elements: &[Value<'a>], separator: &str, arena: &'a Bump) -> Outcome<Value<'a>> {
    let pieces = present(elements).map(|element| piece(element, arena)).collect::<Outcome<Vec<&str>>>()?;
    Ok(Value::Text(arena.alloc_str(&pieces.join(separator))))
}

/// `keys` has one key for each element.
pub fn sorted<'a>(elements: &[Value<'a>], keys: &[Value<'a>], arena: &'a Bump) -> Outcome<Value<'a>> {
    // This finds any key that cannot be compared with the others, which a sort has no way to report.
    extreme(keys, Ordering::Less)?;
    let mut positions: Vec<usize> = (0..elements.len()).collect();
    positions.sort_by(|&left, &right| {
        let (left, right) = (keys[left], keys[right]);
        left.compare(right).unwrap_or_else(|| left.is_null().cmp(&right.is_null()))
    });
    Ok(Value::Array(arena.alloc_slice_fill_iter(positions.iter().map(|&position| elements[position]))))
}

pub fn grouped<'a>(elements: &[Value<'a>], keys: &[Value<'a>], arena: &'a Bump) -> Value<'a> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (key, element) in keys.iter().zip(elements) {
        let position = *positions.entry(*key).or_insert(groups.len());
        if position == groups.len() {
            groups.push((*key, Vec::new()));
        }
        groups[position].1.push(*element);
    }
    let group = |(key, items): &(Value<'a>, Vec<Value<'a>>)| {
        let items = Field { key: "items", value: Value::Array(arena.alloc_slice_copy(items)) };
        Value::Struct(arena.alloc([Field { key: "key", value: *key }, items]))
    };
    Value::Array(arena.alloc_slice_fill_iter(groups.iter().map(group)))
}
