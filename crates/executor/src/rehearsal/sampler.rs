//! Times a user's function on some of its arguments, and makes up the other results from those that it got.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::Instant;

use exl_kernel::udf::{Bump, Call, Failure, Field, Value};
use exl_model::Name;
use exl_model::udf::{Form, Script};
use exl_planner::plan::Calls;
use rustc_hash::FxHashMap;

use crate::threads::lock;

/// The seconds for which each function of each statement is timed.
const ENOUGH: f64 = 0.3;

/// How many times more values each batch has than the one before.
const GROWTH: usize = 4;

/// The fewest values of a group that are worth a worker of their own.
const SHORTEST_PART: usize = 8;

#[derive(Default)]
pub struct Sampler(Mutex<FxHashMap<Name, Vec<Timed>>>);

/// One function in one statement.
#[derive(Default)]
pub struct Timed {
    function: Name,
    most_workers: Option<NonZeroU32>,
    /// The seconds that the sample took in all.
    pub spent: f64,
    /// The values and the seconds of the first batch, which also started the worker, and of the later ones together.
    first: Option<(usize, f64)>,
    later: (usize, f64),
    /// What the function was asked for: the values, and the parts that they can be dealt out in.
    values: usize,
    pieces: usize,
}

type Run<'r, 'a> = dyn Fn(&[Value<'_>]) -> Result<Vec<Value<'a>>, Failure> + 'r;

impl Sampler {
    pub(super) fn take(&self) -> FxHashMap<Name, Vec<Timed>> {
        std::mem::take(&mut lock(&self.0))
    }

    /// `run` calls the function on one worker. Calls take turns, so that none times another's work.
    pub fn call<'a>(
        &self,
        statement: &Name,
        Call { function, arguments, .. }: Call<'_>,
        script: &Script,
        run: &Run<'_, 'a>,
        arena: &'a Bump,
    ) -> Result<Vec<Value<'a>>, Failure> {
        let mut statements = lock(&self.0);
        let (started, functions) = (Instant::now(), statements.entry(statement.clone()).or_default());
        let position = functions.iter().position(|timed| timed.function == function.name).unwrap_or_else(|| {
            functions.push(Timed { function: function.name.clone(), most_workers: script.workers, ..Timed::default() });
            functions.len() - 1
        });
        let timed = &mut functions[position];
        let values: usize = arguments.iter().map(|argument| length(*argument, function.form)).sum();
        timed.values += values;
        timed.pieces += if function.form == Form::Aggregate {
            arguments.len().max(values / SHORTEST_PART)
        } else {
            arguments.len()
        };
        let results = timed.sample(arguments, function.form, run);
        timed.spent += started.elapsed().as_secs_f64();
        let results = results?;
        let made_up = |(position, argument): (usize, &Value)| match results[position % results.len()] {
            Value::Array(series) if function.form == Form::Series && !series.is_empty() => {
                let periods = length(*argument, Form::Series);
                Value::Array(arena.alloc_slice_fill_with(periods, |period| series[period % series.len()]))
            }
            result => result,
        };
        Ok(arguments.iter().enumerate().map(made_up).collect())
    }
}

impl Timed {
    /// The results of the last of several growing batches, each spread evenly over the arguments.
    fn sample<'a>(
        &mut self,
        arguments: &[Value<'_>],
        form: Form,
        run: &Run<'_, 'a>,
    ) -> Result<Vec<Value<'a>>, Failure> {
        let total: usize = arguments.iter().map(|argument| length(*argument, form)).sum();
        let mut wanted = 1;
        loop {
            let stride = total.div_ceil(wanted).clamp(1, arguments.len());
            let shortened = |argument: &'_ Value<'_>| {
                length(*argument, form).min(if form == Form::Aggregate { wanted } else { usize::MAX })
            };
            let (mut batch, mut values) = (Vec::new(), 0);
            for argument in arguments.iter().step_by(stride) {
                values += shortened(argument);
                batch.push(match argument {
                    Value::Array(group) if form == Form::Aggregate => Value::Array(&group[..shortened(argument)]),
                    _ => *argument,
                });
            }
            let started = Instant::now();
            let results = run(&batch)
                .map_err(|failure| Failure { argument: failure.argument.map(|at| at * stride), ..failure })?;
            let seconds = started.elapsed().as_secs_f64();
            match self.first {
                None => self.first = Some((values, seconds)),
                // A batch of one, only for its result, would overstate the time of each value.
                Some(_) if self.later.1 >= ENOUGH => {}
                Some(_) => self.later = (self.later.0 + values, self.later.1 + seconds),
            }
            if self.later.1 >= ENOUGH || (values == total && self.later.0 > 0) {
                return Ok(results);
            }
            wanted = wanted.max(values) * GROWTH;
        }
    }

    /// Of its values, those that were timed.
    pub(super) fn share(&self) -> f64 {
        (self.later.0 as f64 / self.values.max(1) as f64).min(1.0)
    }

    /// For so many times its values. `workers` is what the settings give its statement.
    pub(super) fn calls(&self, scale: f64, workers: Option<NonZeroU32>) -> Calls {
        let for_each = self.later.1 / self.later.0.max(1) as f64;
        let (first_values, first_seconds) = self.first.unwrap_or_default();
        let pieces = (self.pieces as f64 * scale) as u32;
        Calls {
            function: self.function.clone(),
            startup: (first_seconds - first_values as f64 * for_each).max(0.0),
            seconds: self.values as f64 * scale * for_each,
            most_workers: workers.or(self.most_workers).map_or(pieces, |set| set.get().min(pieces)).max(1),
        }
    }
}

/// The values in one argument.
fn length(argument: Value<'_>, form: Form) -> usize {
    match (form, &argument) {
        (Form::Aggregate, Value::Array(values))
        | (Form::Series, Value::Struct([Field { value: Value::Array(values), .. }, ..])) => values.len(),
        _ => 1,
    }
}
