//! What a name means to the statements that use it. Only a change here reaches them.

use std::sync::Arc;

use exl_model::schema::{DimType, Dims, Member};
use exl_model::udf::UserFunction;
use exl_model::wrangle::Type;
use exl_model::{Name, Real};
use exl_syntax::ast::Statement;

use crate::database::Links;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Undefined,
    /// Defined, but broken or waiting for its data. Its users get no error of their own.
    Unknown,
    Cube(Dims),
    Constant(Real),
    /// A constant that is computed from a parameter which is not set.
    UnsetConstant,
    Parameter(Parameter),
    Def(Arc<Def>),
    Mapping(MappingType),
    Function(Arc<UserFunction>),
    /// All of a project's mappings, which `spread` finds by the name of a dimension.
    Mappings(Arc<[(Name, Meaning)]>),
    /// The type of a wrangle table's records.
    Table(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// A stand-in of the right type while the parameter is not set.
    pub value: Literal,
    pub is_set: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(f64),
    Member(Member),
}

impl Literal {
    pub fn type_name(&self) -> &'static str {
        match self {
            Literal::Number(_) => "number",
            Literal::Member(member) => member.ty().name(),
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Literal::Number(number) => number.fmt(out),
            Literal::Member(member) => member.fmt(out),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Def {
    pub statement: Arc<Statement>,
    pub(crate) links: Links,
    pub(crate) own_size: usize,
    /// The operators in its body after expanding the `def`s that it calls.
    pub(crate) size: usize,
    pub(crate) gives: Gives,
    /// The positions of the parameters that are sure to be cubes or numbers.
    pub(crate) operands: Vec<usize>,
}

/// What the body of a `def` is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gives {
    Cube,
    /// A function of a key, such as `left(code, 2)`.
    Key,
    Condition,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MappingType {
    pub dims: Dims,
    pub ty: DimType,
}
