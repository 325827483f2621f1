//! Which operands give an operator its keys.

use exl_mappings::Graph;
use exl_model::expr::{NodeId, Op};
use rustc_hash::FxHashSet;

/// Those of some cubes that may have a key which the others lack, each once and in order.
pub fn key_givers(graph: &Graph, cubes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    const MAX_STEPS: usize = 16;
    let mut seen = FxHashSet::default();
    let mut givers: Vec<NodeId> = cubes.into_iter().filter(|id| seen.insert(*id)).collect();
    // These operators have only keys of their widest operand.
    let source_of_keys = |id: &NodeId| match graph[*id].op {
        Op::Unary(_) | Op::Binary(_) | Op::Filter(_) => {
            graph[*id].operands.iter().copied().find(|operand| graph[*operand].dims.len() == graph[*id].dims.len())
        }
        _ => None,
    };
    let sources = |id: NodeId| std::iter::successors(source_of_keys(&id), source_of_keys).take(MAX_STEPS);
    givers.retain(|id| !sources(*id).any(|source| seen.contains(&source)));
    givers
}
