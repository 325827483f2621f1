//! The vocabulary that every other crate shares: periods, schemas, operators, diagnostics, settings and checked
//! programs. It is plain data and pure functions, and knows nothing of text, files or engines.

pub mod atlas;
pub mod condition;
pub mod date_pattern;
pub mod diagnostic;
pub mod expr;
pub mod function;
pub mod lake;
pub mod limits;
pub mod names;
pub mod operator;
mod parameters;
pub mod period;
pub mod program;
pub mod report;
pub mod schema;
pub mod settings;
pub mod source;
pub mod step;
pub mod udf;
pub mod wrangle;

/// The name of a cube, a dimension or anything else that a program defines. Cheap to clone.
pub type Name = smol_str::SmolStr;

/// A float that can be compared and hashed, so that equal operators can be shared.
pub type Real = ordered_float::OrderedFloat<f64>;
