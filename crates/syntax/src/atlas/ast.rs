//! The typed tree of an ATLaS file.

use exl_model::Name;
use exl_model::atlas::{Arithmetic, SetOperator, Type};
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Diagnostic, Span};

use crate::options::Written;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    /// Without its `;`.
    pub span: Span,
    /// The comment lines just above it.
    pub documentation: Option<String>,
    /// The codes in the `-- exl: allow(…)` comments before it.
    pub allowed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Table(Box<Table>),
    Routine(Routine),
    Block(Block),
    Select(Query),
    Insert {
        table: Label,
        columns: Option<Vec<Label>>,
        rows: Query,
    },
    /// A `DELETE` has no assignments.
    Change {
        table: Label,
        alias: Option<Label>,
        assignments: Vec<(Label, Expr)>,
        filter: Option<Expr>,
    },
    /// With the name that it seems to declare.
    Broken(Option<Label>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub text: Name,
    pub span: Span,
}

impl Label {
    pub fn is(&self, name: &str) -> bool {
        same_name(&self.text, name)
    }
}

/// Names ignore case.
pub fn same_name(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: Label,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: Label,
    pub is_stream: bool,
    pub columns: Vec<Column>,
    pub indexes: Vec<Vec<Label>>,
    pub source: Option<Source>,
    pub rows: Option<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub input: Label,
    pub is_path: bool,
    pub options: Vec<Written>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub name: Label,
    pub is_function: bool,
    pub parameters: Vec<Column>,
    /// A lone type gives a column that has the routine's name, and an empty span.
    pub returns: Vec<Column>,
    /// All that is before the body.
    pub header: Span,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Initialize,
    Iterate,
    Revise,
    Terminate,
}

impl Phase {
    pub const ALL: [Phase; 4] = [Phase::Initialize, Phase::Iterate, Phase::Revise, Phase::Terminate];

    pub fn name(self) -> &'static str {
        match self {
            Phase::Initialize => "INITIALIZE",
            Phase::Iterate => "ITERATE",
            Phase::Revise => "REVISE",
            Phase::Terminate => "TERMINATE",
        }
    }

    pub fn named(word: &str) -> Option<Phase> {
        Phase::ALL.into_iter().find(|phase| phase.name().eq_ignore_ascii_case(word))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub labels: Vec<(Phase, Span)>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub first: Arm,
    pub others: Vec<(SetOperator, Arm)>,
    pub order: Vec<Ordering>,
    pub limit: Option<Box<Expr>>,
    pub offset: Option<Box<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arm {
    Select(Box<Select>),
    Values(Vec<(Vec<Expr>, Span)>),
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ordering {
    pub expr: Expr,
    pub is_descending: bool,
    pub has_nulls_first: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub is_distinct: bool,
    pub items: Vec<SelectItem>,
    pub from: Vec<Join>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectItem {
    Star { table: Option<Label>, span: Span },
    Expr { expr: Expr, alias: Option<Label> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub relation: Relation,
    pub alias: Option<Label>,
    /// New names for the columns.
    pub columns: Vec<Label>,
    pub window: Option<Window>,
    pub is_outer: bool,
    pub on: Option<Expr>,
    pub using: Vec<Label>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Relation {
    Table(Label),
    Query(Query),
    Function(Call),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub partition: Vec<Expr>,
    pub size: WindowSize,
    pub filter: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowSize {
    Rows(i64),
    Micros(i64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// `a NOT IN b` and its like are a `Not` around the plain form.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Int(i64),
    Real(f64),
    Text(Name),
    Timestamp(i64),
    Column {
        table: Option<Label>,
        name: Label,
    },
    Call(Call),
    Cast(Box<Expr>, Type),
    Case {
        subject: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    /// Two or more values in brackets.
    Row(Vec<Expr>),
    Subquery(Box<Query>),
    Exists(Box<Query>),
    Operator(Operator, Vec<Expr>),
    InQuery(Box<Expr>, Box<Query>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Negate,
    Arithmetic(Arithmetic),
    Power,
    Concatenate,
    Compare(Comparison),
    /// These two take any number of operands.
    And,
    Or,
    Not,
    IsNull,
    Like,
    Between,
    /// The first operand is looked for among the others.
    InList,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: Label,
    pub arguments: Arguments,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arguments {
    Star,
    Query(Box<Query>),
    Values { values: Vec<Expr>, is_distinct: bool },
}

impl Expr {
    /// The expressions directly inside it, but not those of its subqueries.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Call(Call { arguments: Arguments::Values { values, .. }, .. })
            | ExprKind::Row(values)
            | ExprKind::Operator(_, values) => values.iter().collect(),
            ExprKind::Cast(operand, _) | ExprKind::InQuery(operand, _) => vec![operand],
            ExprKind::Case { subject, branches, otherwise } => {
                let branches = branches.iter().flat_map(|(when, then)| [when, then]);
                subject.as_deref().into_iter().chain(branches).chain(otherwise.as_deref()).collect()
            }
            _ => vec![],
        }
    }
}
