//! What a step computes from one row. An absent value is a null.

use exl_model::condition::Comparison;
use exl_model::function::{Binary, Unary};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Member};

use super::Column;

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Column(Column),
    Number(f64),
    Member(Member),
    /// Null outside the function's domain, but infinite past the largest number. An operand that a target may have to
    /// test or repeat is a finite column, or a number that needs no test.
    Unary(Unary, Box<Scalar>),
    Binary(Binary, Box<Scalar>, Box<Scalar>),
    /// The first value if the test passes, and otherwise the second or null.
    When(Box<Test>, Box<Scalar>, Option<Box<Scalar>>),
    FirstPresent(Box<Scalar>, Box<Scalar>),
    RollUp(Frequency, Box<Scalar>),
    /// A period or an integer, so many steps later.
    Advance(Box<Scalar>, i64),
    /// A number that grows by one from each period to the next.
    Position(Box<Scalar>),
    PeriodNumber(Box<Scalar>),
    Left(Box<Scalar>, u32),
    Length(Box<Scalar>),
}

/// It passes or it does not: a comparison with a null does not.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Compare(Scalar, Comparison, Scalar),
    In(Scalar, Vec<Member>),
    Present(Column),
    /// Present, and not infinite.
    Finite(Column),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl From<&Column> for Scalar {
    fn from(column: &Column) -> Scalar {
        Scalar::Column(column.clone())
    }
}

impl From<f64> for Scalar {
    fn from(number: f64) -> Scalar {
        Scalar::Number(number)
    }
}

impl Scalar {
    /// `None` for a number.
    pub fn ty(&self) -> Option<DimType> {
        match self {
            Scalar::Column(column) => column.ty,
            Scalar::Member(member) => Some(member.ty()),
            Scalar::RollUp(frequency, _) => Some(DimType::Time(*frequency)),
            Scalar::Advance(inner, _) => inner.ty(),
            Scalar::PeriodNumber(_) | Scalar::Length(_) => Some(DimType::Int),
            Scalar::Left(..) => Some(DimType::Text),
            _ => None,
        }
    }

    /// Of a period.
    pub fn frequency(&self) -> Frequency {
        self.ty().and_then(DimType::frequency).expect("only a period is given to the calendar's functions")
    }

    /// Whether it is made of keys and members alone, and so never null.
    pub fn is_of_keys(&self) -> bool {
        match self {
            Scalar::Column(column) => column.is_key,
            Scalar::Member(_) => true,
            Scalar::RollUp(_, inner)
            | Scalar::Advance(inner, _)
            | Scalar::PeriodNumber(inner)
            | Scalar::Left(inner, _)
            | Scalar::Length(inner) => inner.is_of_keys(),
            _ => false,
        }
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(self, Scalar::Number(_) | Scalar::Member(_))
    }
}

pub fn unary(function: Unary, operand: impl Into<Scalar>) -> Scalar {
    Scalar::Unary(function, Box::new(operand.into()))
}

pub fn binary(left: impl Into<Scalar>, function: Binary, right: impl Into<Scalar>) -> Scalar {
    Scalar::Binary(function, Box::new(left.into()), Box::new(right.into()))
}

pub fn compare(left: impl Into<Scalar>, comparison: Comparison, right: impl Into<Scalar>) -> Test {
    Test::Compare(left.into(), comparison, right.into())
}

pub fn equal(left: impl Into<Scalar>, right: impl Into<Scalar>) -> Test {
    compare(left, Comparison::Equal, right)
}

pub fn when(test: Test, value: impl Into<Scalar>) -> Scalar {
    Scalar::When(Box::new(test), Box::new(value.into()), None)
}

pub fn either(test: Test, value: impl Into<Scalar>, otherwise: impl Into<Scalar>) -> Scalar {
    Scalar::When(Box::new(test), Box::new(value.into()), Some(Box::new(otherwise.into())))
}

/// How many whole numbers there are from the first to the last.
pub fn span(first: &Column, last: &Column) -> Scalar {
    binary(binary(last, Binary::Subtract, first), Binary::Add, 1.0)
}

/// Whether a period is the first (-1) or the last (1) part of the coarser one that it lies in.
pub fn is_at_edge(time: &Column, coarse: Frequency, direction: i64) -> Test {
    let beside = Scalar::RollUp(coarse, Box::new(Scalar::Advance(Box::new(time.into()), direction)));
    compare(beside, Comparison::NotEqual, Scalar::RollUp(coarse, Box::new(time.into())))
}
