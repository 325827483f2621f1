//! Computes the cubes of the graph on demand, and frees each after its last use.

use exl_kernel::{Computed, Cube, Kernel, Verdict};
use exl_mappings::{Graph, Statement};
use exl_model::Name;
use exl_model::expr::{NodeId, Op, mappings_in};
use exl_model::program::{Definition, Program};
use exl_model::report::{CubeReport, Losses};
use exl_model::settings::EMBEDDED;
use exl_model::source::Source;
use exl_model::step::{Activity, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sources::{self, LoadedMappings};
use crate::tasks::{Task, Work, tasks};
use crate::{Error, Monitor, Result};

/// Computes some of the graph's nodes outside the embedded engine. The rest runs embedded.
pub trait Elsewhere: Send {
    /// For a node that it computes, the earlier nodes whose cubes it must be handed. Nodes between those and this one
    /// are not computed unless something else needs them.
    fn inputs(&self, node: NodeId) -> Option<Vec<NodeId>>;

    fn compute(&mut self, node: NodeId, inputs: &[Cube]) -> Result<Cube>;

    /// For an assertion that it checks, by its position in the program, the nodes whose cubes it must be handed.
    fn check_inputs(&self, assertion: usize) -> Option<Vec<NodeId>>;

    fn check(&mut self, assertion: usize, inputs: &[Cube]) -> Result<Verdict>;

    /// Is shown every result, wherever it was computed.
    fn stage(&mut self, name: &Name, cube: &Cube) -> Result<()>;

    /// Publishes what it has staged. The run has succeeded, and its files are whole but not yet in place.
    fn commit(&mut self) -> Result<()>;
}

pub(crate) struct Evaluation<'a> {
    graph: &'a Graph<'a>,
    monitor: &'a Monitor,
    pub elsewhere: Option<&'a mut dyn Elsewhere>,
    kernel: Kernel,
    mappings: LoadedMappings,
    /// For each node, until its task has run.
    tasks: Vec<Option<Task>>,
    /// For each node, from then until its last use.
    cubes: Vec<Option<Cube>>,
    uses_left: Vec<usize>,
    /// The rows and the losses of each node that has been computed.
    counts: FxHashMap<NodeId, (usize, Losses)>,
}

