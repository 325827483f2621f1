//! Typed expressions over slots.

use serde::{Deserialize, Serialize};

use super::{Function, Query, Slot, TableId, Type};
use crate::condition::Comparison;
use crate::{Name, Real};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Expr {
    pub op: Op,
    pub operands: Vec<Expr>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Null,
    /// An `Int` or a `Timestamp`.
    Int(i64),
    Real(Real),
    Text(Name),
    Slot(Slot),
    Sqlcode,
    Arithmetic(Arithmetic),
    Compare(Comparison),
    And,
    Or,
    Not,
    IsNull,
    /// Pairs of a condition and a value, then the value for when none holds.
    Case,
    /// From the operand's type to this one. It fails where something would be lost.
    Convert,
    /// A text that is compared with a number. It stays whole if it can, whatever the type says.
    ParseNumber,
    Function(Function),
    Subquery(Box<Subquery>),
    /// `IN` over one whole column of a table, which an index can answer.
    InColumn(TableId, usize),
}

/// With a `Timestamp`, numbers are seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Arithmetic::Add => "+",
            Arithmetic::Subtract => "-",
            Arithmetic::Multiply => "*",
            Arithmetic::Divide => "/",
            Arithmetic::Remainder => "%",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subquery {
    pub kind: SubqueryKind,
    pub query: Query,
    /// The slots of enclosing queries that it reads.
    pub outer: Vec<Slot>,
    /// If this is known. Nothing that its statement does can then change its rows.
    pub reads_only_sources: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SubqueryKind {
    Scalar,
    Exists,
    /// The expression's operands are the row to look for.
    In,
    /// Its rows are a key and a value. The operand is a key, and the result is that key's value, or null.
    ByKey,
}

impl Expr {
    pub fn new(op: Op, operands: Vec<Expr>, ty: Type) -> Expr {
        Expr { op, operands, ty }
    }

    pub fn leaf(op: Op, ty: Type) -> Expr {
        Expr::new(op, vec![], ty)
    }

    pub fn null() -> Expr {
        Expr::leaf(Op::Null, Type::Null)
    }

    pub fn slot(slot: Slot, ty: Type) -> Expr {
        Expr::leaf(Op::Slot(slot), ty)
    }

    /// Whether it is the condition that this slot equals this value, either way round.
    pub fn equates(&self, slot: Slot, value: &Expr) -> bool {
        self.op == Op::Compare(Comparison::Equal)
            && self.operands.contains(value)
            && self.operands.iter().any(|side| side.op == Op::Slot(slot))
    }

    /// The highest slot below `end` that it reads.
    pub fn last_slot(&self, end: Slot) -> Option<Slot> {
        let own = match &self.op {
            Op::Slot(slot) => std::slice::from_ref(slot),
            Op::Subquery(subquery) => &subquery.outer,
            _ => &[],
        };
        let inner = self.operands.iter().filter_map(|operand| operand.last_slot(end));
        own.iter().copied().filter(|slot| *slot < end).chain(inner).max()
    }
}
