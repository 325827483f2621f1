//! A checked ATLaS file: its names are resolved, its conversions written out, and its conditions placed.
//!
//! Every value that a statement can name lives in a numbered slot: first the parameters, then the columns of each
//! table that it reads and the results of each of its queries.

mod expr;
mod function;
mod query;
pub mod timestamp;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::expr::{Arithmetic, Expr, Op, Subquery, SubqueryKind};
pub use self::function::{BUILTINS, Builtin, BuiltinInfo, Function, Statistic};
pub use self::query::*;
use crate::Name;
use crate::diagnostic::Span;
use crate::schema::{DimType, Dimension};
use crate::source::{self, KeyField, MeasureField, ReadOptions, Source, Structure};

/// Calls of aggregates and functions that may be under way at once.
pub const RECURSION: usize = 10_000;

/// Tables in one `FROM`.
pub const JOINED_TABLES: usize = 64;

/// The column that holds a tuple's time.
pub const TIME_COLUMN: &str = "Tstamp";

pub type Slot = usize;

/// A condition is an `Int`: 1, 0 or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Int,
    Real,
    Text,
    /// Microseconds since 1970 began.
    Timestamp,
    /// Of `NULL`, which fits anywhere.
    Null,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::Int => "Int",
            Type::Real => "Real",
            Type::Text => "Text",
            Type::Timestamp => "Timestamp",
            Type::Null => "Null",
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Type::Int | Type::Real)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Column {
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub file: PathBuf,
    pub tables: Vec<Table>,
    pub routines: Vec<Routine>,
    /// The top-level statements, with those that fill tables.
    pub main: Vec<Statement>,
    pub slots: usize,
}

impl Program {
    /// The same program with only those of its first `count` statements that something with these effects depends on.
    pub fn leading_to(&self, count: usize, effects: &Effects) -> Program {
        let (mut needed, mut main) = (effects.clone(), vec![]);
        for statement in self.main[..count].iter().rev() {
            let sets_sqlcode = main.last().is_some_and(|next: &Statement| next.reads_sqlcode);
            if sets_sqlcode || needed.depends_on(&statement.effects) {
                needed.add_tables(&statement.effects);
                main.push(statement.clone());
            }
        }
        main.reverse();
        Program { main, ..self.clone() }
    }

    /// The same program with only this statement and those that it depends on.
    pub fn ending_with(&self, position: usize) -> Program {
        let last = &self.main[position];
        let mut program = if last.reads_sqlcode { self.clone() } else { self.leading_to(position, &last.effects) };
        program.main.truncate(position);
        program.main.push(last.clone());
        program
    }
}

/// An aggregate as EXL and wrangle files call it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Callable {
    /// A hash of the program. It comes first, so that each aggregate of an edited file is seen to differ at once.
    pub digest: u64,
    pub program: Arc<Program>,
    pub routine: usize,
    /// As it is written.
    pub header: String,
    pub documentation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Table {
    pub name: Name,
    pub columns: Vec<Column>,
    pub is_stream: bool,
    pub source: Option<TableSource>,
    /// The first column of each `BTREE`.
    pub ordered: Vec<usize>,
}

