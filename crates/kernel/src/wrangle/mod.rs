//! Runs wrangle files. A record is read only as far as the program looks into it, its values live in an arena that the
//! next records reuse, and blocks of records run in parallel. Types are checked on the values, not taken from a sample.

mod arrays;
mod batch;
mod calls;
pub(crate) mod casts;
mod evaluate;
pub(crate) mod fault;
pub(crate) mod need;
mod pipeline;
mod preview;
pub(crate) mod read;
mod scalars;
mod scope;
mod tables;
pub(crate) mod value;
mod whole;
mod write;

pub use pipeline::Pipeline;
pub use tables::Tables;
