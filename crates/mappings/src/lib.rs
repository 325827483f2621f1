//! Tgds: splitting, sharing, composing and printing. Pure functions of a checked program, in linear time and without
//! recursion over operators.
//!
//! [`Graph`] holds the shared elementary tgds, [`Composition`] groups them into the statements of a target, and
//! [`outline`] applies the same rule to one statement.

mod binding;
mod composition;
mod graph;
mod names;
mod print;
mod rule;

pub use binding::Binding;
pub use composition::{Composition, Cuts, Fate, Tgd};
pub use graph::{Graph, Statement, mentions};
pub use names::UniqueNames;
pub use rule::{Outline, Reason, Refusal, operator_name, outline};
