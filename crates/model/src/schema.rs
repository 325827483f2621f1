//! Dimensions, their types and their members.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::period::{Frequency, Period};
use crate::{Name, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DimType {
    Text,
    Int,
    Time(Frequency),
}

impl DimType {
    pub fn all() -> impl Iterator<Item = DimType> {
        [DimType::Text, DimType::Int].into_iter().chain(Frequency::ALL.map(DimType::Time))
    }

    pub fn from_name(name: &str) -> Option<DimType> {
        DimType::all().find(|ty| ty.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            DimType::Text => "text",
            DimType::Int => "int",
            DimType::Time(frequency) => frequency.name(),
        }
    }

    pub fn frequency(self) -> Option<Frequency> {
        match self {
            DimType::Time(frequency) => Some(frequency),
            DimType::Text | DimType::Int => None,
        }
    }
}

impl fmt::Display for DimType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dimension {
    pub name: Name,
    pub ty: DimType,
}

impl Dimension {
    pub fn new(name: impl Into<Name>, ty: DimType) -> Dimension {
        Dimension { name: name.into(), ty }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", names::written(&self.name), self.ty)
    }
}

/// A cube's dimensions, in the order that its results show them. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dims(Arc<[Dimension]>);

impl Dims {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|dimension| dimension.name == name)
    }

    pub fn named(&self, name: &str) -> Option<&Dimension> {
        self.iter().find(|dimension| dimension.name == name)
    }

    /// Whether every dimension of `other` is here, with the same type.
    pub fn includes(&self, other: &Dims) -> bool {
        other.iter().all(|dimension| self.contains(dimension))
    }

    /// Whether both have the same dimensions, in any order.
    pub fn same_set(&self, other: &Dims) -> bool {
        self.len() == other.len() && self.includes(other)
    }

    pub fn times(&self) -> impl Iterator<Item = &Dimension> {
        self.iter().filter(|dimension| dimension.ty.frequency().is_some())
    }
}

impl std::ops::Deref for Dims {
    type Target = [Dimension];

    fn deref(&self) -> &[Dimension] {
        &self.0
    }
}

impl FromIterator<Dimension> for Dims {
    fn from_iter<I: IntoIterator<Item = Dimension>>(dimensions: I) -> Dims {
        Dims(dimensions.into_iter().collect())
    }
}

impl fmt::Display for Dims {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimensions: Vec<String> = self.iter().map(Dimension::to_string).collect();
        write!(out, "({})", dimensions.join(", "))
    }
}

/// One value of a dimension. Text is NFC-normalized. `Display` gives the spelling of results, without quotes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Member {
    Text(Name),
    Int(i64),
    Period(Period),
}

impl Member {
    pub fn ty(&self) -> DimType {
        match self {
            Member::Text(_) => DimType::Text,
            Member::Int(_) => DimType::Int,
            Member::Period(period) => DimType::Time(period.frequency),
        }
    }

    /// The member as it is written in a program.
    pub fn written(&self) -> String {
        match self {
            Member::Int(number) => number.to_string(),
            Member::Period(Period { frequency: Frequency::Year, ordinal }) => ordinal.to_string(),
            Member::Text(_) | Member::Period(_) => names::quoted(&self.to_string()),
        }
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Member::Text(text) => out.write_str(text),
            Member::Int(number) => number.fmt(out),
            Member::Period(period) => period.fmt(out),
        }
    }
}
