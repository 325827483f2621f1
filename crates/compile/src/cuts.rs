//! Where tgds are cut, so that each fits in one statement of a target.

use exl_mappings::{Composition, Cuts, Fate, Graph, Tgd, mentions};
use exl_model::expr::{Node, NodeId, Op};
use exl_model::function::{Binary, Unary};
use rustc_hash::FxHashSet;

/// The most operands of one data flow, which stays small enough to read.
const MAX_FLOW_OPERANDS: usize = 24;
const MAX_OPERANDS: usize = 48;
/// Tests for absent values repeat an operand, and planners repeat subqueries' columns, so nesting multiplies a size.
const MAX_EXPANDED: usize = 400;

/// The composition for SQL and scripts. `separates` asks for further cuts, as in `Cuts`.
pub fn compose<'g>(graph: &'g Graph<'g>, separates: &dyn Fn(NodeId, NodeId) -> bool) -> Composition<'g> {
    let whole = Composition::with_cuts(graph, &Cuts { max_operands: usize::MAX, separates });
    let mut too_large = FxHashSet::default();
    let mut sizes: Vec<usize> = Vec::with_capacity(graph.len());
    for id in graph.ids() {
        let node = &graph[id];
        let mut size = 1;
        for operand in mentions(node).into_iter().map(|position| node.operands[position]) {
            let expanded = sizes[operand.index()] * repeats(node);
            if expanded > MAX_EXPANDED {
                too_large.insert(operand);
            } else {
                size += expanded;
            }
        }
        sizes.push(if whole.relation(id).is_some() { 1 } else { size });
    }
    let separates = |producer, consumer| too_large.contains(&producer) || separates(producer, consumer);
    Composition::with_cuts(graph, &Cuts { max_operands: MAX_OPERANDS, separates: &separates })
}

/// The most times that an operator's SQL may hold an operand's.
fn repeats(node: &Node) -> usize {
    match node.op {
        Op::Unary(Unary::Negate | Unary::Abs) | Op::Binary(Binary::Add | Binary::Subtract | Binary::Multiply) => 1,
        Op::Strict | Op::Slice(_) | Op::Extend(_) | Op::Rename | Op::Shift { .. } => 1,
        Op::Binary(Binary::Divide | Binary::Power) | Op::Filter(_) | Op::Spread(_) | Op::Aggregate { .. } => 2,
        _ => 4,
    }
}

pub fn compose_flows<'g>(graph: &'g Graph<'g>) -> Composition<'g> {
    // These read an operand twice, and nested ones would double the steps at each level.
    let separates = |_, consumer: NodeId| match &graph[consumer].op {
        Op::If { keys_from, .. } => keys_from.len() > 1,
        op => matches!(op, Op::Outer { .. } | Op::Strict),
    };
    Composition::with_cuts(graph, &Cuts { max_operands: MAX_FLOW_OPERANDS, separates: &separates })
}

/// The tgds of one cube's statement, in order and ending with its own: several, where that is too large for one.
pub fn statement_tgds(composition: &Composition, cube: &str) -> Vec<Tgd> {
    let Some(own) = composition.tgd_of(cube) else { return Vec::new() };
    let mut needed: FxHashSet<_> = own.sources.iter().cloned().collect();
    let mut tgds = vec![own];
    for tgd in composition.tgds.iter().rev() {
        if needed.contains(&tgd.target) && is_part(composition, tgd) {
            needed.extend(tgd.sources.iter().cloned());
            tgds.push(tgd.clone());
        }
    }
    tgds.reverse();
    tgds
}

/// Whether a tgd has no statement of its own in the program, where a reader could look it up.
fn is_part(composition: &Composition, tgd: &Tgd) -> bool {
    composition.graph.names(tgd.root).is_empty() && matches!(composition.fate(tgd.root), Fate::Materialized(_))
}
