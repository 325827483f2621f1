//! Checked cube expressions. Names are resolved, `def`s expanded, parameters and constants replaced by their values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::condition::{Condition, KeyExpr, Operand};
use crate::function::{Binary, Unary};
use crate::period::{Frequency, Period};
use crate::schema::{Dims, Member};
use crate::udf::{Form, UserFunction};
use crate::{Name, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An arena in which operands come before their users, so no pass needs recursion. A node may have several users, equal
/// nodes are one node, and every node is used. In a derived cube's expression the last node is the cube's value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Expr {
    pub nodes: Vec<Node>,
}

impl Expr {
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Finds the node, or else appends it. It takes a search, so it is not for building whole expressions.
    pub fn add(&mut self, node: Node) -> NodeId {
        let known = self.nodes.iter().position(|known| *known == node);
        self.nodes.extend(known.is_none().then_some(node));
        known.map_or(self.root(), |index| NodeId(index as u32))
    }

    /// The cubes that it reads, each once.
    pub fn cubes(&self) -> impl Iterator<Item = &Name> {
        self.nodes.iter().filter_map(|node| match &node.op {
            Op::Cube(name) => Some(name),
            _ => None,
        })
    }
}

impl std::ops::Index<NodeId> for Expr {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

/// One operator applied to its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    /// The dimensions of the result.
    pub dims: Dims,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A source or derived cube of the project. No operands.
    Cube(Name),
    /// A finite constant. No operands.
    Number(Real),
    Unary(Unary),
    Binary(Binary),
    /// The value of operand 0. It fails if a key of operand 1, the leftmost cube, is part of no key of operand 0.
    Strict,
    /// The formula over the union of the keys of the operands that have dimensions, which all have the same ones. An
    /// absent operand counts as the default.
    Outer {
        formula: Vec<Term>,
        default: Real,
    },
    /// Two or more operands with the same set of dimensions.
    Coalesce,
    /// Operand 0 where the condition is true, and operand 1 where it is false, at the union of the keys of the operands
    /// in `keys_from`. Those have all of the result's dimensions, and there is at least one.
    If {
        condition: Condition,
        keys_from: Vec<Operand>,
    },
    /// The tuples of operand 0 where the condition is true.
    Filter(Condition),
    /// Keeps the tuples with these members, and drops their dimensions.
    Slice(Vec<(Name, Member)>),
    /// Adds the result's last dimension.
    Extend(Member),
    /// The operand's dimensions, by position, take the result's names.
    Rename,
    /// The value of operand 0 at each key of operand 1. For each dimension of operand 0, in order, how to reach it from
    /// a key of operand 1.
    Spread(Vec<KeyExpr>),
    /// The result at `t + steps` is the operand at `t`, along a time or `int` dimension.
    Shift {
        dimension: Name,
        steps: i64,
    },
    /// One group for each of the result's dimensions, in order. The paired aggregates have two operands, where one's
    /// dimensions include the other's and the groups refer to the wider.
    Aggregate {
        function: Aggregate,
        groups: Vec<Group>,
    },
    /// Ranks within the groups, and keeps the operand's keys.
    Rank(Vec<KeyExpr>),
    /// Along the operand's only time dimension.
    Series(Series),
    /// A user function that is not an aggregate. It keeps the operand's keys. Only a population has groups.
    User {
        function: Arc<UserFunction>,
        groups: Vec<KeyExpr>,
    },
}