impl Table {
    /// What the reader is told of the table, if it reads this path: its keys are the columns that must be there.
    pub fn declaration(&self, folder: &Path, path: &str) -> Option<Source> {
        let own = self.source.as_ref()?;
        let required = self.columns.iter().enumerate().filter(|(position, _)| own.time != Some(*position));
        let keys = required.map(|(_, column)| KeyField {
            dimension: Dimension { name: column.name.clone(), ty: DimType::Text },
            column: source::Column::Implied,
        });
        let measure = MeasureField { name: self.name.clone(), ty: None, column: source::Column::Position(1) };
        Some(Source {
            inputs: vec![source::Input::File { folder: folder.to_owned(), path: path.to_owned() }],
            structure: Some(Structure { keys: keys.collect(), measure }),
            options: own.options.clone(),
            ..Source::default()
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TableSource {
    pub input: Input,
    pub options: ReadOptions,
    /// The column that gets the arrival time if the source lacks it.
    pub time: Option<usize>,
    /// The columns that some statement reads.
    pub used: BTreeSet<usize>,
    /// How many places read the table.
    pub readers: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// A path or a glob, relative to the program's folder.
    Path(String),
    /// Bound when the program is run.
    Named(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TableId {
    Global(usize),
    Local(usize),
}

/// An aggregate, or a table function, whose statements are in `initialize`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Routine {
    pub name: Name,
    pub is_function: bool,
    pub parameters: Vec<Column>,
    pub returns: Vec<Column>,
    /// With `REVISE`, the first is `EXPIRED`.
    pub tables: Vec<Table>,
    /// Fills the tables that are declared with `AS`.
    pub setup: Vec<Statement>,
    pub initialize: Vec<Statement>,
    pub iterate: Vec<Statement>,
    pub revise: Option<Vec<Statement>>,
    pub terminate: Vec<Statement>,
    pub slots: usize,
    pub effects: Effects,
}

impl Routine {
    /// Whether it goes from one number to one number, as EXL and wrangle files need.
    pub fn is_numeric_aggregate(&self) -> bool {
        let is_number = |columns: &[Column]| matches!(columns, [only] if only.ty.is_number());
        !self.is_function && is_number(&self.parameters) && is_number(&self.returns)
    }

    /// Whether it has work left when its input ends.
    pub fn is_blocking(&self) -> bool {
        !self.terminate.is_empty()
    }

    /// Whether it may return rows before its input ends.
    pub fn returns_early(&self) -> bool {
        let mut early = self.initialize.iter().chain(&self.iterate).chain(self.revise.iter().flatten());
        early.any(|statement| matches!(statement.action, Action::Insert(Insert { table: None, .. })))
    }
}

/// What a statement or a routine touches outside itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Effects {
    /// Global tables, with those of all that it calls.
    pub reads: BTreeSet<usize>,
    pub writes: BTreeSet<usize>,
    /// The routines that it names itself.
    pub calls: BTreeSet<usize>,
}

impl Effects {
    /// Whether that added any.
    pub fn add_tables(&mut self, other: &Effects) -> bool {
        let before = self.reads.len() + self.writes.len();
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.reads.len() + self.writes.len() > before
    }

    /// Whether the other changes a table that this one touches.
    pub fn depends_on(&self, other: &Effects) -> bool {
        !other.writes.is_disjoint(&self.reads) || !other.writes.is_disjoint(&self.writes)
    }

    /// Whether the order of the two could matter.
    pub fn conflicts_with(&self, other: &Effects) -> bool {
        self.depends_on(other) || other.depends_on(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Statement {
    pub action: Action,
    pub span: Span,
    /// From 1.
    pub line: usize,
    pub effects: Effects,
    pub reads_sqlcode: bool,
    pub reads_parameters: bool,
    /// Nothing that it calls changes a table, so a subquery that needs no outer row is computed once.
    pub is_stable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    Select(Query),
    Insert(Insert),
    Change(Change),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Insert {
    /// `None` for `RETURN`.
    pub table: Option<TableId>,
    pub query: Query,
    /// One for each column of the table, from the query's results.
    pub values: Vec<Expr>,
    /// The query reads the table, so it must end before the first row goes in.
    pub is_deferred: bool,
    /// It is the `AS` of a declaration, and leaves `SQLCODE` alone.
    pub is_filling: bool,
}

/// An `UPDATE` or a `DELETE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    pub table: TableId,
    pub scan: Scan,
    /// The new value of each column that is set. A `DELETE` sets none.
    pub assignments: Vec<(usize, Expr)>,
    /// A subquery may read the table, so every row is looked at before the first one changes.
    pub is_deferred: bool,
}
