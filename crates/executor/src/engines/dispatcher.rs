//! Gives each tgd to its engine's worker as soon as what it reads is under way, so that engines work side by side with
//! each other and with the embedded one. Jobs are queued in dependency order, so none waits for a later one.
//!
//! A cube stays on the engine that computed it, and is fetched only if it is a result or something elsewhere reads it.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Sender};

use exl_kernel::{Cube, Verdict};
use exl_mappings::{Composition, Graph, Tgd};
use exl_model::Name;
use exl_model::expr::{NodeId, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{EngineId, Placement};
use super::postgres;
use super::worker::{Job, answer};
use crate::{Elsewhere, Monitor, Result};

pub struct Dispatcher<'a> {
    composition: &'a Composition<'a>,
    graph: &'a Graph<'a>,
    placement: &'a Placement,
    monitor: &'a Monitor,
    queues: Vec<Sender<Job<'a>>>,
    /// By their roots.
    tgds: FxHashMap<NodeId, &'a Tgd>,
    /// What the embedded engine takes from the others.
    delivered: FxHashSet<NodeId>,
    /// The relations that an engine has, or will have once it has done its jobs.
    present: FxHashSet<(EngineId, NodeId)>,
    /// How many jobs that are not yet queued will read a relation on an engine.
    readers: FxHashMap<(EngineId, NodeId), usize>,
    /// The engines that read each relation.
    destinations: FxHashMap<NodeId, Vec<EngineId>>,
    /// For each relation that is not yet under way, the tgds that wait for it; and for each of those, for how many.
    waiters: FxHashMap<NodeId, Vec<NodeId>>,
    awaited: FxHashMap<NodeId, usize>,
    ready: BTreeSet<NodeId>,
    results: Vec<(Name, Cube)>,
}

impl<'a> Dispatcher<'a> {
    /// There is a queue for each kind of engine.
    pub fn new(
        composition: &'a Composition<'a>,
        placement: &'a Placement,
        monitor: &'a Monitor,
        queues: Vec<Sender<Job<'a>>>,
    ) -> Dispatcher<'a> {
        let graph = composition.graph;
        let tgds = || composition.tgds.iter().filter(|tgd| !tgd.nodes.is_empty());
        let mut dispatcher = Dispatcher {
            composition,
            graph,
            placement,
            monitor,
            queues,
            tgds: tgds().map(|tgd| (tgd.root, tgd)).collect(),
            delivered: FxHashSet::default(),
            present: FxHashSet::default(),
            readers: FxHashMap::default(),
            destinations: FxHashMap::default(),
            waiters: FxHashMap::default(),
            awaited: FxHashMap::default(),
            ready: BTreeSet::new(),
            results: Vec::new(),
        };
        for result in graph.program.results.iter().filter_map(|name| graph.cube(name)) {
            dispatcher.expect_read(None, result);
        }
        for read in graph.assertions.iter().flat_map(|operands| relations(composition, operands)) {
            dispatcher.expect_read(placement.checker(), read);
        }
        for tgd in tgds() {
            dispatcher.expect_tgd(tgd.root);
        }
        dispatcher
    }

    fn expect_tgd(&mut self, root: NodeId) {
        let (engine, mut reads) = (self.placement.engine(root), self.reads(root));
        reads.iter().for_each(|read| self.expect_read(engine, *read));
        if engine.is_some() {
            reads.retain(|read| !self.is_source(*read));
            reads.iter().for_each(|read| self.waiters.entry(*read).or_default().push(root));
            self.awaited.insert(root, reads.len());
            self.ready.extend(reads.is_empty().then_some(root));
        }
    }

    fn expect_read(&mut self, reader: Option<EngineId>, id: NodeId) {
        let is_new = match reader {
            None => self.delivered.insert(id),
            Some(engine) => {
                let readers = self.readers.entry((engine, id)).or_default();
                *readers += 1;
                *readers == 1
            }
        };
        if is_new {
            self.destinations.entry(id).or_default().extend(reader);
            if let Some(home) = self.placement.engine(id).filter(|home| Some(*home) != reader) {
                *self.readers.entry((home, id)).or_default() += 1;
            }
        }
    }

    /// Each engine reads for itself the sources that it needs.
    fn is_source(&self, id: NodeId) -> bool {
        matches!(self.graph[id].op, Op::Cube(_))
    }

    /// The relations that a node's tgd reads.
    fn reads(&self, root: NodeId) -> Vec<NodeId> {
        let nodes = self.tgds.get(&root).into_iter().flat_map(|tgd| &tgd.nodes);
        relations(self.composition, nodes.flat_map(|id| &self.graph[*id].operands))
    }

    /// The nearest cubes at or below these relations that pass through the embedded engine.
    fn handed(&self, mut pending: Vec<NodeId>) -> Vec<NodeId> {
        let (mut handed, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            match self.placement.engine(id) {
                _ if !seen.insert(id) || self.is_source(id) => {}
                Some(_) if !self.delivered.contains(&id) => pending.extend(self.reads(id)),
                _ => handed.push(id),
            }
        }
        handed.sort_unstable();
        handed
    }

    /// A worker that has gone is noticed when its answer is awaited.
    fn queue(&self, engine: EngineId, job: Job<'a>) {
        _ = self.queues[engine].send(job);
    }

    /// Queues a job that reads these relations, with what must come before and after it.
    fn queue_reading(&mut self, engine: EngineId, reads: &[NodeId], job: Job<'a>) {
        for &id in reads {
            if !self.present.insert((engine, id)) {
                continue;
            }
            match self.placement.engine(id) {
                Some(home) => {
                    let (reply, cube) = mpsc::channel();
                    self.queue_reading(home, &[id], Job::Fetch(id, reply));
                    self.queue(engine, Job::Receive(id, cube));
                }
                None => self.queue(engine, Job::Read(id)),
            }
        }
        self.queue(engine, job);
        for &id in reads {
            let readers = self.readers.entry((engine, id)).or_default();
            *readers = readers.saturating_sub(1);
            if *readers == 0 {
                self.queue(engine, Job::Forget(id));
            }
        }
    }

    fn mark_under_way(&mut self, id: NodeId) {
        for waiter in self.waiters.remove(&id).unwrap_or_default() {
            let awaited = self.awaited.entry(waiter).or_default();
            *awaited -= 1;
            self.ready.extend((*awaited == 0).then_some(waiter));
        }
    }

    /// Passes on the cubes that `handed` asked for, and queues every tgd that can then run.
    pub fn advance(&mut self, reads: Vec<NodeId>, cubes: &[Cube]) {
        for (id, cube) in self.handed(reads).into_iter().zip(cubes) {
            if self.placement.engine(id).is_none() {
                for engine in self.destinations.remove(&id).unwrap_or_default() {
                    self.present.insert((engine, id));
                    self.queue(engine, Job::Put(id, cube.clone()));
                }
                self.mark_under_way(id);
            }
        }
        while let Some(root) = self.ready.pop_first() {
            let engine = self.placement.engine(root).expect("only the tgds of outside engines wait");
            self.queue_reading(engine, &self.reads(root), Job::Run(self.tgds[&root]));
            self.present.insert((engine, root));
            self.mark_under_way(root);
        }
    }
}

