//! Which engine computes each operator.

use exl_mappings::{Graph, Statement, operator_name};
use exl_model::expr::{NodeId, Op};
use exl_model::names::listed;
use exl_model::settings::EMBEDDED;
use rustc_hash::FxHashMap;

use super::{BACKENDS, Sources};
use crate::{Error, Result};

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
    pub fn new(graph: &Graph, engine: &str) -> Result<Placement> {
        let program = graph.program;
        let default = find(engine)?;
        let mut pins = FxHashMap::default();
        for (cube, engine) in &program.settings.engines {
            pins.insert(cube.as_str(), find(engine.name())?);
        }
        let mut placement = Placement { default, engines: Vec::new(), fallbacks: FxHashMap::default() };
        for id in graph.ids() {
            let statement = matches!(graph.statement(id), Statement::Cube(_)).then(|| graph.statement_name(id));
            let pinned = graph.names(id).iter().chain(statement).find_map(|name| pins.get(name.as_str()));
            let wanted = pinned.copied().unwrap_or(default);
            placement.engines.push(match (&graph[id].op, wanted) {
                (Op::Number(_) | Op::Cube(_), _) | (_, None) => None,
                (_, Some(engine)) if (BACKENDS[engine].supports)(graph, id) => Some(engine),
                (op, Some(engine)) => {
                    let reason = format!("{} cannot do this {}", BACKENDS[engine].name, operator_name(op));
                    placement.fallbacks.insert(id, reason);
                    None
                }
            });
        }
        Ok(placement)
    }

    /// The engine that checks assertions.
    pub fn checker(&self) -> Option<EngineId> {
        self.default.filter(|engine| BACKENDS[*engine].sources != Sources::Given)
    }

    pub fn engine(&self, id: NodeId) -> Option<EngineId> {
        self.engines[id.index()]
    }
}

fn find(name: &str) -> Result<Option<EngineId>> {
    match BACKENDS.iter().position(|backend| backend.name == name) {
        None if name != EMBEDDED => {
            Err(Error::new(format!("there is no engine {name}; the engines are {}", listed(super::names(), "and"))))
        }
        found => Ok(found),
    }
}
