//! One generator for the script languages, R and Matlab.
//!
//! A cube is a column for each dimension and one called `value`, which is always finite. A period is its ordinal. Each
//! operator is vector arithmetic or a call to a helper, which both languages define under the same name.

mod aggregate;
mod code;
mod condition;
mod generator;
mod helpers;
mod language;
mod lower;
mod names;
mod program;
mod series;
mod tuples;

pub use generator::{Generator, LARGEST_MEMBER, Step};
pub use language::Language;
pub(crate) use program::{assertion, program, source, statements};
