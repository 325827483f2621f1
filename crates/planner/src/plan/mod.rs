//! The engine and the workers of each step, chosen to be quickest within a time and a budget.

mod model;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops::Add;

use exl_model::Name;
use exl_model::settings::{Engine, Settings};
use exl_model::step::Activity;

use self::model::Model;
use crate::Amount;
use crate::history::Run;
use crate::knapsack::{self, Limits, TooHard, Totals};

/// More workers must save this share of a step's time, and these seconds, to be worth starting.
const LEAST_GAIN: (f64, f64) = (0.05, 0.02);

/// What one step has to do for the whole input, as far as a sample tells.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub activity: Activity,
    pub name: Name,
    pub fingerprint: u32,
    /// The bytes that it reads from files, or else the rows that it takes in.
    pub size: f64,
    pub rows_out: f64,
    /// On the embedded engine, without its calls.
    pub seconds: f64,
    /// How much of the work the sample held.
    pub timed_share: f64,
    pub calls: Vec<Calls>,
    /// The outside engines that can do it.
    pub engines: Vec<Engine>,
}

/// Of one Python or R function.
#[derive(Clone, Debug)]
pub struct Calls {
    pub function: Name,
    /// The seconds until a worker is ready.
    pub startup: f64,
    /// On one worker.
    pub seconds: f64,
    /// What the settings allow and the values can keep busy.
    pub most_workers: u32,
}

/// One way to do a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub engine: Engine,
    pub workers: u32,
    pub totals: Totals,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub activity: Activity,
    pub name: Name,
    /// The Python and R functions that it calls.
    pub functions: Vec<Name>,
    /// From the fewest workers, on each engine.
    pub variants: Vec<Variant>,
    pub chosen: Variant,
    /// The recorded runs that corrected its first variant.
    pub runs: usize,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub stages: Vec<Stage>,
    pub totals: Totals,
}

/// `runs` has the latest first, and `threads` is how many this computer has. If no plan is within the limits, it is the
/// one that exceeds them least.
pub fn choose(
    workloads: &[Workload],
    settings: &Settings,
    runs: &[Run],
    threads: u32,
    limits: Limits,
) -> Result<Plan, TooHard> {
    let model = Model::new(settings, runs, threads);
    let stages: Vec<Stage> = workloads.iter().map(|workload| stage(workload, settings, &model)).collect();
    // An engine starts once for all its steps, which no knapsack can say. So each set of engines is solved by itself.
    let is_useful = |stage: &Stage, variant: &Variant| {
        let beats =
            |other: &Variant| other.totals.time <= variant.totals.time && other.totals.cost <= variant.totals.cost;
        variant.engine != Engine::Embedded
            && !stage.variants.iter().any(|other| other.engine == Engine::Embedded && beats(other))
    };
    let useful = stages.iter().flat_map(|stage| stage.variants.iter().filter(|variant| is_useful(stage, variant)));
    let outside: BTreeSet<Engine> = useful.map(|variant| variant.engine).collect();
    let mut plans = Vec::new();
    for set in 0..1u32 << outside.len() {
        let started = outside.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, engine)| *engine);
        plans.extend(solve(&stages, &started.collect::<Vec<_>>(), &model, limits)?);
    }
    let order = |a: Totals, b: Totals| {
        limits.excess(a).total_cmp(&limits.excess(b)).then((a.time, a.cost).cmp(&(b.time, b.cost)))
    };
    Ok(plans.into_iter().min_by(|a, b| order(a.totals, b.totals)).expect("with every engine, each step has a variant"))
}

