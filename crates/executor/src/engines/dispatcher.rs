//! Hands each tgd to its engine. A cube stays on the engine that computed it, and is fetched only if it is a result or
//! something elsewhere reads it.

use exl_data::Reader;
use exl_kernel::{Columns, Cube, Kernel, Listing, Verdict};
use exl_mappings::{Composition, Graph, Tgd};
use exl_model::Name;
use exl_model::expr::{NodeId, Op, mappings_in};
use exl_model::program::Definition;
use exl_model::settings::EMBEDDED;
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{EngineId, Placement};
use super::report::Report;
use super::{BACKENDS, Engine, Ran, Relation, Streamed, postgres};
use crate::{Elsewhere, Error, Monitor, Result, sources};

struct Session<'a> {
    engine: Box<dyn Engine + 'a>,
    cubes: FxHashSet<NodeId>,
    mappings: FxHashSet<Name>,
}

/// What an engine must be handed, and what it must then compute, each in dependency order.
#[derive(Default)]
struct Needs {
    handed: Vec<NodeId>,
    computed: Vec<NodeId>,
}

pub struct Dispatcher<'a> {
    composition: &'a Composition<'a>,
    graph: &'a Graph<'a>,
    placement: &'a Placement,
    monitor: &'a Monitor,
    /// By their roots.
    tgds: FxHashMap<NodeId, &'a Tgd>,
    fetched: FxHashSet<NodeId>,
    /// How many tgds and assertions will still read a relation on an engine.
    readers: FxHashMap<(EngineId, NodeId), usize>,
    sessions: Vec<Option<Session<'a>>>,
    /// For what an engine refuses, and for the offenders of an assertion.
    kernel: Kernel,
    kernel_mappings: FxHashSet<Name>,
    refused: FxHashMap<NodeId, String>,
    results: Vec<(Name, Cube)>,
    report: Report,
}

