//! Runs the project's Python and R functions, in processes that last as long as the run.

mod crew;
mod group;
mod job;
mod pickle;
mod r_objects;
mod reduce;
mod worker;

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use exl_kernel::udf::{Bump, Call, Failure, Functions, Scripts, Value};
use exl_model::Name;
use exl_model::settings::Settings;
use exl_model::step::Step;
use exl_model::udf::{Form, Script};
use rustc_hash::FxHashMap;

use self::crew::Crew;
use self::job::{Job, Operation};

/// The workers of one run. They start when they are first needed, and end when this and its `Functions` are dropped.
#[derive(Clone, Default)]
pub struct Farm {
    crews: Arc<Mutex<FxHashMap<Name, Arc<Crew>>>>,
}

impl Farm {
    /// With as many workers as each function asks for.
    pub fn functions(&self) -> Functions {
        Functions::new(Arc::new(Caller { farm: self.clone(), workers: None }))
    }

    /// For the statement of this name, which the settings may give another number of workers.
    pub fn functions_of(&self, statement: &str, settings: &Settings) -> Functions {
        Functions::new(Arc::new(Caller { farm: self.clone(), workers: settings.workers.get(statement).copied() }))
    }

    /// What each function has done since this was last asked.
    pub(crate) fn take_steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = lock(&self.crews).iter().filter_map(|(name, crew)| crew.take_step(name)).collect();
        steps.sort_by(|one, other| one.name.cmp(&other.name));
        steps
    }
}

struct Caller {
    farm: Farm,
    workers: Option<NonZeroU32>,
}

impl Scripts for Caller {
    fn call<'a>(&self, call: Call<'_>, script: &Script, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
        let workers = self.workers.or(script.workers).map_or_else(rayon::current_num_threads, |set| set.get() as usize);
        let crew = lock(&self.farm.crews).entry(call.function.name.clone()).or_default().clone();
        let run = |operation: Operation, arguments: &[Value<'_>]| {
            let job = Job { call: Call { arguments, ..call }, script, operation };
            job.results(crew.run(&job, workers)?, arena)
        };
        match call.function.form {
            Form::Aggregate => reduce::reduce(call.arguments, &run, arena),
            Form::Series => run(Operation::Series, call.arguments),
            Form::Map | Form::Population => run(Operation::Map, call.arguments),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
