//! Groups the elementary tgds into composed ones, each of which is one statement of a target.

use exl_model::Name;
use exl_model::expr::{Aggregate, NodeId, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Statement};
use crate::names::UniqueNames;
use crate::rule::{Reason, Refusal, absorb, count_uses, operator_name};

/// A tree of operators over relations and constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tgd {
    /// A cube's name, or one made from the name of the statement that holds the root.
    pub target: Name,
    pub root: NodeId,
    /// Its operators in dependency order, ending with the root. Each is used once. Any other operand is a constant or
    /// has a `Composition::relation`. A tgd that only copies a relation or states a constant has none.
    pub nodes: Vec<NodeId>,
    /// The relations that it reads, each once, from left to right.
    pub sources: Vec<Name>,
}

/// What composition does with a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate<'a> {
    /// A source, or a cube that the program does not list.
    Given,
    /// A constant.
    Inlined,
    Materialized(&'a Reason),
    /// With the target of the tgd that holds it.
    ComposedInto(&'a Name),
    /// Only an assertion or a test holds it.
    Outside,
}

/// Where generated code must materialize more than composition asks for.
pub struct Cuts<'a> {
    /// The most operands that one statement may have.
    pub max_operands: usize,
    /// Whether a producer must be kept apart from its consumer, which is given second.
    pub separates: &'a dyn Fn(NodeId, NodeId) -> bool,
}

#[derive(Debug)]
pub struct Composition<'g> {
    pub graph: &'g Graph<'g>,
    /// In dependency order.
    pub tgds: Vec<Tgd>,
    /// Their consumers are nodes of the graph.
    pub refusals: Vec<Refusal>,
    reasons: Vec<Option<Reason>>,
    relations: FxHashMap<NodeId, Name>,
    /// For each composed node, the root of its tgd.
    roots: Vec<Option<NodeId>>,
}

impl<'g> Composition<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Composition<'g> {
        let (reasons, refusals) = decide(graph, cube_nodes(graph));
        Composition::assemble(graph, reasons, refusals)
    }

    /// One tgd for each operator.
    pub fn elementary(graph: &'g Graph<'g>) -> Composition<'g> {
        let (mut reasons, _) = decide(graph, cube_nodes(graph));
        for reason in &mut reasons {
            reason.get_or_insert(Reason::Elementary);
        }
        Composition::assemble(graph, reasons, Vec::new())
    }

    /// The composition for generated code. It is split at the cuts, and every operand of an assertion or a test is a
    /// constant or has a relation.
    pub fn with_cuts(graph: &'g Graph<'g>, cuts: &Cuts) -> Composition<'g> {
        let (mut reasons, refusals) = decide(graph, cube_nodes(graph));
        let first_checked = reasons.len();
        let mut of_checks = decide(graph, graph.len()).0;
        reasons.extend(of_checks.drain(first_checked..));
        let checked = graph.expr.nodes[first_checked..].iter().flat_map(|node| &node.operands);
        let checked = checked.filter(|operand| operand.index() < first_checked);
        for operand in checked.chain(graph.assertions.iter().flatten()).chain(graph.tests.iter().flatten()) {
            reasons[operand.index()].get_or_insert(Reason::Checked);
        }
        split(graph, cuts, &mut reasons);
        Composition::assemble(graph, reasons, refusals)
    }

    fn assemble(graph: &'g Graph<'g>, reasons: Vec<Option<Reason>>, refusals: Vec<Refusal>) -> Composition<'g> {
        let program = graph.program;
        let results: FxHashSet<&Name> = program.results.iter().collect();
        let mappings = program.mappings.iter().map(|mapping| &mapping.name);
        let mut names: UniqueNames = graph.ids().flat_map(|id| graph.names(id)).chain(mappings).collect();
        let roots = vec![None; graph.len()];
        let relations = FxHashMap::default();
        let mut composition = Composition { graph, tgds: Vec::new(), refusals, reasons, relations, roots };
        for id in graph.ids() {
            let mut copies = graph.names(id).iter().filter(|name| results.contains(name)).peekable();
            match &graph[id].op {
                Op::Cube(name) => {
                    composition.relations.insert(id, name.clone());
                    copies.next_if_eq(&name);
                }
                Op::Number(_) => {}
                _ if matches!(composition.reasons.get(id.index()), Some(Some(_))) => {
                    let named = copies.next().or(graph.names(id).first()).cloned();
                    let target = named.unwrap_or_else(|| names.numbered(graph.statement_name(id)));
                    let tgd = composition.rooted_at(id, target.clone());
                    for node in &tgd.nodes {
                        composition.roots[node.index()] = Some(id);
                    }
                    composition.tgds.push(tgd);
                    composition.relations.insert(id, target);
                }
                _ => {}
            }
            for name in copies {
                composition.tgds.push(composition.copy(id, name.clone()));
            }
        }
        composition
    }

    /// The tgd that computes a node from the relations below it, whether or not it is materialized.
    pub fn rooted_at(&self, root: NodeId, target: Name) -> Tgd {
        if is_leaf(self.graph, root) {
            return self.copy(root, target);
        }
        let mut tgd = Tgd { target, root, nodes: Vec::new(), sources: Vec::new() };
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            match self.relation(id) {
                _ if !seen.insert(id) || matches!(self.graph[id].op, Op::Number(_)) => {}
                Some(relation) if id != root => tgd.sources.push(relation.clone()),
                _ => {
                    tgd.nodes.push(id);
                    pending.extend(self.graph[id].operands.iter().rev());
                }
            }
        }
        tgd.nodes.sort_unstable();
        tgd
    }

    fn copy(&self, root: NodeId, target: Name) -> Tgd {
        Tgd { target, root, nodes: Vec::new(), sources: self.relation(root).cloned().into_iter().collect() }
    }

    /// The relation that holds a node's value, if it is given or materialized.
    pub fn relation(&self, id: NodeId) -> Option<&Name> {
        self.relations.get(&id)
    }

    /// The names of all cubes and targets, some of them twice.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.graph.ids().flat_map(|id| self.graph.names(id)).chain(self.tgds.iter().map(|tgd| &tgd.target))
    }

    pub fn fate(&self, id: NodeId) -> Fate<'_> {
        match (&self.graph[id].op, self.reasons.get(id.index()), self.roots[id.index()]) {
            (Op::Cube(_), ..) => Fate::Given,
            (Op::Number(_), ..) => Fate::Inlined,
            (_, Some(Some(reason)), _) => Fate::Materialized(reason),
            (_, _, Some(root)) => Fate::ComposedInto(&self.relations[&root]),
            _ => Fate::Outside,
        }
    }

    /// Why one of `tgds` is materialized.
    pub fn reason(&self, tgd: &Tgd) -> &Reason {
        match self.fate(tgd.root) {
            Fate::Materialized(reason) if !tgd.nodes.is_empty() => reason,
            _ => &Reason::Result,
        }
    }

    /// A derived cube's tgd, with everything that is composed into it. A cube that is itself composed into another
    /// gets the part of that tgd which computes it.
    pub fn tgd_of(&self, cube: &str) -> Option<Tgd> {
        let root = self.graph.cube(cube)?;
        let is_given = matches!(&self.graph[root].op, Op::Cube(name) if name == cube);
        (!is_given).then(|| self.rooted_at(root, cube.into()))
    }

    /// The mappings that a tgd looks members up in, each once.
    pub fn mappings(&self, tgd: &Tgd) -> Vec<&'g Name> {
        let graph = self.graph;
        let mut seen = FxHashSet::default();
        tgd.nodes.iter().flat_map(|id| graph[*id].op.mappings()).filter(|name| seen.insert(*name)).collect()
    }

    /// The tgd in logical notation, on one line.
    pub fn text(&self, tgd: &Tgd) -> String {
        crate::print::tgd(self, tgd)
    }
}

