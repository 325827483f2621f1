//! From tgds to queries.

use exl_mappings::{Composition, Graph, Tgd, UniqueNames, operator_name};
use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::expr::{NodeId, Op, Series};
use exl_model::program::Mapping;
use exl_model::schema::{Dimension, Dims};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use super::guard::{Guard, compared, lookups};
use super::lower::{Lowering, Table};
use crate::Unsupported;
use crate::support::excessive_shift;

/// SQLite joins at most 64 tables, and every planner slows down well before that.
const MAX_TABLES: usize = 60;

/// The queries of one tgd.
#[derive(Clone, Debug)]
pub struct Step {
    /// To be run first.
    pub guards: Vec<Guard>,
    /// Gives the rows of the target's table.
    pub query: String,
}

pub struct Generator<'a> {
    pub composition: &'a Composition<'a>,
    pub dialect: &'static Dialect,
    pub(super) mapping_tables: UniqueNames,
    mappings: FxHashMap<&'a str, (Name, &'a Mapping)>,
}

impl<'a> Generator<'a> {
    pub fn new(composition: &'a Composition<'a>, dialect: &'static Dialect) -> Generator<'a> {
        let program = composition.graph.program;
        let mut generator =
            Generator { composition, dialect, mapping_tables: Default::default(), mappings: Default::default() };
        if program.mappings.is_empty() {
            return generator;
        }
        // A mapping may have the name of a cube.
        let mut taken: UniqueNames = composition.names().collect();
        for mapping in &program.mappings {
            let table = taken.fresh(&mapping.name);
            generator.mapping_tables.reserve(&table);
            generator.mappings.insert(&mapping.name, (table, mapping));
        }
        generator
    }

    /// The relation that holds a mapping, with its member in the column `value`.
    pub fn mapping_relation<'n>(&'n self, mapping: &'n str) -> &'n str {
        self.mappings.get(mapping).map_or(mapping, |(table, _)| table)
    }

    /// The columns of a mapping that the program does not list are named after its arguments.
    pub(super) fn mapping(&self, name: &str, arguments: &[KeyExpr]) -> Table {
        let declared = self.mappings.get(name).and_then(|(_, mapping)| mapping.source.structure.as_ref());
        let guessed = |(position, argument): (usize, &KeyExpr)| match argument {
            KeyExpr::Dimension(dimension) if position == 0 => dimension.clone(),
            _ => Dimension::new(format!("key_{}", position + 1), argument.ty()),
        };
        let dims: Dims = declared.map_or_else(|| arguments.iter().enumerate().map(guessed).collect(), |it| it.dims());
        Table::stored(self.mapping_relation(name), &dims)
    }

    /// Whether SQL can express one operator, in a database where nothing has been created for it.
    pub fn supports(graph: &Graph, id: NodeId, dialect: &Dialect) -> Result<(), Unsupported> {
        Generator::expresses(graph, id, dialect, false)
    }

    fn expresses(graph: &Graph, id: NodeId, dialect: &Dialect, has_aggregates: bool) -> Result<(), Unsupported> {
        let node = &graph[id];
        let name = operator_name(&node.op);
        let what = match &node.op {
            Op::Series(Series::Stl(_)) => name.to_owned(),
            op if op.user_function().is_some() && !(has_aggregates && super::atlas::is_created(op, dialect)) => {
                format!("the user function {name}")
            }
            _ if let Some(shift) = excessive_shift(graph, id) => shift,
            _ if tables(graph, &node.operands) + node.op.mappings().into_iter().collect::<FxHashSet<_>>().len()
                > MAX_TABLES =>
            {
                format!("{name} over more than {MAX_TABLES} cubes")
            }
            _ => return Ok(()),
        };
        Err(Unsupported::new(graph.statement_name(id), what, dialect.name))
    }

    pub fn step(&self, tgd: &Tgd) -> Result<Step, Unsupported> {
        let graph = self.composition.graph;
        let root = (!tgd.nodes.is_empty()).then_some(tgd.root);
        let reads: Vec<&Name> = tgd.sources.iter().chain([&tgd.target]).collect();
        let lowering = || Lowering::new(self, root, &reads);
        let mut guards = Vec::new();
        for &id in &tgd.nodes {
            Generator::expresses(graph, id, self.dialect, true)?;
            let keys = match &graph[id].op {
                Op::Filter(condition) | Op::If { condition, .. } => compared(condition),
                op => op.keys(),
            };
            guards.extend(lookups(keys).into_iter().map(|lookup| lowering().coverage_guard(id, lookup)));
            match graph[id].op {
                Op::Strict => guards.push(lowering().strict_guard(id)),
                Op::Series(_) => guards.extend(lowering().growth_guard(id)),
                _ => {}
            }
        }
        let mut lowering = lowering();
        let block = if root.is_some() { lowering.compute(tgd.root) } else { lowering.open(tgd.root) };
        let block = lowering.clean(block);
        Ok(Step { guards, query: lowering.text(&lowering.finished(block).text()) })
    }

    fn lowering_for(&self, operands: &[NodeId]) -> Lowering<'_> {
        let reads: Vec<&Name> = operands.iter().filter_map(|id| self.composition.relation(*id)).collect();
        Lowering::new(self, None, &reads)
    }

    /// The guards of the assertion at a position in the program.
    pub fn assertion(&self, position: usize) -> Result<Vec<Guard>, Unsupported> {
        let graph = self.composition.graph;
        let (assertion, operands) = (&graph.program.assertions[position], &graph.assertions[position]);
        if tables(graph, operands) > MAX_TABLES {
            let what = format!("a condition on more than {MAX_TABLES} cubes");
            return Err(Unsupported::new(&assertion.name, what, self.dialect.name));
        }
        let lowering = || self.lowering_for(operands);
        let covered = |lookup| lowering().assertion_coverage_guard(assertion, operands, lookup);
        let mut guards: Vec<Guard> = lookups(compared(&assertion.check.condition)).into_iter().map(covered).collect();
        guards.push(lowering().offenders_guard(assertion, operands));
        if !assertion.check.keys_from.is_empty() {
            guards.push(lowering().emptiness_guard(assertion, operands));
        }
        Ok(guards)
    }

    /// The query that counts the keys at which an assertion is checked.
    pub fn count_checked(&self, position: usize) -> String {
        let graph = self.composition.graph;
        let operands = &graph.assertions[position];
        self.lowering_for(operands).count_checked(&graph.program.assertions[position].check, operands)
    }
}

fn tables(graph: &Graph, operands: &[NodeId]) -> usize {
    operands.iter().filter(|operand| !matches!(graph[**operand].op, Op::Number(_))).count()
}
