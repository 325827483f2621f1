//! One SQL generator for every dialect.
//!
//! A cube is a table with a column for each dimension and one called `value`, which is never null and always finite.
//! A year is an integer, and any other period is the date of its first day.

mod aggregate;
mod arithmetic;
pub mod atlas;
mod calendar;
mod dialect;
mod generator;
mod guard;
mod helpers;
mod lower;
mod names;
mod program;
mod series;
mod tree;
mod tuples;

pub use calendar::{date_of, period_at};
pub use dialect::{DUCKDB, Dialect, POSTGRES, SPARK, SQLITE};
pub use generator::{Generator, Step};
pub use guard::Guard;
pub(crate) use names::comment;
pub(crate) use program::{assertion, program, source, statements};
