//! The terms that a graph is read by.

pub const KPIONTO: [&str; 2] = ["http://w3id.org/kpionto/", "https://w3id.org/kpionto/"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    /// The classes. Their statements have the subject as their object too.
    IsDimension,
    IsLevel,
    IsMember,
    IsIndicator,
    Label,
    AltLabel,
    Comment,
    InDimension,
    InLevel,
    Rollup,
    Formula,
    Function,
    Argument,
    Position,
    Value,
    Aggregation,
}

pub const CLASSES: [(&str, Property); 4] = [
    ("Dimension", Property::IsDimension),
    ("Level", Property::IsLevel),
    ("Member", Property::IsMember),
    ("Indicator", Property::IsIndicator),
];

pub const PROPERTIES: [(&str, Property); 10] = [
    ("inDimension", Property::InDimension),
    ("inLevel", Property::InLevel),
    ("rollup", Property::Rollup),
    ("mRollup", Property::Rollup),
    ("hasFormula", Property::Formula),
    ("hasFunction", Property::Function),
    ("hasArgument", Property::Argument),
    ("hasArgumentPosition", Property::Position),
    ("hasArgumentValue", Property::Value),
    ("hasAggregationFunction", Property::Aggregation),
];
