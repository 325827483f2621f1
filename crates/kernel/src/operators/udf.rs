//! User functions on cubes.

use bumpalo::Bump;
use exl_model::condition::KeyExpr;
use exl_model::udf::UserFunction;

use super::aggregate::Groups;
use super::{Computed, Kernel, UNDEFINED};
use crate::udf::{Failure, Value};
use crate::wrangle::fault::shown;
use crate::{Cube, Error, Result, blocks};

/// The values that a map is given at once. They take more room on their way than in a cube.
const MAPPED_AT_ONCE: usize = 1 << 20;

impl Kernel {
    pub(super) fn user_map(&self, function: &UserFunction, cube: &Cube) -> Result<Computed> {
        let mut outcomes = vec![f64::NAN; cube.keys.len()];
        for block in blocks::ranges(0..cube.keys.len(), MAPPED_AT_ONCE) {
            let rows: Vec<u32> = block.filter(|row| cube.has(*row)).map(|row| row as u32).collect();
            self.call_on_rows(function, cube, &rows, &mut outcomes)?;
        }
        Ok(Computed::over(cube, outcomes))
    }

    pub(super) fn user_population(
        &mut self,
        function: &UserFunction,
        groups: &[KeyExpr],
        cube: &Cube,
    ) -> Result<Computed> {
        let (places, count) = self.unnamed_groups(groups, cube)?;
        let (mut rows, lengths) = rows_by_group(&Groups { places: &places, count }, cube);
        let mut outcomes = vec![f64::NAN; cube.keys.len()];
        for group in blocks::split(&mut rows, lengths.into_iter()) {
            self.call_on_rows(function, cube, group, &mut outcomes)?;
        }
        Ok(Computed::over(cube, outcomes))
    }

    fn call_on_rows(&self, function: &UserFunction, cube: &Cube, rows: &[u32], outcomes: &mut [f64]) -> Result<()> {
        let arena = Bump::new();
        let results = self.functions.call(function, &values(cube, rows), false, &arena);
        let results = results
            .map_err(|failure| error(function, &failure, failure.argument.map(|at| on_tuple(cube, rows[at]))))?;
        rows.iter().zip(results).for_each(|(row, result)| outcomes[*row as usize] = outcome(result));
        Ok(())
    }

    /// The outcome for each group, which gets its values in the order of their declared keys.
    pub(super) fn user_aggregate(
        &self,
        function: &UserFunction,
        cube: &Cube,
        grouping: &Groups,
        describe_group: impl Fn(usize) -> String,
    ) -> Result<Vec<f64>> {
        let declared = rows_in_declared_order(cube)?;
        let mut groups = vec![Vec::new(); grouping.count];
        declared.into_iter().for_each(|row| groups[grouping.places.of(row as usize)].push(row));
        let filled: Vec<usize> = (0..groups.len()).filter(|group| !groups[*group].is_empty()).collect();

        let arena = Bump::new();
        let array = |group: &usize| Value::Array(arena.alloc_slice_copy(&values(cube, &groups[*group])));
        let arguments: Vec<Value> = filled.iter().map(array).collect();
        let results = self.functions.call(function, &arguments, false, &arena).map_err(|failure| {
            let subject = failure.argument.map(|at| match (failure.element, describe_group(filled[at])) {
                (Some(element), _) => on_tuple(cube, groups[filled[at]][element]),
                (None, key) if key.is_empty() => "on the whole cube".to_owned(),
                (None, key) => format!("on the group {key}"),
            });
            error(function, &failure, subject)
        })?;
        let mut outcomes = vec![f64::NAN; grouping.count];
        filled.into_iter().zip(results).for_each(|(group, result)| outcomes[group] = outcome(result));
        Ok(outcomes)
    }
}

fn rows_by_group(grouping: &Groups, cube: &Cube) -> (Vec<u32>, Vec<usize>) {
    grouping.gather(cube.keys.len(), |row| cube.has(row).then_some(row as u32))
}

/// The rows that have a value, in the order that a result file lists them. The keys' own order has time last.
fn rows_in_declared_order(cube: &Cube) -> Result<Vec<u32>> {
    let rows = (0..cube.keys.len()).map(|row| if cube.has(row) { row as f64 } else { f64::NAN });
    let numbered = Cube::new(cube.dims.clone(), cube.keys.clone(), rows.collect()).ordered_by(&cube.dims)?;
    Ok(numbered.values.iter().filter(|row| !row.is_nan()).map(|row| *row as u32).collect())
}

fn values(cube: &Cube, rows: &[u32]) -> Vec<Value<'static>> {
    rows.iter().map(|row| Value::Double(cube.values[*row as usize])).collect()
}

fn on_tuple(cube: &Cube, row: u32) -> String {
    let value = shown(Value::Double(cube.values[row as usize]));
    if cube.dims.is_empty() { format!("on {value}") } else { format!("on {value}, at {}", cube.describe(row as usize)) }
}

pub(super) fn outcome(result: Value<'_>) -> f64 {
    match result {
        Value::Bool(truth) => truth.into(),
        _ => result.number().unwrap_or(UNDEFINED),
    }
}

pub(super) fn error(function: &UserFunction, failure: &Failure, subject: Option<String>) -> Error {
    Error { cause: failure.message(function, subject), help: failure.help.clone() }
}
