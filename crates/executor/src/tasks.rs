//! Which nodes of the graph become cubes, and from which other cubes.

use exl_kernel::Step;
use exl_mappings::Graph;
use exl_model::expr::{NodeId, Op};

use crate::Elsewhere;

/// A formula holds all its operands at once, so a very long one is cut into several.
const LONGEST_FORMULA: usize = 64;

pub struct Task {
    pub inputs: Vec<NodeId>,
    pub work: Work,
    /// The length of the longest chain of tasks that ends in this one.
    pub depth: usize,
}

pub enum Work {
    /// The node's own operator, or the reading of its source.
    Operator,
    /// The node's arithmetic, with that of the operands which nothing else uses.
    Formula(Vec<Step>),
    Elsewhere,
}

/// For each node, its task if it becomes a cube. `goals` names a node once for each time that its cube will be taken.
pub fn tasks(graph: &Graph, goals: &[NodeId], elsewhere: Option<&dyn Elsewhere>) -> Vec<Option<Task>> {
    let mut uses = vec![0usize; graph.len()];
    goals.iter().for_each(|goal| uses[goal.index()] += 1);
    let mut tasks: Vec<Option<Task>> = graph.ids().map(|_| None).collect();
    for id in graph.ids().rev() {
        if uses[id.index()] > 0 {
            let (inputs, work) = match elsewhere.and_then(|engines| engines.inputs(id)) {
                Some(inputs) => (inputs, Work::Elsewhere),
                None => (graph[id].operands.clone(), Work::Operator),
            };
            inputs.iter().for_each(|input| uses[input.index()] += 1);
            tasks[id.index()] = Some(Task { inputs, work, depth: 0 });
        }
    }
    for id in graph.ids() {
        let Some(mut task) = tasks[id.index()].take() else { continue };
        match (&task.work, &graph[id].op) {
            (Work::Operator, &Op::Unary(function)) => task = fuse(graph, id, Step::Unary(function), &uses, &mut tasks),
            (Work::Operator, &Op::Binary(function)) => {
                task = fuse(graph, id, Step::Binary(function), &uses, &mut tasks)
            }
            _ => {}
        }
        let depths = task.inputs.iter().filter_map(|input| tasks[input.index()].as_ref()).map(|input| input.depth);
        task.depth = depths.max().unwrap_or(0) + 1;
        tasks[id.index()] = Some(task);
    }
    tasks
}

/// The task of an arithmetic node, which takes over the formulas of its operands where it can. A named cube keeps its
/// task, so that its rows and lost keys are counted.
fn fuse(graph: &Graph, id: NodeId, last: Step, uses: &[usize], tasks: &mut [Option<Task>]) -> Task {
    let (mut inputs, mut steps) = (Vec::new(), Vec::new());
    let mut operand_step = |node: NodeId| {
        let known = inputs.iter().position(|&input| input == node);
        Step::Operand(known.unwrap_or_else(|| {
            inputs.push(node);
            inputs.len() - 1
        }))
    };
    for &operand in &graph[id].operands {
        let is_private = uses[operand.index()] == 1 && graph.names(operand).is_empty();
        let is_as_wide = graph[operand].dims.len() == graph[id].dims.len();
        let fits =
            |task: &mut Task| matches!(&task.work, Work::Formula(inner) if steps.len() + inner.len() < LONGEST_FORMULA);
        match tasks[operand.index()].take_if(|task| is_private && is_as_wide && fits(task)) {
            Some(Task { inputs: inner_inputs, work: Work::Formula(inner), .. }) => {
                steps.extend(inner.into_iter().map(|step| match step {
                    Step::Operand(position) => operand_step(inner_inputs[position]),
                    _ => step,
                }));
            }
            _ => steps.push(operand_step(operand)),
        }
    }
    steps.push(last);
    Task { inputs, work: Work::Formula(steps), depth: 0 }
}
