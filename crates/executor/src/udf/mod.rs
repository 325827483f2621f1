//! Runs the project's Python and R functions, in processes that last as long as the run.

mod crew;
mod job;
mod pickle;
mod r_objects;
mod reduce;
mod spark;
mod worker;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};

use exl_kernel::udf::{Bump, Call, Failure, Functions, Scripts, Value};
use exl_model::Name;
use exl_model::settings::{Engine, Settings, Spark};
use exl_model::step::Step;
use exl_model::udf::{Form, Script};
use rustc_hash::FxHashMap;

use self::crew::Crew;
use self::job::{Job, Operation};
use crate::engines::session::Session;
use crate::rehearsal::Sampler;
use crate::threads::lock;

/// The workers of one run. They start when they are first needed, and end when this and its `Functions` are dropped.
#[derive(Clone, Default)]
pub struct Farm {
    crews: Arc<Mutex<FxHashMap<Name, Arc<Crew>>>>,
    spark: Arc<Mutex<OnSpark>>,
    /// In a rehearsal.
    sampler: Option<Arc<Sampler>>,
}

#[derive(Default)]
struct OnSpark {
    /// Whether it is the run's engine.
    is_default: bool,
    /// Held from the first call on, so that Spark starts once.
    session: Option<Arc<Session>>,
    called: BTreeSet<Name>,
    steps: Vec<Step>,
}

impl Farm {
    pub(crate) fn sampling(sampler: Arc<Sampler>) -> Farm {
        Farm { sampler: Some(sampler), ..Farm::default() }
    }

    /// On this machine, with as many workers as each function asks for.
    pub fn functions(&self) -> Functions {
        Functions::new(Arc::new(Caller { farm: self.clone(), statement: Name::default(), workers: None, spark: None }))
    }

    /// For the statement of this name, which the settings may give another engine or number of workers.
    pub fn functions_of(&self, statement: &str, settings: &Settings) -> Functions {
        let pinned = settings.engines.get(statement);
        let is_on_spark = pinned.map_or_else(|| lock(&self.spark).is_default, |engine| *engine == Engine::Spark);
        let (workers, spark) = (settings.workers.get(statement).copied(), is_on_spark.then(|| settings.spark.clone()));
        Functions::new(Arc::new(Caller { farm: self.clone(), statement: statement.into(), workers, spark }))
    }

    /// Only Spark runs functions. With any other engine they run on this machine.
    pub(crate) fn set_engine(&self, engine: Engine) {
        lock(&self.spark).is_default = engine == Engine::Spark;
    }

    pub(crate) fn called_on_spark(&self) -> BTreeSet<Name> {
        lock(&self.spark).called.clone()
    }

    /// What each function has done since this was last asked.
    pub(crate) fn take_steps(&self) -> Vec<Step> {
        let mut steps = std::mem::take(&mut lock(&self.spark).steps);
        steps.extend(lock(&self.crews).iter().filter_map(|(name, crew)| crew.take_step(name)));
        steps.sort_by(|one, other| one.name.cmp(&other.name));
        steps
    }
}

struct Caller {
    farm: Farm,
    statement: Name,
    workers: Option<NonZeroU32>,
    /// The settings of Spark, if the calls go there.
    spark: Option<Spark>,
}

impl Caller {
    /// The replies to the job's batches, in order.
    fn run(&self, job: &Job) -> Result<Vec<Vec<u8>>, Failure> {
        let (name, workers) = (&job.call.function.name, self.workers.or(job.script.workers));
        let workers = workers.map(|workers| workers.get() as usize);
        let Some(settings) = self.spark.as_ref().filter(|_| !job.call.arguments.is_empty()) else {
            let crew = lock(&self.farm.crews).entry(name.clone()).or_default().clone();
            return crew.run(job, workers.unwrap_or_else(rayon::current_num_threads));
        };
        let session = spark::session(job, settings)?;
        lock(&self.farm.spark).session = Some(session.clone());
        let (replies, step) = spark::run(&session, job, workers)?;
        let mut on_spark = lock(&self.farm.spark);
        on_spark.called.insert(name.clone());
        on_spark.steps.push(step);
        Ok(replies)
    }
}

impl Scripts for Caller {
    fn call<'a>(&self, call: Call<'_>, script: &Script, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
        let Some(sampler) = &self.farm.sampler else { return self.results(call, script, arena) };
        let alone =
            Caller { farm: self.farm.clone(), statement: Name::default(), workers: Some(NonZeroU32::MIN), spark: None };
        let run = |arguments: &[Value<'_>]| alone.results(Call { arguments, ..call }, script, arena);
        sampler.call(&self.statement, call, script, &run, arena)
    }
}

impl Caller {
    fn results<'a>(&self, call: Call<'_>, script: &Script, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
        let run = |operation: Operation, arguments: &[Value<'_>]| {
            let job = Job { call: Call { arguments, ..call }, script, operation };
            job.results(self.run(&job)?, arena)
        };
        match call.function.form {
            Form::Aggregate => reduce::reduce(call.arguments, &run, arena),
            Form::Series => run(Operation::Series, call.arguments),
            Form::Map | Form::Population => run(Operation::Map, call.arguments),
        }
    }
}
