//! Conditions, and the functions of dimensions that conditions and groups are made of.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::period::Frequency;
use crate::schema::{DimType, Dimension, Member};

/// A member computed from a tuple's key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KeyExpr {
    Dimension(Dimension),
    Literal(Member),
    /// To a strictly coarser frequency.
    RollUp(Frequency, Box<KeyExpr>),
    /// Looks up the arguments, which have the types of the mapping's dimensions, in order.
    Mapping {
        name: Name,
        arguments: Vec<KeyExpr>,
        ty: DimType,
    },
    PeriodNumber(Box<KeyExpr>),
    /// The first code points of a text.
    Left(Box<KeyExpr>, u32),
    /// In code points.
    Length(Box<KeyExpr>),
}

impl KeyExpr {
    pub fn ty(&self) -> DimType {
        match self {
            KeyExpr::Dimension(dimension) => dimension.ty,
            KeyExpr::Literal(member) => member.ty(),
            KeyExpr::RollUp(frequency, _) => DimType::Time(*frequency),
            KeyExpr::Mapping { ty, .. } => *ty,
            KeyExpr::Left(..) => DimType::Text,
            KeyExpr::PeriodNumber(_) | KeyExpr::Length(_) => DimType::Int,
        }
    }

    pub fn arguments(&self) -> &[KeyExpr] {
        match self {
            KeyExpr::Dimension(_) | KeyExpr::Literal(_) => &[],
            KeyExpr::Mapping { arguments, .. } => arguments,
            KeyExpr::RollUp(_, inner)
            | KeyExpr::PeriodNumber(inner)
            | KeyExpr::Left(inner, _)
            | KeyExpr::Length(inner) => std::slice::from_ref(inner),
        }
    }

    /// Visits this expression and every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a KeyExpr)) {
        visit(self);
        for argument in self.arguments() {
            argument.walk(visit);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The one that holds of two known values exactly where this one does not.
    pub fn opposite(self) -> Comparison {
        match self {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NotEqual => "<>",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        }
    }

    #[inline]
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

/// A position in the list of operands of the operator or assertion that holds it.
pub type Operand = usize;

/// A three-valued test at one key. Every operand's dimensions are among the key's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Condition {
    /// Compares two measures; unknown if either is absent. `X in (1, 2)` is an `Any` of these.
    Values(Operand, Comparison, Operand),
    /// Compares two members of one type.
    Keys(KeyExpr, Comparison, KeyExpr),
    /// The members have the key's type.
    KeyIn(KeyExpr, Vec<Member>),
    ValueDefined(Operand),
    /// Whether every mapping in the expression covers its arguments.
    KeyDefined(KeyExpr),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// Visits this condition and every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Condition)) {
        visit(self);
        match self {
            Condition::Not(inner) => inner.walk(visit),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| part.walk(visit)),
            _ => {}
        }
    }

    /// The outermost key expressions, in order.
    pub fn keys(&self) -> Vec<&KeyExpr> {
        let mut keys = Vec::new();
        self.walk(&mut |condition| match condition {
            Condition::Keys(left, _, right) => keys.extend([left, right]),
            Condition::KeyIn(key, _) | Condition::KeyDefined(key) => keys.push(key),
            _ => {}
        });
        keys
    }
}
