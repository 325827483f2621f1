//! Runs a program on the start of each source and on a few of each function's values, to tell what a whole run takes.

mod sampler;

use std::sync::Arc;

use exl_mappings::{Graph, Statement};
use exl_model::Name;
use exl_model::expr::{Aggregate, NodeId, Op};
use exl_model::program::{Definition, Program};
use exl_model::settings::Engine;
use exl_model::step::{Activity, Step};
use exl_planner::plan::Workload;
use rustc_hash::FxHashMap;

pub(crate) use self::sampler::Sampler;
use self::sampler::Timed;
use crate::meter::complete;
use crate::process::Scratch;
use crate::{Farm, Monitor, Options, Result, engines};

/// The bytes of each source that are read. One of less than twice as many is read whole.
const SAMPLE_BYTES: u64 = 16 << 20;

/// What one trial has measured.
struct Trial {
    steps: Vec<Step>,
    /// The size of each source, and the share of it that was read.
    sources: FxHashMap<Name, (u64, f64)>,
    /// By the statements that made them.
    calls: FxHashMap<Name, Vec<Timed>>,
}

/// What each step of a run will have to do. Nothing is written or recorded.
pub fn rehearse(program: &Program) -> Result<Vec<Workload>> {
    let graph = Graph::new(program);
    let mut bytes = SAMPLE_BYTES;
    let large = loop {
        match trial(program, bytes) {
            (trial, Ok(())) => break trial,
            // The fault may be the sample's, such as a series that it cuts short.
            (trial, Err(_)) if trial.is_cut() => bytes *= 8,
            (_, Err(error)) => return Err(error),
        }
    };
    // A smaller sample shows which steps grow with their input, since an aggregate's result may not.
    let small =
        large.is_cut().then(|| trial(program, bytes / 4)).and_then(|(trial, outcome)| outcome.ok().map(|()| trial));
    let small_steps: FxHashMap<_, _> =
        small.iter().flat_map(|it| &it.steps).map(|it| ((it.activity, &it.name), it)).collect();
    let (sources, engines) = (largest_sources(&graph, &large), engines_by_statement(&graph));

    let workload = |step: &Step| {
        let source = if step.activity == Activity::Read { Some(&step.name) } else { sources.get(&step.name).copied() };
        let share_in = |trial: &Trial| source.and_then(|name| trial.sources.get(name)).map_or(1.0, |(_, share)| *share);
        let (share, small_share) = (share_in(&large), small.as_ref().map(share_in));
        let small_step = small_steps.get(&(step.activity, &step.name));
        let growth = |count: fn(&Step) -> Option<u64>| {
            let counts =
                [small_step.and_then(|it| count(it)), count(step)].map(|count| count.unwrap_or_default() as f64);
            growth(small_share.map(|share| (share, counts[0])), (share, counts[1]))
        };
        let scale = if step.activity == Activity::Read { 1.0 / share } else { growth(|step| step.rows_in) };
        let is_statement = step.activity.is_statement();
        let calls = large.calls.get(&step.name).filter(|_| is_statement).map_or(&[][..], Vec::as_slice);
        let own_seconds = (step.seconds() - calls.iter().map(|timed| timed.spent).sum::<f64>()).max(0.0);
        Workload {
            activity: step.activity,
            name: step.name.clone(),
            fingerprint: step.fingerprint,
            size: step
                .bytes
                .filter(|_| step.activity == Activity::Read)
                .map_or(step.rows_in.unwrap_or_default() as f64 * scale, |it| it as f64),
            rows_out: step.rows_out.unwrap_or_default() as f64 * growth(|step| step.rows_out),
            seconds: own_seconds * scale,
            timed_share: calls.iter().map(Timed::share).fold(1.0, f64::min) / scale,
            calls: calls
                .iter()
                .map(|timed| timed.calls(scale, program.settings.workers.get(step.name.as_str()).copied()))
                .collect(),
            engines: match step.activity {
                Activity::Compute => engines.get(&step.name).cloned().unwrap_or_default(),
                // Spark runs the functions of a source's wrangle files.
                Activity::Read if !calls.is_empty() => vec![Engine::Spark],
                _ => Vec::new(),
            },
        }
    };
    Ok(large.steps.iter().filter(|step| step.activity != Activity::Call).map(workload).collect())
}