/// Those of the nodes that have relations, each once.
fn relations<'n>(composition: &Composition, nodes: impl IntoIterator<Item = &'n NodeId>) -> Vec<NodeId> {
    let relations: BTreeSet<NodeId> =
        nodes.into_iter().copied().filter(|id| composition.relation(*id).is_some()).collect();
    relations.into_iter().collect()
}

impl Elsewhere for Dispatcher<'_> {
    fn inputs(&self, node: NodeId) -> Option<Vec<NodeId>> {
        self.placement.engine(node).map(|_| self.handed(self.reads(node)))
    }

    fn compute(&mut self, node: NodeId, inputs: &[Cube]) -> Result<Cube> {
        let engine = self.placement.engine(node).expect("`inputs` claimed the node");
        self.advance(self.reads(node), inputs);
        let (reply, cube) = mpsc::channel();
        self.queue_reading(engine, &[node], Job::Fetch(node, reply));
        answer(&cube)
    }

    fn check_inputs(&self, assertion: usize) -> Option<Vec<NodeId>> {
        self.placement.checker().map(|_| self.handed(relations(self.composition, &self.graph.assertions[assertion])))
    }

    fn check(&mut self, assertion: usize, inputs: &[Cube]) -> Result<Verdict> {
        let engine = self.placement.checker().expect("`check_inputs` claimed the assertion");
        let reads = relations(self.composition, &self.graph.assertions[assertion]);
        self.advance(reads.clone(), inputs);
        let (reply, verdict) = mpsc::channel();
        self.queue_reading(engine, &reads, Job::Check(assertion, reply));
        answer(&verdict)
    }

    fn stage(&mut self, name: &Name, cube: &Cube) -> Result<()> {
        if self.graph.program.settings.postgres.publish.is_some() {
            self.results.push((name.clone(), cube.clone()));
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let program = self.graph.program;
        let Some(schema) = &program.settings.postgres.publish else { return Ok(()) };
        self.monitor.begin("publishing in", &schema.into());
        postgres::publish(program, schema, &self.results)
    }
}
