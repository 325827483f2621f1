//! The table of built-in functions. The checker, the composer, completion, hover and the manual all read it.

use crate::expr::Aggregate;

/// Which tuple-level operators can move inside an aggregate `g`, with `c` as the other operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// `g * c`, `c * g`, `g / c`, `-g`.
    Scaling,
    /// Those, and `g + c`, `c + g`, `g - c`, `c - g`.
    ScalingAndOffsets,
    /// `g + c`, `c + g`, `g - c`; `g * c`, `c * g` and `g / c` only for a positive constant.
    OrderPreserving,
    Nothing,
}

pub fn distribution(aggregate: &Aggregate) -> Distribution {
    match aggregate {
        Aggregate::Sum => Distribution::Scaling,
        Aggregate::Avg | Aggregate::Median => Distribution::ScalingAndOffsets,
        Aggregate::Min | Aggregate::Max => Distribution::OrderPreserving,
        _ => Distribution::Nothing,
    }
}