impl Op {
    /// The outermost key expressions in the operator's own arguments.
    pub fn keys(&self) -> Vec<&KeyExpr> {
        match self {
            Op::If { condition, .. } | Op::Filter(condition) => condition.keys(),
            Op::Spread(keys) | Op::Rank(keys) | Op::User { groups: keys, .. } => keys.iter().collect(),
            Op::Aggregate { groups, .. } => groups.iter().map(|group| &group.key).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it keeps its operand's keys, but looks at other tuples to compute each.
    pub fn needs_whole_operand(&self) -> bool {
        match self {
            Op::User { function, .. } => function.form != Form::Map,
            _ => matches!(self, Op::Series(_) | Op::Rank(_)),
        }
    }

    /// The mappings that it looks members up in, perhaps repeated.
    pub fn mappings(&self) -> Vec<&Name> {
        mappings_in(self.keys())
    }
}

/// The mappings that these key expressions look members up in, perhaps repeated.
pub fn mappings_in(keys: Vec<&KeyExpr>) -> Vec<&Name> {
    let mut names = Vec::new();
    for key in keys {
        key.walk(&mut |inner| {
            if let KeyExpr::Mapping { name, .. } = inner {
                names.push(name);
            }
        });
    }
    names
}

/// One step of the arithmetic inside `outer`, in postfix order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Operand(Operand),
    Negate,
    /// One of `+ - * / ^`.
    Binary(Binary),
}

/// A term with what has been made of its operands.
pub enum Applied<T> {
    Operand(Operand),
    Unary(Unary, T),
    Binary(Binary, T, T),
}

/// Makes something of each term of a formula in turn, and gives what was made of the last.
pub fn fold<T>(formula: &[Term], mut make: impl FnMut(Applied<T>) -> T) -> T {
    let mut stack = Vec::new();
    for term in formula {
        let mut pop = || stack.pop().expect("a checked formula has its operands");
        let applied = match *term {
            Term::Operand(position) => Applied::Operand(position),
            Term::Negate => Applied::Unary(Unary::Negate, pop()),
            Term::Binary(function) => {
                let right = pop();
                Applied::Binary(function, pop(), right)
            }
        };
        stack.push(make(applied));
    }
    stack.pop().expect("a checked formula has a value")
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Group {
    pub key: KeyExpr,
    /// Only on a roll-up of a time dimension, and on at most one group of an aggregate.
    pub complete: Option<Completeness>,
}

/// How many of a group's periods each contributing series must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Completeness {
    All,
    AtLeast(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aggregate {
    Sum,
    Avg,
    Min,
    Max,
    Count,
    Median,
    Stddev,
    Variance,
    /// R's type 7, with a probability from 0 to 1.
    Quantile(Real),
    /// Along time. Every other dimension is a group as it stands. As a `combine`, in the order of the rows.
    First,
    Last,
    /// Operands: the values, then the weights.
    WeightedAvg,
    /// Operands: Y, then X.
    Slope,
    Intercept,
    Corr,
    User(Arc<UserFunction>),
}

impl Aggregate {
    pub fn name(&self) -> &str {
        match self {
            Aggregate::Sum => "sum",
            Aggregate::Avg => "avg",
            Aggregate::Min => "min",
            Aggregate::Max => "max",
            Aggregate::Count => "count",
            Aggregate::Median => "median",
            Aggregate::Stddev => "stddev",
            Aggregate::Variance => "variance",
            Aggregate::Quantile(_) => "quantile",
            Aggregate::First => "first",
            Aggregate::Last => "last",
            Aggregate::WeightedAvg => "wavg",
            Aggregate::Slope => "slope",
            Aggregate::Intercept => "intercept",
            Aggregate::Corr => "corr",
            Aggregate::User(function) => &function.name,
        }
    }

    pub fn is_paired(&self) -> bool {
        matches!(self, Aggregate::WeightedAvg | Aggregate::Slope | Aggregate::Intercept | Aggregate::Corr)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Series {
    /// `within` is strictly coarser than the operand's frequency, here and below.
    CumSum {
        within: Option<Frequency>,
    },
    CumProd {
        within: Option<Frequency>,
    },
    Diff {
        within: Option<Frequency>,
    },
    /// Over at least one period.
    MovingSum(u32),
    MovingAvg(u32),
    Fill {
        max_gap: Option<u32>,
    },
    Interpolate {
        max_gap: Option<u32>,
    },
    Densify(Real),
    LatestRun,
    /// The base period has the operand's frequency or a coarser one.
    Rebase(Period),
    Trend,
    Stl(Stl),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stl {
    pub part: StlPart,
    /// At least 2.
    pub period: u32,
    /// R's `s.window`, at least 3. Without it the seasonal part is periodic.
    pub window: Option<u32>,
    pub robust: bool,
    pub log: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StlPart {
    Trend,
    Seasonal,
    Remainder,
    Adjusted,
}

impl Series {
    pub fn name(&self) -> &str {
        match self {
            Series::CumSum { .. } => "cumsum",
            Series::CumProd { .. } => "cumprod",
            Series::Diff { .. } => "diff",
            Series::MovingSum(_) => "moving_sum",
            Series::MovingAvg(_) => "moving_avg",
            Series::Fill { .. } => "fill",
            Series::Interpolate { .. } => "interpolate",
            Series::Densify(_) => "densify",
            Series::LatestRun => "latest_run",
            Series::Rebase(_) => "rebase",
            Series::Trend => "trend",
            Series::Stl(Stl { part: StlPart::Trend, .. }) => "stl_T",
            Series::Stl(Stl { part: StlPart::Seasonal, .. }) => "stl_S",
            Series::Stl(Stl { part: StlPart::Remainder, .. }) => "stl_R",
            Series::Stl(Stl { part: StlPart::Adjusted, .. }) => "stl_SA",
        }
    }
}
