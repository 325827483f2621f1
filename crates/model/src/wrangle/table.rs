//! A checked wrangle file.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FileSource, Function, SourceFormat, Step, Traversal, Type};
use crate::Name;
use crate::condition::Comparison;
use crate::date_pattern::DatePattern;
use crate::udf::UserFunction;

/// Its types come from a sample. Generated code relies on them, and the embedded evaluator does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: Name,
    pub file: PathBuf,
    pub source: TableSource,
    /// The files that its own paths matched when it was checked.
    pub inputs: Vec<PathBuf>,
    pub stages: Vec<Stage>,
    /// With none in the target, the target is the source record.
    pub attributes: Vec<Attribute>,
    /// The position of the attribute whose elements each get a record.
    pub explode: Option<usize>,
    /// Each after its operands.
    pub nodes: Vec<Node>,
    /// The names in a target record.
    pub columns: Vec<Name>,
    #[serde(skip)]
    pub record: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableSource {
    /// There is no `from`: the command names the input.
    Unnamed,
    Files(Box<FileSource>, SourceFormat),
    /// Other wrangle files, one after another.
    Tables(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// Computes the attribute at this position.
    Define(usize),
    Where(NodeId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: Name,
    pub value: NodeId,
    /// False for a `let`.
    pub is_in_target: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub op: Op,
    #[serde(skip)]
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Literal(Literal),
    Select(Root, Vec<Step>),
    Struct(Vec<(Name, NodeId)>),
    Array(Vec<NodeId>),
    Not(NodeId),
    Negate(NodeId),
    Binary(Operator, NodeId, NodeId),
    If(NodeId, NodeId, NodeId),
    /// An array, and what is computed for each of its elements.
    Each(Traversal, NodeId, NodeId),
    /// An aggregate has one operand, which is an array.
    Call(Function, Vec<NodeId>),
    ToDate(NodeId, DatePattern),
    Try(NodeId),
    /// The operand of an aggregate is an array. That of a function which lists duplicates is an array of the text and
    /// any label.
    User(Arc<UserFunction>, NodeId),
}

/// Where a selector starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Root {
    Record,
    /// The element of the nearest traversal.
    Element,
    Attribute(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(String),
    /// Microseconds since 1970 began: a string that is compared with a date or a timestamp.
    Timestamp(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Default,
    Or,
    And,
    Compare(Comparison),
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Default => "??",
            Operator::Or => "or",
            Operator::And => "and",
            Operator::Compare(comparison) => comparison.symbol(),
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Remainder => "%",
        }
    }
}

impl Op {
    pub fn operands(&self) -> Vec<NodeId> {
        match self {
            Op::Literal(_) | Op::Select(..) => vec![],
            Op::Struct(fields) => fields.iter().map(|(_, value)| *value).collect(),
            Op::Array(operands) | Op::Call(_, operands) => operands.clone(),
            Op::Not(operand) | Op::Negate(operand) | Op::ToDate(operand, _) | Op::Try(operand) => vec![*operand],
            Op::User(_, operand) => vec![*operand],
            Op::Binary(_, left, right) | Op::Each(_, left, right) => vec![*left, *right],
            Op::If(condition, then, otherwise) => vec![*condition, *then, *otherwise],
        }
    }
}

impl Table {
    /// The attributes of the target, with their positions.
    pub fn target(&self) -> impl Iterator<Item = (usize, &Attribute)> {
        self.attributes.iter().enumerate().filter(|(_, attribute)| attribute.is_in_target)
    }

    /// The wrangle tables that it reads directly.
    pub fn upstream(&self) -> &[Name] {
        match &self.source {
            TableSource::Tables(names) => names,
            TableSource::Unnamed | TableSource::Files(..) => &[],
        }
    }
}

impl std::ops::Index<NodeId> for Table {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}
