//! Outside engines. The dispatcher decides what runs where, and an [`Instance`] is one of them at work.

mod columnar;
mod dialogue;
mod dispatcher;
mod parquet;
mod placement;
mod plain;
mod postgres;
mod report;
mod rows;
mod script;
pub(crate) mod session;
mod spark;
mod sql;
mod sqlite;
mod worker;
mod wrangled;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use exl_data::{Progress, Reader};
use exl_kernel::Columns;
use exl_mappings::{Composition, Graph, Tgd};
use exl_model::Name;
use exl_model::expr::NodeId;
use exl_model::program::Program;
use exl_model::schema::{DimType, Dims};
use exl_model::settings::Engine;
use exl_model::source::Source;

use self::dispatcher::Dispatcher;
use self::placement::{EngineId, Placement};
pub(crate) use self::postgres::open_table;
pub(crate) use self::rows::members;
use crate::threads::{in_own_pool, joined};
use crate::{Monitor, Options, Outcome, Result, process};

static BACKENDS: &[&Backend] =
    &[&postgres::POSTGRES, &columnar::DUCKDB, &sqlite::SQLITE, &columnar::SPARK, &script::R, &script::OCTAVE];

/// What an engine can do, and how it is started.
struct Backend {
    engine: Engine,
    supports: fn(&Graph, NodeId) -> bool,
    sources: Sources,
    start: for<'a> fn(&'a Composition<'a>) -> Result<Box<dyn Instance + 'a>>,
}

/// How much an engine can do with sources. Unless they are given to it whole, it also checks assertions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sources {
    Given,
    /// It takes the rows of a large one as they are read.
    Streams,
    /// It also reads plain files and runs wrangle files by itself.
    Reads,
}

/// A cube or a mapping, by the name that tgds know it by.
#[derive(Clone, Debug)]
struct Relation {
    name: Name,
    dims: Dims,
    /// The type of a mapping's values, which travel as one more key column.
    member: Option<DimType>,
}

impl Relation {
    /// The types of its dimensions, and then that of a mapping's values.
    fn types(&self) -> Vec<DimType> {
        self.dims.iter().map(|dimension| dimension.ty).chain(self.member).collect()
    }
}

enum Ran {
    Done,
    /// With the reason. The embedded engine then computes the tgd, or gives the usual error for it.
    Refused(String),
}

#[derive(PartialEq, Eq)]
enum Streamed {
    /// The source must be read here, and put.
    Not,
    InChunks,
    ByTheEngine,
}

/// An engine at work. Dropping it ends whatever it started and removes whatever it made.
trait Instance: Send {
    fn put(&mut self, relation: &Relation, rows: &Columns) -> Result<()>;

    /// Computes a tgd's target. Its sources and mappings have been put or computed.
    fn run(&mut self, tgd: &Tgd) -> Result<Ran>;

    fn get(&mut self, relation: &Relation) -> Result<Columns>;

    /// Says that nothing more will read a relation.
    fn forget(&mut self, _relation: &Relation) -> Result<()> {
        Ok(())
    }

    /// Takes in a source without holding it in this process.
    fn stream(
        &mut self,
        _relation: &Relation,
        _source: &Source,
        _reader: &Reader,
        _read: &Progress,
    ) -> Result<Streamed> {
        Ok(Streamed::Not)
    }

    /// The number of keys at which an assertion holds, if it is known to hold at all of them.
    fn holds(&mut self, _assertion: usize) -> Result<Option<usize>> {
        Ok(None)
    }
}

/// Nothing for the embedded engine.
fn backend(engine: Engine) -> Option<EngineId> {
    BACKENDS.iter().position(|backend| backend.engine == engine)
}

/// Whether an engine runs wrangle files, for which their types must come from all of their records.
pub fn wrangles(engine: Engine) -> bool {
    backend(engine).is_some_and(|at| BACKENDS[at].sources == Sources::Reads)
}

/// Whether this is an outside engine that can do a node's operator.
pub(crate) fn can_compute(engine: Engine, graph: &Graph, id: NodeId) -> bool {
    match graph[id].op.user_function().and_then(|function| function.script()) {
        Some(_) => engine == Engine::Spark,
        None => backend(engine).is_some_and(|at| (BACKENDS[at].supports)(graph, id)),
    }
}

/// Runs a program on an engine, but for the cubes that the settings pin to another. Also says what ran where.
pub fn run(program: &Program, options: &Options, engine: Engine, monitor: &Monitor) -> Result<(Outcome, Vec<String>)> {
    let settings = &program.settings;
    if engine == Engine::Embedded && settings.engines.is_empty() && settings.postgres.publish.is_none() {
        return Ok((crate::run(&Graph::new(program), options, None, monitor)?, Vec::new()));
    }
    let program = &*exl_compile::narrowed(program);
    let graph = Graph::new(program);
    let placement = Placement::new(&graph, engine);
    monitor.farm.set_engine(engine);
    let separates = |producer, consumer| placement.engine(producer) != placement.engine(consumer);
    let composition = exl_compile::compose(&graph, &separates);
    let (queues, jobs): (Vec<_>, Vec<_>) = BACKENDS.iter().map(|_| std::sync::mpsc::channel()).unzip();
    let mut dispatcher = Dispatcher::new(&composition, &placement, monitor, queues);
    dispatcher.advance(Vec::new(), &[]);
    let has_failed = AtomicBool::new(false);
    let (outcome, notes) = std::thread::scope(|scope| {
        let composition = &composition;
        let start = |(&backend, jobs): (_, Receiver<_>)| {
            let jobs = jobs.into_iter().take_while(|_| !has_failed.load(Ordering::Relaxed));
            scope.spawn(move || in_own_pool(|| worker::work(backend, composition, monitor, jobs)))
        };
        let workers: Vec<_> = BACKENDS.iter().zip(jobs).map(start).collect();
        let outcome = crate::run(&graph, options, Some(&mut dispatcher), monitor);
        drop(dispatcher);
        if outcome.is_err() {
            has_failed.store(true, Ordering::Relaxed);
            process::interrupt();
        }
        (outcome, Vec::from_iter(workers.into_iter().map(joined)))
    });
    let outcome = outcome?;
    let lines = report::lines(&composition, &placement, &notes, &monitor.farm, outcome.is_published);
    Ok((outcome, lines))
}
