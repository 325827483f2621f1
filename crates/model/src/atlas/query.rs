//! Queries, as the nested loops that compute them.

use serde::{Deserialize, Serialize};

use super::{Column, Expr, Slot, Statistic, TableId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Query {
    pub body: Body,
    pub columns: Vec<Column>,
    /// The slot of the first column. The others follow, then the values that only `ORDER BY` needs.
    pub first: Slot,
    pub is_distinct: bool,
    pub order: Vec<SortKey>,
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
}

impl Query {
    pub fn new(body: Body, columns: Vec<Column>, first: Slot) -> Query {
        Query { body, columns, first, is_distinct: false, order: vec![], limit: None, offset: None }
    }

    pub fn slots(&self) -> std::ops::Range<Slot> {
        self.first..self.first + self.columns.len()
    }

    pub fn results(&self) -> Vec<Expr> {
        self.slots().zip(&self.columns).map(|(slot, column)| Expr::slot(slot, column.ty)).collect()
    }

    /// The table whose rows drive it, through any subqueries at the head of `FROM`.
    pub fn driver(&self) -> Option<TableId> {
        let Body::Select(select) = &self.body else { return None };
        match &select.from.first()?.relation {
            Relation::Table { table, .. } => Some(*table),
            Relation::Query(query) => query.driver(),
            Relation::Function { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Body {
    Select(Box<Select>),
    Values(Vec<Vec<Expr>>),
    /// Combined from left to right, starting from no rows.
    Compound(Vec<(SetOperator, Query)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SetOperator {
    UnionAll,
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SortKey {
    /// Counted from the query's first slot.
    pub column: usize,
    pub is_descending: bool,
    pub has_nulls_first: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Select {
    /// The conditions that read no column of `from`.
    pub guard: Vec<Expr>,
    pub from: Vec<Join>,
    /// On the first table.
    pub window: Option<Window>,
    pub grouping: Option<Grouping>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Join {
    pub relation: Relation,
    pub scan: Scan,
    /// A `LEFT JOIN`.
    pub is_outer: bool,
    /// The conditions that a row of nulls must pass too.
    pub after: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    Table {
        table: TableId,
        /// This place reads the table once in a whole run, so a source need not be kept for it.
        is_read_once: bool,
    },
    Query(Box<Query>),
    Function {
        routine: usize,
        arguments: Vec<Expr>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scan {
    /// The slots of the columns.
    pub first: Slot,
    pub width: usize,
    /// The columns that are read.
    pub used: Vec<usize>,
    /// Narrows the rows down. `filters` still decide.
    pub lookup: Option<Lookup>,
    pub filters: Vec<Expr>,
}

impl Scan {
    pub fn slots(&self) -> std::ops::Range<Slot> {
        self.first..self.first + self.width
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lookup {
    Equal { columns: Vec<usize>, values: Vec<Expr> },
    Range { column: usize, low: Option<Expr>, high: Option<Expr> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    pub partition: Vec<Expr>,
    pub filter: Option<Expr>,
    /// For `RANGE`, a `Timestamp` or a number of seconds. Without it, time is the count of a partition's tuples.
    pub time: Option<Expr>,
    /// The greatest age of a tuple in the window: in microseconds, or in tuples.
    pub reach: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Grouping {
    /// Each with the slot that holds it for the group. A plain column keeps its own.
    pub keys: Vec<(Expr, Slot)>,
    pub calls: Vec<AggregateCall>,
    pub having: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AggregateCall {
    pub aggregate: Aggregate,
    pub arguments: Vec<Expr>,
    pub is_distinct: bool,
    /// The slot of the first result.
    pub first: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aggregate {
    Builtin(Statistic),
    Routine(usize),
}
