//! Measures the steps of a run, and records them in the project's history.

use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::time::{Instant, SystemTime};

use exl_model::Name;
use exl_model::names::{listed, written};
use exl_model::program::{Definition, Program};
use exl_model::settings::{EMBEDDED, Engine};
use exl_model::source::Input;
use exl_model::step::{Activity, Step};
use exl_model::udf::UserFunction;
use exl_planner::history::{self, Run};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::record::assertion_reports;
use crate::{Monitor, Outcome, Result, memory};

/// The characters of an error that are recorded.
const LONGEST_FAILURE: usize = 2000;

/// The steps so far. The operators of one statement on one engine make one step.
#[derive(Default)]
pub(crate) struct Meter {
    steps: Vec<Step>,
    positions: FxHashMap<(Activity, Name, Name), usize>,
    /// The workers and the engine of the functions that each statement has called, which matter most to its time.
    called: FxHashMap<Name, (Option<u32>, Name)>,
}

impl Meter {
    pub fn take(&mut self) -> Vec<Step> {
        let Meter { mut steps, called, .. } = std::mem::take(self);
        for step in steps.iter_mut().filter(|step| step.activity.is_statement()) {
            if let Some(of_calls) = called.get(&step.name).filter(|_| step.engine == EMBEDDED) {
                (step.workers, step.engine) = of_calls.clone();
            }
        }
        steps
    }

    pub fn add(&mut self, later: Step) {
        let key = (later.activity, later.name.clone(), later.engine.clone());
        let position = *self.positions.entry(key).or_insert(self.steps.len());
        let Some(step) = self.steps.get_mut(position) else { return self.steps.push(later) };
        step.micros += later.micros;
        step.rows_in = step.rows_in.into_iter().chain(later.rows_in).reduce(|a, b| a + b);
        step.rows_out = later.rows_out.or(step.rows_out);
        step.workers = step.workers.max(later.workers);
        step.peak_memory = step.peak_memory.max(later.peak_memory);
        step.failure = step.failure.take().or(later.failure);
    }
}

impl Monitor {
    /// Times `work`, which fills in the step's counts.
    pub(crate) fn measure<T>(&self, mut step: Step, work: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        let is_here = step.engine == EMBEDDED;
        if is_here {
            step.workers = Some(threads());
            memory::restart_peak();
        }
        let started = Instant::now();
        let outcome = work(&mut step);
        step.micros = started.elapsed().as_micros() as u64;
        step.peak_memory = is_here.then(memory::peak);
        step.failure = outcome.as_ref().err().map(|error| shortened(&error.cause));
        let calls = self.farm.take_steps();
        if let Some(call) = calls.iter().max_by_key(|call| call.workers) {
            self.meter().called.insert(step.name.clone(), (call.workers, call.engine.clone()));
        }
        calls.into_iter().chain([step]).for_each(|step| self.meter().add(step));
        outcome
    }
}

/// Those of the embedded engine.
pub fn threads() -> u32 {
    rayon::current_num_threads() as u32
}

/// Does a run and records it, whether it succeeds or not.
pub fn recorded<T>(
    program: &Program,
    engine: Engine,
    monitor: &Monitor,
    run: impl FnOnce() -> Result<(Outcome, T)>,
) -> Result<(Outcome, T)> {
    let (started, clock) = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now());
    let result = run();
    let nothing = Outcome::default();
    let outcome = result.as_ref().map_or(&nothing, |(outcome, _)| outcome);
    let mut steps = monitor.meter().take();
    complete(&mut steps, program, outcome);
    let run = Run {
        number: 0,
        started: started.as_micros() as i64,
        micros: clock.elapsed().as_micros() as u64,
        engine: engine.name().to_owned(),
        peak_memory: steps.iter().filter_map(|step| step.peak_memory).max().unwrap_or_default(),
        failure: match &result {
            Err(error) => Some(shortened(&error.to_string())),
            Ok(_) => failed_assertions(program, outcome),
        },
        steps,
    };
    // The history only advises, and a project's folder may be read-only.
    _ = history::record(&program.root, &run, &outcome.cubes, &assertion_reports(program, &outcome.assertions));
    result
}

/// Adds what is known only of the whole run, such as the rows of a cube that an outside engine gave back.
pub(crate) fn complete(steps: &mut [Step], program: &Program, outcome: &Outcome) {
    let fingerprints = fingerprints(program);
    let rows: FxHashMap<&Name, u64> = outcome.cubes.iter().map(|cube| (&cube.name, cube.rows)).collect();
    for step in steps {
        if matches!(step.activity, Activity::Read | Activity::Compute) {
            step.fingerprint = fingerprints.get(&step.name).copied().unwrap_or_default();
            step.rows_out = step.rows_out.or(rows.get(&step.name).copied());
        }
    }
}

fn fingerprints(program: &Program) -> FxHashMap<&Name, u32> {
    fn of(definition: impl Hash) -> u32 {
        FxBuildHasher.hash_one(definition) as u32
    }
    let code = |function: &UserFunction| of(function.script().and_then(|script| std::fs::read(&script.file).ok()));
    let codes: FxHashMap<&Name, u32> = program.user_functions().into_iter().map(|it| (&it.name, code(it))).collect();
    let of_tables =
        of(Vec::from_iter(program.tables.iter().flat_map(|it| it.user_functions()).map(|it| codes[&it.name])));
    // A path changes with the parameters, and the speed only with the format.
    let kind = |input: &Input| match input {
        Input::File { path, .. } => of(Path::new(path).extension()),
        Input::Wrangled(table) => of((table, of_tables)),
        _ => 0,
    };
    let fingerprint = |definition: &Definition| match definition {
        Definition::Source(source) => {
            of((&source.structure, &source.filter, &source.combine, Vec::from_iter(source.inputs.iter().map(kind))))
        }
        Definition::Derived(expr) => of((
            expr,
            Vec::from_iter(expr.nodes.iter().filter_map(|it| it.op.user_function()).map(|it| codes[&it.name])),
        )),
    };
    program.cubes.iter().map(|cube| (&cube.name, fingerprint(&cube.definition))).collect()
}

fn failed_assertions(program: &Program, outcome: &Outcome) -> Option<String> {
    let failed = outcome.assertions.iter().filter(|checked| !checked.verdict.passed);
    let fatal = failed.map(|checked| &program.assertions[checked.position]).filter(|assertion| assertion.is_fatal);
    let names = listed(fatal.map(|assertion| written(&assertion.name)), "and");
    (!outcome.is_published).then(|| shortened(&format!("assert {names} failed")))
}

fn shortened(text: &str) -> String {
    text.chars().take(LONGEST_FAILURE).collect()
}