fn is_leaf(graph: &Graph, id: NodeId) -> bool {
    matches!(graph[id].op, Op::Cube(_) | Op::Number(_))
}

/// The number of nodes that belong to cubes.
fn cube_nodes(graph: &Graph) -> usize {
    graph.ids().take_while(|id| matches!(graph.statement(*id), Statement::Cube(_))).count()
}

/// For each of the first `count` nodes, why it is materialized, or nothing if it is composed into its consumer.
fn decide(graph: &Graph, count: usize) -> (Vec<Option<Reason>>, Vec<Refusal>) {
    let nodes = &graph.expr.nodes[..count];
    let uses = count_uses(&graph.expr, nodes);
    let results: FxHashSet<NodeId> = graph.program.results.iter().filter_map(|name| graph.cube(name)).collect();
    let mut reasons: Vec<Option<Reason>> = Vec::with_capacity(count);
    let mut aggregates: Vec<Option<Aggregate>> = Vec::with_capacity(count);
    let mut refusals = Vec::new();
    for (id, node) in graph.ids().zip(nodes) {
        let is_whole = node.op.needs_whole_operand();
        if is_whole {
            reasons[node.operands[0].index()].get_or_insert_with(|| Reason::OperandOf(operator_name(&node.op).into()));
        }
        let offered = |id: NodeId| aggregates[id.index()].as_ref().filter(|_| reasons[id.index()].is_none());
        let verdict = absorb(&graph.expr, node, offered);
        refusals.extend(verdict.refusal(id, |operand| graph.names(operand).last().cloned()));
        for (operand, reason) in verdict.refused {
            reasons[operand.index()] = Some(reason);
        }
        aggregates.push(verdict.aggregate);
        reasons.push(match uses[id.index()] {
            _ if results.contains(&id) => Some(Reason::Result),
            _ if is_whole => Some(Reason::WholeSeries(operator_name(&node.op).into())),
            0 => Some(Reason::Checked),
            1 => None,
            uses => Some(Reason::Shared(uses)),
        });
    }
    (reasons, refusals)
}

/// Materializes the largest operands of any operator whose statement would grow too large.
fn split(graph: &Graph, cuts: &Cuts, reasons: &mut [Option<Reason>]) {
    let mut sizes: Vec<usize> = Vec::with_capacity(graph.len());
    for id in graph.ids() {
        let mut composed = Vec::new();
        for &operand in &graph[id].operands {
            if is_leaf(graph, operand) || reasons[operand.index()].is_some() {
                continue;
            }
            if (cuts.separates)(operand, id) {
                reasons[operand.index()] = Some(Reason::Handover);
            } else {
                composed.push((sizes[operand.index()], operand));
            }
        }
        composed.sort_unstable();
        let mut size = graph[id].operands.len() + composed.iter().map(|(size, _)| size).sum::<usize>();
        while size > cuts.max_operands
            && let Some((largest, operand)) = composed.pop()
        {
            reasons[operand.index()] = Some(Reason::TooLarge);
            size -= largest;
        }
        sizes.push(size);
    }
}