impl<'a> Dispatcher<'a> {
    pub fn new(composition: &'a Composition<'a>, placement: &'a Placement, monitor: &'a Monitor) -> Dispatcher<'a> {
        let graph = composition.graph;
        let mut dispatcher = Dispatcher {
            composition,
            graph,
            placement,
            monitor,
            tgds: composition.tgds.iter().filter(|tgd| !tgd.nodes.is_empty()).map(|tgd| (tgd.root, tgd)).collect(),
            fetched: graph.program.results.iter().filter_map(|name| graph.cube(name)).collect(),
            readers: FxHashMap::default(),
            sessions: BACKENDS.iter().map(|_| None).collect(),
            kernel: Kernel::default(),
            kernel_mappings: FxHashSet::default(),
            refused: FxHashMap::default(),
            results: Vec::new(),
            report: Report::default(),
        };
        let by_tgds = dispatcher.tgds.keys().map(|root| (placement.engine(*root), dispatcher.reads(*root)));
        let by_assertions =
            graph.assertions.iter().map(|operands| (dispatcher.checker(), dispatcher.relations(operands)));
        for (engine, reads) in by_tgds.chain(by_assertions).collect::<Vec<_>>() {
            for read in reads {
                if let Some(engine) = engine {
                    *dispatcher.readers.entry((engine, read)).or_default() += 1;
                }
                if placement.engine(read) != engine {
                    dispatcher.fetched.insert(read);
                }
            }
        }
        dispatcher
    }

    /// The engine that checks assertions.
    fn checker(&self) -> Option<EngineId> {
        self.placement.default.filter(|engine| BACKENDS[*engine].streams_sources)
    }

    /// Those of the nodes that have relations, each once.
    fn relations<'n>(&self, nodes: impl IntoIterator<Item = &'n NodeId>) -> Vec<NodeId> {
        let mut relations: Vec<NodeId> =
            nodes.into_iter().copied().filter(|id| self.composition.relation(*id).is_some()).collect();
        relations.sort_unstable();
        relations.dedup();
        relations
    }

    /// The relations that a node's tgd reads.
    fn reads(&self, root: NodeId) -> Vec<NodeId> {
        let nodes = self.tgds.get(&root).into_iter().flat_map(|tgd| &tgd.nodes);
        self.relations(nodes.flat_map(|id| &self.graph[*id].operands))
    }

    /// What an engine needs before it has these relations, leaving out what `is_there`.
    fn needs(&self, engine: EngineId, mut pending: Vec<NodeId>, is_there: impl Fn(NodeId) -> bool) -> Needs {
        let (mut needs, mut seen) = (Needs::default(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) || is_there(id) {
                continue;
            }
            if self.placement.engine(id) != Some(engine) || self.fetched.contains(&id) {
                needs.handed.push(id);
            } else {
                needs.computed.push(id);
                pending.extend(self.reads(id));
            }
        }
        needs.handed.sort_unstable();
        needs.computed.sort_unstable();
        needs
    }

    fn relation(&self, id: NodeId) -> Relation {
        let name = self.composition.relation(id).expect("only a relation crosses to or from an engine").clone();
        Relation { name, dims: self.graph[id].dims.clone(), member: None }
    }

    fn session(&mut self, engine: EngineId) -> Result<&mut Session<'a>> {
        let slot = &mut self.sessions[engine];
        match slot {
            Some(session) => Ok(session),
            None => {
                self.monitor.begin("starting", &BACKENDS[engine].name.into());
                let (cubes, mappings) = Default::default();
                Ok(slot.insert(Session { engine: (BACKENDS[engine].start)(self.composition)?, cubes, mappings }))
            }
        }
    }

    fn put(&mut self, engine: EngineId, id: NodeId, cube: &Cube) -> Result<()> {
        let relation = self.relation(id);
        let session = self.session(engine)?;
        if session.cubes.insert(id) {
            session.engine.put(&relation, &cube.columns()?)?;
        }
        Ok(())
    }

    fn put_mappings(&mut self, engine: EngineId, names: Vec<&Name>) -> Result<()> {
        let (program, monitor) = (self.graph.program, self.monitor);
        let session = self.session(engine)?;
        for mapping in program.mappings.iter().filter(|mapping| names.contains(&&mapping.name)) {
            if let (Some(structure), true) = (&mapping.source.structure, session.mappings.insert(mapping.name.clone()))
            {
                let relation =
                    Relation { name: mapping.name.clone(), dims: structure.dims(), member: structure.measure.ty };
                session.engine.put(&relation, &sources::read_mapping(program, &mapping.name, monitor)?.columns())?;
            }
        }
        Ok(())
    }

    fn fetch(&mut self, engine: EngineId, id: NodeId) -> Result<Cube> {
        let relation = self.relation(id);
        self.monitor.begin("fetching", &relation.name);
        Ok(Cube::from_columns(&relation.dims, self.session(engine)?.engine.get(&relation)?)?)
    }

    /// Brings relations to an engine. `cubes` are those of `Needs::handed`.
    fn provide(&mut self, engine: EngineId, relations: Vec<NodeId>, cubes: &[Cube]) -> Result<()> {
        let handed = self.needs(engine, relations.clone(), |_| false).handed;
        let is_there = |id| self.sessions[engine].as_ref().is_some_and(|it| it.cubes.contains(&id));
        let missing = self.needs(engine, relations, is_there);
        for (id, cube) in handed.into_iter().zip(cubes).filter(|(id, _)| missing.handed.binary_search(id).is_ok()) {
            self.put(engine, id, cube)?;
        }
        missing.computed.into_iter().try_for_each(|id| self.produce(engine, id))
    }

    fn release(&mut self, engine: EngineId, relations: Vec<NodeId>) -> Result<()> {
        for id in relations {
            let readers = self.readers.entry((engine, id)).or_default();
            *readers = readers.saturating_sub(1);
            if *readers == 0 {
                let relation = self.relation(id);
                self.session(engine)?.engine.forget(&relation)?;
            }
        }
        Ok(())
    }

    /// Computes one relation on an engine that has what it reads.
    fn produce(&mut self, engine: EngineId, id: NodeId) -> Result<()> {
        let produced = match self.tgds.get(&id) {
            Some(tgd) => self.run(engine, tgd),
            None => self.read(engine, id),
        };
        produced.map_err(|error| error.in_statement(self.graph.statement_name(id), self.graph.origin(id)))?;
        self.session(engine)?.cubes.insert(id);
        self.release(engine, self.reads(id))
    }

    fn read(&mut self, engine: EngineId, id: NodeId) -> Result<()> {
        let (program, monitor, relation) = (self.graph.program, self.monitor, self.relation(id));
        let Some(Definition::Source(source)) = self.graph.listed(&relation.name).map(|cube| &cube.definition) else {
            return Err(Error::new(format!("the program lacks the cube {}", relation.name)));
        };
        let provider = sources::provider(program);
        let reader = Reader::new(source, &provider)?;
        let session = self.session(engine)?;
        let progress = monitor.begin_reading(&relation.name, reader.size());
        match session.engine.stream(&relation, source, &reader, &progress)? {
            Streamed::Not => {
                self.put(engine, id, &sources::read_cube(program, &relation.name, source, monitor)?.cube)?
            }
            Streamed::InChunks => {}
            Streamed::ByTheEngine => self.report.add(format!("read by {}", BACKENDS[engine].name), &relation.name),
        }
        Ok(())
    }

    fn run(&mut self, engine: EngineId, tgd: &Tgd) -> Result<()> {
        self.put_mappings(engine, self.composition.mappings(tgd))?;
        self.monitor.begin("computing", &tgd.target);
        let Ran::Refused(reason) = self.session(engine)?.engine.run(tgd)? else { return Ok(()) };
        let mut cubes = FxHashMap::default();
        for &id in &tgd.nodes {
            let node = &self.graph[id];
            let operands = self.operands(engine, &node.operands, &mut cubes)?;
            self.load_mappings(node.op.mappings())?;
            let in_statement =
                |error| Error::from(error).in_statement(self.graph.statement_name(id), self.graph.origin(id));
            cubes.insert(id, self.kernel.apply(node, &operands).map_err(in_statement)?.cube);
        }
        self.refused.insert(tgd.root, format!("{}: {reason}", BACKENDS[engine].name));
        self.put(engine, tgd.root, &cubes[&tgd.root])
    }

    /// The cubes of constants, of an engine's relations, and of nodes that are `known`.
    fn operands(&mut self, engine: EngineId, ids: &[NodeId], known: &mut FxHashMap<NodeId, Cube>) -> Result<Vec<Cube>> {
        let mut cubes = Vec::new();
        for &id in ids {
            let cube = match (known.get(&id), &self.graph[id].op) {
                (Some(cube), _) => cube.clone(),
                (None, Op::Number(_)) => self.kernel.apply(&self.graph[id], &[])?.cube,
                (None, _) => self.fetch(engine, id)?,
            };
            known.insert(id, cube.clone());
            cubes.push(cube);
        }
        Ok(cubes)
    }

    fn load_mappings(&mut self, names: Vec<&Name>) -> Result<()> {
        for name in names {
            if self.kernel_mappings.insert(name.clone()) {
                self.kernel.add_mapping(name.clone(), sources::read_mapping(self.graph.program, name, self.monitor)?);
            }
        }
        Ok(())
    }

    /// What ran where: a line for each engine, and one for each reason that kept a step from its engine.
    pub fn report(mut self) -> Vec<String> {
        for tgd in self.composition.tgds.iter().filter(|tgd| !tgd.nodes.is_empty()) {
            let fallback = tgd.nodes.iter().find_map(|id| self.placement.fallbacks.get(id));
            let heading = match (self.refused.get(&tgd.root).or(fallback), self.placement.engine(tgd.root)) {
                (Some(reason), _) => format!("ran {EMBEDDED} ({reason})"),
                (None, Some(engine)) => format!("ran on {}", BACKENDS[engine].name),
                (None, None) => format!("ran {EMBEDDED}"),
            };
            self.report.add(heading, &tgd.target);
        }
        self.report.lines()
    }
}

