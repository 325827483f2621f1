//! The thread that drives one engine through its jobs, in order.

use std::sync::mpsc::{Receiver, Sender};

use exl_data::Reader;
use exl_kernel::{Columns, Cube, Kernel, Listing, Verdict};
use exl_mappings::{Composition, Graph, Tgd};
use exl_model::Name;
use exl_model::expr::{NodeId, Op, mappings_in};
use exl_model::source::Input;
use exl_model::step::{Activity, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sql::is_worth_streaming;
use super::{Backend, Instance, Ran, Relation, Sources, Streamed};
use crate::sources::{self, LoadedMappings};
use crate::{Error, Monitor, Result};

pub enum Job<'a> {
    /// A source.
    Read(NodeId),
    Put(NodeId, Cube),
    /// A cube that another engine has been asked for.
    Receive(NodeId, Receiver<Result<Cube>>),
    Run(&'a Tgd),
    Fetch(NodeId, Sender<Result<Cube>>),
    /// An assertion, by its position in the program.
    Check(usize, Sender<Result<Verdict>>),
    Forget(NodeId),
}

pub fn answer<T>(reply: &Receiver<Result<T>>) -> Result<T> {
    reply.recv().unwrap_or_else(|_| Err(Error::new("an engine's work ended without an answer")))
}

/// What did not go as placed.
#[derive(Default)]
pub struct Notes {
    /// The sources that the engine read by itself.
    pub read: Vec<Name>,
    /// The wrangle tables that its sources read, each with whether the engine ran it.
    pub wrangled: Vec<(Name, bool)>,
    /// The roots of the tgds that ran embedded after all, with the reason.
    pub refused: FxHashMap<NodeId, String>,
}

/// Starts the engine when its first job arrives. After a fault, every answer is that fault.
pub fn work<'a>(
    backend: &Backend,
    composition: &'a Composition<'a>,
    monitor: &'a Monitor,
    mut jobs: impl Iterator<Item = Job<'a>>,
) -> Notes {
    let Some(first) = jobs.next() else { return Notes::default() };
    monitor.begin("starting", &backend.engine.name().into());
    let start = Step::new(Activity::Start, backend.engine.name(), backend.engine.name());
    let mut state = monitor.measure(start, |_| (backend.start)(composition)).map(|engine| Worker {
        engine,
        name: backend.engine.name(),
        sources: backend.sources,
        composition,
        graph: composition.graph,
        monitor,
        kernel: Kernel::default(),
        engine_mappings: FxHashSet::default(),
        kernel_mappings: LoadedMappings::default(),
        notes: Notes::default(),
    });
    for job in std::iter::once(first).chain(jobs) {
        let worker = state.as_mut().map_err(|fault| fault.clone());
        let done = match job {
            Job::Read(id) => worker.and_then(|worker| worker.read(id).map_err(|error| worker.placed(error, id))),
            Job::Put(id, cube) => worker.and_then(|worker| worker.put(id, &cube)),
            Job::Receive(id, cube) => worker.and_then(|worker| worker.put(id, &answer(&cube)?)),
            Job::Run(tgd) => worker.and_then(|worker| worker.run(tgd).map_err(|error| worker.placed(error, tgd.root))),
            Job::Fetch(id, reply) => send(worker.and_then(|worker| worker.fetch(id)), &reply),
            Job::Check(assertion, reply) => send(worker.and_then(|worker| worker.check(assertion)), &reply),
            Job::Forget(id) => worker.and_then(|worker| worker.engine.forget(&worker.relation(id))),
        };
        if let Err(fault) = done {
            state = Err(fault);
        }
    }
    state.map(|worker| worker.notes).unwrap_or_default()
}

fn send<T>(outcome: Result<T>, reply: &Sender<Result<T>>) -> Result<()> {
    let done = outcome.as_ref().map(drop).map_err(Error::clone);
    _ = reply.send(outcome);
    done
}

struct Worker<'a> {
    engine: Box<dyn Instance + 'a>,
    name: &'static str,
    sources: Sources,
    composition: &'a Composition<'a>,
    graph: &'a Graph<'a>,
    monitor: &'a Monitor,
    /// For what the engine refuses, and for the offenders of an assertion.
    kernel: Kernel,
    engine_mappings: FxHashSet<Name>,
    kernel_mappings: LoadedMappings,
    notes: Notes,
}

