//! Runs wrangle files. A record is read only as far as the program looks into it, its values live in an arena that the
//! next records reuse, and blocks of records run in parallel. Types are checked on the values, not taken from a sample.

mod arrays;
mod casts;
mod evaluate;
mod fault;
mod need;
mod pipeline;
mod preview;
mod read;
mod scalars;
mod tables;
mod value;
mod write;

pub use pipeline::Pipeline;
pub use tables::Tables;
