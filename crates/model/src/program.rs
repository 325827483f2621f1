//! The checked program: plain data, and all that the back end sees.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::condition::{Comparison, Condition, Operand};
use crate::expr::{Expr, Node, NodeId, Op};
use crate::function::{Binary, Unary};
use crate::schema::Dims;
use crate::settings::Settings;
use crate::source::Source;
use crate::{Name, Real, wrangle};

/// A project without errors, or the part of one that a run needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The project's folder.
    pub root: PathBuf,
    /// The program files that it was made from.
    pub files: Vec<PathBuf>,
    pub settings: Settings,
    /// Each after those that it reads, and otherwise in the order of the text.
    pub cubes: Vec<Cube>,
    pub mappings: Vec<Mapping>,
    /// The wrangle tables that the sources read.
    pub tables: Vec<wrangle::Table>,
    /// The cubes to publish. The analysis has already applied `--all`, `--cube` and `--changed`.
    pub results: Vec<Name>,
    /// The assertions to check in this run.
    pub assertions: Vec<Assertion>,
    pub tests: Vec<Test>,
    /// The parameters in use and their values as written, for the record of a run.
    pub parameters: Vec<(Name, String)>,
}

impl Program {
    /// The cubes that have a source, and then the mappings.
    pub fn sources(&self) -> impl Iterator<Item = Declared<'_>> {
        self.cubes.iter().filter_map(Cube::declared).chain(self.mappings.iter().map(Mapping::declared))
    }
}

/// A cube or a mapping with the source of its rows.
#[derive(Clone, Copy, Debug)]
pub struct Declared<'p> {
    pub name: &'p Name,
    pub documentation: &'p str,
    pub origin: &'p Origin,
    pub source: &'p Source,
    pub is_mapping: bool,
}

/// Where a statement starts, for messages. Lines count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub file: PathBuf,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cube {
    pub name: Name,
    pub documentation: Option<String>,
    pub origin: Origin,
    pub dims: Dims,
    pub definition: Definition,
}

impl Cube {
    /// Nothing if it is derived.
    pub fn declared(&self) -> Option<Declared<'_>> {
        let Cube { name, documentation, origin, definition: Definition::Source(source), .. } = self else {
            return None;
        };
        let documentation = documentation.as_deref().unwrap_or_default();
        Some(Declared { name, documentation, origin, source, is_mapping: false })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Definition {
    /// Its structure is known: declared or inferred.
    Source(Arc<Source>),
    Derived(Arc<Expr>),
}

/// A function from members to a member. Its source's structure is known, and its measure has a dimension type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapping {
    pub name: Name,
    pub documentation: Option<String>,
    pub origin: Origin,
    pub source: Arc<Source>,
}

impl Mapping {
    pub fn declared(&self) -> Declared<'_> {
        let Mapping { name, documentation, origin, source } = self;
        Declared { name, documentation: documentation.as_deref().unwrap_or_default(), origin, source, is_mapping: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    pub name: Name,
    pub origin: Origin,
    /// `assert` stops the run; `warn` does not.
    pub is_fatal: bool,
    pub check: Arc<Check>,
}

/// A condition that must be true at every key of the operands in `keys_from`, which must have at least one key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub expr: Expr,
    pub operands: Vec<Labelled>,
    pub condition: Condition,
    /// These operands have exactly the dimensions in `dims`, perhaps in another order.
    pub keys_from: Vec<Operand>,
    pub dims: Dims,
}

/// A node with its text in the program, to head its values in a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labelled {
    pub node: NodeId,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub name: Name,
    pub origin: Origin,
    pub equality: Arc<Equality>,
}

/// Two expressions with the same set of dimensions, which must have the same keys and values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Equality {
    pub expr: Expr,
    pub left: Labelled,
    pub right: Labelled,
    /// The absolute difference allowed; 0 for an exact test.
    pub tolerance: Real,
}

impl Equality {
    /// The assertion that holds where the test does, except that it fails if neither side has a key.
    pub fn as_check(&self) -> Check {
        let mut expr = self.expr.clone();
        let dims = expr[self.left.node].dims.clone();
        let mut operands = vec![self.left.clone(), self.right.clone()];
        let mut condition = Condition::Values(0, Comparison::Equal, 1);
        if *self.tolerance > 0.0 {
            let sides = vec![self.left.node, self.right.node];
            let difference = expr.add(Node { op: Op::Binary(Binary::Subtract), operands: sides, dims: dims.clone() });
            let distance = expr.add(Node { op: Op::Unary(Unary::Abs), operands: vec![difference], dims: dims.clone() });
            let bound = expr.add(Node { op: Op::Number(self.tolerance), operands: vec![], dims: Dims::default() });
            operands.push(Labelled { node: distance, label: "difference".into() });
            operands.push(Labelled { node: bound, label: "tolerance".into() });
            condition = Condition::Values(2, Comparison::LessOrEqual, 3);
        }
        Check { expr, operands, condition, keys_from: vec![0, 1], dims }
    }
}