fn stage(workload: &Workload, settings: &Settings, model: &Model) -> Stage {
    let pinned = settings.engines.get(workload.name.as_str()).copied();
    let pinned = pinned.map(|engine| if workload.engines.contains(&engine) { engine } else { Engine::Embedded });
    let offered = workload.engines.iter().copied().filter(|engine| settings.machines.contains_key(engine));
    let engines: Vec<Engine> =
        pinned.map_or_else(|| [Engine::Embedded].into_iter().chain(offered).collect(), |engine| vec![engine]);
    let mut variants = Vec::new();
    for engine in engines {
        let cores = model.cores(engine);
        // Only the workers of user functions can be counted out. An engine uses all its cores.
        let most = workload.calls.iter().map(|calls| calls.most_workers).min().filter(|_| engine == Engine::Embedded);
        let mut quickest = f64::INFINITY;
        for workers in most.map_or(cores..=cores, |most| 1..=most.min(cores)) {
            let seconds = model.seconds(workload, engine, workers);
            if quickest - seconds > (seconds * LEAST_GAIN.0).max(LEAST_GAIN.1) {
                quickest = seconds;
                variants.push(variant(model, engine, workers, seconds));
            }
        }
    }
    let functions = workload.calls.iter().map(|calls| calls.function.clone()).collect();
    let runs = model.observations(workload, variants[0].engine).len();
    Stage { activity: workload.activity, name: workload.name.clone(), functions, chosen: variants[0], variants, runs }
}

fn variant(model: &Model, engine: Engine, workers: u32, seconds: f64) -> Variant {
    let amount = |value: f64, digits: f64| {
        Amount::new(((value * digits).round() / digits).min(Amount::LARGEST)).unwrap_or_default()
    };
    let time = amount(seconds, 1e6);
    let cost = amount(model.price(engine) * f64::from(workers) * seconds / 3600.0, 1e9);
    Variant { engine, workers, totals: Totals { loss: time, cost, time } }
}

/// The best plan that starts these outside engines, if they leave each step a variant.
fn solve(stages: &[Stage], started: &[Engine], model: &Model, limits: Limits) -> Result<Option<Plan>, TooHard> {
    let start = |engine: &Engine| {
        let only = variant(model, *engine, model.cores(*engine), model.startup(*engine));
        let (name, functions) = (engine.name().into(), Vec::new());
        Stage { activity: Activity::Start, name, functions, variants: vec![only], chosen: only, runs: 0 }
    };
    let mut stages: Vec<Stage> = started.iter().map(start).chain(stages.iter().cloned()).collect();
    let is_open = |variant: &Variant| variant.engine == Engine::Embedded || started.contains(&variant.engine);
    let open: Vec<Vec<Variant>> =
        stages.iter().map(|stage| stage.variants.iter().copied().filter(is_open).collect()).collect();
    if open.iter().any(Vec::is_empty) {
        return Ok(None);
    }
    let (fixed, free): (Vec<usize>, Vec<usize>) = (0..stages.len()).partition(|position| open[*position].len() == 1);
    fixed.iter().for_each(|position| stages[*position].chosen = open[*position][0]);
    let fixed = fixed.iter().map(|position| open[*position][0].totals).fold(Totals::default(), Add::add);
    let figures = free.iter().map(|position| open[*position].iter().map(|variant| variant.totals).collect());
    let choice = knapsack::solve(&figures.chain([vec![fixed]]).collect::<Vec<_>>(), limits)?;
    free.iter()
        .zip(choice.variants)
        .for_each(|(position, variant)| stages[*position].chosen = open[*position][variant]);
    Ok(Some(Plan { stages, totals: choice.totals }))
}

impl Plan {
    /// Makes a run with these settings follow it.
    pub fn apply(&self, settings: &mut Settings) {
        for stage in self.stages.iter().filter(|stage| stage.activity != Activity::Start) {
            let Variant { engine, workers, .. } = stage.chosen;
            if engine != Engine::Embedded {
                settings.engines.insert(stage.name.to_string(), engine);
            } else if let (false, Some(workers)) = (stage.functions.is_empty(), NonZeroU32::new(workers)) {
                settings.workers.insert(stage.name.to_string(), workers);
            }
        }
    }
}
