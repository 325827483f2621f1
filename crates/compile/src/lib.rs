//! Tgds to the text of a target. No I/O.

mod flow;
mod kettle;
mod narrow;
pub mod parts;
pub mod script;
pub mod sql;
mod target;
pub mod udf;
mod vtl;
pub mod wrangle;

pub use narrow::narrowed;
pub use target::{File, Target, Unsupported, assertion, program, statement, statements};
