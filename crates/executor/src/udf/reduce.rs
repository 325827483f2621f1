//! The `reduce` skeleton. A group that is a large share of the work is cut into parts for several workers, whose states
//! are then merged in order. The cuts depend on the data alone, so the number of workers changes no digit.

use exl_kernel::udf::{Bump, Failure, Value};

use super::job::Operation;

/// The values of all the groups make at most about this many parts.
const PARTS: usize = 256;
const SHORTEST_PART: usize = 8;

type Run<'r, 'a> = dyn Fn(Operation, &[Value<'_>]) -> Result<Vec<Value<'a>>, Failure> + 'r;

pub fn reduce<'a>(groups: &[Value<'_>], run: &Run<'_, 'a>, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
    let values = |group: usize| if let Value::Array(values) = groups[group] { values } else { &[] };
    let total: usize = (0..groups.len()).map(|group| values(group).len()).sum();
    let length = total.div_ceil(PARTS).max(SHORTEST_PART);
    let (long, mut whole): (Vec<usize>, Vec<usize>) =
        (0..groups.len()).partition(|group| values(*group).len() > 2 * length);

    // Each part's group, and the position of its first value there.
    let starts = |group: usize| (0..values(group).len()).step_by(length).map(move |start| (group, start));
    let places: Vec<(usize, usize)> = long.iter().flat_map(|group| starts(*group)).collect();
    let parts: Vec<Value> = long.iter().flat_map(|group| values(*group).chunks(length)).map(Value::Array).collect();
    let states = run(Operation::Part, &parts).map_err(|failure| {
        let place = failure.argument.map(|part| places[part]);
        let element = place.zip(failure.element).map(|((_, start), element)| start + element);
        Failure { argument: place.map(|(group, _)| group), element, ..failure }
    })?;

    let mut states = &*arena.alloc_slice_copy(&states);
    let (mut merged, mut merges) = (Vec::new(), Vec::new());
    for group in long {
        let own = states.split_off(..starts(group).count()).expect("a state for each part");
        if own.iter().any(Value::is_null) {
            whole.push(group);
        } else {
            merged.push(group);
            merges.push(Value::Array(own));
        }
    }
    let wholes: Vec<Value> = whole.iter().map(|group| groups[*group]).collect();
    let mut results = vec![Value::Null; groups.len()];
    for (operation, chosen, arguments) in [(Operation::Reduce, whole, wholes), (Operation::Merge, merged, merges)] {
        let given = run(operation, &arguments).map_err(|failure| Failure {
            argument: failure.argument.map(|at| chosen[at]),
            element: failure.element.filter(|_| operation == Operation::Reduce),
            ..failure
        })?;
        chosen.into_iter().zip(given).for_each(|(group, result)| results[group] = result);
    }
    Ok(results)
}