impl Worker<'_> {
    fn placed(&self, error: Error, id: NodeId) -> Error {
        error.in_statement(self.graph.statement_name(id), self.graph.origin(id))
    }

    fn relation(&self, id: NodeId) -> Relation {
        let name = self.composition.relation(id).expect("only a relation crosses to or from an engine").clone();
        Relation { name, dims: self.graph[id].dims.clone(), member: None }
    }

    fn put(&mut self, id: NodeId, cube: &Cube) -> Result<()> {
        let relation = self.relation(id);
        let step = Step { rows_in: Some(cube.len() as u64), ..Step::new(Activity::Move, &relation.name, self.name) };
        self.monitor.measure(step, |_| self.engine.put(&relation, &cube.columns()?))
    }

    fn fetch(&mut self, id: NodeId) -> Result<Cube> {
        let relation = self.relation(id);
        self.monitor.begin("fetching", &relation.name);
        self.monitor.measure(Step::new(Activity::Move, &relation.name, self.name), |step| {
            let cube = Cube::from_columns(&relation.dims, self.engine.get(&relation)?)?;
            step.rows_out = Some(cube.len() as u64);
            Ok(cube)
        })
    }

    fn read(&mut self, id: NodeId) -> Result<()> {
        let (program, relation) = (self.graph.program, self.relation(id));
        let declared = self.graph.listed(&relation.name).and_then(|cube| cube.declared());
        let source = declared.ok_or_else(|| Error::lacking("cube", &relation.name))?.source;
        let provider = sources::provider(program, &relation.name, self.monitor);
        let reader = Reader::new(source, &provider)?;
        let is_offered = match self.sources {
            Sources::Given => false,
            Sources::Streams => is_worth_streaming(source, &reader),
            Sources::Reads => !reader.files().is_empty() || is_worth_streaming(source, &reader),
        };
        let streamed = if is_offered {
            let progress = self.monitor.begin_reading(&relation.name, reader.size());
            let step = Step { bytes: Some(reader.size()), ..Step::new(Activity::Read, &relation.name, self.name) };
            self.monitor.measure(step, |_| self.engine.stream(&relation, source, &reader, &progress))?
        } else {
            Streamed::Not
        };
        for input in &source.inputs {
            if let Input::Wrangled(table) = input {
                self.notes.wrangled.push((table.clone(), streamed == Streamed::ByTheEngine));
            }
        }
        match streamed {
            Streamed::Not => self.put(id, &sources::read_cube(program, &relation.name, source, self.monitor)?.cube)?,
            Streamed::InChunks => {}
            Streamed::ByTheEngine => self.notes.read.push(relation.name),
        }
        Ok(())
    }

    fn put_mappings(&mut self, names: Vec<&Name>) -> Result<()> {
        let program = self.graph.program;
        for mapping in program.mappings.iter().filter(|mapping| names.contains(&&mapping.name)) {
            if let (Some(structure), true) =
                (&mapping.source.structure, self.engine_mappings.insert(mapping.name.clone()))
            {
                let relation =
                    Relation { name: mapping.name.clone(), dims: structure.dims(), member: structure.measure.ty };
                self.engine.put(&relation, &sources::read_mapping(program, &mapping.name, self.monitor)?.columns())?;
            }
        }
        Ok(())
    }

    fn run(&mut self, tgd: &Tgd) -> Result<()> {
        self.put_mappings(self.composition.mappings(tgd))?;
        self.monitor.begin("computing", &tgd.target);
        let step = Step::new(Activity::Compute, self.graph.statement_name(tgd.root), self.name);
        let Ran::Refused(reason) = self.monitor.measure(step, |_| self.engine.run(tgd))? else { return Ok(()) };
        let mut cubes = FxHashMap::default();
        for &id in &tgd.nodes {
            let node = &self.graph[id];
            let operands = self.operands(&node.operands, &mut cubes)?;
            self.load_mappings(node.op.mappings())?;
            cubes.insert(id, self.kernel.apply(node, &operands).map_err(|error| self.placed(error.into(), id))?.cube);
        }
        self.notes.refused.insert(tgd.root, reason);
        self.put(tgd.root, &cubes[&tgd.root])
    }

    fn check(&mut self, assertion: usize) -> Result<Verdict> {
        let check = &self.graph.program.assertions[assertion].check;
        self.put_mappings(mappings_in(check.condition.keys()))?;
        let step = Step::new(Activity::Check, &self.graph.program.assertions[assertion].name, self.name);
        if let Some(checked) = self.monitor.measure(step, |_| self.engine.holds(assertion))? {
            let (keys, dictionaries) = (vec![Vec::new(); check.dims.len()], vec![Vec::new(); check.dims.len()]);
            let nothing = Cube::from_columns(&check.dims, Columns { keys, dictionaries, values: Vec::new() })?;
            return Ok(Verdict { passed: true, checked, offenders: Listing::new(nothing)? });
        }
        let cubes = self.operands(&self.graph.assertions[assertion], &mut FxHashMap::default())?;
        self.load_mappings(mappings_in(check.condition.keys()))?;
        Ok(self.kernel.check(check, &cubes)?)
    }

    /// The cubes of constants, of the engine's relations, and of nodes that are `known`.
    fn operands(&mut self, ids: &[NodeId], known: &mut FxHashMap<NodeId, Cube>) -> Result<Vec<Cube>> {
        let mut cubes = Vec::new();
        for &id in ids {
            let cube = match (known.get(&id), &self.graph[id].op) {
                (Some(cube), _) => cube.clone(),
                (None, Op::Number(_)) => self.kernel.apply(&self.graph[id], &[])?.cube,
                (None, _) => self.fetch(id)?,
            };
            known.insert(id, cube.clone());
            cubes.push(cube);
        }
        Ok(cubes)
    }

    fn load_mappings(&mut self, names: Vec<&Name>) -> Result<()> {
        self.kernel_mappings.load(names, &mut self.kernel, self.graph.program, self.monitor)
    }
}
