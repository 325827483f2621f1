//! From tgds and assertions to tasks.

use exl_mappings::{Composition, Reason, Tgd, UniqueNames, operator_name};
use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::expr::{NodeId, Op, Series};
use exl_model::schema::{Dimension, Dims};
use rustc_hash::FxHashMap;

use super::inputs::mapping_relation;
use super::lower::Lowering;
use super::{Column, Flow};
use crate::Unsupported;
use crate::notes::{documentation_in, tgd_note};
use crate::support::excessive_shift;

/// How a target differs.
pub struct Rules {
    pub target: &'static str,
    /// A name like this one that the target takes anywhere.
    pub plain: fn(&str) -> String,
    /// Whether it has an operator that not every target has.
    pub has: fn(&Op) -> bool,
}

pub struct Task {
    pub name: Name,
    /// The statement that an error should name.
    pub statement: Name,
    pub purpose: Purpose,
    /// The documentation, and the tgd.
    pub notes: String,
    /// Flows that only have to pass their requirements.
    pub guards: Vec<Flow>,
    pub flow: Flow,
    /// What is stored, in order: each of the flow's columns with the user's name for it.
    pub stored: Vec<(Column, Name)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Result,
    /// Only later tasks read it.
    Scratch,
    /// The keys at which a `warn` fails.
    Offenders,
    /// An `assert`, which stores nothing.
    Assertion,
}

pub struct Generator<'a> {
    pub composition: &'a Composition<'a>,
    pub rules: &'static Rules,
    /// The column of each dimension, by its name.
    columns: FxHashMap<Name, Name>,
    taken: UniqueNames,
}

