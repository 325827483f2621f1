//! What a target cannot express.

use exl_mappings::Graph;
use exl_model::Name;
use exl_model::expr::{NodeId, Op};
use exl_model::schema::DimType;

/// A step that a target cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{statement} uses {what}, which {target} cannot express")]
pub struct Unsupported {
    /// The name of the statement that holds it.
    pub statement: Name,
    /// The operator, as in `stl_T`.
    pub what: String,
    pub target: &'static str,
}

impl Unsupported {
    pub(crate) fn new(statement: &Name, what: impl Into<String>, target: &'static str) -> Unsupported {
        Unsupported { statement: statement.clone(), what: what.into(), target }
    }
}

/// The sections that have any text, or else every step that the target cannot express.
pub fn all_supported(sections: Vec<Result<String, Unsupported>>) -> Result<Vec<String>, Vec<Unsupported>> {
    let refused: Vec<Unsupported> = sections.iter().filter_map(|section| section.as_ref().err().cloned()).collect();
    if refused.is_empty() {
        Ok(sections.into_iter().flatten().filter(|it| !it.is_empty()).collect())
    } else {
        Err(refused)
    }
}

/// Describes a shift so far out of range that engines fail on it, each in its own way.
pub fn excessive_shift(graph: &Graph, id: NodeId) -> Option<String> {
    let Op::Shift { dimension, steps } = &graph[id].op else { return None };
    let reach = match graph[id].dims.named(dimension)?.ty {
        DimType::Time(frequency) => frequency.ordinals().end() - frequency.ordinals().start(),
        _ => i64::from(i32::MAX),
    };
    (steps.unsigned_abs() > reach.unsigned_abs()).then(|| format!("a shift by {steps} steps"))
}
