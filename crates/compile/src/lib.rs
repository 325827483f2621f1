//! Tgds to the text of a target. No I/O.

mod cuts;
mod flow;
mod inputs;
mod kettle;
mod keys;
mod narrow;
mod notes;
pub mod script;
pub mod sql;
mod support;
mod target;
pub mod udf;
mod vtl;
pub mod wrangle;

pub use cuts::compose;
pub use inputs::{input_file, literal_rows};
pub use narrow::narrowed;
pub use support::Unsupported;
pub use target::{File, Target, assertion, mapping, program, statements};
