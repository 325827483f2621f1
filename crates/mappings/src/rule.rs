//! The rule that says whether a tgd is composed into its consumer.

use std::fmt;

use exl_model::Name;
use exl_model::expr::{Aggregate, Expr, Node, NodeId, Op};
use exl_model::function::{Binary, Unary};
use exl_model::operator::{Distribution, distribution};

use crate::graph::mentions;

/// Why a tgd is materialized.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Result,
    /// With the number of its uses.
    Shared(u32),
    /// A series operator or `rank`, by name.
    WholeSeries(Name),
    OperandOf(Name),
    /// An aggregate that lacks a dimension of the operand that it is combined with.
    LacksDimension {
        aggregate: Name,
        dimension: Name,
    },
    SecondAggregate,
    /// With the reason in words.
    NotDistributive(String),
    Checked,
    Elementary,
    TooLarge,
    /// Its consumer runs on another engine.
    Handover,
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Result => write!(out, "it is a result"),
            Reason::Shared(uses) => write!(out, "it is used {uses} times"),
            Reason::WholeSeries(operator) => write!(out, "{operator} works on its operand as a whole"),
            Reason::OperandOf(operator) => write!(out, "{operator} needs it as a whole"),
            Reason::LacksDimension { aggregate, dimension } => {
                write!(out, "the {aggregate} lacks the other operand's dimension {dimension}")
            }
            Reason::SecondAggregate => write!(out, "the other operand already holds an aggregate"),
            Reason::NotDistributive(reason) => out.write_str(reason),
            Reason::Checked => write!(out, "an assertion or a test reads it"),
            Reason::Elementary => write!(out, "it is one operator"),
            Reason::TooLarge => write!(out, "its consumer is too large for one statement"),
            Reason::Handover => write!(out, "another engine reads it"),
        }
    }
}

/// A named aggregate that would compose if only its consumer distributed over it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub producer: Name,
    pub consumer: NodeId,
    pub reason: String,
}

/// What composition makes of one statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The outermost aggregate of the statement's composed tgd.
    pub aggregate: Option<Aggregate>,
    pub refusals: Vec<Refusal>,
}

/// Composes one statement. `producer` gives the outermost aggregate of a cube that only this statement uses and that
/// is not a result.
pub fn outline(expr: &Expr, producer: &dyn Fn(&Name) -> Option<Aggregate>) -> Outline {
    let uses = count_uses(expr, &expr.nodes);
    let mut outline = Outline::default();
    let mut aggregates: Vec<Option<Aggregate>> = Vec::with_capacity(expr.nodes.len());
    for (index, node) in expr.nodes.iter().enumerate() {
        let offered = |operand: NodeId| aggregates[operand.index()].as_ref().filter(|_| uses[operand.index()] == 1);
        let verdict = absorb(expr, node, offered);
        let named = |operand| if let Op::Cube(name) = &expr[operand].op { Some(name.clone()) } else { None };
        outline.refusals.extend(verdict.refusal(NodeId(index as u32), named));
        aggregates.push(if let Op::Cube(name) = &node.op { producer(name) } else { verdict.aggregate });
    }
    outline.aggregate = aggregates.pop().flatten();
    outline
}

/// How often each node of `expr` is used by the `consumers`.
pub(crate) fn count_uses(expr: &Expr, consumers: &[Node]) -> Vec<u32> {
    let mut uses = vec![0; expr.nodes.len()];
    for node in consumers {
        for position in mentions(node) {
            uses[node.operands[position].index()] += 1;
        }
    }
    uses
}

pub(crate) struct Verdict {
    /// The outermost aggregate of the consumer's tgd.
    pub aggregate: Option<Aggregate>,
    /// The offered aggregates that stay apart.
    pub refused: Vec<(NodeId, Reason)>,
}