/// How many times larger a count will be for the whole input. Each sample is its share of the input, and its count.
fn growth(small: Option<(f64, f64)>, (share, count): (f64, f64)) -> f64 {
    let exponent = small.map(|(small_share, small_count)| (count / small_count).ln() / (share / small_share).ln());
    share.powf(-exponent.filter(|exponent| exponent.is_finite()).map_or(1.0, |exponent| exponent.clamp(0.0, 1.0)))
}

impl Trial {
    fn is_cut(&self) -> bool {
        self.sources.values().any(|(_, share)| *share < 1.0)
    }
}

fn trial(program: &Program, bytes: u64) -> (Trial, Result<()>) {
    let sampler = Arc::new(Sampler::default());
    let monitor = Monitor::sampling(bytes, Farm::sampling(sampler.clone()));
    let outcome = Scratch::new().and_then(|out| {
        let options = Options { out: out.path().to_owned(), format: Default::default() };
        crate::run(&Graph::new(&lenient(program)), &options, None, &monitor)
    });
    let mut steps = monitor.meter().take();
    outcome.iter().for_each(|outcome| complete(&mut steps, program, outcome));
    (Trial { steps, sources: monitor.shares_read(), calls: sampler.take() }, outcome.map(drop))
}

/// The program without the checks that a sample would fail for no fault of the data.
fn lenient(program: &Program) -> Program {
    let mut lenient = program.clone();
    lenient.assertions.iter_mut().for_each(|assertion| assertion.is_fatal = false);
    // A sampled function repeats its results, which may be keys.
    let has_functions = program.tables.iter().any(|table| table.user_functions().next().is_some());
    for cube in lenient.cubes.iter_mut().filter(|_| has_functions) {
        if let Definition::Source(source) = &mut cube.definition {
            Arc::make_mut(source).combine.get_or_insert(Aggregate::Last);
        }
    }
    lenient
}

/// For each statement, the largest source that it depends on.
fn largest_sources<'g>(graph: &'g Graph, trial: &Trial) -> FxHashMap<&'g Name, &'g Name> {
    let size = |name: &&Name| trial.sources.get(*name).map(|(size, _)| *size);
    let mut largest: Vec<Option<&Name>> = Vec::with_capacity(graph.len());
    let of =
        |ids: &[NodeId], largest: &[Option<&'g Name>]| ids.iter().filter_map(|id| largest[id.index()]).max_by_key(size);
    for id in graph.ids() {
        largest.push(if let Op::Cube(name) = &graph[id].op { Some(name) } else { of(&graph[id].operands, &largest) });
    }
    let program = graph.program;
    let checks =
        program.assertions.iter().zip(&graph.assertions).map(|(it, operands)| (&it.name, of(operands, &largest)));
    let cubes = program.cubes.iter().map(|cube| (&cube.name, of(graph.cube(&cube.name).as_slice(), &largest)));
    checks.chain(cubes).filter_map(|(statement, source)| Some((statement, source?))).collect()
}

/// For each cube's statement, the engines of the project's machines that can do all of it.
fn engines_by_statement<'g>(graph: &'g Graph) -> FxHashMap<&'g Name, Vec<Engine>> {
    let mut found: FxHashMap<&Name, Vec<Engine>> = FxHashMap::default();
    let settings = &graph.program.settings;
    let mut declared: Vec<Engine> = settings.machines.keys().chain(settings.engines.values()).copied().collect();
    declared.sort_unstable();
    declared.dedup();
    for id in graph.ids().filter(|id| matches!(graph.statement(*id), Statement::Cube(_))) {
        let engines = found.entry(graph.statement_name(id)).or_insert_with(|| declared.clone());
        engines.retain(|engine| engines::can_compute(*engine, graph, id));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::growth;

    #[test]
    fn a_count_grows_as_it_did_between_the_samples() {
        let times = |small_count: f64| growth(Some((0.025, small_count)), (0.1, 400.0)).round();
        assert_eq!([100.0, 200.0, 400.0, 0.0].map(times), [10.0, 3.0, 1.0, 10.0]);
        assert_eq!(growth(None, (1.0, 400.0)), 1.0);
    }
}
