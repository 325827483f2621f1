//! Which engine computes each operator.

use exl_mappings::{Graph, Statement, operator_name};
use exl_model::expr::{NodeId, Op};
use exl_model::settings::Engine;
use rustc_hash::FxHashMap;

use super::{BACKENDS, Sources, backend};

/// A position in `BACKENDS`.
pub type EngineId = usize;

pub struct Placement {
    /// The engine of the run; `None` is the embedded one, here and below.
    default: Option<EngineId>,
    engines: Vec<Option<EngineId>>,
    /// Why an operator that was meant for an outside engine runs embedded.
    pub fallbacks: FxHashMap<NodeId, String>,
}

impl Placement {
    pub fn new(graph: &Graph, engine: Engine) -> Placement {
        let (default, pins) = (backend(engine), &graph.program.settings.engines);
        let mut placement = Placement { default, engines: Vec::new(), fallbacks: FxHashMap::default() };
        for id in graph.ids() {
            let statement = matches!(graph.statement(id), Statement::Cube(_)).then(|| graph.statement_name(id));
            let pinned = graph.names(id).iter().chain(statement).find_map(|name| pins.get(name.as_str()));
            let wanted = pinned.map_or(default, |engine| backend(*engine));
            placement.engines.push(match (&graph[id].op, wanted) {
                (Op::Number(_) | Op::Cube(_), _) | (_, None) => None,
                (_, Some(engine)) if (BACKENDS[engine].supports)(graph, id) => Some(engine),
                (op, Some(engine)) => {
                    let reason = format!("{} cannot do this {}", BACKENDS[engine].engine.name(), operator_name(op));
                    placement.fallbacks.insert(id, reason);
                    None
                }
            });
        }
        placement
    }

    /// The engine that checks assertions.
    pub fn checker(&self) -> Option<EngineId> {
        self.default.filter(|engine| BACKENDS[*engine].sources != Sources::Given)
    }

    pub fn engine(&self, id: NodeId) -> Option<EngineId> {
        self.engines[id.index()]
    }
}