impl Verdict {
    /// At most one: had the operator distributed, only one aggregate would have moved in.
    pub fn refusal(&self, consumer: NodeId, named: impl Fn(NodeId) -> Option<Name>) -> Option<Refusal> {
        self.refused.iter().find_map(|(operand, reason)| match reason {
            Reason::NotDistributive(reason) => {
                Some(Refusal { producer: named(*operand)?, consumer, reason: reason.clone() })
            }
            _ => None,
        })
    }
}

/// Offers a consumer the aggregates among its operands that nothing else uses, left operand first.
pub(crate) fn absorb<'a>(expr: &Expr, node: &Node, offered: impl Fn(NodeId) -> Option<&'a Aggregate>) -> Verdict {
    let mut verdict = Verdict { aggregate: None, refused: Vec::new() };
    match &node.op {
        Op::Aggregate { function, .. } => verdict.aggregate = Some(function.clone()),
        op if op.needs_whole_operand() => {}
        _ => {
            let widest = node.operands.iter().map(|operand| &expr[*operand].dims).max_by_key(|dims| dims.len());
            for (position, &operand) in node.operands.iter().enumerate() {
                let (Some(aggregate), Some(widest)) = (offered(operand), widest) else { continue };
                let reason = if let Some(missing) = widest.iter().find(|dim| !expr[operand].dims.contains(dim)) {
                    Reason::LacksDimension { aggregate: aggregate.name().into(), dimension: missing.name.clone() }
                } else if verdict.aggregate.is_some() {
                    Reason::SecondAggregate
                } else if let Err(reason) = distributes(expr, node, position, aggregate) {
                    Reason::NotDistributive(reason)
                } else {
                    verdict.aggregate = Some(aggregate.clone());
                    continue;
                };
                verdict.refused.push((operand, reason));
            }
        }
    }
    verdict
}

/// Whether a tuple-level operator can move inside the aggregate at `position`, or else why not.
fn distributes(expr: &Expr, node: &Node, position: usize, aggregate: &Aggregate) -> Result<(), String> {
    use Binary::{Add, Divide, Multiply, Subtract};
    use Distribution::{Nothing, OrderPreserving, Scaling, ScalingAndOffsets};

    let is_left = position == 0;
    let by_positive_constant = || matches!(expr[node.operands[1 - position]].op, Op::Number(factor) if *factor > 0.0);
    let exception = match (&node.op, distribution(aggregate)) {
        (_, Nothing) => "",
        (Op::Unary(Unary::Negate) | Op::Binary(Multiply), Scaling | ScalingAndOffsets) => return Ok(()),
        (Op::Binary(Add | Subtract), ScalingAndOffsets) | (Op::Binary(Add), OrderPreserving) => return Ok(()),
        (Op::Binary(Divide), _) if !is_left => " as a divisor",
        (Op::Binary(Divide), Scaling | ScalingAndOffsets) => return Ok(()),
        (Op::Binary(Subtract), OrderPreserving) if is_left => return Ok(()),
        (Op::Binary(Subtract), OrderPreserving) => " on its right",
        (Op::Binary(Multiply | Divide), OrderPreserving) if by_positive_constant() => return Ok(()),
        (Op::Binary(Multiply | Divide), OrderPreserving) => " unless by a positive constant",
        _ => "",
    };
    Err(format!("{} does not distribute over {}{exception}", operator_name(&node.op), aggregate.name()))
}

/// The operator as a program writes it.
pub fn operator_name(op: &Op) -> &str {
    match op {
        Op::Cube(_) => "cube",
        Op::Number(_) => "number",
        Op::Unary(function) => function.name(),
        Op::Binary(function) => function.name(),
        Op::Strict => "strict",
        Op::Outer { .. } => "outer",
        Op::Coalesce => "coalesce",
        Op::If { .. } => "if",
        Op::Filter(_) => "filter",
        Op::Slice(_) => "slice",
        Op::Extend(_) => "extend",
        Op::Rename => "rename",
        Op::Spread(_) => "spread",
        Op::Shift { .. } => "shift",
        Op::Aggregate { function, .. } => function.name(),
        Op::Rank(_) => "rank",
        Op::Series(series) => series.name(),
        Op::User { function, .. } => &function.name,
    }
}
