//! Tgds to the text of a target. No I/O.

mod narrow;
pub mod parts;
pub mod script;
pub mod sql;
mod target;
pub mod udf;
pub mod wrangle;

pub use narrow::narrowed;
pub use target::{File, Target, Unsupported, program, statement, statements};
