//! The embedded evaluators. The cube kernel applies one operator at a time, and knows nothing of statements, of the
//! order of a run, or of where results go.

pub mod atlas;
mod blocks;
mod check;
mod cube;
mod error;
mod keys;
mod listing;
mod load;
mod operators;
pub mod udf;
pub mod wrangle;

pub use check::Verdict;
pub use cube::Cube;
pub use error::{Error, LARGE_DATA_HELP, Result};
pub use listing::Listing;
pub use load::{Columns, Mapping, load_cube, load_mapping};
pub use operators::aggregate::aggregate_while_reading;
pub use operators::{Computed, Kernel, Step};