impl<'a> Generator<'a> {
    pub fn new(composition: &'a Composition<'a>, rules: &'static Rules) -> Generator<'a> {
        let graph = composition.graph;
        let mut generator =
            Generator { composition, rules, columns: FxHashMap::default(), taken: UniqueNames::default() };
        let mut taken = UniqueNames::default();
        taken.reserve("value");
        let mapped = graph.program.mappings.iter().filter_map(|it| Some(it.source.structure.as_ref()?.dims()));
        for dims in graph.ids().map(|id| graph[id].dims.clone()).chain(mapped) {
            for dimension in dims.iter() {
                if !generator.columns.contains_key(&dimension.name) {
                    let column = generator.column_name(&dimension.name, &mut taken);
                    generator.columns.insert(dimension.name.clone(), column);
                }
            }
        }
        Generator { taken, ..generator }
    }

    /// No cube has it either, since vtlengine would take the column for the cube.
    pub(super) fn column_name(&self, stem: &str, taken: &mut UniqueNames) -> Name {
        let stem = (self.rules.plain)(stem);
        let mut name = taken.fresh(&stem);
        while self.composition.graph.cube(&name).is_some() {
            name = taken.numbered(&stem);
        }
        name
    }

    pub(super) fn column_names(&self) -> UniqueNames {
        self.taken.clone()
    }

    pub(super) fn key(&self, dimension: &Dimension) -> Column {
        let name = self.columns.get(&dimension.name).unwrap_or(&dimension.name).clone();
        Column { name, ty: Some(dimension.ty), is_key: true }
    }

    /// The dimensions of a mapping that the program does not list are numbered.
    pub(super) fn mapping(&self, name: &str, arguments: &[KeyExpr]) -> (Name, Dims) {
        let listed = self.composition.graph.program.mappings.iter().find(|mapping| mapping.name == name);
        let numbered = |(at, argument): (usize, &KeyExpr)| Dimension::new(format!("key_{}", at + 1), argument.ty());
        let dims = match listed.and_then(|mapping| mapping.source.structure.as_ref()) {
            Some(structure) => structure.dims(),
            None => arguments.iter().enumerate().map(numbered).collect(),
        };
        (mapping_relation(name), dims)
    }

    /// Every task of the program, in order.
    pub fn tasks(&self) -> impl Iterator<Item = Result<Task, Unsupported>> {
        let assertions = 0..self.composition.graph.program.assertions.len();
        self.composition.tgds.iter().map(|tgd| self.task(tgd)).chain(assertions.map(|at| Ok(self.assertion(at))))
    }

    pub fn task(&self, tgd: &Tgd) -> Result<Task, Unsupported> {
        let (composition, graph) = (self.composition, self.composition.graph);
        tgd.nodes.iter().try_for_each(|id| self.supports(*id))?;
        let statement = if graph.listed(&tgd.target).is_some() { &tgd.target } else { graph.statement_name(tgd.root) };
        let mut lowering = Lowering::new(self, statement);
        let (mut rows, value) = if tgd.nodes.is_empty() { lowering.open(tgd.root) } else { lowering.compute(tgd.root) };
        let dims = &graph[tgd.root].dims;
        lowering.finish(&mut rows.flow, dims, value, &value_column());

        let mut notes = documentation_in(graph, tgd);
        notes.extend(Some(tgd_note(composition, tgd)).filter(|note| !note.is_empty()));
        Ok(Task {
            name: tgd.target.clone(),
            statement: statement.clone(),
            purpose: if *composition.reason(tgd) == Reason::Result { Purpose::Result } else { Purpose::Scratch },
            notes: notes.join("\n"),
            guards: lowering.guards,
            flow: rows.flow,
            stored: self.stored(dims),
        })
    }

    /// The task that stores a relation again as it is.
    pub fn copy(&self, name: &Name, dims: &Dims) -> Task {
        let mut lowering = Lowering::new(self, name);
        let (mut flow, value) = lowering.read(name, dims, None);
        lowering.rename(&mut flow, &[value], &[value_column()]);
        let (statement, notes, guards) = (name.clone(), String::new(), Vec::new());
        Task { name: name.clone(), statement, purpose: Purpose::Result, notes, guards, flow, stored: self.stored(dims) }
    }

    fn assertion(&self, position: usize) -> Task {
        let graph = self.composition.graph;
        let assertion = &graph.program.assertions[position];
        let mut lowering = Lowering::new(self, &assertion.name);
        let flow = lowering.offenders(assertion, &graph.assertions[position], &value_column());
        let name = assertion.name.clone();
        let (purpose, notes, stored) = match assertion.is_fatal {
            true => (Purpose::Assertion, format!("The assertion {name} must hold at every key."), Vec::new()),
            false => {
                (Purpose::Offenders, format!("The keys at which {name} warns."), self.stored(&assertion.check.dims))
            }
        };
        Task { statement: name.clone(), name, purpose, notes, guards: lowering.guards, flow, stored }
    }

    fn stored(&self, dims: &Dims) -> Vec<(Column, Name)> {
        let keys = dims.iter().map(|dimension| (self.key(dimension), dimension.name.clone()));
        keys.chain([(value_column(), "value".into())]).collect()
    }

    fn supports(&self, id: NodeId) -> Result<(), Unsupported> {
        let graph = self.composition.graph;
        let op = &graph[id].op;
        let is_indirect = |key: &KeyExpr| !matches!(key.arguments(), [KeyExpr::Dimension(_)]);
        let what = match op {
            Op::Series(Series::Stl(_)) => Some(operator_name(op).to_owned()),
            _ if op.user_function().is_some() || !(self.rules.has)(op) => Some(operator_name(op).to_owned()),
            Op::Aggregate { groups, .. } if groups.iter().any(|it| it.complete.is_some() && is_indirect(&it.key)) => {
                Some("complete on a roll-up of a function".to_owned())
            }
            _ => excessive_shift(graph, id),
        };
        what.map_or(Ok(()), |what| Err(self.rules.refusal(graph.statement_name(id), what)))
    }
}

impl Rules {
    pub fn refusal(&self, statement: &Name, what: String) -> Unsupported {
        Unsupported::new(statement, what, self.target)
    }
}

fn value_column() -> Column {
    Column { name: "value".into(), ty: None, is_key: false }
}