impl Elsewhere for Dispatcher<'_> {
    fn inputs(&self, node: NodeId) -> Option<Vec<NodeId>> {
        Some(self.needs(self.placement.engine(node)?, self.reads(node), |_| false).handed)
    }

    fn compute(&mut self, node: NodeId, inputs: &[Cube]) -> Result<Cube> {
        let engine = self.placement.engine(node).expect("`inputs` claimed the node");
        self.provide(engine, self.reads(node), inputs)?;
        self.produce(engine, node)?;
        let cube = self.fetch(engine, node)?;
        if !self.readers.contains_key(&(engine, node)) {
            self.release(engine, vec![node])?;
        }
        Ok(cube)
    }

    fn check_inputs(&self, assertion: usize) -> Option<Vec<NodeId>> {
        Some(self.needs(self.checker()?, self.relations(&self.graph.assertions[assertion]), |_| false).handed)
    }

    fn check(&mut self, assertion: usize, inputs: &[Cube]) -> Result<Verdict> {
        let engine = self.checker().expect("`check_inputs` claimed the assertion");
        let (operands, check) = (&self.graph.assertions[assertion], &self.graph.program.assertions[assertion].check);
        self.provide(engine, self.relations(operands), inputs)?;
        self.put_mappings(engine, mappings_in(check.condition.keys()))?;
        let verdict = if let Some(checked) = self.session(engine)?.engine.holds(assertion)? {
            let (keys, dictionaries) = (vec![Vec::new(); check.dims.len()], vec![Vec::new(); check.dims.len()]);
            let nothing = Cube::from_columns(&check.dims, Columns { keys, dictionaries, values: Vec::new() })?;
            Verdict { passed: true, checked, offenders: Listing::new(nothing)? }
        } else {
            let cubes = self.operands(engine, operands, &mut FxHashMap::default())?;
            self.load_mappings(mappings_in(check.condition.keys()))?;
            self.kernel.check(check, &cubes)?
        };
        self.release(engine, self.relations(operands))?;
        Ok(verdict)
    }

    fn stage(&mut self, name: &Name, cube: &Cube) -> Result<()> {
        if self.graph.program.settings.postgres.publish.is_some() {
            self.results.push((name.clone(), cube.clone()));
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let program = self.graph.program;
        if let Some(schema) = &program.settings.postgres.publish {
            self.monitor.begin("publishing in", &schema.into());
            postgres::publish(program, schema, &self.results)?;
            self.results
                .iter()
                .for_each(|(name, _)| self.report.add(format!("published in the schema {schema}"), name));
        }
        Ok(())
    }
}
