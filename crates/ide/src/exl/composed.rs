//! What composition makes of a few statements, from their neighbourhood alone.

use exl_analysis::{Analysis, Chunk, ChunkId, Product, ProjectId};
use exl_mappings::{Composition, Fate, Graph, Reason, operator_name};
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::expr::{NodeId, Op};
use exl_model::program::Program;
use exl_model::report::grouped;
use exl_syntax::scan::Head;
use rustc_hash::FxHashMap;

use super::describe::own_name;
use super::{Document, head};

pub(crate) struct Composed<'a> {
    analysis: &'a Analysis,
    project: ProjectId,
    composition: Composition<'a>,
    /// The root of each tgd, by its target.
    roots: FxHashMap<Name, NodeId>,
}

/// Where a derived cube's value is computed.
pub(crate) enum Placement {
    Materialized(Reason),
    /// Materialized for this many statements, more than the neighbourhood holds.
    WidelyUsed(usize),
    /// Without a name, that statement lies beyond the neighbourhood.
    ComposedInto(Option<Name>),
    /// Another name for this cube's value.
    SameAs(Name),
    Inlined,
    Unused,
}

/// An operator inside a statement whose value is materialized.
pub(super) struct Part {
    pub span: Span,
    /// As in `sum(…)`.
    pub label: String,
    pub reason: Reason,
}

impl Placement {
    /// Why it is materialized.
    pub fn reason(&self) -> Option<String> {
        match self {
            Placement::Materialized(reason) => Some(reason.to_string()),
            Placement::WidelyUsed(users) => Some(format!("{} statements use it", grouped(*users as u64))),
            _ => None,
        }
    }

    /// A sentence without its full stop. `shown` writes a name.
    pub fn sentence(&self, shown: impl Fn(&str) -> String) -> String {
        match self {
            Placement::Materialized(_) | Placement::WidelyUsed(_) => {
                format!("Materialized: {}", self.reason().unwrap_or_default())
            }
            Placement::ComposedInto(Some(user)) => format!("Composed into {}, so it is not stored", shown(user)),
            Placement::ComposedInto(None) => "Composed into the statement that uses it, so it is not stored".into(),
            Placement::SameAs(other) => format!("The same as {}, and computed once", shown(other)),
            Placement::Inlined => "A constant, written into the statements that use it".into(),
            Placement::Unused => "Not a result, and no cube uses it".into(),
        }
    }
}

impl Document<'_> {
    pub(super) fn composed<T>(self, centre: &[ChunkId], ask: impl FnOnce(&Composed) -> T) -> T {
        let program = self.analysis.neighbourhood(centre);
        let graph = Graph::new(&program);
        ask(&Composed::new(self.analysis, self.project, Composition::new(&graph)))
    }
}

impl<'a> Composed<'a> {
    pub fn new(analysis: &'a Analysis, project: ProjectId, composition: Composition<'a>) -> Composed<'a> {
        let with_operators = composition.tgds.iter().filter(|tgd| !tgd.nodes.is_empty());
        let roots = with_operators.map(|tgd| (tgd.target.clone(), tgd.root)).collect();
        Composed { analysis, project, composition, roots }
    }

    pub(super) fn program(&self) -> &'a Program {
        self.composition.graph.program
    }

    /// Whether the chunk is a cube that is sound, and no duplicate.
    pub(super) fn lists(&self, chunk: &Chunk) -> bool {
        own_name(chunk).is_some_and(|name| {
            self.composition.graph.listed(name).is_some() && self.definition(name) == Some(chunk.id)
        })
    }

    fn definition(&self, cube: &str) -> Option<ChunkId> {
        self.analysis.definition(self.project, Namespace::Cube, cube)
    }

    pub(super) fn tgd(&self, cube: &str) -> Option<String> {
        self.composition.tgd_of(cube).map(|tgd| self.composition.text(&tgd))
    }

    /// In the cube's composed tgd.
    pub(super) fn operator_count(&self, cube: &str) -> usize {
        self.composition.tgd_of(cube).map_or(0, |tgd| tgd.nodes.len())
    }

    pub fn placement(&self, chunk: &Chunk) -> Option<Placement> {
        let name = own_name(chunk).filter(|_| head(chunk) == Head::Assignment && self.lists(chunk))?;
        let root = self.composition.graph.cube(name)?;
        let relation = self.composition.relation(root);
        Some(match self.composition.fate(root) {
            _ if self.analysis.is_result(chunk.id) => Placement::Materialized(Reason::Result),
            Fate::Inlined => Placement::Inlined,
            _ if relation.is_some_and(|relation| relation != name) => Placement::SameAs(relation?.clone()),
            // The neighbourhood also keeps as a result whatever is used outside it, or not at all.
            Fate::Materialized(Reason::Result) => match self.analysis.user_count(chunk.id) {
                0 => Placement::Unused,
                1 => Placement::ComposedInto(None),
                users => Placement::WidelyUsed(users),
            },
            // Its only users have mistakes.
            Fate::Materialized(Reason::Checked) => return None,
            Fate::Materialized(reason) => Placement::Materialized(reason.clone()),
            Fate::ComposedInto(target) => Placement::ComposedInto(self.holder(target)),
            Fate::Given | Fate::Outside => return None,
        })
    }

    /// The statement that holds the root of a tgd, unless the tgd only ends where the neighbourhood does.
    fn holder(&self, target: &Name) -> Option<Name> {
        let (graph, root) = (self.composition.graph, *self.roots.get(target)?);
        let name = if graph.names(root).is_empty() { graph.statement_name(root) } else { target };
        let chunk = self.definition(name)?;
        let is_cut_off = self.composition.fate(root) == Fate::Materialized(&Reason::Result)
            && !self.analysis.is_result(chunk)
            && self.analysis.user_count(chunk) == 1;
        (!is_cut_off).then(|| name.clone())
    }

    /// The materialized operators of a statement that no cube is named for, operands first.
    pub(super) fn parts(&self, chunk: &Chunk) -> Vec<Part> {
        let graph = self.composition.graph;
        let checked = self.analysis.checked(chunk.id);
        let Some(Product::Derived(expr)) = checked.product.as_ref().filter(|_| self.lists(chunk)) else {
            return Vec::new();
        };
        let mut shared: Vec<Option<NodeId>> = vec![None; expr.nodes.len()];
        shared[expr.root().index()] = own_name(chunk).and_then(|name| graph.cube(name));
        let mut parts = Vec::new();
        for (index, node) in expr.nodes.iter().enumerate().rev() {
            let Some(id) = shared[index].filter(|_| !node.operands.is_empty()) else { continue };
            for (own, operand) in node.operands.iter().zip(&graph[id].operands) {
                shared[own.index()] = Some(*operand);
            }
            if let (Fate::Materialized(reason), []) = (self.composition.fate(id), graph.names(id)) {
                parts.push(Part { span: checked.spans[index], label: label(&node.op), reason: reason.clone() });
            }
        }
        parts.reverse();
        parts
    }
}

fn label(op: &Op) -> String {
    match op {
        Op::Binary(function) if function.is_infix() => format!("(… {} …)", function.name()),
        Op::If { .. } => "if …".into(),
        _ => format!("{}(…)", operator_name(op)),
    }
}
