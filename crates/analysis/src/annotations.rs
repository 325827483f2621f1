//! What the checker learns about the places in a statement's text, for the editor.

use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::operator::Operator;
use exl_model::schema::{DimType, Dimension, Dims};

/// Spans count from the start of the statement's chunk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// In the order of the text. A statement's own name is not among them.
    pub symbols: Vec<(Span, Symbol)>,
    /// The dimensions of each expression that is a cube.
    pub cubes: Vec<(Span, Dims)>,
    pub expectations: Vec<(Span, Expectation)>,
    /// Groups without `as`, each with the name that it takes from its function.
    pub implied_names: Vec<(Span, Name)>,
    /// The mappings that `spread` found by the name of a dimension.
    pub spread_through: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Named(Namespace, Name),
    Builtin(&'static Operator),
    Dimension {
        name: Name,
        ty: Option<DimType>,
        is_definition: bool,
    },
    /// A parameter of the `def` that holds it.
    Local(Name),
    Type(Name),
    /// An option of a source.
    Option(Name),
    /// By its position among the declaration's sources.
    Path(usize),
}

/// What belongs at a place, where it is not just any cube expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// One of these dimensions, bare.
    Dimension(Dims),
    /// One of these dimensions, or a function of them.
    Key(Dims),
    /// A side of a comparison: a key or a cube.
    Comparand(Dims),
    Member(Dimension),
    /// A period of this dimension, or a coarser one.
    Period(Dimension),
    /// A column of the declaration's data.
    Column,
    /// Fixed words, such as `true` and `false`.
    Words(&'static [&'static str]),
}
