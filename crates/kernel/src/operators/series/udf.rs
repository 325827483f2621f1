//! A user function on each series.

use bumpalo::Bump;
use exl_model::period::Frequency;
use exl_model::udf::UserFunction;

use super::{AllSeries, Slice};
use crate::operators::Computed;
use crate::operators::udf::{error, outcome};
use crate::udf::{Field, Functions, Value};
use crate::{Cube, Result};

pub fn apply_user_function(functions: &Functions, function: &UserFunction, cube: &Cube) -> Result<Computed> {
    let (all, arena) = (AllSeries::new(cube.compact()), Bump::new());
    let text = |ordinal: &i64| Value::Text(arena.alloc_str(&all.period(*ordinal).to_string()));
    let periods: Vec<Value> = all.time.axis.numbers().iter().map(text).collect();
    let series: Vec<Slice> = if all.cube.is_empty() { Vec::new() } else { all.iter().collect() };
    let arguments: Vec<Value> = series.iter().map(|series| argument(&all, *series, &periods, &arena)).collect();
    let results = functions.call(function, &arguments, false, &arena).map_err(|failure| {
        error(function, &failure, failure.argument.map(|at| format!("on {}", all.describe(series[at]))))
    })?;
    let results = results.into_iter().flat_map(|result| if let Value::Array(results) = result { results } else { &[] });
    Ok(Computed::over(&all.cube, results.map(|result| outcome(*result)).collect()))
}

/// `start` and `frequency` are as R's `ts` takes them.
fn argument<'a>(all: &AllSeries, series: Slice, periods: &[Value<'a>], arena: &'a Bump) -> Value<'a> {
    let first = all.period(series.time(0));
    let start = match all.frequency {
        Frequency::Day => [1, 1],
        _ => [first.roll_up(Frequency::Year).ordinal, first.number()],
    };
    let values = arena.alloc_slice_fill_iter(series.values.iter().map(|value| Value::Double(*value)));
    let periods = arena.alloc_slice_fill_iter(series.codes.iter().map(|code| periods[*code as usize]));
    Value::Struct(arena.alloc([
        Field { key: "values", value: Value::Array(values) },
        Field { key: "periods", value: Value::Array(periods) },
        Field { key: "start", value: Value::Array(arena.alloc(start.map(Value::Int))) },
        Field { key: "frequency", value: Value::Int(all.frequency.season().unwrap_or(1).into()) },
    ]))
}