impl<'a> Evaluation<'a> {
    /// `goals` names a node once for each time that it will be taken.
    pub fn new(
        graph: &'a Graph,
        goals: &[NodeId],
        elsewhere: Option<&'a mut dyn Elsewhere>,
        monitor: &'a Monitor,
    ) -> Evaluation<'a> {
        let tasks = tasks(graph, goals, elsewhere.as_deref());
        let mut uses_left = vec![0; graph.len()];
        let inputs = tasks.iter().flatten().flat_map(|task| &task.inputs);
        inputs.chain(goals).for_each(|used| uses_left[used.index()] += 1);
        monitor.expect(tasks.iter().flatten().count());
        Evaluation {
            graph,
            monitor,
            elsewhere,
            kernel: Kernel::default(),
            mappings: LoadedMappings::default(),
            tasks,
            cubes: vec![None; graph.len()],
            uses_left,
            counts: FxHashMap::default(),
        }
    }

    pub fn take(&mut self, goal: NodeId) -> Result<Cube> {
        let mut pending = vec![goal];
        while let Some(&id) = pending.last() {
            self.fold_source_into(id)?;
            let waiting = |input: &NodeId| Some((self.tasks[input.index()].as_ref()?.depth, std::cmp::Reverse(*input)));
            let mut missing: Vec<_> =
                self.tasks[id.index()].iter().flat_map(|task| &task.inputs).filter_map(waiting).collect();
            // The longest chain goes first, so that no other input is held while it runs.
            missing.sort_unstable();
            if missing.is_empty() {
                pending.pop();
                self.run_task(id).map_err(|error| self.blame(id, error))?;
            }
            pending.extend(missing.into_iter().map(|(_, input)| input.0));
        }
        Ok(self.use_cube(goal))
    }

    fn blame(&self, id: NodeId, error: Error) -> Error {
        error.in_statement(self.graph.statement_name(id), self.graph.origin(id))
    }

    fn source(&self, id: NodeId) -> Option<(&'a Name, &'a Source)> {
        let Op::Cube(name) = &self.graph[id].op else { return None };
        Some((name, self.graph.listed(name)?.declared()?.source))
    }

    /// If the node is an aggregate and the only user of an unread source, tries to do both their tasks in one pass.
    fn fold_source_into(&mut self, id: NodeId) -> Result<()> {
        let is_pending_here = |id: NodeId| matches!(self.tasks[id.index()], Some(Task { work: Work::Operator, .. }));
        let node = &self.graph[id];
        let (Op::Aggregate { .. }, &[operand]) = (&node.op, &node.operands[..]) else { return Ok(()) };
        let is_foldable = is_pending_here(id) && is_pending_here(operand) && self.uses_left[operand.index()] == 1;
        let Some((name, source)) = self.source(operand).filter(|_| is_foldable) else { return Ok(()) };
        let folded = sources::read_aggregate(self.graph.program, name, source, node, self.monitor);
        if let Some((computed, rows)) = folded.map_err(|error| self.blame(operand, error))? {
            (self.tasks[id.index()], self.tasks[operand.index()]) = (None, None);
            self.counts.insert(operand, (rows, Losses::default()));
            self.monitor.end_step();
            // Its time is in the reading.
            self.monitor.measure(self.step(id, &[operand]), |_| Ok(()))?;
            self.keep(id, computed);
        }
        Ok(())
    }

    fn keep(&mut self, id: NodeId, Computed { cube, losses }: Computed) {
        self.counts.insert(id, (cube.len(), losses));
        self.cubes[id.index()] = Some(cube);
        self.monitor.end_step();
    }

    fn use_cube(&mut self, id: NodeId) -> Cube {
        let (slot, uses_left) = (&mut self.cubes[id.index()], &mut self.uses_left[id.index()]);
        *uses_left -= 1;
        if *uses_left == 0 { slot.take() } else { slot.clone() }.expect("a cube is kept until its last use")
    }

    fn run_task(&mut self, id: NodeId) -> Result<()> {
        let Some(task) = self.tasks[id.index()].take() else { return Ok(()) };
        let node = &self.graph[id];
        let inputs: Vec<Cube> = task.inputs.iter().map(|&input| self.use_cube(input)).collect();
        if let Work::Operator = task.work {
            self.load_mappings(node.op.mappings())?;
        }
        if node.op.user_function().is_some() {
            let (statement, settings) = (self.graph.statement_name(id), &self.graph.program.settings);
            self.kernel.functions = self.monitor.farm.functions_of(statement, settings);
        }
        self.monitor.begin("computing", self.graph.statement_name(id));
        let computed = match (&task.work, &node.op) {
            (Work::Elsewhere, _) => self.elsewhere.as_mut().expect("it planned this").compute(id, &inputs)?.into(),
            (Work::Formula(steps), _) => {
                self.compute(id, &task, |kernel| kernel.formula(&node.dims, steps, &inputs))?
            }
            (Work::Operator, Op::Cube(name)) => match self.source(id) {
                Some((_, source)) => sources::read_cube(self.graph.program, name, source, self.monitor)?,
                None => return Err(Error::lacking("cube", name)),
            },
            (Work::Operator, _) => self.compute(id, &task, |kernel| kernel.apply(node, &inputs))?,
        };
        drop(inputs);
        self.kernel.forget_freed();
        self.keep(id, computed);
        Ok(())
    }

    fn compute(
        &mut self,
        id: NodeId,
        task: &Task,
        work: impl FnOnce(&mut Kernel) -> exl_kernel::Result<Computed>,
    ) -> Result<Computed> {
        if let Op::Number(_) = self.graph[id].op {
            return Ok(work(&mut self.kernel)?);
        }
        self.monitor.measure(self.step(id, &task.inputs), |step| {
            let computed = work(&mut self.kernel)?;
            step.rows_out = Some(computed.cube.len() as u64);
            Ok(computed)
        })
    }

    /// The step of the node's statement. Its rows in are those that come from other statements.
    fn step(&self, id: NodeId, inputs: &[NodeId]) -> Step {
        let graph = self.graph;
        let is_foreign = |input: &&NodeId| {
            graph.statement(**input) != graph.statement(id) && !matches!(graph[**input].op, Op::Number(_))
        };
        let rows = inputs.iter().filter(is_foreign).map(|input| self.counts[input].0 as u64).sum();
        let activity = if let Statement::Cube(_) = graph.statement(id) { Activity::Compute } else { Activity::Check };
        Step { rows_in: Some(rows), ..Step::new(activity, graph.statement_name(id), EMBEDDED) }
    }

    fn load_mappings(&mut self, names: Vec<&Name>) -> Result<()> {
        self.mappings.load(names, &mut self.kernel, self.graph.program, self.monitor)
    }

    fn take_all(&mut self, goals: &[NodeId]) -> Result<Vec<Cube>> {
        goals.iter().map(|&goal| self.take(goal)).collect()
    }

    /// Takes the operands of the assertion at this position.
    pub fn check(&mut self, position: usize) -> Result<Verdict> {
        let assertion = &self.graph.program.assertions[position];
        let in_statement = |error: Error| error.in_statement(&assertion.name, &assertion.origin);
        if let Some(inputs) = self.elsewhere.as_ref().and_then(|elsewhere| elsewhere.check_inputs(position)) {
            let inputs = self.take_all(&inputs)?;
            self.monitor.begin("checking", &assertion.name);
            return self.elsewhere.as_mut().expect("it asked for this").check(position, &inputs).map_err(in_statement);
        }
        let operands = self.take_all(&self.graph.assertions[position])?;
        self.load_mappings(mappings_in(assertion.check.condition.keys()))?;
        self.monitor.begin("checking", &assertion.name);
        let check = |step: &mut Step| {
            let verdict = self.kernel.check(&assertion.check, &operands)?;
            (step.rows_in, step.rows_out) = (Some(verdict.checked as u64), Some(verdict.offenders.len() as u64));
            Ok(verdict)
        };
        self.monitor.measure(Step::new(Activity::Check, &assertion.name, EMBEDDED), check).map_err(in_statement)
    }

    /// Takes the sides of the test at this position.
    pub fn compare(&mut self, position: usize) -> Result<Verdict> {
        let test = &self.graph.program.tests[position];
        let sides = self.take_all(&self.graph.tests[position])?;
        let verdict = self.kernel.compare(&test.equality, &sides);
        verdict.map_err(|error| Error::from(error).in_statement(&test.name, &test.origin))
    }

    /// The counts of every cube that has been computed, in the program's order.
    pub fn reports(&self) -> Vec<CubeReport> {
        let report = |cube: &exl_model::program::Cube| {
            let root = self.graph.cube(&cube.name)?;
            let rows = self.counts.get(&root)?.0 as u64;
            let mut losses = Losses::default();
            let counted = self.own_nodes(root, &cube.definition).into_iter().filter_map(|id| self.counts.get(&id));
            counted.for_each(|(_, of_node)| losses.add(of_node));
            Some(CubeReport { name: cube.name.clone(), rows, losses })
        };
        self.graph.program.cubes.iter().filter_map(report).collect()
    }

    /// The operators written in a statement, in order. Another statement may share some.
    fn own_nodes(&self, root: NodeId, definition: &Definition) -> Vec<NodeId> {
        let Definition::Derived(expr) = definition else { return vec![root] };
        let mut seen: FxHashSet<NodeId> = expr.cubes().filter_map(|name| self.graph.cube(name)).collect();
        let (mut own, mut pending) = (Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                own.push(id);
                pending.extend(&self.graph[id].operands);
            }
        }
        own.sort_unstable();
        own
    }
}

/// The verdict on each of the program's tests. A fault in one does not stop the others.
pub fn test(program: &Program, monitor: &Monitor) -> Vec<Result<Verdict>> {
    let graph = Graph::new(program);
    let from = |position: usize| Evaluation::new(&graph, graph.tests[position..].as_flattened(), None, monitor);
    rayon::scope(|_| {
        let mut evaluation = from(0);
        let verdict = |position: usize| evaluation.compare(position).inspect_err(|_| evaluation = from(position + 1));
        (0..program.tests.len()).map(verdict).collect()
    })
}
