//! What a step takes on an engine: the sample's estimate, times how far that would have been off in earlier runs.

use std::collections::HashMap;

use exl_model::settings::{Engine, Machine, Settings};
use exl_model::step::{Activity, Step};

use super::Workload;
use crate::history::Run;

/// Until a run has measured them: the seconds to hand one row to an engine or take it back, and to start one.
const MOVE: f64 = 1e-6;
const STARTUP: f64 = 0.5;
const SPARK_STARTUP: f64 = 20.0;

/// The runs of a step that count, and the weight of each beside the next later one.
const LATEST_RUNS: usize = 10;
const FADING: f64 = 0.9;

pub struct Model<'a> {
    settings: &'a Settings,
    threads: u32,
    /// The steps that succeeded, from the latest, by activity, name and engine.
    steps: HashMap<(Activity, &'a str, &'a str), Vec<&'a Step>>,
    /// For each engine, the rows that have been moved and the seconds that it took.
    moves: HashMap<&'a str, (f64, f64)>,
}

impl<'a> Model<'a> {
    pub fn new(settings: &'a Settings, runs: &'a [Run], threads: u32) -> Model<'a> {
        let mut model = Model { settings, threads, steps: HashMap::new(), moves: HashMap::new() };
        for step in runs.iter().flat_map(|run| &run.steps).filter(|step| step.failure.is_none()) {
            model.steps.entry((step.activity, &step.name, &step.engine)).or_default().push(step);
            if step.activity == Activity::Move {
                let (rows, seconds) = model.moves.entry(&step.engine).or_default();
                *rows += step.rows_in.into_iter().chain(step.rows_out).sum::<u64>() as f64;
                *seconds += step.seconds();
            }
        }
        model
    }

    fn machine(&self, engine: Engine) -> Option<&Machine> {
        self.settings.machines.get(&engine)
    }

    pub fn cores(&self, engine: Engine) -> u32 {
        self.machine(engine).and_then(|machine| machine.cores).map_or(self.threads, |cores| cores.get().into())
    }

    pub fn price(&self, engine: Engine) -> f64 {
        self.machine(engine).map_or(0.0, |machine| *machine.price.0)
    }

    pub fn startup(&self, engine: Engine) -> f64 {
        let declared = self.machine(engine).and_then(|machine| machine.startup).map(|seconds| *seconds.0);
        let starts = self.steps.get(&(Activity::Start, engine.name(), engine.name())).into_iter().flatten();
        let measured = weighted_median(starts.take(LATEST_RUNS).map(|step| (step.seconds(), 1.0)).collect());
        declared.or(measured).unwrap_or(if engine == Engine::Spark { SPARK_STARTUP } else { STARTUP })
    }

    /// The latest runs of the step as it is defined now, each with its size.
    pub fn observations(&self, workload: &Workload, engine: Engine) -> Vec<(&'a Step, f64)> {
        let steps = self.steps.get(&(workload.activity, workload.name.as_str(), engine.name())).into_iter().flatten();
        let sized = |step: &&'a Step| {
            let size = if step.activity == Activity::Read { step.bytes } else { step.rows_in };
            // An outside engine does not tell what it took in, but the rows that it gave back are in proportion.
            let size = size
                .map(|size| size as f64)
                .or(step.rows_out.map(|rows| rows as f64 / workload.rows_out * workload.size));
            Some((*step, size.filter(|size| size.is_finite())?))
        };
        steps.filter(|step| step.fingerprint == workload.fingerprint).filter_map(sized).take(LATEST_RUNS).collect()
    }

    pub fn seconds(&self, workload: &Workload, engine: Engine, workers: u32) -> f64 {
        // Time is not quite in proportion to size, so a measurement counts for more the nearer it is to this size.
        let nearness = |scale: f64| scale.min(1.0 / scale).powi(2);
        let mut errors =
            vec![(1.0, nearness(workload.timed_share) * if engine == Engine::Embedded { 1.0 } else { 0.0 })];
        for (age, (step, size)) in self.observations(workload, engine).into_iter().enumerate() {
            let scale = if size == workload.size { 1.0 } else { size / workload.size };
            let expected = self.by_sample(workload, engine, step.workers.unwrap_or(workers), scale);
            errors.push((step.seconds() / expected, nearness(scale) * FADING.powi(age as i32)));
        }
        errors.retain(|(error, weight)| error.is_finite() && *weight > 0.0);
        self.by_sample(workload, engine, workers, 1.0) * weighted_median(errors).unwrap_or(1.0)
            + self.moving(workload, engine)
    }

    /// For `scale` times the workload, if each core of the engine is as quick as one here.
    fn by_sample(&self, workload: &Workload, engine: Engine, workers: u32, scale: f64) -> f64 {
        let cores = self.cores(engine);
        let slowdown = if engine == Engine::Embedded { 1.0 } else { f64::from(self.threads) / f64::from(cores) };
        let calls = workload.calls.iter().map(|calls| {
            let busy = workers.min(cores).min(calls.most_workers).max(1);
            calls.startup + calls.seconds * scale / f64::from(busy)
        });
        workload.seconds * scale * slowdown + calls.sum::<f64>()
    }

    /// As if no step beside it ran on the same engine.
    fn moving(&self, workload: &Workload, engine: Engine) -> f64 {
        // The first rows take longer, so only many tell what a row takes.
        const TELLING_ROWS: f64 = 1e5;
        let measured = self.moves.get(engine.name()).filter(|(rows, _)| *rows >= TELLING_ROWS);
        let for_each = measured.map_or(MOVE, |(rows, seconds)| seconds / rows);
        let rows_in = if workload.activity == Activity::Read { workload.rows_out } else { workload.size };
        if engine == Engine::Embedded { 0.0 } else { (rows_in + workload.rows_out) * for_each }
    }
}

/// Of values and their weights. Unlike a mean, it ignores the odd run on a busy machine.
fn weighted_median(mut values: Vec<(f64, f64)>) -> Option<f64> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let is_middle = |(_, weight): &(f64, f64)| {
        left -= weight;
        left <= 0.0
    };
    values.into_iter().find(is_middle).map(|(value, _)| value)
}
