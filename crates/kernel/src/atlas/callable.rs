//! An aggregate that EXL or a wrangle file calls.

use exl_model::atlas::{Callable, Type};

use super::aggregates::Invocations;
use super::fault::{Outcome, Stop};
use super::machine::{Frame, Machine, deeper};
use super::output::FirstRows;
use super::registers::Code;
use super::scalars;
use super::value::Value;
use crate::udf::{self, Failure};

/// One result for each array of numbers. No group sees what another did to the global tables.
pub fn aggregate<'a>(
    callable: &Callable,
    groups: &[udf::Value<'a>],
    is_lenient: bool,
) -> Result<Vec<udf::Value<'a>>, Failure> {
    let routine = &callable.program.routines[callable.routine];
    let program = callable.program.leading_to(callable.program.main.len(), &routine.effects);
    let (codes, mut output) = (Code::of_program(&program), FirstRows::default());
    let mut machine = Machine::new(&program, &codes, &[], &mut output);
    let failure = |stop| match stop {
        Stop::Fault(fault) => Failure { details: fault.in_file(&program), help: fault.help, ..Failure::new("failed") },
        Stop::Enough => Failure::new("failed"),
    };
    deeper(|| machine.run_main()).map_err(failure)?;
    let fresh: Vec<_> = routine.effects.writes.iter().map(|table| (*table, machine.tables[*table].clone())).collect();
    let mut results = vec![];
    for (position, group) in groups.iter().enumerate() {
        fresh.iter().for_each(|(table, store)| machine.tables[*table].clone_from(store));
        let udf::Value::Array(values) = group else {
            return Err(Failure::new("failed").with_details("it takes an array").at(position));
        };
        let mut element = None;
        results.push(match of_group(&mut machine, callable, values, &mut element) {
            Ok(Value::Int(whole)) => udf::Value::Int(whole),
            Ok(Value::Real(real)) => udf::Value::Double(real),
            Ok(Value::Null | Value::Text(_)) => udf::Value::Null,
            Err(_) if is_lenient => udf::Value::Null,
            Err(stop) => return Err(Failure { element, ..failure(stop).at(position) }),
        });
    }
    Ok(results)
}

/// `element` is left at the value that it failed on.
fn of_group(
    machine: &mut Machine<'_>,
    callable: &Callable,
    values: &[udf::Value<'_>],
    element: &mut Option<usize>,
) -> Outcome<Value> {
    let ty = callable.program.routines[callable.routine].parameters[0].ty;
    let (mut invocations, mut caller, mut result) = (Invocations::new(callable.routine), Frame::new(1), None);
    let mut keep = |_: &mut Machine<'_>, caller: &mut Frame| match result.replace(caller.slots[0].clone()) {
        None => Ok(()),
        Some(_) => Err(Stop::new("it returns more than one row, but one number is needed here")),
    };
    for (position, value) in values.iter().enumerate() {
        *element = Some(position);
        let value = match value {
            udf::Value::Int(whole) => Value::Int(*whole),
            _ => Value::real(value.number().ok_or_else(|| Stop::new("it takes numbers"))?),
        };
        invocations.step(machine, &mut caller, 0, &[scalars::convert(value, Type::Real, ty)?], 0, &mut keep)?;
    }
    if element.take().is_some() {
        invocations.terminate(machine, &mut caller, 0, 0, &mut keep)?;
    }
    Ok(result.unwrap_or_default())
}
